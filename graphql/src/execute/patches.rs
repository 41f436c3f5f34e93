//! The places in a kept response that can be written again without executing it.
//!
//! A *patch* is a short value, such as a count, that comes from a row of its own and decides nothing else
//! in the response. A like ends such a row on many pages, and leaves the rest of each as it was.

use std::{ops::Range, sync::Arc};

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
    fields: Vec<(Arc<FieldDef<B>>, Reload)>,
    /// For each patch in the order of the text, its field and its place among that field's rows.
    order: Box<[(usize, usize)]>,
}

impl<B: Backend> PatchSources<B> {
    pub fn of(patches: Vec<Patch<B>>) -> Self {
        let mut fields: Vec<(Arc<FieldDef<B>>, Vec<Object>)> = Vec::new();
        let mut file = |Patch { field, parent, .. }| {
            let known = fields.iter().position(|(known, _)| Arc::ptr_eq(known, &field));
            let at = known.unwrap_or_else(|| {
                fields.push((field, Vec::new()));
                fields.len() - 1
            });
            let (_, parents) = &mut fields[at];
            parents.push(parent);
            (at, parents.len() - 1)
        };
        let order = patches.into_iter().map(&mut file).collect();
        let with_keys = |(field, parents): (Arc<FieldDef<B>>, Vec<_>)| {
            let reload = field.reload.as_ref().expect("only such a field is a patch")(&parents);
            (field, reload)
        };
        Self { fields: fields.into_iter().map(with_keys).collect(), order }
    }

    pub fn size(&self) -> usize {
        self.order.len() * BYTES_EACH
    }

    /// Loads the rows, and gives a function that writes the patch with a given number.
    pub async fn reload(
        &self,
        loader: &Loader,
    ) -> freshet_cache::Result<impl Fn(usize, &mut Vec<u8>)> {
        let rows = try_join_all(self.fields.iter().map(|(_, reload)| reload(loader))).await?;
        Ok(move |number: usize, json: &mut Vec<u8>| {
            let (at, row) = self.order[number];
            let (field, _) = &self.fields[at];
            field.output.write.iter().for_each(|write| write(&*rows[at][row], json));
        })
    }
}
