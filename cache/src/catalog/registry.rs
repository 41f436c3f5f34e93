//! Holds the declarations, and the first mistake among them.

use super::{
    FunctionDef, ListDef, RowsDef, VersionedTable, ViewDef,
    verdict::{check_name, ensure},
};
use crate::{Error, Result, query::Table};

/// An application's cached rows, lists and functions.
///
/// Each declaration returns a small `Copy` handle, which a [`Loader`](crate::Loader) reads. A wrong
/// one is reported by [`install`](Self::install) and by [`Cache::connect`](crate::Cache::connect).
#[derive(Clone)]
pub struct Catalog {
    pub(crate) application: String,
    pub(crate) rows: Vec<RowsDef>,
    pub(crate) lists: Vec<ListDef>,
    pub(crate) functions: Vec<FunctionDef>,
    pub(crate) versioned: Vec<VersionedTable>,
    pub(crate) views: Vec<ViewDef>,
    /// The tables are another application's.
    pub(crate) is_guest: bool,
    names: Vec<String>,
    first_mistake: Option<Error>,
}

impl Catalog {
    /// Starts an empty catalog. The name, of up to 30 of `a-z`, `0-9` and single `_`, prefixes the
    /// application's Redis keys, triggers and own tables, so applications can share both servers.
    pub fn new(application: &str) -> Self {
        let mut catalog = Self {
            application: application.to_owned(),
            rows: Vec::new(),
            lists: Vec::new(),
            functions: Vec::new(),
            versioned: Vec::new(),
            views: Vec::new(),
            is_guest: false,
            names: Vec::new(),
            first_mistake: None,
        };
        catalog.report(application, check_name(application));
        catalog
    }

    /// Starts a catalog of another application's tables: a [guest](crate::guest).
    pub fn guest(application: &str) -> Self {
        Self { is_guest: true, ..Self::new(application) }
    }

    /// Registers a declaration's name, and what is wrong with the declaration.
    pub(super) fn admit(&mut self, name: &str, verdict: Result<(), String>) {
        let unique = ensure(!self.names.iter().any(|taken| taken == name), || {
            "two declarations have this name; rename one".into()
        });
        self.names.push(name.to_owned());
        self.report(name, check_name(name).and(unique).and(verdict));
    }

    pub(super) fn report(&mut self, name: &str, verdict: Result<(), String>) {
        if let Err(problem) = verdict {
            self.first_mistake.get_or_insert(Error::Declaration { name: name.to_owned(), problem });
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.first_mistake.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn view_of(&self, table: &Table) -> Option<&ViewDef> {
        self.views.iter().find(|view| view.table == *table)
    }

    /// Whether nothing tells when it changes, so that nothing of it may be kept.
    pub(crate) fn is_unfollowed(&self, table: &Table) -> bool {
        self.view_of(table).is_some_and(|view| view.reads.is_none())
    }

    /// The settings that shape cached lists without shaping the triggers, such as a time zone.
    pub(crate) fn variant(&self) -> String {
        let mut variants: Vec<_> = self.lists.iter().filter_map(ListDef::variant).collect();
        variants.sort_unstable();
        variants.dedup();
        variants.join(",")
    }
}

impl std::fmt::Debug for Catalog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Catalog")
            .field("application", &self.application)
            .field("names", &self.names)
            .finish()
    }
}
