//! The table of fields while it is being built.

use std::{any::TypeId, sync::Arc};

use async_graphql::indexmap::IndexMap;

use super::{
    definition::{FieldDef, ObjectDef},
    shape::Named,
};
use crate::Backend;

pub(super) struct Draft<B: Backend> {
    pub objects: IndexMap<String, ObjectDef<B>>,
    pub interfaces: IndexMap<String, InterfaceDef>,
    pub named: Named,
    /// Mistakes in the definitions, which are reported together at the end.
    pub problems: Vec<String>,
}

pub(super) struct InterfaceDef {
    pub description: String,
    /// The name and description of each field. Its type is that of the objects' own.
    pub fields: Vec<(String, String)>,
}

impl<B: Backend> Draft<B> {
    pub fn new() -> Self {
        let (objects, interfaces, named, problems) = Default::default();
        Self { objects, interfaces, named, problems }
    }

    /// Finds or adds an object, and gives its place.
    pub fn object(&mut self, name: &str, rust_type: TypeId) -> usize {
        self.named.composites.push((name.to_owned(), Some(rust_type)));
        let entry = self.objects.entry(name.to_owned());
        let place = entry.index();
        entry.or_insert_with(|| {
            let (description, interfaces, fields) = Default::default();
            ObjectDef { name: name.to_owned(), description, rust_type, interfaces, fields }
        });
        place
    }

    pub fn add_field(&mut self, object: usize, field: FieldDef<B>) {
        let object = &mut self.objects[object];
        if let Some(earlier) = object.fields.insert(field.name.clone(), Arc::new(field)) {
            self.problems.push(format!("{}.{} is defined twice", object.name, earlier.name));
        }
    }
}
