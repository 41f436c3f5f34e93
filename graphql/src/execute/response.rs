//! A finished response, with holes for the viewer's flags and patches for its counts.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use bytes::Bytes;
use freshet_cache::Loader;

use super::patches::{Patch, PatchSources};
use crate::{Backend, Result, error::Located, schema::definition::one_each, services::Reader};

pub(super) const FALSE: &[u8] = b"false";

/// A response as one viewer gets it.
pub(crate) struct Filled {
    pub json: Bytes,
    pub variant: Variant,
}

/// Names the bytes of a [`Filled`]. All viewers whose flags are the same have the same one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    response: u64,
    /// The offsets of the holes whose flags are true.
    true_holes: Box<[usize]>,
}

impl Variant {
    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.true_holes)
    }
}

/// For bytes that are kept, since a memo counts only their length. Shrinking in place may keep up to twice that.
pub(super) fn without_spare_room(json: &[u8]) -> Vec<u8> {
    json.to_vec()
}

fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

pub(crate) struct Response<B: Backend> {
    /// Never that of a response with other bytes.
    id: u64,
    /// What a viewer gets if all their flags are false.
    pub json: Bytes,
    holes: Box<[usize]>,
    flags: Arc<[B::Flag]>,
    patches: Box<[Range<usize>]>,
    sources: Arc<PatchSources<B>>,
    pub has_errors: bool,
    /// A field failed through the server's fault.
    pub has_failed: bool,
    /// How much of it counts against the limit on an answer's bytes.
    pub long_bytes: usize,
}

impl<B: Backend> Response<B> {
    pub(super) fn new(
        json: Vec<u8>,
        holes: Vec<usize>,
        flags: Vec<B::Flag>,
        patches: Vec<Patch<B>>,
        errors: &[Located],
        long_bytes: usize,
    ) -> Self {
        Self {
            id: new_id(),
            json: json.into(),
            holes: holes.into(),
            flags: flags.into(),
            patches: patches.iter().map(|patch| patch.span.clone()).collect(),
            sources: Arc::new(PatchSources::of(patches)),
            has_errors: !errors.is_empty(),
            has_failed: errors.iter().any(|it| it.error.is_servers_fault()),
            long_bytes,
        }
    }

    pub fn size(&self) -> usize {
        let holes = size_of_val(&*self.holes) + size_of_val(&*self.flags);
        size_of::<Self>() + self.json.len() + holes + self.sources.size()
    }

    /// The same response, with each patch as `loader` reads it.
    pub async fn patched(&self, loader: &Loader) -> freshet_cache::Result<Self> {
        let write = self.sources.reload(loader).await?;
        let mut json = Vec::with_capacity(self.json.len() + self.patches.len());
        let (mut holes, mut patches) = (self.holes.clone(), self.patches.clone());
        let (mut unmoved, mut copied) = (holes.iter_mut().peekable(), 0);
        let mut copy_until = |from: usize, until: usize, json: &mut Vec<u8>| {
            while let Some(hole) = unmoved.next_if(|hole| **hole < until) {
                *hole = *hole - from + json.len();
            }
            json.extend_from_slice(&self.json[from..until]);
        };
        for (number, span) in patches.iter_mut().enumerate() {
            copy_until(copied, span.start, &mut json);
            let start = json.len();
            write(number, &mut json);
            (copied, *span) = (span.end, start..json.len());
        }
        copy_until(copied, self.json.len(), &mut json);

        let (flags, sources) = (self.flags.clone(), self.sources.clone());
        // A row holds several counts, and the one that has changed may be one that is not shown.
        let (id, json) = match self.json == json {
            true => (self.id, self.json.clone()),
            false => (new_id(), without_spare_room(&json).into()),
        };
        Ok(Self { id, json, holes, flags, patches, sources, ..*self })
    }

    /// Copies nothing unless one of the viewer's flags is true.
    pub async fn fill(&self, backend: &B, Reader { loader, viewer }: &Reader<B>) -> Result<Filled> {
        let mut true_holes = Vec::new();
        if let Some(viewer) = viewer.as_ref().filter(|_| !self.holes.is_empty()) {
            let answers = backend.answer(loader, viewer, &self.flags).await.map_err(Into::into)?;
            let holes = self.holes.iter().zip(one_each(answers, self.holes.len())?);
            true_holes.extend(holes.filter_map(|(offset, answer)| answer.then_some(*offset)));
        }
        let json = self.with_true_at(&true_holes);
        Ok(Filled { json, variant: Variant { response: self.id, true_holes: true_holes.into() } })
    }

    fn with_true_at(&self, holes: &[usize]) -> Bytes {
        if holes.is_empty() {
            return self.json.clone();
        }
        let (mut json, mut copied) = (Vec::with_capacity(self.json.len()), 0);
        for &offset in holes {
            json.extend_from_slice(&self.json[copied..offset]);
            json.extend_from_slice(b"true");
            copied = offset + FALSE.len();
        }
        json.extend_from_slice(&self.json[copied..]);
        json.into()
    }
}
