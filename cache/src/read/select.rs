//! Reads a page of any query: from a declared list's window if it has that shape, and otherwise under versions.

use std::sync::Arc;

use futures_util::future::try_join;

use super::{
    page::Page,
    paging::{PageArgs, PagePositions, Paging},
    total::{self, Total},
};
use crate::{
    Error, Key, Loader, Result,
    catalog::check_key,
    encoding::Encoded,
    query::{Members, Query, Selection, Wanted, sorting},
    store::{Subject, window::Slice},
};

/// How one query's page is read.
enum Reading {
    Window(Subject, Paging),
    /// With the number of its selections of members.
    Versioned(Arc<Query>, Paging, usize),
}

impl Loader {
    /// Reads a page of a query. `K` matches the columns of its id.
    ///
    /// It must have the shape of a declared list, or use only columns that are [watched](crate::Catalog::watch).
    pub async fn select<K: Key>(&self, query: &Query, args: &PageArgs) -> Result<Page<K>> {
        self.select_many(&[query], args).await?.swap_remove(0)
    }

    /// Reads the same page of many queries in one batch. Each can fail by itself, since a cursor may be of one.
    pub async fn select_many<K: Key>(
        &self,
        queries: &[&Query],
        args: &PageArgs,
    ) -> Result<Vec<Result<Page<K>>>> {
        self.select_pages(queries, args, false).await
    }

    /// The same, for a request that wants the totals too. They are counted in the same batch, which costs less than later.
    pub async fn select_with_totals<K: Key>(
        &self,
        queries: &[&Query],
        args: &PageArgs,
    ) -> Result<Vec<Result<Page<K>>>> {
        self.select_pages(queries, args, true).await
    }

    async fn select_pages<K: Key>(
        &self,
        queries: &[&Query],
        args: &PageArgs,
        with_totals: bool,
    ) -> Result<Vec<Result<Page<K>>>> {
        let (mut scans, mut selections) = (Vec::new(), Vec::new());
        let prepare = |query: &&Query| {
            let mut paging = self.paging_of::<K>(query, args)?;
            if let Some(subject) = self.window_of(query) {
                for cursor in [&mut paging.from, &mut paging.until].into_iter().flatten() {
                    let values = sorting::decode_plain(&query.order, cursor).unwrap_or_default();
                    *cursor = sorting::encode(&query.order, &values);
                }
                scans.push(paging.scan(subject.clone(), paging.offset()));
                return Ok(Reading::Window(subject, paging));
            }
            let (query, runs) = (Arc::new((*query).clone()), runs_of(&paging));
            let count = runs.len();
            let selection = |it| Selection { query: query.clone(), wanted: Wanted::Members(it) };
            selections.extend(runs.into_iter().map(selection));
            selections.extend(with_totals.then(|| total::counting(&query)));
            Ok(Reading::Versioned(query, paging, count))
        };
        let readings: Vec<Result<_>> = queries.iter().map(prepare).collect();
        let (slices, results) =
            try_join(self.fetch(scans), self.fetch_selected(selections)).await?;

        let (mut slices, mut results) = (slices.into_iter(), results.into_iter());
        let page = |(query, reading): (&&Query, Result<_>)| {
            let (positions, total) = match reading? {
                Reading::Window(subject, paging) => {
                    from_window(query, subject, &paging, slices.next().unwrap_or_default())
                }
                Reading::Versioned(query, paging, count) => {
                    let (positions, uncounted) =
                        from_results(query, &paging, &Vec::from_iter(results.by_ref().take(count)));
                    let counted = with_totals.then(|| total::count_in(&results.next()?)).flatten();
                    (positions, counted.map_or(uncounted, Total::from))
                }
            };
            let id_at = |position: &[u8]| {
                let values = sorting::decode_plain(&query.order, position)?;
                K::take(&mut values.into_iter().skip(query.order.len() - query.id_length))
            };
            Ok(Page::new(positions, query.cursor_tag(), total, id_at))
        };
        Ok(queries.iter().zip(readings).map(page).collect())
    }

    /// A page with no members and both flags false, for a request that wants only the total. It checks `args`,
    /// and reads nothing.
    pub fn select_total<K: Key>(&self, query: &Query, args: &PageArgs) -> Result<Page<K>> {
        self.paging_of::<K>(query, args)?;
        let total = match self.window_of(query) {
            Some(subject) => Total::of(vec![subject], &[]),
            None => Total::of_query(Arc::new(query.clone())),
        };
        Ok(Page { edges: Vec::new(), has_previous: false, has_next: false, total })
    }

    fn window_of(&self, query: &Query) -> Option<Subject> {
        let subject = self.engine().windows.find(&self.engine().catalog, query)?;
        self.sources().trace_window(subject.space);
        Some(subject)
    }

    fn paging_of<K: Key>(&self, query: &Query, args: &PageArgs) -> Result<Paging> {
        if !self.engine().catalog.is_guest {
            let name = || query.table().name.to_owned();
            let fits = check_key::<K>("id", query.id_columns());
            fits.map_err(|problem| Error::Declaration { name: name(), problem })?;
        }
        let is_position =
            |it: &[u8]| self.is_position(&query.order, |it| query.may_be_null(it), it);
        Paging::new(args, query.cursor_tag(), is_position)
    }
}

fn from_window(
    query: &Query,
    subject: Subject,
    paging: &Paging,
    slice: Arc<Slice>,
) -> (PagePositions, Total) {
    let mut page = paging.select([&*slice], paging.offset());
    if query.order.iter().any(|(column, _)| sorting::has_key(column)) {
        for position in &mut page.positions {
            let values = sorting::decode(&query.order, position).unwrap_or_default();
            *position = sorting::encode_plain(&query.order, &values);
        }
    }
    (page, Total::of(vec![subject], &[slice]))
}

/// The members ahead; with a far cursor, those that are short of it; and any one that reading has passed over.
fn runs_of(paging: &Paging) -> Vec<Members> {
    let (offset, from, backward) = (paging.offset(), paging.from.clone(), paging.backward);
    let ahead =
        Members { from, backward, offset, limit: paging.span() - offset, ..Members::default() };
    let in_range =
        paging.until.is_some().then(|| Members { until: paging.until.clone(), ..ahead.clone() });
    let behind = match &paging.from {
        _ if offset > 0 => Some(Members { limit: 1, ..Members::default() }),
        Some(_) => {
            Some(Members { is_inclusive: true, backward: !backward, limit: 1, ..ahead.clone() })
        }
        None => None,
    };
    [Some(ahead), in_range, behind].into_iter().flatten().collect()
}

fn from_results(
    query: Arc<Query>,
    paging: &Paging,
    results: &[Arc<Vec<Encoded>>],
) -> (PagePositions, Total) {
    let (ahead, others) = (&results[0], &results[1..]);
    let (in_range, behind) = others.split_at(usize::from(paging.until.is_some()));
    // Only the database can tell which members are short of the far cursor.
    let mut members: Vec<_> = in_range.first().unwrap_or(ahead).iter().collect();
    let short = members.len();
    members.extend(ahead.get(short..).unwrap_or_default());

    let is_behind = behind.iter().any(|rows| !rows.is_empty());
    let is_whole = behind.is_empty() && ahead.len() < paging.span();
    let total = if is_whole { (ahead.len() as u64).into() } else { Total::of_query(query) };
    (paging.take(&members, short, is_behind, paging.offset()), total)
}
