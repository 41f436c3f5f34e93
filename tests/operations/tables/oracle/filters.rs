//! Makes up a `where`, and the SQL that it should mean.

use std::collections::HashMap;

use freshet_testkit::Engine;
use rand::{RngExt, rngs::ChaCha8Rng, seq::IndexedRandom};
use serde_json::Value;

use super::{Field, Oracle, Table};

type Joins<'a> = dyn Fn(&str, &str) -> String + 'a;

/// None of these has a case or an accent, in which the databases differ.
const NEEDLES: [&str; 7] = ["%", ":", "東", "'", "1", "_", "0"];
const COMPARISONS: [(&str, &str); 6] =
    [("_eq", "="), ("_neq", "<>"), ("_gt", ">"), ("_gte", ">="), ("_lt", "<"), ("_lte", "<=")];

/// A `where`, and its SQL.
pub type Filter = (String, String);

/// A connection of one table's rows to those of another.
pub struct Way<'a> {
    pub name: &'a str,
    pub target: &'a Table,
    /// From the aliases of the two rows, SQL that holds if they are related.
    pub joins: Box<Joins<'a>>,
}

pub struct Filters<'a> {
    pub oracle: &'a Oracle<'a>,
    /// Some rows of each table, whose values are compared with.
    pub rows: HashMap<&'a str, Vec<Value>>,
}

impl Oracle<'_> {
    pub(super) fn ways_to_many<'s>(&'s self, table: &'s Table) -> Vec<Way<'s>> {
        let refers = move |own: &str, relation: &super::Relation, far: &str| {
            let key = relation.key.as_ref().unwrap_or(&self.table(&relation.to).lookups[0].1);
            self.equal((own, &relation.by), (far, key))
        };
        let mut ways = Vec::new();
        for other in &self.tables {
            for relation in other.relations.iter().filter(|it| it.to == table.label) {
                let joins = Box::new(move |near: &str, far: &str| refers(far, relation, near));
                ways.push(Way { name: &relation.back, target: other, joins });
            }
            for (name, from, to) in
                other.junctions.iter().filter(|it| other.relations[it.1].to == table.label)
            {
                let (from, to) = (&other.relations[*from], &other.relations[*to]);
                let joins = Box::new(move |near: &str, far: &str| {
                    format!(
                        "EXISTS (SELECT 1 FROM {} j WHERE {} AND {})",
                        other.sql,
                        refers("j", from, near),
                        refers("j", to, far)
                    )
                });
                ways.push(Way { name, target: self.table(&to.to), joins });
            }
        }
        ways
    }
}

impl Filters<'_> {
    /// Over the rows that go by `alias`.
    pub fn any(&self, table: &Table, alias: &str, depth: usize, random: &mut ChaCha8Rng) -> Filter {
        let (oracle, inner) = (self.oracle, format!("{alias}r"));
        let ways = oracle.ways_to_many(table);
        match random.random_range(if depth == 0 { 5..6 } else { 0..8 }) {
            kind @ (0 | 1) => {
                let [(one, one_sql), (other, other_sql)] =
                    [(); 2].map(|()| self.any(table, alias, depth - 1, random));
                let (name, word) = [("_and", "AND"), ("_or", "OR")][kind];
                (
                    format!("{{ {name}: [{one}, {other}] }}"),
                    format!("({one_sql} {word} {other_sql})"),
                )
            }
            2 => {
                let (filter, sql) = self.any(table, alias, depth - 1, random);
                (format!("{{ _not: {filter} }}"), format!("(NOT {sql})"))
            }
            3 if !table.relations.is_empty() => {
                let relation = table.relations.choose(random).unwrap();
                let far = oracle.table(&relation.to);
                let (filter, sql) = self.any(far, &inner, depth - 1, random);
                let on = oracle.equal(
                    (&inner, relation.key.as_ref().unwrap_or(&far.lookups[0].1)),
                    (alias, &relation.by),
                );
                (
                    format!("{{ {}: {filter} }}", relation.name),
                    format!("EXISTS (SELECT 1 FROM {} {inner} WHERE {on} AND {sql})", far.sql),
                )
            }
            4 if !ways.is_empty() => {
                let Way { name, target, joins } = ways.choose(random).unwrap();
                let (filter, sql) = self.any(target, &inner, depth - 1, random);
                let (quantifier, test) =
                    *[("_some", "> 0"), ("_none", "= 0")].choose(random).unwrap();
                let count = format!(
                    "SELECT COUNT(*) FROM {} {inner} WHERE {} AND {sql}",
                    target.sql,
                    joins(alias, &inner)
                );
                (
                    format!("{{ {name}: {{ {quantifier}: {filter} }} }}"),
                    format!("(({count}) {test})"),
                )
            }
            _ => {
                let field = *table.queryable().choose(random).unwrap();
                let (test, sql) =
                    self.test(table, field, &oracle.column(alias, &field.column), random);
                (format!("{{ {}: {{ {test} }} }}", field.name), format!("({sql})"))
            }
        }
    }

    fn test(&self, table: &Table, field: &Field, column: &str, random: &mut ChaCha8Rng) -> Filter {
        let values = self.rows[table.label.as_str()].iter().map(|row| &row[&field.name]);
        let values = Vec::from_iter(values.filter(|it| !it.is_null()));
        match random.random_range(0..10) {
            kind if kind == 0 || values.is_empty() => {
                let (flag, sql) =
                    *[(true, "IS NULL"), (false, "IS NOT NULL")].choose(random).unwrap();
                (format!("_isNull: {flag}"), format!("{column} {sql}"))
            }
            1 | 2 => {
                let some = Vec::from_iter(values.sample(random, 3));
                let (name, word) =
                    *[("_in", "IN"), ("_in", "IN"), ("_nin", "NOT IN")].choose(random).unwrap();
                let literals =
                    Vec::from_iter(some.iter().map(|it| self.literal(field, it))).join(", ");
                (
                    format!("{name}: {}", serde_json::json!(some)),
                    format!("{column} {word} ({literals})"),
                )
            }
            3 | 4 if field.scalar == "String" => {
                let needle = Value::from(*NEEDLES.choose(random).unwrap());
                let (name, test) =
                    *[("_contains", "> 0"), ("_icontains", "> 0"), ("_startsWith", "= 1")]
                        .choose(random)
                        .unwrap();
                let function =
                    if self.oracle.engine() == Engine::Postgres { "strpos" } else { "INSTR" };
                (
                    format!("{name}: {needle}"),
                    format!("{function}({column}, {}) {test}", self.literal(field, &needle)),
                )
            }
            kind => {
                let (name, operator) =
                    if kind < 7 { COMPARISONS[0] } else { *COMPARISONS.choose(random).unwrap() };
                let value = values.choose(random).unwrap();
                (
                    format!("{name}: {value}"),
                    format!("{column} {operator} {}", self.literal(field, value)),
                )
            }
        }
    }

    pub fn literal(&self, field: &Field, value: &Value) -> String {
        let (Value::String(text), scalar) = (value, field.scalar.as_str()) else {
            return if field.scalar == "Float" {
                format!("{:e}", value.as_f64().unwrap())
            } else {
                value.to_string()
            };
        };
        let text = match (scalar, self.oracle.engine()) {
            ("BigInt" | "Decimal", _) => return text.clone(),
            ("DateTime", Engine::Mysql) => text.replace('Z', ""),
            (_, Engine::Mysql) => text.replace('\\', "\\\\"),
            _ => text.clone(),
        };
        format!("'{}'", text.replace('\'', "''"))
    }
}
