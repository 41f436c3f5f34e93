//! The lists that go through a junction table. A member needs both its own row and the junction's to be readable.

use std::sync::Arc;

use freshet_cache::query::Predicate;
use freshet_host::Result;

use super::{
    backend::Shared,
    scope::{Listing, Scope},
};
use crate::{
    cached::{ListShape, Order, Record, TableCache},
    model::Relation,
};

/// A way through a junction table, from one of its relations' tables to another's.
#[derive(Clone, Copy)]
pub struct Passage {
    pub junction: &'static TableCache,
    pub shape: &'static ListShape,
    pub from: &'static Relation,
    pub to: &'static Relation,
}

impl Passage {
    /// With no `order`, a list is read from the junction, whose index has the far keys in order.
    pub async fn listings(
        self,
        cx: &Shared,
        parents: Vec<Arc<Record>>,
        order: Option<Order>,
        filter: Option<Predicate>,
        wants_far_rows: bool,
    ) -> Result<Vec<Listing>> {
        let Self { junction, shape, from, to } = self;
        let far = &cx.declared().caches[to.target];
        let (scopes, far_scope) =
            (Scope::below(cx, junction, from, parents).await?, Scope::of_table(cx, far).await?);
        let Some(far_scope) = far_scope else {
            return Ok(scopes.iter().map(|_| Listing::default()).collect());
        };

        let is_ordered = order.is_some();
        let far_shape = (wants_far_rows || is_ordered).then(|| {
            ListShape::new(far.columns, &[], &order.unwrap_or_default(), &to.target_columns)
        });
        let far_rows = |scope: &Scope| {
            let far_shape = far_shape.as_ref()?;
            let on = far.columns.joined_to(&to.target_columns, (junction.columns, &to.columns));
            let is_joined = Predicate::exists(on, scope.predicate(&from.columns));
            Some(far_shape.query(
                &far_scope.key,
                [is_joined].into_iter().chain(filter.clone()).chain(far_scope.filter.clone()),
            ))
        };
        let has_far_row = (filter.is_some() || far.columns.hides_rows()).then(|| {
            let on = junction.columns.joined_to(&to.columns, (far.columns, &to.target_columns));
            Predicate::exists(
                on,
                Predicate::all([far_scope.predicate(&[])].into_iter().chain(filter.clone())),
            )
        });
        let listing = |scope: Scope| {
            if is_ordered {
                return Listing { members: far_rows(&scope), far_rows: None };
            }
            let is_indexed = filter.is_none() && scope.filter.is_none();
            let query = shape.query(
                &[&scope.key[..], &far_scope.key].concat(),
                has_far_row.clone().into_iter().chain(scope.filter.clone()),
            );
            Listing {
                members: Some(if is_indexed { query.indexed() } else { query }),
                far_rows: far_rows(&scope),
            }
        };
        Ok(scopes.into_iter().map(|scope| scope.map(listing).unwrap_or_default()).collect())
    }
}
