//! `where`: `inputs` defines its types, and `reading` turns one into a predicate.

mod inputs;
mod reading;

use std::cmp::Reverse;

use super::backend::SchemaBuilder;
use crate::{
    cached::{Queryable, TableCache},
    model::{Junction, Relation},
    structure::Column,
};

/// What can be asked of each table's rows.
pub struct Filters {
    pub caches: &'static [TableCache],
    /// For each table, the fields of its input. It has none unless it is queryable.
    members: Vec<Vec<Member>>,
}

struct Member {
    name: &'static str,
    kind: Kind,
}

/// A place is that of a table. A relation is there only if the table that it leads to is queryable too.
#[derive(Clone, Copy)]
enum Kind {
    Column(&'static Queryable),
    One(&'static Relation),
    /// The rows at this place that refer to it.
    Many(usize, &'static Relation),
    /// The rows that the junction at this place leads to.
    Through(usize, &'static Junction),
}

pub fn define(schema: &mut SchemaBuilder, caches: &'static [TableCache]) -> &'static Filters {
    let members = (0..caches.len()).map(|place| members_of(caches, place)).collect();
    let filters = Box::leak(Box::new(Filters { caches, members }));
    inputs::define(schema, filters);
    filters
}

/// The narrowest come first, since a query watches the first anchor that it pins.
fn members_of(caches: &'static [TableCache], place: usize) -> Vec<Member> {
    let (cache, is_queryable) = (&caches[place], |at: usize| caches[at].config.is_queryable());
    if !is_queryable(place) {
        return Vec::new();
    }
    let mut members = Vec::new();
    for queryable in &cache.columns.queryable {
        members.push(Member { name: &queryable.field.name, kind: Kind::Column(queryable) });
    }
    for relation in cache.config.relations.iter().filter(|it| is_queryable(it.target)) {
        members.push(Member { name: &relation.name, kind: Kind::One(relation) });
    }
    for (at, config) in caches.iter().map(|it| it.config).enumerate() {
        for relation in config.relations.iter().filter(|it| it.target == place && is_queryable(at))
        {
            members.extend(
                relation
                    .back
                    .as_deref()
                    .map(|name| Member { name, kind: Kind::Many(at, relation) }),
            );
        }
        for junction in &config.junctions {
            let [from, to] = [junction.from, junction.to].map(|it| config.relations[it].target);
            if from == place && is_queryable(to) {
                members.push(Member { name: &junction.name, kind: Kind::Through(at, junction) });
            }
        }
    }
    members.sort_by_cached_key(|member| match member.kind {
        Kind::Column(it) => Reverse(narrowness(caches, cache, it.field.column)),
        Kind::One(it) => Reverse(narrowness(caches, cache, it.columns[0])),
        Kind::Many(..) | Kind::Through(..) => Reverse(0),
    });
    members
}

/// A guess: a project has fewer rows than the organisation that it refers to, and a key has one.
fn narrowness(caches: &[TableCache], cache: &TableCache, column: &Column) -> usize {
    if cache.config.table.key() == [column] {
        return usize::MAX;
    }
    let relations = cache.config.relations.iter().filter(|it| it.columns[0] == column);
    let mut reached = Vec::from_iter(relations.map(|it| it.target));
    let mut done = 0;
    while let Some(&place) = reached.get(done) {
        for relation in &caches[place].config.relations {
            if !reached.contains(&relation.target) {
                reached.push(relation.target);
            }
        }
        done += 1;
    }
    reached.len() + usize::from(cache.config.table.refers_by(column))
}

impl Filters {
    /// The place of the table that a member's own `where` is of.
    fn target(&self, kind: Kind) -> Option<usize> {
        match kind {
            Kind::Column(_) => None,
            Kind::One(relation) => Some(relation.target),
            Kind::Many(place, _) => Some(place),
            Kind::Through(place, junction) => {
                Some(self.caches[place].config.relations[junction.to].target)
            }
        }
    }
}
