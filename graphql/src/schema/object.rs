//! Adds fields to an object type.

use std::{
    any::{Any, TypeId},
    marker::PhantomData,
};

use super::{
    draft::Draft,
    field::Field,
    shape::{Interface, Type},
};
use crate::Backend;

/// An object type whose objects are `T`s, while its fields are being defined.
pub struct ObjectBuilder<'s, B: Backend, T> {
    draft: &'s mut Draft<B>,
    place: usize,
    objects: PhantomData<fn(T)>,
}

impl<'s, B: Backend, T: Any + Send + Sync> ObjectBuilder<'s, B, T> {
    pub(super) fn new(draft: &'s mut Draft<B>, ty: &Type<T>) -> Self {
        Self { place: draft.object(&ty.0, TypeId::of::<T>()), draft, objects: PhantomData }
    }

    pub(super) fn described(self, description: impl Into<String>) -> Self {
        self.draft.objects[self.place].description = description.into();
        self
    }

    /// Begins a field. The schema lists them in this order.
    pub fn field(
        &mut self,
        name: impl Into<String>,
        description: impl Into<String>,
    ) -> Field<'_, B, T> {
        Field::new(self.draft, self.place, name.into(), description.into())
    }

    /// Moves these fields before the others, in this order. They must have been defined.
    pub fn list_first<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) {
        let object = &mut self.draft.objects[self.place];
        let mut place = 0;
        for name in names {
            match object.fields.get_index_of(name).filter(|at| *at >= place) {
                Some(at) => {
                    object.fields.move_index(at, place);
                    place += 1;
                }
                None => self
                    .draft
                    .problems
                    .push(format!("{}.{name} is listed twice, or is not defined", object.name)),
            }
        }
    }

    /// Says that it has the fields of an interface.
    pub fn implements(&mut self, interface: Interface) {
        self.draft.named.composites.push((interface.0.to_string(), None));
        self.draft.objects[self.place].interfaces.push(interface.0.into_owned());
    }
}
