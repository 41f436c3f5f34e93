//! The descriptions of the paging arguments.

use std::borrow::Cow;

use async_graphql::{
    ContextSelectionSet, OutputType, Positioned, ServerResult, Value,
    parser::types::Field,
    registry::{MetaType, Registry},
};

/// Registering this type describes the five paging arguments of every connection field, in one place.
pub struct PagingDescriptions;

impl OutputType for PagingDescriptions {
    fn type_name() -> Cow<'static, str> {
        "PagingDescriptions".into()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        let fields = registry.types.values_mut().filter_map(|ty| {
            if let MetaType::Object { fields, .. } = ty { Some(fields) } else { None }
        });
        for argument in
            fields.flat_map(|fields| fields.values_mut()).flat_map(|field| field.args.values_mut())
        {
            let description = match argument.name.as_str() {
                "first" => {
                    "Takes 0 to 100 items from the start. With neither this nor `last`, it is 20."
                }
                "after" => "Narrows the list to what follows this cursor.",
                "last" => {
                    "Takes 0 to 100 items from the end, still in the list's order. It excludes `first`."
                }
                "before" => "Narrows the list to what precedes this cursor.",
                "skip" => {
                    "Passes over 0 to 10,000 items at the end being read, for numbered pages."
                }
                _ => continue,
            };
            argument.description = Some(description.to_owned());
        }
        Self::qualified_type_name()
    }

    async fn resolve(
        &self,
        _: &ContextSelectionSet<'_>,
        _: &Positioned<Field>,
    ) -> ServerResult<Value> {
        Ok(Value::Null)
    }
}
