//! Turns a `where` into a predicate. Along a relation it sees only the rows that the caller may read.

use async_graphql::{Name, Value, indexmap::IndexMap};
use freshet_cache::query::{Predicate, Test};
use freshet_graphql::Code;
use freshet_host::{Error, Result};
use futures_util::future::BoxFuture;

use super::{Filters, Kind};
use crate::{
    api::{backend::Shared, values},
    cached::{
        Queryable,
        access::{Scope, rows},
    },
    structure::Column,
    types::Operator,
    write::ClientFilter,
};

const DEEPEST: usize = 16;
const MOST_TESTS: usize = 200;
/// MySQL joins at most 61 tables, and a junction takes two.
const MOST_RELATIONS: usize = 20;
const LONGEST_LIST: usize = 1000;
const MOST_VALUES: usize = 2000;
const LONGEST_TEXT: usize = 1000;

type Fields = IndexMap<Name, Value>;

struct Reader<'a> {
    /// `None` if a write will narrow the subqueries itself.
    cx: Option<&'a Shared>,
    filters: &'a Filters,
    tests: usize,
    relations: usize,
    values: usize,
}

impl Filters {
    /// `None` if there is no filter, or an empty one.
    pub async fn read(
        &self,
        cx: &Shared,
        place: usize,
        given: &Value,
    ) -> Result<Option<Predicate>> {
        if matches!(given, Value::Null) || matches!(given, Value::Object(it) if it.is_empty()) {
            return Ok(None);
        }
        self.reader(Some(cx)).row(place, ("where", given), 1).await.map(Some)
    }

    /// The same for the argument of a mutation that has this name. Null passes every row.
    pub async fn read_for_write(
        &self,
        place: usize,
        (name, given): (&'static str, &Value),
    ) -> Result<ClientFilter> {
        if *given == Value::Null {
            return Ok(ClientFilter(Predicate::constant(true)));
        }
        match self.reader(None).row(place, (name, given), 1).await {
            Err(Error::Request(error)) => Err(error.about(name).into()),
            filter => filter.map(ClientFilter),
        }
    }

    fn reader<'a>(&'a self, cx: Option<&'a Shared>) -> Reader<'a> {
        Reader { cx, filters: self, tests: 0, relations: 0, values: 0 }
    }
}

impl Reader<'_> {
    /// Fields are taken in the schema's order, so that one filter is cached once however it is written.
    async fn row(
        &mut self,
        place: usize,
        (name, given): (&str, &Value),
        depth: usize,
    ) -> Result<Predicate> {
        within(depth, DEEPEST, "levels")?;
        let (fields, filters, mut parts) = (fields_of(name, given)?, self.filters, Vec::new());
        for member in &filters.members[place] {
            let Some(given) = fields.get(member.name) else { continue };
            match member.kind {
                Kind::Column(column) => {
                    rows::ensure_there(filters.caches[place].config, &[column.field.column])?;
                    for (operator, operand) in self.tests_of(member.name, given)? {
                        parts.push(self.test(column, operator, operand)?);
                    }
                }
                Kind::One(_) => {
                    self.tests_of(member.name, given)?;
                    parts.push(self.related(place, member.kind, (member.name, given), depth).await?)
                }
                Kind::Many(..) | Kind::Through(..) => {
                    for (quantifier, given) in self.tests_of(member.name, given)? {
                        let exists =
                            self.related(place, member.kind, (quantifier, given), depth).await?;
                        parts.push(if quantifier == "_none" { !exists } else { exists });
                    }
                }
            }
        }
        for operator in ["_and", "_or", "_not"] {
            let Some(given) = fields.get(operator) else { continue };
            let mut inner = Vec::new();
            for item in values::items_of(not_null(operator, given)?) {
                count(&mut self.tests, 1, MOST_TESTS, "tests")?;
                self.tests_of(operator, item)?;
                inner.push(self.inner_row(place, (operator, item), depth).await?);
            }
            if operator == "_and" && inner.is_empty() {
                self.allow_no_test(operator)?;
            }
            parts.push(match operator {
                "_and" => Predicate::all(inner),
                "_or" => Predicate::any(inner),
                _ => !Predicate::all(inner),
            });
        }
        Ok(Predicate::all(parts))
    }

    /// Those of one column, relation or operator, by name.
    fn tests_of<'v>(&self, name: &str, given: &'v Value) -> Result<Vec<(&'v str, &'v Value)>> {
        let mut tests =
            Vec::from_iter(fields_of(name, given)?.iter().map(|(name, it)| (name.as_str(), it)));
        tests.sort_unstable_by_key(|(name, _)| *name);
        if tests.is_empty() {
            self.allow_no_test(name)?;
        }
        Ok(tests)
    }

    /// Only in a query. A client drops a test whose value is `undefined`, and without it a write would take every row.
    fn allow_no_test(&self, name: &str) -> Result<()> {
        let refusal = || invalid(format!("`{name}` has no test; give it one, or leave it out"));
        self.cx.map(drop).ok_or_else(refusal)
    }

    fn inner_row<'s>(
        &'s mut self,
        place: usize,
        given: (&'s str, &'s Value),
        depth: usize,
    ) -> BoxFuture<'s, Result<Predicate>> {
        Box::pin(self.row(place, given, depth + 1))
    }

    async fn related(
        &mut self,
        place: usize,
        kind: Kind,
        given: (&str, &Value),
        depth: usize,
    ) -> Result<Predicate> {
        count(&mut self.relations, 1, MOST_RELATIONS, "relations")?;
        let target = self.filters.target(kind).unwrap_or(place);
        let filter = self.inner_row(target, given, depth).await?;
        match kind {
            Kind::Column(_) => Ok(filter),
            Kind::One(it) => {
                self.exists((place, &it.columns), (target, &it.target_columns), filter).await
            }
            Kind::Many(_, it) => {
                self.exists((place, &it.target_columns), (target, &it.columns), filter).await
            }
            Kind::Through(junction, way) => {
                let [from, to] = [way.from, way.to]
                    .map(|at| &self.filters.caches[junction].config.relations[at]);
                let far = self
                    .exists((junction, &to.columns), (target, &to.target_columns), filter)
                    .await?;
                self.exists((place, &from.target_columns), (junction, &from.columns), far).await
            }
        }
    }

    async fn exists(
        &self,
        (outer, outer_columns): (usize, &[&Column]),
        (inner, inner_columns): (usize, &[&Column]),
        filter: Predicate,
    ) -> Result<Predicate> {
        let [outer, inner] = [outer, inner].map(|at| &self.filters.caches[at]);
        match self.cx {
            Some(cx) => {
                Scope::has_related(cx, (outer, outer_columns), (inner, inner_columns), filter).await
            }
            None => Ok(Predicate::exists(
                outer.columns.joined_to(outer_columns, (inner.columns, inner_columns)),
                filter,
            )),
        }
    }

    fn test(
        &mut self,
        Queryable { field, tested, .. }: &Queryable,
        name: &str,
        operand: &Value,
    ) -> Result<Predicate> {
        count(&mut self.tests, 1, MOST_TESTS, "tests")?;
        let (operator, operand) = (
            Operator::named(name).ok_or_else(|| invalid(format!("there is no test `{name}`")))?,
            not_null(name, operand)?,
        );
        let items = match operator {
            Operator::IsNull => {
                return Ok(tested.passes(if *operand == Value::Boolean(true) {
                    Test::Null
                } else {
                    Test::NotNull
                }));
            }
            _ if operator.takes_list() => {
                let items = values::items_of(operand);
                within(items.len(), LONGEST_LIST, "values in one list")?;
                count(&mut self.values, items.len(), MOST_VALUES, "values in all its lists")?;
                items
            }
            _ => std::slice::from_ref(operand),
        };
        let read = |value| match values::text_of(value)? {
            text if matches!(operator, Operator::Search(_))
                && text.chars().count() > LONGEST_TEXT =>
            {
                Err("at most 1,000 characters")
            }
            text => operator.operand(&field.column.ty, &text),
        };
        let operands = items.iter().map(read).collect::<Result<_, _>>();
        let operands = operands.map_err(|expected| {
            invalid(format!("`{name}` of `{}` must be {expected}", field.name))
        })?;
        Ok(operator.applied_to(tested, operands))
    }
}

fn fields_of<'v>(name: &str, value: &'v Value) -> Result<&'v Fields> {
    match not_null(name, value)? {
        Value::Object(fields) => Ok(fields),
        _ => Err(invalid(format!("`{name}` must be an object"))),
    }
}

/// To pass over a null would widen a filter unseen, as when a client's variable has no value yet.
fn not_null<'v>(name: &str, value: &'v Value) -> Result<&'v Value> {
    match value {
        Value::Null => Err(invalid(format!(
            "`{name}` is null; to find the rows with no value use `_isNull: true`, and for no test leave it out"
        ))),
        value => Ok(value),
    }
}

fn count(total: &mut usize, more: usize, most: usize, what: &str) -> Result<()> {
    *total += more;
    within(*total, most, what)
}

fn within(number: usize, most: usize, what: &str) -> Result<()> {
    let problem = || format!("a `where` may have at most {most} {what}");
    match number <= most {
        true => Ok(()),
        false => {
            Err(freshet_graphql::Error::new(Code::QueryTooComplex, problem()).about("where").into())
        }
    }
}

fn invalid(problem: String) -> Error {
    freshet_graphql::Error::new(Code::BadUserInput, problem).about("where").into()
}
