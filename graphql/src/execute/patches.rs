//! The places in a kept response that can be written again without executing it.
//!
//! A *patch* is a short value, such as a count, that comes from a row of its own and decides nothing else
//! in the response. A like ends such a row on many pages, and leaves the rest of each as it was.

use std::{any::Any, ops::Range, sync::Arc};

use freshet_cache::Loader;
use futures_util::future::try_join_all;

use crate::{
    Backend,
    schema::definition::{FieldDef, Object, Reload},
};

/// Its place, its source and its key, roughly.
const BYTES_EACH: usize = 64;

/// A patch as the writer meets it.
pub(super) struct Patch<B: Backend> {
    pub span: Range<usize>,
    pub field: Arc<FieldDef<B>>,
    pub parent: Object,
}

/// Where the patches of a response come from. It holds keys, and so keeps no row alive.
pub(super) struct PatchSources<B: Backend> {
    /// One for each kind of row.
    reloads: Vec<Reload>,
    fields: Vec<Arc<FieldDef<B>>>,
    /// For each patch, in the order of the text.
    origins: Box<[PatchOrigin]>,
}

/// Places among the fields, among the reloads, and among the rows of that reload.
#[derive(Clone, Copy)]
struct PatchOrigin {
    field: u32,
    reload: u32,
    row: u32,
}

impl<B: Backend> PatchSources<B> {
    pub fn of(patches: Vec<Patch<B>>) -> Self {
        let mut fields: Vec<Arc<FieldDef<B>>> = Vec::new();
        let mut loads: Vec<(Arc<FieldDef<B>>, Vec<Object>)> = Vec::new();
        let file = |Patch { field, parent, .. }: Patch<B>| {
            // The keys are taken from the parents, so those of one load must be of one type.
            let is_shared = |(first, parents): &(Arc<FieldDef<B>>, Vec<Object>)| {
                first.options.load == field.options.load
                    && <dyn Any>::type_id(&*parents[0]) == <dyn Any>::type_id(&*parent)
            };
            let reload = place_or_push(&mut loads, is_shared, || (field.clone(), Vec::new()));
            let (_, parents) = &mut loads[reload];
            // The counts of one object mostly follow each other, and are then loaded once.
            if parents.last().is_none_or(|last| !Arc::ptr_eq(last, &parent)) {
                parents.push(parent);
            }
            let field = place_or_push(&mut fields, |it| Arc::ptr_eq(it, &field), || field.clone());
            PatchOrigin {
                field: field as u32,
                reload: reload as u32,
                row: parents.len() as u32 - 1,
            }
        };
        let origins = patches.into_iter().map(file).collect();
        let with_keys = |(field, parents): (Arc<FieldDef<B>>, Vec<_>)| {
            field.reload.as_ref().expect("only such a field is a patch")(&parents)
        };
        Self { reloads: loads.into_iter().map(with_keys).collect(), fields, origins }
    }

    pub fn size(&self) -> usize {
        self.origins.len() * BYTES_EACH
    }

    /// Loads the rows, and gives a function that writes the patch with a given number.
    pub async fn reload(
        &self,
        loader: &Loader,
    ) -> freshet_cache::Result<impl Fn(usize, &mut Vec<u8>)> {
        let rows = try_join_all(self.reloads.iter().map(|reload| reload(loader))).await?;
        Ok(move |number: usize, json: &mut Vec<u8>| {
            let PatchOrigin { field, reload, row } = self.origins[number];
            let row = &*rows[reload as usize][row as usize];
            self.fields[field as usize].output.write.iter().for_each(|write| write(row, json));
        })
    }
}

fn place_or_push<T>(
    items: &mut Vec<T>,
    is_it: impl Fn(&T) -> bool,
    make: impl FnOnce() -> T,
) -> usize {
    items.iter().position(is_it).unwrap_or_else(|| {
        items.push(make());
        items.len() - 1
    })
}
