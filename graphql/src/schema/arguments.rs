//! A field's arguments: how they are described, and how they are read from a document.

use std::marker::PhantomData;

use async_graphql::{
    InputType, Name, Pos, Positioned, Value as Constant, Variables,
    registry::{MetaInputValue, Registry},
};
use async_graphql_value::Value;

use crate::error::{Error, Result};

/// One argument, of a type that async-graphql can read: a scalar, or its `Enum` or `InputObject` derive.
pub struct Arg<T> {
    name: String,
    description: String,
    default: Option<Constant>,
    ty: PhantomData<fn() -> T>,
}

impl<T: InputType> Arg<T> {
    /// It is optional if `T` is an `Option`.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self { name: name.into(), description: description.into(), default: None, ty: PhantomData }
    }

    /// Its value where a document leaves it out.
    #[must_use]
    pub fn or(self, default: T) -> Self {
        Self { default: Some(default.to_value()), ..self }
    }
}

/// An [`Arg`], or a tuple of up to four of these.
pub trait Arguments: Send + Sync + 'static {
    /// What a resolver is given for them.
    type Values: Send + Sync + 'static;

    #[doc(hidden)]
    fn describe(&self, registry: &mut Registry) -> Vec<MetaInputValue>;

    #[doc(hidden)]
    fn read(&self, given: Given<'_>) -> Result<Self::Values>;
}

impl<T: InputType + 'static> Arguments for Arg<T> {
    type Values = T;

    fn describe(&self, registry: &mut Registry) -> Vec<MetaInputValue> {
        let plain = describe(&self.name, &self.description, T::create_type_info(registry));
        vec![MetaInputValue {
            default_value: self.default.as_ref().map(Constant::to_string),
            ..plain
        }]
    }

    fn read(&self, given: Given<'_>) -> Result<T> {
        let value = given.find(&self.name).and_then(|value| given.constant(value));
        T::parse(value.or_else(|| self.default.clone())).map_err(|error| {
            Error::bad_input(error.into_server_error(Pos::default()).message)
                .about(self.name.clone())
        })
    }
}

pub(super) fn describe(name: &str, description: &str, ty: String) -> MetaInputValue {
    MetaInputValue {
        name: name.to_owned(),
        description: Some(description.to_owned()).filter(|text| !text.is_empty()),
        ty,
        default_value: None,
        deprecation: Default::default(),
        visible: None,
        inaccessible: false,
        tags: Vec::new(),
        is_secret: false,
        directive_invocations: Vec::new(),
    }
}

macro_rules! tuple_arguments {
    ($($part:ident $at:tt),*) => {
        #[allow(unused_variables, reason = "the empty tuple reads nothing")]
        impl<$($part: Arguments),*> Arguments for ($($part,)*) {
            type Values = ($($part::Values,)*);

            fn describe(&self, registry: &mut Registry) -> Vec<MetaInputValue> {
                std::iter::empty()$(.chain(self.$at.describe(registry)))*.collect()
            }

            fn read(&self, given: Given<'_>) -> Result<Self::Values> {
                Ok(($(self.$at.read(given)?,)*))
            }
        }
    };
}

tuple_arguments!();
tuple_arguments!(A 0, B 1);
tuple_arguments!(A 0, B 1, C 2);
tuple_arguments!(A 0, B 1, C 2, D 3);

/// The arguments that a document gives one field.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub arguments: &'a [(Positioned<Name>, Positioned<Value>)],
    pub variables: &'a Variables,
}

impl<'a> Given<'a> {
    pub fn find(self, name: &str) -> Option<&'a Value> {
        self.arguments.iter().find(|(it, _)| it.node == name).map(|(_, value)| &value.node)
    }

    /// A variable without a value is null, wherever it stands.
    pub fn constant_with_nulls(self, value: &Value) -> Option<Constant> {
        let variable = |name| Ok::<_, ()>(self.variables.get(&name).cloned().unwrap_or_default());
        value.clone().into_const_with(variable).ok()
    }

    /// `None` for a variable without a value. Its argument or input field counts as omitted, not as null.
    pub fn constant(self, value: &Value) -> Option<Constant> {
        match value {
            Value::Variable(name) => self.variables.get(name).cloned(),
            Value::List(items) => Some(Constant::List(
                items.iter().map(|item| self.constant(item).unwrap_or_default()).collect(),
            )),
            Value::Object(fields) => {
                let set = |(name, value): (&Name, _)| Some((name.clone(), self.constant(value)?));
                Some(Constant::Object(fields.iter().filter_map(set).collect()))
            }
            scalar => scalar.clone().into_const(),
        }
    }
}
