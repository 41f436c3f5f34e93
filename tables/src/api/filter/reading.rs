//! Turns a `where` into a predicate. Along a relation it sees only the rows that the caller may read.

use async_graphql::{Name, Value, indexmap::IndexMap};
use freshet_cache::{
    guest::Part,
    query::{Comparison, Predicate, Test, TextMatch},
};
use freshet_graphql::Code;
use freshet_host::{Error, Result};

use super::{Filters, Kind};
use crate::{
    api::{access, backend::Shared, rows, values},
    cached::Queryable,
    structure::Column,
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
    cx: &'a Shared,
    filters: &'a Filters,
    tests: usize,
    relations: usize,
    values: usize,
}

impl Filters {
    /// `None` if there is no filter, or an empty one.
    pub fn read(&self, cx: &Shared, place: usize, given: &Value) -> Result<Option<Predicate>> {
        if matches!(given, Value::Null) || matches!(given, Value::Object(it) if it.is_empty()) {
            return Ok(None);
        }
        let mut reader = Reader { cx, filters: self, tests: 0, relations: 0, values: 0 };
        reader.row(place, ("where", given), 1).map(Some)
    }
}

impl Reader<'_> {
    /// Fields are taken in the schema's order, so that one filter is cached once however it is written.
    fn row(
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
                    for (operator, operand) in sorted(fields_of(member.name, given)?) {
                        parts.push(self.test(column, operator, operand)?);
                    }
                }
                Kind::One(_) => {
                    parts.push(self.related(place, member.kind, (member.name, given), depth)?)
                }
                Kind::Many(..) | Kind::Through(..) => {
                    for (quantifier, given) in sorted(fields_of(member.name, given)?) {
                        let exists =
                            self.related(place, member.kind, (quantifier, given), depth)?;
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
                inner.push(self.row(place, (operator, item), depth + 1)?);
            }
            parts.push(match operator {
                "_and" => Predicate::all(inner),
                "_or" => Predicate::any(inner),
                _ => !Predicate::all(inner),
            });
        }
        Ok(Predicate::all(parts))
    }

    fn related(
        &mut self,
        place: usize,
        kind: Kind,
        given: (&str, &Value),
        depth: usize,
    ) -> Result<Predicate> {
        count(&mut self.relations, 1, MOST_RELATIONS, "relations")?;
        let target = self.filters.target(kind).unwrap_or(place);
        let filter = self.row(target, given, depth + 1)?;
        match kind {
            Kind::Column(_) => Ok(filter),
            Kind::One(it) => {
                self.exists((place, &it.columns), (target, &it.target_columns), filter)
            }
            Kind::Many(_, it) => {
                self.exists((place, &it.target_columns), (target, &it.columns), filter)
            }
            Kind::Through(junction, way) => {
                let [from, to] = [way.from, way.to]
                    .map(|at| &self.filters.caches[junction].config.relations[at]);
                let far =
                    self.exists((junction, &to.columns), (target, &to.target_columns), filter)?;
                self.exists((place, &from.target_columns), (junction, &from.columns), far)
            }
        }
    }

    fn exists(
        &self,
        (outer, outer_columns): (usize, &[&Column]),
        (inner, inner_columns): (usize, &[&Column]),
        filter: Predicate,
    ) -> Result<Predicate> {
        let [outer, inner] = [outer, inner].map(|at| &self.filters.caches[at]);
        rows::ensure_there(outer.config, outer_columns)?;
        rows::ensure_there(inner.config, inner_columns)?;
        let on = outer.columns.joined_to(outer_columns, (inner.columns, inner_columns));
        let is_readable = access::readable(self.cx, inner)?;
        Ok(Predicate::exists(on, Predicate::all([filter].into_iter().chain(is_readable))))
    }

    fn test(&mut self, column: &Queryable, operator: &str, operand: &Value) -> Result<Predicate> {
        count(&mut self.tests, 1, MOST_TESTS, "tests")?;
        let (tested, operand) = (&column.tested, not_null(operator, operand)?);
        let refuse = |expected: &str| {
            invalid(format!("`{operator}` of `{}` must be {expected}", column.field.name))
        };
        let read = |value| {
            values::text_of(value)
                .and_then(|it| column.field.column.ty.operand(&it))
                .map_err(refuse)
        };
        let compare = |comparison| {
            let value = read(operand)?.ok_or_else(|| refuse("a value that the column can hold"))?;
            Ok(tested.passes(Test::Compare(comparison, value.into())))
        };
        let search = |place| match values::text_of(operand).map_err(refuse)? {
            text if text.chars().count() > LONGEST_TEXT => Err(refuse("at most 1,000 characters")),
            text if text.contains('\0') => Ok(equal_to_any(column, vec![None])),
            text => Ok(tested.passes(Test::Text(place, text.into()))),
        };
        match operator {
            "_isNull" => Ok(tested.passes(if *operand == Value::Boolean(true) {
                Test::Null
            } else {
                Test::NotNull
            })),
            "_eq" => Ok(equal_to_any(column, vec![read(operand)?])),
            "_neq" => Ok(!equal_to_any(column, vec![read(operand)?])),
            "_in" | "_nin" => {
                let items = values::items_of(operand);
                within(items.len(), LONGEST_LIST, "values in one list")?;
                count(&mut self.values, items.len(), MOST_VALUES, "values in all its lists")?;
                let among = equal_to_any(column, items.iter().map(read).collect::<Result<_>>()?);
                Ok(if operator == "_nin" { !among } else { among })
            }
            "_gt" => compare(Comparison::Greater),
            "_gte" => compare(Comparison::AtLeast),
            "_lt" => compare(Comparison::Less),
            "_lte" => compare(Comparison::AtMost),
            "_contains" => search(TextMatch::Contains),
            "_icontains" => search(TextMatch::ContainsInAnyCase),
            _ => search(TextMatch::StartsWith),
        }
    }
}

/// `None` is a value that the column cannot hold. No row has it, and a null is not known to lack it, as `_not` shows.
fn equal_to_any(Queryable { tested, .. }: &Queryable, given: Vec<Option<Part>>) -> Predicate {
    let is_empty = given.is_empty();
    match <[_; 1]>::try_from(Vec::from_iter(given.into_iter().flatten())) {
        Ok([value]) => tested.equals(value),
        Err(values) if is_empty || !values.is_empty() => tested.is_among(values),
        Err(_) => Predicate::all([tested.passes(Test::Null), Predicate::Unknown]),
    }
}

fn fields_of<'v>(name: &str, value: &'v Value) -> Result<&'v Fields> {
    match not_null(name, value)? {
        Value::Object(fields) => Ok(fields),
        _ => Err(invalid(format!("`{name}` must be an object"))),
    }
}

fn sorted(fields: &Fields) -> Vec<(&str, &Value)> {
    let mut fields = Vec::from_iter(fields.iter().map(|(name, value)| (name.as_str(), value)));
    fields.sort_unstable_by_key(|(name, _)| *name);
    fields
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
