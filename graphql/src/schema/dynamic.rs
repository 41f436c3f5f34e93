//! Scalars, enums, input objects and arguments whose types are known only at run time.
//!
//! ```
//! use freshet_graphql::{QUERY, Scalar, Schema, Shared, dynamic::ValueType};
//!
//! let mut schema = Schema::<()>::builder();
//! let filter = ValueType::input("Filter").nullable_if(true);
//! let fields = [
//!     ValueType::of::<String>().nullable_if(true).parameter("colour", "Has this colour."),
//!     filter.clone().parameter("not", "Fails this."),
//! ];
//! schema.input("Filter", "Keeps some things.", fields);
//! schema
//!     .extend(QUERY)
//!     .field("echo", "Its filter, as text.")
//!     .takes(vec![filter.parameter("where", "")])
//!     .resolve(Scalar::<String>::new(), |_: Shared<()>, given| async move { Ok(given[0].to_string()) });
//!
//! assert!(schema.finish().unwrap().sdl().contains("not: Filter"));
//! ```

use std::{any::Any, sync::Arc};

use async_graphql::{
    OutputType, Value,
    parser::types::{BaseType, Type as TypeRef},
    registry::{MetaEnumValue, MetaInputValue, MetaType, Registry},
};
use serde_json::value::RawValue;

use super::{
    arguments::{Arguments, Given, describe},
    definition::{self, Output, Resolver, typed, typed_arc},
    field::{Field, Pure},
    shape::parse_type,
};
use crate::{Backend, Context, Result, SchemaBuilder, Shared};

/// A scalar, an enum or an input object, perhaps nullable or in a list.
#[derive(Clone)]
pub struct ValueType {
    ty: TypeRef,
    definition: Definition,
}

#[derive(Clone)]
enum Definition {
    Derived(fn(&mut Registry) -> String),
    Given(Box<MetaType>),
    /// It may refer to itself, so it is defined apart.
    Input,
}

/// An argument, or a field of an input object. A `Vec` of these is [`Arguments`], and gives each one's value, or null.
#[derive(Clone)]
pub struct Parameter {
    name: String,
    description: String,
    ty: ValueType,
    keeps_unset_fields: bool,
}

impl Parameter {
    /// Within this argument, a field whose variable has no value is null. GraphQL would leave it out, which a resolver
    /// could not tell from a field that was never written.
    #[must_use]
    pub fn keeping_unset_fields(self) -> Self {
        Self { keeps_unset_fields: true, ..self }
    }
}

impl ValueType {
    /// One that async-graphql knows, such as `i32`.
    pub fn of<V: OutputType>() -> Self {
        Self {
            ty: parse_type(&V::qualified_type_name()),
            definition: Definition::Derived(V::create_type_info),
        }
    }

    /// A scalar of the application's own. Any value passes for it, so resolvers must check what they get.
    pub fn scalar(name: &str, description: &str) -> Self {
        Self::given(MetaType::Scalar {
            name: name.to_owned(),
            description: Some(description.to_owned()),
            is_valid: None,
            visible: None,
            inaccessible: false,
            tags: Vec::new(),
            specified_by_url: None,
            directive_invocations: Vec::new(),
            requires_scopes: Vec::new(),
        })
    }

    /// An enum, from the name and the description of each value.
    pub fn enumeration(
        name: &str,
        description: &str,
        values: impl IntoIterator<Item = (String, String)>,
    ) -> Self {
        let value = |(name, description): (String, String)| {
            let value = MetaEnumValue {
                name: name.clone(),
                description: Some(description),
                deprecation: Default::default(),
                visible: None,
                inaccessible: false,
                tags: Vec::new(),
                directive_invocations: Vec::new(),
            };
            (name, value)
        };
        Self::given(MetaType::Enum {
            name: name.to_owned(),
            description: Some(description.to_owned()),
            enum_values: values.into_iter().map(value).collect(),
            visible: None,
            inaccessible: false,
            tags: Vec::new(),
            rust_typename: None,
            directive_invocations: Vec::new(),
            requires_scopes: Vec::new(),
        })
    }

    /// An input object, which [`SchemaBuilder::input`] must define.
    pub fn input(name: &str) -> Self {
        Self { ty: parse_type(&format!("{name}!")), definition: Definition::Input }
    }

    fn given(ty: MetaType) -> Self {
        Self {
            ty: parse_type(&format!("{}!", ty.name())),
            definition: Definition::Given(Box::new(ty)),
        }
    }

    /// The same, which may be null if `is_nullable`.
    #[must_use]
    pub fn nullable_if(mut self, is_nullable: bool) -> Self {
        self.ty.nullable = is_nullable;
        self
    }

    /// A list of these.
    #[must_use]
    pub fn list(self) -> Self {
        Self { ty: TypeRef { base: BaseType::List(Box::new(self.ty)), nullable: false }, ..self }
    }

    /// An argument of this type.
    pub fn parameter(self, name: impl Into<String>, description: impl Into<String>) -> Parameter {
        Parameter {
            name: name.into(),
            description: description.into(),
            ty: self,
            keeps_unset_fields: false,
        }
    }

    fn register(&self, registry: &mut Registry) -> TypeRef {
        match &self.definition {
            Definition::Derived(register) => _ = register(registry),
            Definition::Input => {}
            Definition::Given(ty) => {
                _ = registry.types.insert(ty.name().to_owned(), (**ty).clone())
            }
        }
        self.ty.clone()
    }
}

impl Arguments for Vec<Parameter> {
    type Values = Vec<Value>;

    fn describe(&self, registry: &mut Registry) -> Vec<MetaInputValue> {
        let each = |it: &Parameter| {
            describe(&it.name, &it.description, it.ty.register(registry).to_string())
        };
        self.iter().map(each).collect()
    }

    fn read(&self, given: Given<'_>) -> Result<Vec<Value>> {
        let value = |it: &Parameter| match given.find(&it.name)? {
            value if it.keeps_unset_fields => given.constant_with_nulls(value),
            value => given.constant(value),
        };
        Ok(self.iter().map(|it| value(it).unwrap_or_default()).collect())
    }
}

impl<B: Backend> SchemaBuilder<B> {
    /// Defines an input object. A resolver gets one as a map of the fields that were given.
    pub fn input(
        &mut self,
        name: &str,
        description: &str,
        fields: impl IntoIterator<Item = Parameter>,
    ) {
        let registry = &mut self.0.named.registry;
        let fields = Vec::from_iter(fields).describe(registry);
        let ty = MetaType::InputObject {
            name: name.to_owned(),
            description: Some(description.to_owned()),
            input_fields: fields.into_iter().map(|it| (it.name.clone(), it)).collect(),
            visible: None,
            inaccessible: false,
            tags: Vec::new(),
            rust_typename: None,
            oneof: false,
            directive_invocations: Vec::new(),
        };
        registry.types.insert(name.to_owned(), ty);
    }
}

impl<B: Backend, T: Any + Send + Sync> Field<'_, B, T> {
    /// A leaf that the parent holds as JSON, or else the reason why it has none that fits the type.
    pub fn raw(self, leaf: &ValueType, get: impl Fn(&T) -> Result<&RawValue> + Pure) {
        self.define_raw(leaf, get, Resolver::Own);
    }

    /// The same, where `complete` first gives for each parent an object that has the leaf, or `None` if the
    /// parent has been deleted meanwhile.
    pub fn raw_once_loaded<F>(
        mut self,
        leaf: &ValueType,
        complete: impl Fn(Shared<B>, Vec<Arc<T>>) -> F + Pure,
        get: impl Fn(&T) -> Result<&RawValue> + Pure,
    ) where
        F: Future<Output = Result<Vec<Option<Arc<T>>>, B::Error>> + Send + 'static,
    {
        let resolver = Resolver::column((), move |(), call| {
            let loading =
                complete(Shared::of(call.run), call.parents.iter().map(typed_arc).collect());
            let value = |it: Option<Arc<T>>| {
                it.map_or(definition::Value::Gone, |it| definition::Value::Leaf(it))
            };
            Box::pin(async move {
                Ok(loading.await.map_err(Into::into)?.into_iter().map(value).collect())
            })
        });
        self.untyped.options.is_part_of_parent = true;
        self.define_raw(leaf, get, resolver);
    }

    fn define_raw(
        mut self,
        leaf: &ValueType,
        get: impl Fn(&T) -> Result<&RawValue> + Pure,
        resolver: Resolver<B>,
    ) {
        self.untyped.options.check = Some(Box::new(move |it| get(typed(it)).map(drop)));
        let write = move |it: &dyn Any, json: &mut Vec<u8>| {
            json.extend_from_slice(get(typed(it)).map_or("null", RawValue::get).as_bytes());
        };
        let output = |named: &mut super::shape::Named| Output {
            ty: leaf.register(&mut named.registry),
            write: Some(Box::new(write)),
        };
        self.untyped.define(output, resolver);
    }
}
