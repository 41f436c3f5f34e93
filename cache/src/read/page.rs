//! Reads pages: of one list, or of several merged or chained.

use std::sync::Arc;

use super::{
    paging::{PageArgs, PagePositions, Paging},
    total::Total,
};
use crate::{
    Key, List, Loader, Result,
    catalog::{ListDef, Partition},
    encoding::{Direction, Encoded},
    key,
    query::{Column, Cursor, CursorTag, sorting},
    scalar::Scalar,
    store::{
        Space, Subject,
        window::{Scan, Slice},
    },
};

/// A page of ids, in their list's order.
#[derive(Clone, Debug)]
pub struct Page<K> {
    /// Each id, after its cursor.
    pub edges: Vec<(Cursor, K)>,
    /// Whether the whole list has items before this page, whichever way it was read.
    pub has_previous: bool,
    /// Whether the whole list has items after this page.
    pub has_next: bool,
    /// The length of the whole list.
    pub total: Total,
}

impl<K: Key> Page<K> {
    /// The page's ids.
    pub fn ids(&self) -> Vec<K> {
        self.edges.iter().map(|(_, id)| id.clone()).collect()
    }

    pub(super) fn new(
        selection: PagePositions,
        list: CursorTag,
        total: Total,
        id_at: impl Fn(&[u8]) -> Option<K>,
    ) -> Self {
        let edge = |position: Encoded| id_at(&position).map(|id| (Cursor { list, position }, id));
        let PagePositions { positions, has_previous, has_next } = selection;
        Self {
            edges: positions.into_iter().filter_map(edge).collect(),
            has_previous,
            has_next,
            total,
        }
    }
}

impl Loader {
    /// Reads a page of one partition's list.
    pub async fn page<P: Key, K: Key>(
        &self,
        list: List<P, K>,
        partition: &P,
        args: &PageArgs,
    ) -> Result<Page<K>> {
        self.pages([(list, partition.clone())], args).await?.swap_remove(0)
    }

    /// Reads the same page of many lists in one batch. Each can fail by itself, since a cursor is of one.
    pub async fn pages<P: Key, K: Key>(
        &self,
        lists: impl IntoIterator<Item = (List<P, K>, P)>,
        args: &PageArgs,
    ) -> Result<Vec<Result<Page<K>>>> {
        let mut scans = Vec::new();
        let prepare = |(list, partition)| {
            let subject = self.subject(list, &partition);
            let (def, tag, paging) = self.prepare(list, Some(&subject), args)?;
            scans.push(paging.scan(subject.clone(), paging.offset()));
            Ok((subject, def, tag, paging))
        };
        let prepared: Vec<Result<_>> = lists.into_iter().map(prepare).collect();
        let mut slices = self.fetch(scans).await?.into_iter();
        let mut page = |(subject, def, tag, paging): (_, _, _, Paging)| {
            let slice = slices.next().unwrap_or_default();
            let selection = paging.select([&*slice], paging.offset());
            Page::new(selection, tag, Total::of(vec![subject], &[slice]), |position| {
                id_at(def, position)
            })
        };
        Ok(prepared.into_iter().map(|prepared| prepared.map(&mut page)).collect())
    }

    /// Reads a page of several lists as if they were one, such as a feed and some authors' own lists.
    /// They must have no member in common, and the same order. The cursors are those of the first.
    pub async fn merged_page<P: Key, K: Key>(
        &self,
        (list, partition): (List<P, K>, &P),
        others: &[(List<P, K>, P)],
        args: &PageArgs,
    ) -> Result<Page<K>> {
        let mut subjects = vec![self.subject(list, partition)];
        let (def, tag, paging) = self.prepare(list, subjects.first(), args)?;
        subjects.extend(others.iter().map(|(list, partition)| self.subject(*list, partition)));

        let offset = if others.is_empty() { paging.offset() } else { 0 };
        let slices = self
            .fetch(subjects.iter().map(|subject| paging.scan(subject.clone(), offset)).collect())
            .await?;
        let selection = paging.select(slices.iter().map(|slice| &**slice), offset);
        Ok(Page::new(selection, tag, Total::of(subjects, &slices), |position| id_at(def, position)))
    }

    /// Reads a page of partitions that follow one another in the list's order, such as months. It
    /// reads only as many as the page needs.
    pub async fn chained_page<P: Key, K: Key>(
        &self,
        list: List<P, K>,
        partitions: &[P],
        args: &PageArgs,
    ) -> Result<Page<K>> {
        let (def, tag, paging) = self.prepare(list, None, args)?;
        let mut subjects: Vec<_> =
            partitions.iter().map(|partition| self.subject(list, partition)).collect();
        if paging.backward {
            subjects.reverse();
        }
        let (passed, ahead) = subjects.split_at(
            paging.from.as_ref().map_or(0, |from| partitions_passed(def, &subjects, from)),
        );

        let enough = |slices: &[Arc<Slice>]| {
            slices.iter().map(|slice| slice.positions.len()).sum::<usize>() >= paging.span()
        };
        let mut slices = self.scan_until(&paging, ahead.iter(), enough).await?;
        let is_behind = |slices: &[Arc<Slice>]| slices.iter().any(|slice| slice.behind);
        if !is_behind(&slices) {
            slices.extend(self.scan_until(&paging, passed.iter().rev(), is_behind).await?);
        }
        let selection = paging.select(slices.iter().map(|slice| &**slice), 0);
        Ok(Page::new(selection, tag, Total::of(subjects, &[]), |position| id_at(def, position)))
    }

    /// The cursor that a member would have with these values in all the columns of the list's order,
    /// for reading its neighbours without first finding it on a page.
    ///
    /// # Panics
    /// If `position` has more values than the order has columns.
    pub fn cursor<P: Key, K>(
        &self,
        list: List<P, K>,
        partition: &P,
        position: &impl Key,
    ) -> Cursor {
        let def = &self.engine().catalog.lists[list.index];
        let list = tag_of(def, Some(&self.subject(list, partition)));
        Cursor { list, position: def.encode(&key::values(position)) }
    }

    /// The first ids of a list, up to `limit`, without cursors.
    pub async fn ids<P: Key, K: Key>(
        &self,
        list: List<P, K>,
        partition: &P,
        limit: u32,
    ) -> Result<Vec<K>> {
        let scan = Scan {
            subject: self.subject(list, partition),
            from: None,
            backward: false,
            offset: 0,
            limit: limit as usize,
        };
        let def = &self.engine().catalog.lists[list.index];
        Ok(self
            .fetch_one(scan)
            .await?
            .positions
            .iter()
            .filter_map(|position| id_at(def, position))
            .collect())
    }

    /// The length of a list, without a page.
    ///
    /// A ranking loses its length whenever a member moves. Give its pages the total of a list with the
    /// same members in a fixed order, and it is never counted again.
    pub fn total<P: Key, K: Key>(&self, list: List<P, K>, partition: &P) -> Total {
        Total::of(vec![self.subject(list, partition)], &[])
    }

    /// Scans lists in waves that double, so that a long run of short lists takes few round trips.
    async fn scan_until(
        &self,
        paging: &Paging,
        mut subjects: impl ExactSizeIterator<Item = &Subject>,
        is_enough: impl Fn(&[Arc<Slice>]) -> bool,
    ) -> Result<Vec<Arc<Slice>>> {
        let mut slices = Vec::new();
        while subjects.len() > 0 && !is_enough(&slices) {
            let wave: Vec<_> = subjects
                .by_ref()
                .take(slices.len() + 1)
                .map(|subject| paging.scan(subject.clone(), 0))
                .collect();
            slices.extend(self.fetch(wave).await?);
        }
        Ok(slices)
    }

    fn subject<P: Key, K>(&self, list: List<P, K>, partition: &P) -> Subject {
        let key = self.engine().catalog.lists[list.index].partition_key(&key::values(partition));
        Subject { space: Space::List(list.index), key }
    }

    fn prepare<P, K>(
        &self,
        list: List<P, K>,
        subject: Option<&Subject>,
        args: &PageArgs,
    ) -> Result<(&ListDef, CursorTag, Paging)> {
        let def = &self.engine().catalog.lists[list.index];
        let tag = tag_of(def, subject);
        let is_position = |it: &[u8]| self.is_position(&def.order, |it| def.may_be_null(it), it);
        Ok((def, tag, Paging::new(args, tag, is_position)?))
    }

    /// Whether a cursor's bytes are those of some values that the order's columns can have.
    pub(super) fn is_position(
        &self,
        order: &[(Column, Direction)],
        may_be_null: impl Fn(&Column) -> bool,
        position: &[u8],
    ) -> bool {
        let renderer = &self.engine().renderer;
        let fits = |(value, (column, _)): (&Scalar, &(Column, _))| match value.kind() {
            Some(kind) => kind == renderer.stored_kind(column) && renderer.can_hold(value),
            None => may_be_null(column),
        };
        // Other bytes for the same values, such as those of -0, would sort elsewhere in Redis than in SQL.
        sorting::decode_plain(order, position).is_some_and(|values| {
            values.iter().zip(order).all(fits)
                && sorting::encode_plain(order, &values)[..] == *position
        })
    }
}

fn tag_of(def: &ListDef, subject: Option<&Subject>) -> CursorTag {
    // A reader of "this week" keeps their cursor when the week turns.
    let partition = subject.filter(|_| def.variant().is_none());
    CursorTag::of_encoded(&def.name, partition.map_or(&[], |subject| &subject.key))
}

fn id_at<K: Key>(def: &ListDef, position: &[u8]) -> Option<K> {
    K::take(&mut def.decode_position(position)?.into_iter().skip(def.order.len() - def.id_length))
}

/// How many partitions lie wholly before a position, as far as their keys tell.
fn partitions_passed(def: &ListDef, subjects: &[Subject], position: &[u8]) -> usize {
    let leads_order =
        matches!(&def.partition, Partition::Ranges { column, .. } if *column == def.order[0].0);
    let home = def
        .decode_position(position)
        .filter(|_| leads_order)
        .map(|values| def.partition_key(&values[..1]));
    subjects.iter().position(|subject| Some(&subject.key) == home.as_ref()).unwrap_or(0)
}
