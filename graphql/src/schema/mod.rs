//! The table of fields. Each is defined once, and its SDL, cost and loads follow from that.

pub(crate) mod arguments;
pub(crate) mod connection;
pub(crate) mod definition;
mod draft;
pub mod dynamic;
pub(crate) mod field;
pub(crate) mod inputs;
pub(crate) mod joint;
mod mirror;
pub(crate) mod object;
pub(crate) mod relation;
pub(crate) mod resolvers;
pub(crate) mod selected;
pub(crate) mod shape;
mod soundness;

use std::any::Any;

use async_graphql::{indexmap::IndexMap, parser::types::OperationType};

use crate::{Backend, Code, Error, Result};
use definition::{ObjectDef, Output, Resolver, typed};
use draft::{Draft, InterfaceDef};
use field::Field;
use inputs::Inputs;
pub(crate) use mirror::LIVE;
use mirror::Mirror;
use object::ObjectBuilder;
use resolvers::{MUTATION, QUERY, SUBSCRIPTION};
use shape::{Interface, Type, parse_type, write_json};

/// Collects a schema's types. They may be defined in any order, and may refer to each other.
pub struct SchemaBuilder<B: Backend>(Draft<B>);

/// A finished schema.
pub struct Schema<B: Backend> {
    objects: IndexMap<String, ObjectDef<B>>,
    pub(crate) inputs: Inputs,
    pub(crate) mirror: Mirror,
    /// Of any field or argument.
    pub(crate) longest_name: usize,
}

impl<B: Backend> SchemaBuilder<B> {
    /// Describes an object type, and begins its fields.
    pub fn define<T: Any + Send + Sync>(
        &mut self,
        ty: Type<T>,
        description: impl Into<String>,
    ) -> ObjectBuilder<'_, B, T> {
        self.extend(ty).described(description)
    }

    /// Adds fields to an object type, so that a feature can keep its own in its own module.
    pub fn extend<T: Any + Send + Sync>(&mut self, ty: Type<T>) -> ObjectBuilder<'_, B, T> {
        ObjectBuilder::new(&mut self.0, &ty)
    }

    /// Defines an interface by the names and descriptions of its fields, whose types are those that its
    /// objects give them.
    pub fn interface(&mut self, interface: Interface, description: &str, fields: &[(&str, &str)]) {
        let fields =
            fields.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())).collect();
        let def = InterfaceDef { description: description.to_owned(), fields };
        self.0.interfaces.insert(interface.0.into_owned(), def);
    }

    /// Fails with all that is wrong in the definitions, such as a type that is named and not defined.
    pub fn finish(mut self) -> Result<Schema<B>> {
        self.extend(QUERY);
        let problems = soundness::problems(&self.0);
        if !problems.is_empty() {
            return Err(Error::new(Code::InternalServerError, problems.join("; ")));
        }
        let fields = self.0.objects.values().flat_map(|object| object.fields.values());
        let names = fields.flat_map(|it| it.arguments.iter().map(|it| &it.name).chain([&it.name]));
        let longest_name = names.map(String::len).max().unwrap_or(0);

        let inputs = Inputs::new(&self.0.named.registry);
        let mirror = Mirror::new(&mut self.0);
        self.add_meta_fields();
        Ok(Schema { objects: self.0.objects, inputs, mirror, longest_name })
    }

    fn add_meta_fields(&mut self) {
        for place in 0..self.0.objects.len() {
            let quoted = format!("\"{}\"", self.0.objects[place].name);
            let write =
                move |_: &dyn Any, json: &mut Vec<u8>| json.extend_from_slice(quoted.as_bytes());
            let field = Field::<B, ()>::new(&mut self.0, place, "__typename".into(), String::new());
            field.untyped.define(|named| named.leaf::<str>(write), Resolver::Own);
        }
        for (name, ty) in [("__schema", "__Schema!"), ("__type", "__Type")] {
            let write = |value: &dyn Any, json: &mut _| {
                write_json(typed::<async_graphql::Value>(value), json)
            };
            let output = Output { ty: parse_type(ty), write: Some(Box::new(write)) };
            self.extend(QUERY).field(name, "").untyped.define(|_| output, Resolver::Introspection);
        }
    }
}

impl<B: Backend> Schema<B> {
    /// Begins a schema.
    pub fn builder() -> SchemaBuilder<B> {
        SchemaBuilder(Draft::new())
    }

    /// The schema in GraphQL's own language, for code generators.
    pub fn sdl(&self) -> String {
        self.mirror.sdl()
    }

    pub(crate) fn root(&self, operation: OperationType) -> Option<&ObjectDef<B>> {
        self.objects.get(&*match operation {
            OperationType::Query => QUERY.0,
            OperationType::Mutation => MUTATION.0,
            OperationType::Subscription => SUBSCRIPTION.0,
        })
    }

    /// The object type of this name, or those that implement the interface of this name.
    pub(crate) fn objects_of(&self, name: &str) -> Vec<&ObjectDef<B>> {
        match self.objects.get(name) {
            Some(object) => vec![object],
            None => self
                .objects
                .values()
                .filter(|it| it.interfaces.iter().any(|it| it == name))
                .collect(),
        }
    }
}
