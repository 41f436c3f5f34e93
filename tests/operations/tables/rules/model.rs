//! Random rules over random tables, with two judges of their own: one that runs them on a copy of the rows, and
//! PostgreSQL's row-level security. Neither shares any code with the server.

use std::collections::BTreeMap;

use rand::{RngExt, rngs::ChaCha8Rng, seq::IndexedRandom};

pub const TABLES: usize = 4;
pub const IDS: i64 = 8;
pub const USERS: i64 = 3;

/// A row of any of the tables. `parent_id` refers to the table's parent, which may be itself.
#[derive(Clone, Copy)]
pub struct Row {
    pub id: i64,
    pub n: Option<i64>,
    pub user_id: Option<i64>,
    pub parent_id: Option<i64>,
    pub gone: Option<i64>,
}

pub struct Table {
    pub parent: usize,
    /// `None` if it is public.
    pub rule: Option<Rule>,
    pub reveal: Rule,
    pub rows: BTreeMap<i64, Row>,
}

/// The junction `link` joins the first table to the last, and is readable with the first.
pub struct World {
    pub tables: Vec<Table>,
    pub links: Vec<(i64, i64)>,
    /// That of each user, from user 1.
    pub levels: Vec<Option<i64>>,
}

/// `None` is what the caller lacks, or has with the wrong type.
#[derive(Clone, Default)]
pub struct Caller {
    pub user: Option<i64>,
    pub n: Option<i64>,
    pub ns: Option<Vec<i64>>,
}

#[derive(Clone)]
pub enum Rule {
    And(Vec<Rule>),
    Or(Vec<Rule>),
    Not(Box<Rule>),
    Compare(&'static str, &'static str, Operand),
    IsNull(&'static str),
    Parent(Box<Rule>),
    /// Some row of that table has this one as its parent, and passes.
    Kid(usize, Box<Rule>),
    Linked(Box<Rule>),
    Readable,
    ViewerHasLevel(i64),
    ClaimIs(i64),
}

#[derive(Clone, Copy)]
pub enum Operand {
    Constant(i64),
    ViewerId,
    ViewerLevel,
    Claim,
    Claims,
}

fn perhaps(random: &mut ChaCha8Rng, most: i64) -> Option<i64> {
    random.random_bool(0.85).then(|| random.random_range(1..=most))
}

impl Row {
    pub fn random(random: &mut ChaCha8Rng, id: i64) -> Self {
        let (n, user_id, parent_id) =
            (perhaps(random, 3), perhaps(random, USERS), perhaps(random, IDS));
        Self { id, n, user_id, parent_id, gone: random.random_bool(0.1).then_some(1) }
    }

    fn get(&self, column: &str) -> Option<i64> {
        match column {
            "n" => self.n,
            "user_id" => self.user_id,
            _ => self.parent_id,
        }
    }
}

impl World {
    pub fn random(random: &mut ChaCha8Rng) -> Self {
        let table = |at: usize| Table {
            parent: random.random_range(0..at.max(1)),
            rule: None,
            reveal: Rule::Readable,
            rows: (1..IDS).map(|id| (id, Row::random(random, id))).collect(),
        };
        let tables = (0..TABLES).map(table).collect();
        let links = (1..IDS)
            .flat_map(|a| (1..IDS).map(move |b| (a, b)))
            .filter(|_| random.random_bool(0.25))
            .collect();
        let mut world =
            Self { tables, links, levels: (0..USERS).map(|_| perhaps(random, 3)).collect() };
        for at in 0..TABLES {
            let (own, of_parent) =
                (world.rule(random, at, at, 3), Rule::Parent(Box::new(Rule::Readable)));
            world.tables[at].rule = match random.random_range(0..8) {
                0 => None,
                1 => Some(Rule::Compare("user_id", "_eq", Operand::ViewerId)),
                2 | 3 if at > 0 => Some(of_parent),
                4 if at > 0 => Some(Rule::And(vec![of_parent, own])),
                _ => Some(own),
            };
            world.tables[at].reveal = world.rule(random, at, at, 1);
        }
        world
    }

    /// Only an earlier table than `of` may be `_readable`, which rules out circles.
    fn rule(&self, random: &mut ChaCha8Rng, of: usize, at: usize, depth: u32) -> Rule {
        let kids = Vec::from_iter((0..TABLES).filter(|it| self.tables[*it].parent == at));
        let inner = |random: &mut ChaCha8Rng, at| Box::new(self.rule(random, of, at, depth - 1));
        match random.random_range(if depth == 0 { 9..16 } else { 0..14 }) {
            0 => Rule::And(vec![*inner(random, at), *inner(random, at)]),
            1..=3 => Rule::Or(vec![*inner(random, at), *inner(random, at)]),
            4 => Rule::Not(inner(random, at)),
            5 | 6 => Rule::Parent(inner(random, self.tables[at].parent)),
            7 if !kids.is_empty() => {
                let kid = *kids.choose(random).unwrap();
                Rule::Kid(kid, inner(random, kid))
            }
            8 if at == 0 => Rule::Linked(inner(random, TABLES - 1)),
            9 | 15 if at < of => Rule::Readable,
            10 if random.random_bool(0.5) => Rule::ViewerHasLevel(random.random_range(1..=3)),
            10 => Rule::ClaimIs(random.random_range(1..=3)),
            11 if random.random_bool(0.3) => {
                Rule::IsNull(["n", "parent_id"].choose(random).unwrap())
            }
            12 => Rule::Compare(
                "user_id",
                ["_eq", "_eq", "_neq"].choose(random).unwrap(),
                Operand::ViewerId,
            ),
            13 => Rule::Compare(
                ["n", "parent_id"].choose(random).unwrap(),
                ["_in", "_nin"].choose(random).unwrap(),
                Operand::Claims,
            ),
            _ => {
                let operands = [Operand::Constant(2), Operand::ViewerLevel, Operand::Claim];
                Rule::Compare(
                    "n",
                    ["_eq", "_neq", "_gte"].choose(random).unwrap(),
                    *operands.choose(random).unwrap(),
                )
            }
        }
    }

    /// Those that the file does not hide.
    pub fn shown(&self, at: usize) -> impl Iterator<Item = &Row> {
        self.tables[at].rows.values().filter(|it| it.gone.is_none())
    }

    pub fn readable(&self, caller: &Caller, at: usize) -> Vec<Row> {
        self.shown(at)
            .filter(|row| self.passes(&Rule::Readable, caller, at, row))
            .copied()
            .collect()
    }

    pub fn passes(&self, rule: &Rule, caller: &Caller, at: usize, row: &Row) -> bool {
        self.judge(rule, caller, (at, row), false) == Some(true)
    }

    /// `None` is SQL's unknown. Under a negation, what the caller lacks is true.
    fn judge(
        &self,
        rule: &Rule,
        caller: &Caller,
        (at, row): (usize, &Row),
        is_negated: bool,
    ) -> Option<bool> {
        let own = |rule| self.judge(rule, caller, (at, row), is_negated);
        let some = |table: usize, rule, is_related: &dyn Fn(&Row) -> bool| {
            Some(self.shown(table).any(|it| {
                is_related(it) && self.judge(rule, caller, (table, it), is_negated) == Some(true)
            }))
        };
        let level = caller.user.and_then(|it| self.levels[it as usize - 1]);
        match rule {
            Rule::And(parts) | Rule::Or(parts) => {
                let (deciding, results) =
                    (matches!(rule, Rule::Or(_)), Vec::from_iter(parts.iter().map(own)));
                if results.contains(&Some(deciding)) {
                    Some(deciding)
                } else {
                    (!results.contains(&None)).then_some(!deciding)
                }
            }
            Rule::Not(inner) => self.judge(inner, caller, (at, row), !is_negated).map(|it| !it),
            Rule::IsNull(column) => Some(row.get(column).is_none()),
            Rule::Compare(column, operator, operand) => {
                let values = match operand {
                    Operand::Constant(value) => Some(vec![*value]),
                    Operand::ViewerId => caller.user.map(|it| vec![it]),
                    Operand::ViewerLevel => level.map(|it| vec![it]),
                    Operand::Claim => caller.n.map(|it| vec![it]),
                    Operand::Claims => caller.ns.clone(),
                };
                let Some(values) = values else { return Some(is_negated) };
                let is_among =
                    if values.is_empty() { false } else { values.contains(&row.get(column)?) };
                Some(match *operator {
                    "_gte" => row.get(column)? >= values[0],
                    "_eq" | "_in" => is_among,
                    _ => !is_among,
                })
            }
            Rule::Parent(rule) => {
                some(self.tables[at].parent, rule, &|it| row.parent_id == Some(it.id))
            }
            Rule::Kid(table, rule) => some(*table, rule, &|it| it.parent_id == Some(row.id)),
            Rule::Linked(rule) => {
                some(TABLES - 1, rule, &|it| self.links.contains(&(row.id, it.id)))
            }
            Rule::Readable => self.tables[at].rule.as_ref().map_or(Some(true), own),
            Rule::ViewerHasLevel(wanted) => Some(level.map_or(is_negated, |it| it == *wanted)),
            Rule::ClaimIs(wanted) => Some(caller.n.map_or(is_negated, |it| it == *wanted)),
        }
    }

    /// As a policy has it, for a caller who lacks nothing. The views `all_t0` and so on pass over other policies.
    pub fn policy(&self, rule: &Rule, at: usize, row: &str) -> String {
        let setting = |name| format!("CAST(current_setting('caller.{name}') AS INT)");
        let level = format!("(SELECT level FROM users WHERE id = {})", setting("id"));
        let related = format!("{row}_");
        let some = |table: usize, rule, on: String| {
            format!(
                "EXISTS (SELECT 1 FROM all_t{table} AS {related} WHERE {on} AND {})",
                self.policy(rule, table, &related)
            )
        };
        let joined = |parts: &[Rule], word| {
            format!(
                "({})",
                Vec::from_iter(parts.iter().map(|it| self.policy(it, at, row))).join(word)
            )
        };
        match rule {
            Rule::And(parts) => joined(parts, " AND "),
            Rule::Or(parts) => joined(parts, " OR "),
            Rule::Not(inner) => format!("NOT ({})", self.policy(inner, at, row)),
            Rule::IsNull(column) => format!("{row}.{column} IS NULL"),
            Rule::Compare(column, operator, operand) => {
                let value = match operand {
                    Operand::Constant(value) => value.to_string(),
                    Operand::ViewerId => setting("id"),
                    Operand::ViewerLevel => level,
                    Operand::Claim => setting("n"),
                    Operand::Claims => "(CAST(current_setting('caller.ns') AS INT[]))".to_owned(),
                };
                let signs = [
                    ("_eq", "="),
                    ("_neq", "<>"),
                    ("_gte", ">="),
                    ("_in", "= ANY"),
                    ("_nin", "<> ALL"),
                ];
                format!("{row}.{column} {} {value}", BTreeMap::from(signs)[operator])
            }
            Rule::Parent(rule) => {
                some(self.tables[at].parent, rule, format!("{related}.id = {row}.parent_id"))
            }
            Rule::Kid(table, rule) => some(*table, rule, format!("{related}.parent_id = {row}.id")),
            Rule::Linked(rule) => some(
                TABLES - 1,
                rule,
                format!("({row}.id, {related}.id) IN (SELECT a, b FROM link)"),
            ),
            Rule::Readable => self.tables[at]
                .rule
                .as_ref()
                .map_or("TRUE".to_owned(), |it| self.policy(it, at, row)),
            Rule::ViewerHasLevel(wanted) => format!("{level} = {wanted}"),
            Rule::ClaimIs(wanted) => format!("{} = {wanted}", setting("n")),
        }
    }
}

impl Rule {
    /// As the file has it.
    pub fn toml(&self) -> String {
        let list = |parts: &[Self]| Vec::from_iter(parts.iter().map(Self::toml)).join(", ");
        let entry = match self {
            Self::And(parts) => format!("_and = [{}]", list(parts)),
            Self::Or(parts) => format!("_or = [{}]", list(parts)),
            Self::Not(inner) => match &**inner {
                Self::Kid(table, rule) => format!("kids{table}._none = {}", rule.toml()),
                inner => format!("_not = {}", inner.toml()),
            },
            Self::IsNull(column) => format!("{column}._isNull = true"),
            Self::Compare(column, operator, operand) => {
                let value = match operand {
                    Operand::Constant(value) => &value.to_string(),
                    Operand::ViewerId => "'$viewer.id'",
                    Operand::ViewerLevel => "'$viewer.level'",
                    Operand::Claim => "'$claims.app.n'",
                    Operand::Claims => "'$claims.ns'",
                };
                format!("{column}.{operator} = {value}")
            }
            Self::Parent(rule) => format!("parent = {}", rule.toml()),
            Self::Kid(table, rule) => format!("kids{table}._some = {}", rule.toml()),
            Self::Linked(rule) => format!("linked._some = {}", rule.toml()),
            Self::Readable => "_readable = true".to_owned(),
            Self::ViewerHasLevel(level) => format!("_viewer.level._eq = {level}"),
            Self::ClaimIs(value) => format!("_claims.app.n._eq = {value}"),
        };
        format!("{{ {entry} }}")
    }
}
