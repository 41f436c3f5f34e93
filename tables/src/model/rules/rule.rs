//! A test of a row that may depend on who is calling.

use freshet_cache::{guest::Part, query};

use crate::{
    model::hiding::Shown,
    structure::{Column, Table},
    types::Operator,
};

#[derive(Clone)]
pub enum Rule {
    All(Vec<Rule>),
    Any(Vec<Rule>),
    Not(Box<Rule>),
    Column(Box<ColumnTest>),
    Related(Box<Step>),
    /// The row passes the rule of its own table, which has this place among the served ones.
    Readable(usize),
    /// The caller has a good token.
    SignedIn,
    /// The viewer's own row passes this.
    Viewer(Box<Rule>),
    Claim(ClaimTest),
}

#[derive(Clone)]
pub struct ColumnTest {
    pub column: &'static Column,
    pub operator: Operator,
    pub operand: Operand,
    pub compared: query::Column,
    /// For a test of whether it is the caller's very value.
    pub exact: query::Column,
}

#[derive(Clone)]
pub enum Operand {
    /// With the text that the file has for them.
    Constants(Vec<Part>, String),
    /// A place in [`Uses::viewer_columns`](super::Uses::viewer_columns).
    ViewerColumn(usize),
    /// A place in [`Uses::claims`](super::Uses::claims).
    Claim(usize),
}

/// Some row of another table is related to this one, and passes a rule.
#[derive(Clone)]
pub struct Step {
    pub name: String,
    /// Whether a row has at most one such.
    pub is_to_one: bool,
    pub table: &'static Table,
    /// This row's columns, and those of the related row that equal them.
    pub near: Vec<&'static Column>,
    pub far: Vec<&'static Column>,
    pub on: Vec<(query::Column, query::Column)>,
    pub shown: Shown,
    pub rule: Rule,
}

#[derive(Clone)]
pub struct ClaimTest {
    /// A place in [`Uses::claims`](super::Uses::claims).
    pub claim: usize,
    pub operator: Operator,
    pub operands: Vec<serde_json::Value>,
}

impl Rule {
    pub const PUBLIC: Self = Self::All(Vec::new());

    /// Tests of the caller come first, since a query watches the first anchor that it pins.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::from_iter(parts.into_iter().flat_map(|it| it.parts().to_vec()));
        flat.sort_by_key(|it| !it.asks_for_caller());
        <[_; 1]>::try_from(flat).map_or_else(Self::All, |[only]| only)
    }

    /// Those that must all hold.
    pub fn parts(&self) -> &[Self] {
        if let Self::All(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    pub fn is_public(&self) -> bool {
        self.parts().is_empty()
    }

    /// Whether it can pass some rows of a table and not others.
    pub fn tells_rows_apart(&self) -> bool {
        self.of_same_row()
            .iter()
            .any(|it| matches!(it, Self::Column(_) | Self::Related(_) | Self::Readable(_)))
    }

    /// The test, if all that it says is that one column has a value of the caller's. Each such value has lists of its own.
    pub fn owner(&self) -> Option<&ColumnTest> {
        let Self::Column(test) = self else { return None };
        let is_keyed = test.column.ty.is_key() && test.column.ty.compared.is_none();
        (is_keyed && test.operator == Operator::EQUAL && self.asks_for_caller()).then_some(test)
    }

    /// The columns of the tested row whose values can decide some of it without the database.
    pub fn deciding_columns(&self) -> Vec<&'static Column> {
        let mut columns = Vec::new();
        for rule in self.of_same_row() {
            match rule {
                Self::Column(it) if it.operator.is_equality() => columns.push(it.column),
                Self::Column(it) if it.operator == Operator::IsNull && !it.column.may_be_long() => {
                    columns.push(it.column)
                }
                Self::Related(step) => columns.extend(&step.near),
                _ => {}
            }
        }
        columns.retain(|it| it.ty.is_key());
        columns.sort_by_key(|it| &it.name);
        columns.dedup_by_key(|it| &it.name);
        columns
    }

    /// Whether locks on the rows that it finds would not keep it true. A row that is absent cannot be locked, and nor can a
    /// view's. `read_rules` are those of the served tables.
    pub fn outruns_locks(&self, read_rules: &[&Self]) -> bool {
        self.outruns_locks_where(true, read_rules)
    }

    fn outruns_locks_where(&self, admits: bool, read_rules: &[&Self]) -> bool {
        match self {
            Self::Related(step) if !admits || step.table.view.is_some() => true,
            Self::Not(inner) => inner.outruns_locks_where(!admits, read_rules),
            Self::Readable(place) => read_rules[*place].outruns_locks_where(admits, read_rules),
            _ => self.inner().iter().any(|it| it.outruns_locks_where(admits, read_rules)),
        }
    }

    /// Whether it takes a step to this table. `read_rules` are those of the served tables.
    pub fn consults(&self, table: &Table, read_rules: &[&Self]) -> bool {
        match self {
            Self::Related(step) if step.table.label == table.label => true,
            Self::Readable(place) => read_rules[*place].consults(table, read_rules),
            _ => self.inner().iter().any(|it| it.consults(table, read_rules)),
        }
    }

    /// Whether it [consults](Self::consults) the table whichever of its alternatives holds.
    pub fn always_consults(&self, table: &Table, read_rules: &[&Self]) -> bool {
        let does = |rule: &Self| rule.always_consults(table, read_rules);
        match self {
            Self::Related(step) if step.table.label == table.label => true,
            Self::Readable(place) => does(read_rules[*place]),
            Self::Any(parts) => !parts.is_empty() && parts.iter().all(does),
            _ => self.inner().iter().any(does),
        }
    }

    /// The rules that it is made of.
    pub fn inner(&self) -> &[Self] {
        match self {
            Self::All(parts) | Self::Any(parts) => parts,
            Self::Not(inner) | Self::Viewer(inner) => std::slice::from_ref(inner),
            Self::Related(step) => std::slice::from_ref(&step.rule),
            Self::Column(_) | Self::Readable(_) | Self::SignedIn | Self::Claim(_) => &[],
        }
    }

    pub fn asks_for_caller(&self) -> bool {
        match self {
            Self::Column(test) => !matches!(test.operand, Operand::Constants(..)),
            Self::Readable(_) | Self::SignedIn | Self::Viewer(_) | Self::Claim(_) => true,
            _ => self.inner().iter().any(Self::asks_for_caller),
        }
    }

    /// Its tests, without looking into those of other rows.
    fn of_same_row(&self) -> Vec<&Self> {
        match self {
            Self::All(_) | Self::Any(_) | Self::Not(_) => {
                self.inner().iter().flat_map(Self::of_same_row).collect()
            }
            test => vec![test],
        }
    }
}
