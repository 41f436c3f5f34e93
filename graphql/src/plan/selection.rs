//! What a plan holds.

use std::{any::TypeId, sync::Arc};

use async_graphql::{
    Name, Pos, Positioned, Variables,
    parser::types::{OperationType, SelectionSet},
};
use async_graphql_value::Value;

use crate::{
    Backend,
    schema::{
        arguments::Given,
        definition::{Ahead, FieldDef},
        selected::Selected,
    },
};

pub(crate) struct Plan<B: Backend> {
    pub kind: OperationType,
    pub is_live: bool,
    pub root: Selection<B>,
    /// Roughly its size in memory.
    pub bytes: usize,
}

/// What is asked of the objects of one type.
pub(crate) struct Selection<B: Backend> {
    pub type_name: String,
    pub rust_type: TypeId,
    pub fields: Vec<Planned<B>>,
    /// The places of the fields that are resolved before anything is written. Each makes one column.
    pub columns: Vec<usize>,
}

pub(crate) struct Planned<B: Backend> {
    pub def: Arc<FieldDef<B>>,
    pub key: Name,
    /// The key as JSON, with the comma before it and the colon after it.
    pub label: Box<[u8]>,
    pub position: Pos,
    pub arguments: Vec<(Positioned<Name>, Positioned<Value>)>,
    /// `None` if all of it can be made from its parent while that is being written.
    pub column: Option<usize>,
    /// One for each type that its objects can have.
    pub below: Vec<Selection<B>>,
    pub ahead: Option<Vec<Ahead<B>>>,
    /// As many levels of `below` as its resolver is told of.
    pub selected: Selected,
    /// What is asked of `__schema` or `__type`.
    pub introspection: SelectionSet,
}

impl<B: Backend> Planned<B> {
    pub fn given<'a>(&'a self, variables: &'a Variables) -> Given<'a> {
        Given { arguments: &self.arguments, variables }
    }

    pub fn has_columns_below(&self) -> bool {
        self.below.iter().any(|selection| !selection.columns.is_empty())
    }
}
