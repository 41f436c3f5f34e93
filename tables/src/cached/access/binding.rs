//! Makes a rule into a predicate, with one caller's values in it.
//!
//! Whatever the caller lacks takes the result that refuses. That is false where passing lets more rows through, and
//! true under `_not` or `_none`.

use std::mem::discriminant;

use freshet_cache::{
    Loader, Result,
    guest::Part,
    query::{Predicate, Query},
};
use futures_util::future::{BoxFuture, try_join_all};
use sea_orm::prelude::async_trait::async_trait;
use serde_json::Value;

use super::viewer::{Viewer, text_of};
use crate::{
    model::{
        Model,
        rules::{ClaimTest, ColumnTest, Operand, Rule},
    },
    structure::Table,
    types::Operator,
};

/// As many as a client's `_in` may have.
const LONGEST_LIST: usize = 1000;

/// Where the facts come from that a predicate cannot look up for itself.
#[async_trait]
pub trait Evidence: Sync {
    /// Whether a row of the table passes a filter that names its key.
    async fn has_row(&self, table: &'static Table, filter: Predicate) -> Result<bool>;

    /// Passes the rows of the table at this place that count as readable whatever its rule.
    fn exempt(&self, _place: usize) -> Predicate {
        Predicate::constant(false)
    }
}

#[async_trait]
impl Evidence for Loader {
    async fn has_row(&self, table: &'static Table, filter: Predicate) -> Result<bool> {
        let query = Query::new(table.key().into_iter().map(|it| table.exact_column(it).asc()));
        Ok(!self.first_values(query.filter(filter).indexed(), 1).await?.is_empty())
    }
}

/// It asks for a row only for `_viewer`.
pub async fn bind(
    model: &Model,
    evidence: &dyn Evidence,
    viewer: Option<&Viewer>,
    rule: &Rule,
) -> Result<Predicate> {
    Ok(Binder { model, evidence, viewer, admits: true }.bind(rule).await?.simplified())
}

#[derive(Clone, Copy)]
struct Binder<'a> {
    model: &'a Model,
    evidence: &'a dyn Evidence,
    viewer: Option<&'a Viewer>,
    /// Whether a test that holds here lets rows through, rather than keeping them out.
    admits: bool,
}

impl<'a> Binder<'a> {
    fn bind(self, rule: &'a Rule) -> BoxFuture<'a, Result<Predicate>> {
        let each = move |parts: &'a [Rule]| try_join_all(parts.iter().map(move |it| self.bind(it)));
        Box::pin(async move {
            let predicate = match rule {
                Rule::All(parts) => Some(Predicate::all(each(parts).await?)),
                Rule::Any(parts) => Some(Predicate::any(each(parts).await?)),
                Rule::Not(inner) => Some(!Self { admits: !self.admits, ..self }.bind(inner).await?),
                Rule::Column(test) => self.column(test),
                Rule::Related(step) => {
                    let filter =
                        [self.bind(&step.rule).await?].into_iter().chain(step.shown.predicates());
                    Some(Predicate::exists(step.on.iter().cloned(), Predicate::all(filter)))
                }
                Rule::Readable(place) => {
                    let by_rule = self.bind(&self.model.tables[*place].rule).await?;
                    Some(Predicate::any([self.evidence.exempt(*place), by_rule]))
                }
                Rule::SignedIn => Some(Predicate::constant(self.viewer.is_some())),
                Rule::Viewer(rule) => self.viewer_passes(rule).await?.map(Predicate::constant),
                Rule::Claim(test) => self.claim_passes(test).map(Predicate::constant),
            };
            Ok(predicate.unwrap_or_else(|| Predicate::constant(!self.admits)))
        })
    }

    fn column(
        self,
        ColumnTest { column, operator, operand, compared, exact }: &ColumnTest,
    ) -> Option<Predicate> {
        let (operator, ty) = (*operator, &column.ty);
        // Where being equal lets rows through, only the very value is. Where it keeps them out, all that the database equates is.
        let equality_admits =
            operator.is_equality() && matches!(operator, Operator::Among { .. }) == self.admits;
        let of_claim = |claim: &Value| match text_of(claim)? {
            text if operator.is_equality() && ty.is_key() => ty.part_for_claim(&text),
            text => operator.operand(ty, &text).ok()?,
        };
        let parts: Vec<Part> = match operand {
            Operand::Constants(parts, _) => {
                return Some(
                    operator.applied_to(compared, parts.iter().cloned().map(Some).collect()),
                );
            }
            Operand::ViewerColumn(place) => {
                vec![operator.operand(ty, self.viewer?.column(*place)?).ok()??]
            }
            Operand::Claim(place) if operator.takes_list() => {
                let items = self
                    .viewer?
                    .claim(*place)?
                    .as_array()
                    .filter(|it| it.len() <= LONGEST_LIST)?
                    .iter();
                if equality_admits {
                    items.filter_map(of_claim).collect()
                } else {
                    items.map(of_claim).collect::<Option<_>>()?
                }
            }
            Operand::Claim(place) => vec![of_claim(self.viewer?.claim(*place)?)?],
        };
        let column = if equality_admits { exact } else { compared };
        Some(operator.applied_to(column, parts.into_iter().map(Some).collect()))
    }

    /// Asks for the result that would let rows through, so that a null refuses either way.
    async fn viewer_passes(self, rule: &'a Rule) -> Result<Option<bool>> {
        let Some((sign_in, key)) =
            self.model.sign_in.as_ref().zip(self.viewer.and_then(Viewer::key))
        else {
            return Ok(None);
        };
        let test = self.bind(rule).await?;
        let (table, test) = (sign_in.table, if self.admits { test } else { !test });
        let is_viewer = table
            .key()
            .into_iter()
            .zip(key)
            .map(|(it, part)| table.exact_column(it).equals(part.clone()));
        let is_let_through =
            self.evidence.has_row(table, Predicate::all(is_viewer.chain([test]))).await?;
        Ok(Some(is_let_through == self.admits))
    }

    /// `None` if the claim is missing, or is of another type than what it is compared with.
    fn claim_passes(self, ClaimTest { claim, operator, operands }: &ClaimTest) -> Option<bool> {
        let claim = self.viewer?.claim(*claim)?;
        let values = if *operator == Operator::CONTAINS {
            claim.as_array()?
        } else {
            std::slice::from_ref(claim)
        };
        let is_comparable =
            |value: &Value| operands.iter().any(|it| discriminant(it) == discriminant(value));
        let is_found = values.iter().any(|it| operands.contains(it));
        (is_found || values.iter().all(is_comparable))
            .then_some(is_found != matches!(operator, Operator::NotAmong { .. }))
    }
}
