//! What is kept in the process, above Redis: copies of rows and pages, and anything made from them.
//!
//! - `announcements` follows what the drains of all instances have cleared.
//! - `memo` keeps values for as long as nothing that they read has been announced.

pub(crate) mod announcements;
pub(crate) mod memo;

use std::sync::Arc;

use crate::{
    catalog::Row,
    read::lists::Slice,
    store::{Subject, window::Scan},
};
use memo::Memo;

pub(crate) struct Copies {
    /// Rows, absent rows and the results of functions.
    pub rows: Memo<Subject, Option<Row>>,
    pub slices: Memo<Scan, Arc<Slice>>,
}

impl Copies {
    pub fn new(bytes: usize) -> Self {
        Self { rows: Memo::new(bytes / 3 * 2), slices: Memo::new(bytes / 3) }
    }
}
