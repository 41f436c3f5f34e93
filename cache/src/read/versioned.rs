//! Reads selections, whose results last for as long as the versions that they watch.

use std::sync::Arc;

use super::{batcher::heap_bytes, selections::Planned};
use crate::{
    Error, Loader, Result,
    catalog::Row,
    encoding::{self, Encoded},
    planner::{Watched, watches_of},
    process::turns::Effort,
    query::{Column, Group, MOST_GROUPS, Query, Selection, Summary, Wanted},
    store::{Space, Subject},
};

impl Loader {
    /// Works out counts, sums and extremes over all of a query's rows. Its order plays no part.
    pub async fn summarise(&self, query: &Query, summary: &Summary) -> Result<Vec<Group>> {
        self.summarise_many(&[query], summary).await?.swap_remove(0)
    }

    /// The same for many queries, in one statement. Each can fail by itself, if it has too many groups.
    pub async fn summarise_many(
        &self,
        queries: &[&Query],
        summary: &Summary,
    ) -> Result<Vec<Result<Vec<Group>>>> {
        let (keys, width) = (summary.by.len(), summary.by.len() + summary.measures.len());
        if width == 0 {
            return Ok(vec![
                Ok(vec![Group { key: Vec::new(), figures: Vec::new() }]);
                queries.len()
            ]);
        }
        let wanted = Wanted::Summary(Arc::new(summary.clone()));
        let selection =
            |it: &&Query| Selection { query: Arc::new((*it).clone()), wanted: wanted.clone() };
        let group = |row: &Encoded| {
            let mut key = encoding::decode_key(row, width)?;
            Some(Group { figures: key.split_off(keys), key })
        };
        let groups = |rows: Arc<Vec<Encoded>>| match rows.len() {
            ..=MOST_GROUPS => Ok(rows.iter().filter_map(group).collect()),
            _ => Err(Error::Argument {
                name: "by",
                problem: "makes more than 1,000 groups; narrow the list, or group by less",
            }),
        };
        Ok(self
            .fetch_selected(queries.iter().map(selection).collect())
            .await?
            .into_iter()
            .map(groups)
            .collect())
    }

    /// Gives each selection's rows.
    pub(super) async fn fetch_selected(
        &self,
        selections: Vec<Selection>,
    ) -> Result<Vec<Arc<Vec<Encoded>>>> {
        let (mut copies, mut missing) = (Vec::with_capacity(selections.len()), Vec::new());
        for selection in selections {
            let (catalog, digest) = (&self.engine().catalog, selection.digest());
            // Planning refuses a table that has no place.
            let table =
                catalog.versioned.iter().position(|it| it.table == *selection.query.table());
            let subject =
                Subject { space: Space::Selected(table.unwrap_or(0)), key: digest[..].into() };
            let copy = self.copy(&subject).flatten().map(Row::typed);
            if copy.is_none() || self.sources().trace.is_some() {
                let planned =
                    self.plan(selection, digest, subject).inspect_err(|_| self.spoil())?;
                missing.extend(copy.is_none().then_some(planned));
            }
            copies.push(copy);
        }
        let mut loaded = Vec::new().into_iter();
        if !missing.is_empty() {
            let missing = Arc::new(missing);
            loaded = Box::pin(self.load_in_batch(&missing)).await?.into_iter();
            missing
                .iter()
                .zip(loaded.as_slice())
                .for_each(|(it, rows)| self.keep_selected(it, rows));
        }
        Ok(copies.into_iter().filter_map(|copy| copy.or_else(|| loaded.next())).collect())
    }

    fn plan(&self, selection: Selection, digest: [u8; 32], subject: Subject) -> Result<Planned> {
        let (catalog, query) = (&self.engine().catalog, &selection.query);
        let watches = watches_of(catalog, &selection)?;
        if let Some(column) = selection.columns().into_iter().find(|it: &&Column| it.kind.is_none())
        {
            let problem =
                format!("{column} has no order here; use an integer, text, decimal, UUID or time");
            return Err(Error::Declaration { name: query.table().name.to_owned(), problem });
        }
        self.sources().trace_watches(query.table(), &watches);

        let table_of = |it: &Watched| &catalog.versioned[it.scope.table].table;
        let has_view = watches.iter().any(|it| catalog.view_of(table_of(it)).is_some());
        let effort = match (&selection.wanted, watches.first()) {
            (wanted, _) if query.is_indexed && wanted.is_page_or_count() && !has_view => {
                Effort::Indexed
            }
            (_, Some(own)) if own.scope.anchor.is_none() => Effort::Unpinned,
            _ => Effort::Pinned,
        };
        let is_followed = !watches.iter().any(|it| catalog.is_unfollowed(table_of(it)));
        let (watches, round) = (is_followed.then(|| watches.into()), self.round());
        Ok(Planned { digest, subject, selection, watches, effort, round })
    }

    fn keep_selected(&self, Planned { subject, watches, .. }: &Planned, rows: &Arc<Vec<Encoded>>) {
        let Some(watches) = watches else { return self.spoil() };
        let announcements = watches.iter().flat_map(|it| it.scope.announcements(it.versions));
        let mut slots: Vec<_> = announcements.flat_map(|it| self.engine().slots_of(&it)).collect();
        slots.sort_unstable();
        slots.dedup();
        self.note(&slots);
        let size =
            rows.capacity() * size_of::<Encoded>() + rows.iter().map(heap_bytes).sum::<usize>();
        self.keep_copy(subject, &Some(Row { value: rows.clone(), size }), &slots);
    }
}
