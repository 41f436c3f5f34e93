//! Reads and checks documents and their variables.

pub(crate) mod document;
pub(crate) mod nesting;
mod survey;
mod syntax;
mod tree;
pub(crate) mod variables;
