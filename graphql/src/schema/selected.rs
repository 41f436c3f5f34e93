//! What a document asks of a field's objects, for a resolver whose work depends on that.

use std::sync::Arc;

/// The fields that a document selects below one, whatever their aliases and fragments. Clones are cheap.
#[derive(Clone, Debug, Default)]
pub struct Selected(Arc<[(String, Selected)]>);

impl Selected {
    pub(crate) fn new(fields: impl IntoIterator<Item = (String, Self)>) -> Self {
        Self(fields.into_iter().collect())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    /// Whether the field is selected at all.
    pub fn has(&self, name: &str) -> bool {
        self.below(name).next().is_some()
    }

    /// What is selected of the field, once for each of its aliases.
    pub fn below(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.0.iter().filter(move |(it, _)| it == name).map(|(_, below)| below)
    }
}
