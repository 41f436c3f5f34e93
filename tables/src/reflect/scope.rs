//! Which tables `reflect` has been asked to describe, and which to open.

use anyhow::{Result, anyhow};

use super::bookkeeping;
use crate::{
    names,
    structure::{Structure, Table},
};

/// Which tables a first file describes, and which it opens.
pub struct Scope {
    /// Empty for all.
    pub only: Vec<String>,
    /// Those that anyone may read.
    pub public: Public,
    /// What names in GraphQL leave out of the start of a table's name, such as `tracker_`.
    pub prefixes: Vec<String>,
}

/// The tables that anyone may read.
#[derive(Clone)]
pub enum Public {
    /// Each table that shows no sign of holding credentials.
    Everything,
    /// These, by name.
    Tables(Vec<String>),
}

impl Scope {
    /// Replaces each name with its table's label, which may be in another case.
    pub(super) fn checked(mut self, structure: &Structure) -> Result<Self> {
        to_labels(&mut self.only, "--only", structure)?;
        if let Public::Tables(names) = &mut self.public {
            to_labels(names, "--public", structure)?;
        }
        Ok(self)
    }

    pub(super) fn covers(&self, table: &Table) -> bool {
        self.only.is_empty() || self.names(table)
    }

    /// A framework's table is described if it is asked for by name.
    pub(super) fn passes_over(&self, structure: &Structure, table: &Table) -> bool {
        !self.names(table) && bookkeeping::includes(structure, table)
    }

    pub(super) fn opens(&self, table: &Table) -> bool {
        match &self.public {
            Public::Everything => true,
            Public::Tables(labels) => labels.contains(&table.label),
        }
    }

    /// The table's name, without its prefix.
    pub(super) fn bare_name<'t>(&self, table: &'t Table) -> &'t str {
        let rest = |prefix: &String| {
            let (start, rest) = table.name.split_at_checked(prefix.len())?;
            (start.eq_ignore_ascii_case(prefix) && !rest.is_empty()).then_some(rest)
        };
        self.prefixes.iter().filter_map(rest).min_by_key(|it| it.len()).unwrap_or(&table.name)
    }

    /// The same, after any schema that its label has.
    pub(super) fn bare_label(&self, table: &Table) -> String {
        format!(
            "{}{}",
            table.label.strip_suffix(&table.name).unwrap_or_default(),
            self.bare_name(table)
        )
    }

    fn names(&self, table: &Table) -> bool {
        self.only.contains(&table.label)
            || matches!(self.public, Public::Tables(_)) && self.opens(table)
    }
}

fn to_labels(names: &mut [String], flag: &str, structure: &Structure) -> Result<()> {
    let labels = || structure.tables.iter().map(|it| it.label.as_str());
    for name in names.iter_mut().filter(|it| structure.table(it).is_none()) {
        let alike = labels().filter(|it| it.to_lowercase() == name.to_lowercase());
        *name = match Vec::from_iter(alike)[..] {
            [label] => label.to_owned(),
            _ => {
                let nearest = names::nearest(name, labels()).unwrap_or_default();
                return Err(anyhow!(
                    "{flag}: the database has no table `{name}`; did you mean `{nearest}`?"
                ));
            }
        };
    }
    Ok(())
}
