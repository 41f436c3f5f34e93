//! What an application declares. Its SQL, keys, triggers and invalidation all follow from this.

mod column;
mod function;
mod list;
mod rows;
pub(crate) mod runtime;

pub use column::EntityColumn;
pub(crate) use column::{Column, Condition, Equality, Spelling, Table, Test};
pub(crate) use function::FunctionDef;
pub use function::{Function, FunctionBuilder};
pub use list::{List, ListBuilder};
pub(crate) use list::{ListDef, Partition};
pub use rows::Rows;
pub(crate) use rows::{Row, RowsDef};

use crate::{Error, Result};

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
            is_guest: false,
            names: Vec::new(),
            first_mistake: None,
        };
        catalog.report(application, check_name(application));
        catalog
    }

    /// Registers a declaration's name, and what is wrong with the declaration.
    fn admit(&mut self, name: &str, verdict: Result<(), String>) {
        let unique = ensure(!self.names.iter().any(|taken| taken == name), || {
            "two declarations have this name; rename one".into()
        });
        self.names.push(name.to_owned());
        self.report(name, check_name(name).and(unique).and(verdict));
    }

    fn report(&mut self, name: &str, verdict: Result<(), String>) {
        if let Err(problem) = verdict {
            self.first_mistake.get_or_insert(Error::Declaration { name: name.to_owned(), problem });
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.first_mistake.clone().map_or(Ok(()), Err)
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

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}

fn check_name(name: &str) -> Result<(), String> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    ensure(name.len() <= 30 && name.split('_').all(is_word), || {
        "use a name of up to 30 of a-z, 0-9 and single underscores".into()
    })
}

/// Defines a `Copy` handle whose type parameters say what its declaration takes and gives.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident<$input:ident, $output:ident>) => {
        $(#[$doc])*
        pub struct $name<$input, $output> {
            pub(crate) index: usize,
            types: std::marker::PhantomData<fn($input) -> $output>,
        }

        impl<$input, $output> $name<$input, $output> {
            pub(crate) fn at(index: usize) -> Self {
                Self { index, types: std::marker::PhantomData }
            }
        }

        impl<$input, $output> $name<$input, $output> {
            /// Tells it from the catalog's other declarations of its kind, whatever their types.
            pub fn id(self) -> usize {
                self.index
            }
        }

        impl<$input, $output> Clone for $name<$input, $output> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$input, $output> Copy for $name<$input, $output> {}

        impl<$input, $output> std::fmt::Debug for $name<$input, $output> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.index).finish()
            }
        }
    };
}
use handle;
