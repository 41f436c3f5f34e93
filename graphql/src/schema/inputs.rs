//! The input types, in the form that checking variables needs.

use async_graphql::{
    parser::types::Type,
    registry::{MetaType, Registry, ScalarValidatorFn},
};
use foldhash::HashMap;

use super::shape::parse_type;

pub(crate) struct Inputs(HashMap<String, Input>);

pub(crate) enum Input {
    Scalar(Option<ScalarValidatorFn>),
    Enum(Vec<String>),
    Object(Vec<InputField>),
}

pub(crate) struct InputField {
    pub name: String,
    pub ty: Type,
    pub has_default: bool,
}

impl Inputs {
    pub fn new(registry: &Registry) -> Self {
        let input = |ty: &MetaType| match ty {
            MetaType::Scalar { is_valid, .. } => Some(Input::Scalar(is_valid.clone())),
            MetaType::Enum { enum_values, .. } => {
                Some(Input::Enum(enum_values.keys().cloned().collect()))
            }
            MetaType::InputObject { input_fields, .. } => {
                let fields = input_fields.values().map(|field| InputField {
                    name: field.name.clone(),
                    ty: parse_type(&field.ty),
                    has_default: field.default_value.is_some(),
                });
                Some(Input::Object(fields.collect()))
            }
            _ => None,
        };
        Self(
            registry
                .types
                .iter()
                .filter_map(|(name, ty)| Some((name.clone(), input(ty)?)))
                .collect(),
        )
    }

    pub fn get(&self, name: &str) -> Option<&Input> {
        self.0.get(name)
    }
}
