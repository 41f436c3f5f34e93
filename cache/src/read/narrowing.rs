//! Puts the keys that a small subquery finds in place of that subquery.

use std::sync::Arc;

use futures_util::future::{BoxFuture, try_join_all};

use crate::{
    Loader, Result,
    planner::is_pinned,
    query::{Members, Predicate, Query, Selection, Subquery, Test, Wanted, sorting},
    scalar::Scalar,
};

/// A subquery that finds more stays one.
const MOST_KEYS: usize = 200;

impl Loader {
    /// The values of the order's columns in a query's first rows. Its id need not tell them apart.
    pub async fn first_values(&self, query: Query, limit: usize) -> Result<Vec<Vec<Scalar>>> {
        let (query, wanted) = (
            Arc::new(query),
            Wanted::Members(Members { limit, is_lookup: true, ..Members::default() }),
        );
        let rows = self.fetch_selected(vec![Selection { query: query.clone(), wanted }]).await?;
        Ok(rows[0]
            .iter()
            .filter_map(|it| Some(sorting::decode_plain(&query.order, it)?.into_iter().collect()))
            .collect())
    }

    /// A filter that passes the same rows for as long as what this has read stands. Each subquery that keeps to a few
    /// values of an [anchor](crate::Catalog::watch), and finds at most 200 rows, becomes a list of their keys.
    ///
    /// So "in a project of an organisation that user 7 is a member of" becomes "in project 25, 26 or 27". That is the same
    /// for all its members, is not touched by writes to other projects, and can be [decided](Predicate::given) from a row.
    pub async fn narrow(&self, predicate: &Predicate) -> Result<Predicate> {
        Ok(self.narrow_part(predicate, false).await?.simplified())
    }

    fn narrow_part<'a>(
        &'a self,
        predicate: &'a Predicate,
        is_under_not: bool,
    ) -> BoxFuture<'a, Result<Predicate>> {
        let each = move |parts: &'a [Predicate]| {
            try_join_all(parts.iter().map(move |it| self.narrow_part(it, is_under_not)))
        };
        Box::pin(async move {
            Ok(match predicate {
                Predicate::All(parts) => Predicate::all(each(parts).await?),
                Predicate::Any(parts) => Predicate::any(each(parts).await?),
                Predicate::Not(inner) => !self.narrow_part(inner, true).await?,
                Predicate::Exists(subquery) => self.narrow_subquery(subquery, is_under_not).await?,
                Predicate::Condition(_) | Predicate::Unknown => predicate.clone(),
            })
        })
    }

    async fn narrow_subquery(
        &self,
        Subquery { on, filter }: &Subquery,
        is_under_not: bool,
    ) -> Result<Predicate> {
        let filter = self.narrow(&Predicate::all(filter.iter().cloned())).await?;
        if let [(outer, inner)] = &on[..]
            && filter.as_constant().is_none()
            && outer.joins_exactly(inner)
            && is_pinned(&self.engine().catalog, &inner.table, &filter)
        {
            let query = Query::new([inner.asc()]).filter(filter.clone()).indexed();
            let mut keys = self.first_values(query, MOST_KEYS + 1).await?.concat();
            if keys.len() <= MOST_KEYS {
                keys.dedup();
                let is_among = outer
                    .is_among(keys.iter().filter(|it| **it != Scalar::Null).map(Scalar::to_value));
                // A row with a null has no related one, where `IN` would leave that unknown.
                let has_value = is_under_not.then(|| outer.passes(Test::NotNull));
                return Ok(Predicate::all([is_among].into_iter().chain(has_value)));
            }
        }
        Ok(Predicate::exists(on.iter().cloned(), filter))
    }
}
