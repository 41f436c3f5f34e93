//! The schema's types, in the form that the checks before execution need.

use async_graphql::parser::{
    parse_schema,
    types::{BaseType, FieldDefinition, OperationType, Type, TypeKind, TypeSystemDefinition},
};
use foldhash::HashMap;

pub struct Types(HashMap<String, TypeKind>);

impl Types {
    pub fn new(sdl: &str) -> Self {
        let document =
            parse_schema(sdl).expect("async-graphql reads the schema that it has written");
        let types = document.definitions.into_iter().filter_map(|definition| match definition {
            TypeSystemDefinition::Type(ty) => Some((ty.node.name.node.to_string(), ty.node.kind)),
            _ => None,
        });
        Self(types.collect())
    }

    pub fn root(operation: OperationType) -> &'static str {
        match operation {
            OperationType::Query => "Query",
            OperationType::Mutation => "Mutation",
            OperationType::Subscription => "Subscription",
        }
    }

    pub fn kind(&self, name: &str) -> Option<&TypeKind> {
        self.0.get(name)
    }

    /// `None` for the fields of introspection, which the schema's text leaves out.
    pub fn field(&self, parent: &str, name: &str) -> Option<&FieldDefinition> {
        let Some(TypeKind::Object(object)) = self.kind(parent) else { return None };
        object.fields.iter().map(|field| &field.node).find(|field| field.name.node == name)
    }

    pub fn implements(&self, object: &str, interface: &str) -> bool {
        let Some(TypeKind::Object(object)) = self.kind(object) else { return false };
        object.implements.iter().any(|name| name.node == interface)
    }

    pub fn implementers<'a>(&'a self, interface: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.keys().map(String::as_str).filter(move |object| self.implements(object, interface))
    }
}

/// A type's name without its lists and `!`.
pub fn named(ty: &Type) -> &str {
    match &ty.base {
        BaseType::Named(name) => name,
        BaseType::List(item) => named(item),
    }
}
