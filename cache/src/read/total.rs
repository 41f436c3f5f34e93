//! The length of a list.

use std::sync::Arc;

use futures_util::future::try_join;

use crate::{
    Loader, Result,
    encoding::{self, Encoded},
    query::{Query, Selection, Wanted},
    scalar::Scalar,
    store::{
        Subject,
        window::{Scan, Slice},
    },
};

/// The length of a list, which is counted only if it is asked for.
#[derive(Clone, Debug, Default)]
pub struct Total {
    counted: u64,
    uncounted: Vec<Subject>,
    /// Those that have no window.
    queries: Vec<Arc<Query>>,
}

impl Total {
    /// Usually this came with the page. It needs SQL once for a list that is longer than its window,
    /// and again after any change there but an insertion into the window. A query with no window is counted again
    /// after a change of what its filter uses.
    pub async fn get(&self, loader: &Loader) -> Result<u64> {
        let ask = |subject: &Subject| Scan {
            subject: subject.clone(),
            from: None,
            backward: false,
            offset: 0,
            limit: 0,
        };
        if self.uncounted.is_empty() && self.queries.is_empty() {
            return Ok(self.counted);
        }
        let (slices, counts) = try_join(
            loader.fetch(self.uncounted.iter().map(ask).collect()),
            loader.fetch_selected(self.queries.iter().map(counting).collect()),
        )
        .await?;
        let counts = counts.iter().filter_map(|rows| count_in(rows));
        Ok(self.counted + slices.iter().filter_map(|slice| slice.length).chain(counts).sum::<u64>())
    }

    pub(super) fn of_query(query: Arc<Query>) -> Self {
        Self { queries: vec![query], ..Self::default() }
    }

    /// Adds up the lists, of which the first were scanned and gave `slices`.
    pub(super) fn of(subjects: Vec<Subject>, slices: &[Arc<Slice>]) -> Self {
        let mut total = Self::default();
        for (at, subject) in subjects.into_iter().enumerate() {
            match slices.get(at).and_then(|slice| slice.length) {
                Some(length) => total.counted += length,
                None => total.uncounted.push(subject),
            }
        }
        total
    }
}

pub(super) fn counting(query: &Arc<Query>) -> Selection {
    Selection { query: query.clone(), wanted: Wanted::count() }
}

/// What [`counting`] has given.
pub(super) fn count_in(rows: &[Encoded]) -> Option<u64> {
    match encoding::decode_key(rows.first()?, 1)?[..] {
        [Scalar::Int(count)] => u64::try_from(count).ok(),
        _ => None,
    }
}

impl From<u64> for Total {
    fn from(counted: u64) -> Self {
        Self { counted, ..Self::default() }
    }
}

impl std::iter::Sum for Total {
    fn sum<I: Iterator<Item = Self>>(totals: I) -> Self {
        totals.fold(Self::default(), |mut sum, total| {
            sum.counted += total.counted;
            sum.uncounted.extend(total.uncounted);
            sum.queries.extend(total.queries);
            sum
        })
    }
}
