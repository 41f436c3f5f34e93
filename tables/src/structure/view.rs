//! What a view reads, and so whether it can be cached.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use super::table::Table;

/// What the catalog says of one view.
#[derive(Default)]
pub struct Definition {
    /// The labels of the tables and views that it names, each with its columns, or with `None` for all.
    pub reads: Vec<(String, Option<Vec<String>>)>,
    pub doubt: Option<Doubt>,
}

/// A view, with the views that it reads taken apart too.
#[derive(Debug, Default, Hash)]
pub struct View {
    /// The columns that it reads, by their table's label.
    pub tables: BTreeMap<String, BTreeSet<String>>,
    pub views: BTreeSet<String>,
    /// Why it cannot be cached.
    pub doubt: Option<Doubt>,
}

/// Why a view may change when none of its tables is seen to. A later one is graver.
#[derive(Clone, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// It calls this, which reads the clock or the like.
    Volatile(String),
    Materialised,
    /// It reads this table, whose changes cannot be followed.
    Unfollowed(String),
    /// It uses this, which may read anything.
    Opaque(String),
}

impl View {
    pub(super) fn of(
        label: &str,
        definitions: &BTreeMap<String, Definition>,
        tables: &[Table],
    ) -> Self {
        let (mut view, mut waiting) = (Self::default(), vec![label]);
        while let Some(label) = waiting.pop() {
            let Some(Definition { reads, doubt }) = definitions.get(label) else {
                view.add_doubt(Doubt::Opaque(format!("the view `{label}`")));
                continue;
            };
            doubt.iter().for_each(|it| view.add_doubt(it.clone()));
            for (label, columns) in reads {
                match tables.iter().find(|it| it.label == *label) {
                    Some(table) if table.view.is_none() => {
                        view.add_table(table, columns.as_deref())
                    }
                    Some(_) => {
                        waiting.extend(view.views.insert(label.clone()).then_some(label.as_str()))
                    }
                    None => view.add_doubt(Doubt::Opaque(format!("`{label}`"))),
                }
            }
        }
        view
    }

    /// Whether it reads nothing but its `tables`.
    pub fn is_transparent(&self) -> bool {
        !matches!(self.doubt, Some(Doubt::Opaque(_)))
    }

    fn add_table(&mut self, table: &Table, columns: Option<&[String]>) {
        // A policy may read the clock, or any other table.
        if table.obstacle.is_some() || table.has_row_security || table.is_versioned {
            self.add_doubt(Doubt::Unfollowed(table.label.clone()));
        }
        let names = table.columns.iter().map(|it| it.name.clone());
        let read = names.filter(|it| columns.is_none_or(|columns| columns.contains(it)));
        self.tables.entry(table.label.clone()).or_default().extend(read);
    }

    fn add_doubt(&mut self, doubt: Doubt) {
        self.doubt = self.doubt.take().max(Some(doubt));
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Volatile(name) => {
                write!(f, "it uses `{name}`, whose result can change with no write")
            }
            Self::Materialised => {
                write!(f, "it is or reads a materialised view, whose refresh cannot be seen")
            }
            Self::Unfollowed(label) => {
                write!(f, "it reads `{label}`, whose changes cannot be followed")
            }
            Self::Opaque(what) => write!(f, "it uses {what}, which cannot be looked into"),
        }
    }
}

/// Whether a name may stand in some SQL, which is in small letters. One with a quotation mark may be spelt otherwise.
pub fn is_named_in(sql: &str, name: &str) -> bool {
    let is_of_name = |it: char| it.is_alphanumeric() || it == '_';
    let stands_alone = |(at, found): (usize, &str)| {
        !sql[..at].ends_with(is_of_name) && !sql[at + found.len()..].starts_with(is_of_name)
    };
    name.contains(['"', '`', '\'']) || sql.match_indices(&name.to_lowercase()).any(stands_alone)
}
