//! A declared function, as the rest of the crate sees it.

use std::{any::Any, sync::Arc, time::Duration};

use crate::{encoding::Encoded, query::Column};

#[derive(Clone)]
pub(crate) struct FunctionDef {
    pub name: String,
    pub watches: Vec<Watch>,
    pub lifetime: Option<Duration>,
    pub is_process_only: bool,
}

impl FunctionDef {
    pub fn new(name: String, watches: Vec<Watch>) -> Self {
        Self { name, watches, lifetime: None, is_process_only: false }
    }
}

type PartitionOf = dyn Fn(&dyn Any) -> Option<Encoded> + Send + Sync;

/// Columns of one table that a function reads, in all its rows or in one partition.
#[derive(Clone)]
pub(crate) struct Watch {
    pub columns: Vec<Column>,
    pub partition: Vec<Column>,
    pub partition_of: Arc<PartitionOf>,
}
