//! The queries of lists and of a client's subqueries, each narrowed to what the caller may read.

use std::sync::Arc;

use freshet_cache::{
    guest::{Key, Part},
    query::{Comparison, Condition, Predicate, Query, Test},
};
use freshet_host::Result;
use sea_orm::Value;

use super::{backend::Shared, clearance::Remainders, rows};
use crate::{
    cached::{ListShape, Record, TableCache, guard::Check},
    model::Relation,
    structure::Column,
};

/// The rows of a table that have given values in some columns, and that the caller may read.
#[derive(Clone)]
pub struct Scope {
    cache: &'static TableCache,
    /// Those values. Where the table has owners, the caller's is the last, so that its cursors are theirs alone.
    pub(super) key: Key,
    /// What the values leave of the rule. Where they decide it, the list is the same for all who may read it.
    pub(super) filter: Option<Predicate>,
}

/// One parent's list.
#[derive(Default)]
pub struct Listing {
    /// `None` if no row can be in it.
    pub members: Option<Query>,
    /// The same rows as a query of their own table, if `members` is of a junction.
    pub far_rows: Option<Query>,
}

impl Scope {
    /// One for each key of `partition`. `None` where the caller may read no row.
    pub async fn of(
        cx: &Shared,
        cache: &'static TableCache,
        partition: &[&Column],
        keys: Vec<Option<Key>>,
    ) -> Result<Vec<Option<Self>>> {
        Self::by(cx, cache, &cache.guard.whole, partition, keys).await
    }

    pub async fn of_table(cx: &Shared, cache: &'static TableCache) -> Result<Option<Self>> {
        Ok(Self::of(cx, cache, &[], vec![Some(Key::new())]).await?.pop().flatten())
    }

    /// Of the rows that refer to each of these.
    pub async fn below(
        cx: &Shared,
        cache: &'static TableCache,
        relation: &Relation,
        parents: Vec<Arc<Record>>,
    ) -> Result<Vec<Option<Self>>> {
        let target = &cx.declared().caches[relation.target];
        rows::ensure_there(target.config, &relation.target_columns)?;
        let (mut check, mut parents) =
            (&cache.guard.whole, Vec::from_iter(parents.into_iter().map(Some)));
        if let Some((_, rest)) =
            cache.guard.parents.iter().find(|(it, _)| std::ptr::eq(*it, relation))
        {
            // Not every row that a caller has is one that its table's rule passes, as the viewer's own shows.
            (check, parents) = (rest, rows::passing(cx, target, parents).await?);
        }
        let key = |it: &Option<Arc<Record>>| {
            target.key_in(it.as_ref()?, &relation.target_columns, &relation.columns)
        };
        Self::by(cx, cache, check, &relation.columns, parents.iter().map(key).collect()).await
    }

    async fn by(
        cx: &Shared,
        cache: &'static TableCache,
        check: &'static Check,
        partition: &[&Column],
        keys: Vec<Option<Key>>,
    ) -> Result<Vec<Option<Self>>> {
        if check.rule.is_public() {
            return Ok(keys
                .into_iter()
                .map(|key| Some(Self { cache, key: key?, filter: None }))
                .collect());
        }
        rows::ensure_there(cache.config, &check.links)?;
        // An owner's test stays whole, since it is part of the list's key.
        let has_owner = cache.columns.owner.is_some();
        let deciding = Vec::from_iter(
            (0..partition.len()).filter(|at| !has_owner && check.links.contains(&partition[*at])),
        );
        let columns = deciding.iter().map(|at| cache.columns.get(partition[*at]).clone()).collect();
        let values =
            |key: &Key| Vec::from_iter(deciding.iter().map(|at| Some(key[*at].clone().into())));
        let rows = if deciding.is_empty() {
            vec![Vec::new()]
        } else {
            keys.iter().flatten().map(values).collect()
        };
        let remainders = cx.judged_by(Remainders { check, columns, rows }).await?;

        let mut remainders = remainders.iter().cycle();
        let scope = |key: Option<Key>| {
            let (mut key, remainder) = (key?, remainders.next()?);
            let filter = match remainder.as_constant() {
                Some(passes) => passes.then_some(None)?,
                None if has_owner => {
                    key.push(owner_in(remainder)?);
                    None
                }
                None => Some(remainder.clone()),
            };
            Some(Self { cache, key, filter })
        };
        Ok(keys.into_iter().map(scope).collect())
    }

    /// `shape` has the scope's partition. With `is_declared`, an index serves it as it is.
    pub fn listing(
        self,
        shape: &ListShape,
        is_declared: bool,
        filter: Option<Predicate>,
    ) -> Listing {
        let is_indexed = is_declared && filter.is_none() && self.filter.is_none();
        let query = shape.query(&self.key, filter.into_iter().chain(self.filter));
        Listing { members: Some(if is_indexed { query.indexed() } else { query }), far_rows: None }
    }

    /// Passes the rows of `outer` that have a related row which the caller may read, and which passes `filter`.
    pub async fn has_related(
        cx: &Shared,
        (outer, outer_columns): (&'static TableCache, &[&Column]),
        (inner, inner_columns): (&'static TableCache, &[&Column]),
        filter: Predicate,
    ) -> Result<Predicate> {
        rows::ensure_there(outer.config, outer_columns)?;
        rows::ensure_there(inner.config, inner_columns)?;
        // Only the readable rows of `outer` are ever tested. So a parent of theirs is readable too, and a child as far as that goes.
        let (near, far) = ((outer, outer_columns), (inner, inner_columns));
        let scope = match (check_beside(cx, near, far), check_beside(cx, far, near)) {
            (Some(_), _) => Some(Self { cache: inner, key: Key::new(), filter: None }),
            (_, rest) => {
                Self::by(cx, inner, rest.unwrap_or(&inner.guard.whole), &[], vec![Some(Key::new())])
                    .await?
                    .pop()
                    .flatten()
            }
        };
        let Some(scope) = scope else { return Ok(Predicate::constant(false)) };
        let on = outer.columns.joined_to(outer_columns, (inner.columns, inner_columns));
        Ok(Predicate::exists(on, Predicate::all([filter, scope.predicate(&[])])))
    }

    /// Passes its rows. `partition` is the one that it was made for.
    pub(super) fn predicate(&self, partition: &[&Column]) -> Predicate {
        let columns = self.cache.columns;
        let keyed = partition.iter().map(|it| columns.get(it)).chain(&columns.owner).zip(&self.key);
        let has_key = keyed.map(|(column, part)| column.equals(part.clone()));
        Predicate::all(has_key.chain(self.filter.clone()).chain(columns.is_served()))
    }
}

/// The rest of the child's rule, if these columns join it to a parent.
fn check_beside(
    cx: &Shared,
    (child, columns): (&'static TableCache, &[&Column]),
    (parent, key): (&TableCache, &[&Column]),
) -> Option<&'static Check> {
    let is_it = |it: &Relation| {
        std::ptr::eq(&cx.declared().caches[it.target], parent)
            && it.columns == columns
            && it.target_columns == key
    };
    child.guard.parents.iter().find(|(relation, _)| is_it(relation)).map(|(_, rest)| rest)
}

fn owner_in(clearance: &Predicate) -> Option<Part> {
    let Predicate::Condition(Condition { test: Test::Compare(Comparison::Equal, owner), .. }) =
        clearance
    else {
        return None;
    };
    match owner {
        Value::BigInt(number) => number.map(Part::Integer),
        Value::String(text) => text.clone().map(Part::Text),
        _ => None,
    }
}
