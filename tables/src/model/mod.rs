//! What is served: the file, with each name in it found in the database. `check` makes it, `views` gives
//! those their keys, `rules` and `hiding` say who sees which rows, and `fit` deals with what is no longer there.
//! `writes` is what clients may write, and `sections` makes that.
//!
//! It lasts as long as the process, so that resolvers can hold references to it. Only an edit of the file or
//! a migration of what it names makes another.

mod check;
mod finding;
mod fit;
mod hiding;
pub mod rules;
mod secrecy;
mod sections;
mod views;
mod writes;

use std::collections::BTreeMap;

use super::{
    file::{Access, File},
    structure::{Column, Structure, Table},
    types::FieldType,
};
pub use check::load;
pub use hiding::Shown;
use rules::{Rule, SignIn, Uses};
pub use writes::{Input, Nesting, Reference, Section};

pub type Columns = Vec<&'static Column>;

pub struct Model {
    /// With a type for each column, so that the next model keeps them.
    pub file: File,
    /// What [`bearing_in`](Self::bearing_in) gave for its own structure.
    pub bearing: u64,
    /// The names of the file that the database lacks, each as a message.
    pub losses: Vec<String>,
    /// The same for the columns whose type is not the one that the file records.
    pub retypings: Vec<String>,
    pub structure: &'static Structure,
    pub tables: Vec<TableConfig>,
    pub sign_in: Option<SignIn>,
    pub uses: Uses,
}

pub struct TableConfig {
    pub table: &'static Table,
    pub type_name: String,
    /// What the file calls its rule.
    pub access: Access,
    pub rule: Rule,
    pub fields: Vec<Exposed>,
    /// The places of the fields that filters, orders and aggregates may use.
    pub queryable: Vec<usize>,
    pub shown: Shown,
    /// Each with the name of its field of `Query`.
    pub lookups: Vec<(String, Columns)>,
    /// The name of its connection in `Query`.
    pub list_name: Option<String>,
    pub lists: Vec<List>,
    pub relations: Vec<Relation>,
    pub junctions: Vec<Junction>,
    /// It takes no write that has none.
    pub sections: Vec<Section>,
}

pub struct Exposed {
    pub column: &'static Column,
    pub name: String,
    pub ty: FieldType,
    /// What a row must pass for the field not to be null.
    pub reveal: Option<Rule>,
}

pub struct List {
    pub filter: Columns,
    /// Each column with whether it descends.
    pub order: Vec<(&'static Column, bool)>,
}

pub struct Relation {
    pub name: String,
    pub columns: Columns,
    /// A place in [`Model::tables`].
    pub target: usize,
    pub target_columns: Columns,
    /// The name of the target's connection to these rows.
    pub back: Option<String>,
}

/// A connection from the target of one of a table's relations to that of another.
pub struct Junction {
    pub name: String,
    pub from: usize,
    pub to: usize,
}

impl Model {
    /// Whether only JWTs can satisfy some rule, or sign anyone in.
    pub fn needs_jwts(&self) -> bool {
        self.uses.needs_token && self.sign_in.as_ref().is_none_or(|it| it.tokens.is_none())
    }

    /// Those that are served, and those that rules or signing in use.
    pub fn tables_read(&self) -> Vec<&'static Table> {
        let served = self.tables.iter().map(|it| it.table);
        let mut tables = Vec::<&Table>::new();
        for table in served.chain(self.uses.columns.iter().map(|(table, _)| *table)) {
            if !tables.iter().any(|it| std::ptr::eq(*it, table)) {
                tables.push(table);
            }
        }
        tables
    }

    /// The place of the viewer's table, if that is served.
    pub fn viewers(&self) -> Option<usize> {
        self.place_of(self.sign_in.as_ref()?.table)
    }

    /// `None` unless it is served.
    pub fn place_of(&self, table: &Table) -> Option<usize> {
        self.tables.iter().position(|it| std::ptr::eq(it.table, table))
    }

    /// By `Type.field`.
    pub fn field_types(&self) -> BTreeMap<String, String> {
        let of_table = |config: &'_ TableConfig| {
            let named =
                |it: &Exposed| (format!("{}.{}", config.type_name, it.name), it.ty.to_string());
            Vec::from_iter(config.fields.iter().map(named))
        };
        self.tables.iter().flat_map(of_table).collect()
    }

    /// Whether it is what its file would give for the database as it is now.
    pub fn fits(&self, now: &Structure) -> bool {
        self.bearing_in(now) == self.bearing
    }

    /// Differs between two states of a database if the file would make other models of them.
    pub fn bearing_in(&self, structure: &Structure) -> u64 {
        fit::bearing_on(&self.file, structure) ^ fit::bearing_on_rules(&self.uses, structure)
    }

    /// The sets of columns by which a table's rows are found, with its key first.
    pub fn keys_of(&self, place: usize) -> Vec<Columns> {
        let config = &self.tables[place];
        let relations =
            self.tables.iter().flat_map(|it| &it.relations).filter(|it| it.target == place);
        let others =
            config.lookups.iter().map(|(_, it)| it).chain(relations.map(|it| &it.target_columns));
        let mut keys = vec![config.table.key()];
        for key in others {
            if !keys.contains(key) {
                keys.push(key.clone());
            }
        }
        keys
    }

    /// The columns whose values name a row of this table, lead to another, or say who may read it.
    pub fn links_of(&self, place: usize) -> Columns {
        let config = &self.tables[place];
        let relations = config.relations.iter().flat_map(|it| it.columns.clone());
        let links: Columns = self
            .keys_of(place)
            .concat()
            .into_iter()
            .chain(relations)
            .chain(config.rules().flat_map(Rule::deciding_columns))
            .collect();
        config.table.columns.iter().filter(|it| links.contains(it)).collect()
    }
}

impl TableConfig {
    /// Its own, and those of its fields.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        [&self.rule].into_iter().chain(self.fields.iter().filter_map(|it| it.reveal.as_ref()))
    }

    pub fn owner(&self) -> Option<&'static Column> {
        self.rule.owner().map(|it| it.column)
    }

    pub fn is_queryable(&self) -> bool {
        !self.queryable.is_empty()
    }

    pub fn can_query(&self, column: &Column) -> bool {
        self.queryable_fields().any(|it| it.column == column)
    }

    pub fn queryable_fields(&self) -> impl Iterator<Item = &Exposed> {
        self.queryable.iter().map(|&at| &self.fields[at])
    }

    /// Says so if one of these columns is gone.
    pub fn loss_among(&self, columns: &[&Column]) -> Option<String> {
        let (label, lost) = (&self.table.label, &columns.iter().find(|it| it.is_lost)?.name);
        Some(format!("the column `{label}.{lost}` has been dropped or renamed"))
    }

    pub fn field_of(&self, column: &Column) -> Option<&Exposed> {
        self.fields.iter().find(|it| it.column == column)
    }
}

pub fn names_of(columns: &[&Column]) -> String {
    Vec::from_iter(columns.iter().map(|it| format!("`{}`", it.name))).join(", ")
}
