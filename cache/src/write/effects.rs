//! Turns changes into the keys to delete, the ids to mark and the versions to end.

use std::ops::BitOr;

use foldhash::{HashMap, HashSet};
use sea_orm::{ConnectionTrait, DbErr};

use crate::{
    encoding::{self, Encoded},
    engine::Engine,
    scalar::{Kind, Scalar},
    source::{Change, Mask, bit},
    sql::lists,
    store::{
        Ending, RedisResult, Space, Store, Subject, generations,
        versions::{ROWS, Scope},
        window::Mark,
    },
    tracking::{ANY_UPDATE, Logged, PartitionSource, Reaction, Tracked},
};

/// With more lists than this to reach through joins, a new epoch is quicker.
const WIDEST_FAN_OUT: usize = 200_000;

/// `None` in place of a mark drops the list.
type MarksByValue = HashMap<Encoded, Vec<Option<Mark>>>;

/// Clearing is idempotent and needs no order, so anyone may apply these any number of times.
#[derive(Default)]
pub(crate) struct Effects {
    /// The ids of the changes.
    pub changes: Vec<i64>,
    /// The tables whose generations end.
    ended: Vec<usize>,
    deleted: HashSet<Subject>,
    /// For each marked id, whether it was a member before.
    marked: HashMap<Subject, HashMap<Encoded, bool>>,
    versions: HashMap<Scope, Mask>,
    /// Changes whose partitions are in another table: by list, whether that table is the ordered one,
    /// and join value.
    joined: HashMap<(usize, bool), MarksByValue>,
}

impl Effects {
    /// `None` if a change could have touched anything.
    pub fn of(engine: &Engine, changes: &[Change]) -> Option<Self> {
        let mut effects =
            Self { changes: changes.iter().map(|it| it.id).collect(), ..Self::default() };
        for change in changes.iter().filter(|it| it.row.is_none()) {
            engine.homes.as_ref()?;
            effects.end(change.table);
        }
        effects.changes.dedup();

        let is_guest = engine.catalog.is_guest;
        for Change { table, row, .. } in changes {
            let tracked = engine.tables.get(*table)?;
            let Some(row) = row.as_ref().filter(|_| !effects.ended.contains(table)) else {
                continue;
            };
            let old = parse(tracked, is_guest, row.old.as_deref())?;
            let new = parse(tracked, is_guest, row.new.as_deref())?;
            let changed = if is_guest { row.changed | ANY_UPDATE } else { row.changed };
            for reaction in &tracked.reactions {
                effects.react(engine, tracked, reaction, changed, [old.as_deref(), new.as_deref()]);
            }
        }
        for &table in &effects.ended.clone() {
            for reaction in &engine.tables.get(table)?.reactions {
                if let Reaction::EndView { view, .. } = reaction {
                    effects.end(*view);
                }
            }
        }
        Some(effects)
    }

    fn react(
        &mut self,
        engine: &Engine,
        tracked: &Tracked,
        reaction: &Reaction,
        changed: Mask,
        rows: [Option<&[Scalar]>; 2],
    ) {
        let pick = |row: &[Scalar], indices: &[usize]| {
            indices.iter().map(|&at| row[at].clone()).collect::<Vec<_>>()
        };
        match reaction {
            Reaction::Delete { space, mask, key } if changed & mask != 0 => {
                let keys =
                    rows.into_iter().flatten().map(|row| encoding::encode_key(&pick(row, key)));
                self.deleted.extend(keys.map(|key| Subject { space: *space, key }));
            }
            Reaction::EndView { view, mask } if changed & mask != 0 || rows.contains(&None) => {
                self.end(*view);
            }
            Reaction::Delete { .. } | Reaction::EndView { .. } => {}
            Reaction::EndVersions { table, bits, anchors } => {
                let has_changed = |(_, it): &(_, &Mask)| changed & **it != 0;
                let columns = bits.iter().enumerate().filter(has_changed).map(|(at, _)| bit(at));
                self.end_versions(*table, columns.fold(0, BitOr::bitor), anchors, rows);
            }
            Reaction::Mark { list, mask, passes, partition, id } => {
                let [old, new] =
                    rows.map(|row| row.filter(|row| row[*passes] == Scalar::Bool(true)));
                if changed & mask == 0 && old.is_some() == new.is_some() {
                    return;
                }
                let def = &engine.catalog.lists[*list];
                // A row that changes partition must leave the old one as well as enter the new.
                for (row, was_member) in [(old, true), (new, false)] {
                    let Some(row) = row else { continue };
                    let mark =
                        id.as_ref().map(|id| Mark { id: def.encode(&pick(row, id)), was_member });
                    match partition {
                        PartitionSource::Own(columns) => {
                            self.mark(*list, def.partition_key(&pick(row, columns)), mark)
                        }
                        PartitionSource::Joined(at) if row[*at] == Scalar::Null => {}
                        PartitionSource::Joined(at) => {
                            let waiting = self
                                .joined
                                .entry((*list, tracked.table != *def.table()))
                                .or_default();
                            waiting
                                .entry(encoding::encode_key([&row[*at]]))
                                .or_default()
                                .push(mark);
                        }
                    }
                }
            }
        }
    }

    fn end(&mut self, table: usize) {
        if !self.ended.contains(&table) {
            self.ended.push(table);
        }
    }

    /// A row that enters or leaves a scope changes its set of rows. One that stays changes only some `columns`.
    fn end_versions(
        &mut self,
        table: usize,
        columns: Mask,
        anchors: &[usize],
        rows: [Option<&[Scalar]>; 2],
    ) {
        let mut end = |anchor, stays| {
            let versions = if stays { columns } else { ROWS };
            if versions != 0 {
                *self.versions.entry(Scope { table, anchor }).or_default() |= versions;
            }
        };
        end(None, !rows.contains(&None));
        for (anchor, &at) in anchors.iter().enumerate() {
            let [old, new] = rows.map(|row| Some(&row?[at]).filter(|it| **it != Scalar::Null));
            for value in [old, new].into_iter().flatten() {
                end(Some((anchor, encoding::encode_key([value]))), old == new);
            }
        }
    }

    fn mark(&mut self, list: usize, partition: Encoded, mark: Option<Mark>) {
        let subject = Subject { space: Space::List(list), key: partition };
        match mark {
            Some(Mark { id, was_member }) => {
                *self.marked.entry(subject).or_default().entry(id).or_default() |= was_member
            }
            None => _ = self.deleted.insert(subject),
        }
    }

    pub fn needs_joins(&self) -> bool {
        !self.joined.is_empty()
    }

    /// Finds the partitions that are in other tables. `None` if they are too many.
    ///
    /// `snapshot` must be the one that the changes were read in. Otherwise:
    ///
    /// 1. A drain reads the deletion of an article.
    /// 2. A follower's unfollow commits, so the drain does not find their feed, and the deletion answers.
    /// 3. Until the unfollow is drained, the feed still has the article.
    pub async fn follow_joins(
        mut self,
        engine: &Engine,
        snapshot: &impl ConnectionTrait,
    ) -> Result<Option<Self>, DbErr> {
        let mut budget = WIDEST_FAN_OUT;
        for ((list, via_ordered), waiting) in std::mem::take(&mut self.joined) {
            let def = &engine.catalog.lists[list];
            let Some((near, far)) = &def.join else { continue };
            let values: Vec<_> = waiting
                .keys()
                .filter_map(|value| encoding::decode_key(value, 1))
                .flatten()
                .collect();
            let via = if via_ordered { near } else { far };
            for (value, partition) in
                lists::partitions_via(snapshot, &engine.renderer, def, via, &values, budget + 1)
                    .await?
            {
                let marks = waiting.get(&value).map_or(&[][..], Vec::as_slice);
                let Some(left) = budget.checked_sub(marks.len().max(1)) else { return Ok(None) };
                budget = left;
                marks.iter().for_each(|mark| self.mark(list, partition.clone(), mark.clone()));
            }
        }
        Ok(Some(self))
    }

    pub async fn apply(self, engine: &Engine, store: &Store) -> RedisResult<()> {
        let Self { changes, ended, deleted, mut marked, versions, .. } = self;
        // A later generation than these has only fills that began after the changes had committed.
        let in_generations = match &engine.homes {
            Some(homes) => Some(store.after_ending(homes, &ended).await?),
            None => None,
        };
        marked.retain(|subject, _| !deleted.contains(subject));
        let marks = |ids: HashMap<_, _>| {
            Ending::Marks(ids.into_iter().map(|(id, was_member)| Mark { id, was_member }).collect())
        };
        let mut subjects: Vec<_> =
            marked.into_iter().map(|(subject, ids)| (subject, marks(ids))).collect();
        subjects.extend(deleted.into_iter().map(|subject| (subject, Ending::Whole)));

        // Absent keys are announced too: an instance may still hold a copy of what Redis has evicted.
        let mut digests: Vec<_> = subjects.iter().map(|(it, _)| it.digest() as u32).collect();
        digests.extend(ended.into_iter().map(generations::table_digest));
        for (scope, ended) in versions {
            let (ended, ending) = if ended & ROWS != 0 {
                (ROWS, Ending::Whole)
            } else {
                (ended, Ending::Versions(ended))
            };
            digests.extend(scope.announcements(ended).map(|it| it.digest() as u32));
            subjects.push((scope.subject(), ending));
        }
        if digests.is_empty() {
            return if in_generations.is_some() { Ok(()) } else { store.probe().await };
        }
        let store = in_generations.as_ref().unwrap_or(store);
        store.clear_and_announce(&subjects, &digests, &changes).await
    }
}

/// The outer `None` is a row that cannot be read, the inner one a row that did not exist.
fn parse(
    tracked: &Tracked,
    is_guest: bool,
    values: Option<&[serde_json::Value]>,
) -> Option<Option<Vec<Scalar>>> {
    let Some(mut values) = values.map(<[_]>::iter) else { return Some(None) };
    let read = |logged: &Logged| match logged {
        Logged::Value(column) => Scalar::from_logged(values.next()?, column.checked_kind()),
        Logged::Passes(_) if is_guest => Some(Scalar::Bool(true)),
        Logged::Passes(_) => Scalar::from_logged(values.next()?, Kind::Bool),
    };
    tracked.logged.iter().map(read).collect::<Option<_>>().map(Some)
}
