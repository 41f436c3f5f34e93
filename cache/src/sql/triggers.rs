//! The triggers that append every change to the log, in the writer's own transaction.

use super::{
    Renderer,
    dialect::{Dialect, TriggerParts},
    join,
};
use crate::{
    query::Column,
    scalar::Kind,
    source::{EVERY_COLUMN, bit},
    tracking::{Logged, Tracked},
};

/// The source of a change that no table explains, such as a `TRUNCATE`.
const UNKNOWN_SOURCE: i64 = -1;
const EVENTS: [&str; 3] = ["INSERT", "UPDATE", "DELETE"];

/// No application's name has two underscores in a row, so this prefix is one application's alone.
pub(crate) fn prefix(application: &str) -> String {
    format!("{application}__log_")
}

pub(crate) fn per_table(dialect: &dyn Dialect) -> usize {
    EVENTS.len() + usize::from(dialect.has_truncate_triggers())
}

pub(crate) struct Triggers<'a> {
    pub renderer: &'a Renderer,
    pub application: &'a str,
    /// The log's quoted name, with its schema where writers' search paths can differ.
    pub log: &'a str,
    pub source: usize,
    pub tracked: &'a Tracked,
}

impl Triggers<'_> {
    pub fn create(&self) -> Vec<String> {
        let Self { renderer, source, tracked: Tracked { table, .. }, .. } = self;
        let quoted = |names: &[&str]| names.iter().map(|it| renderer.quote(it)).collect();
        let ((insert, id), name) = (self.insert(), renderer.table(table));
        let old = self.values(&name);
        renderer.dialect.creating_triggers(&TriggerParts {
            name: format!("{}{source}", prefix(self.application)),
            primary_key: quoted(&table.primary_key),
            unique: quoted(&table.unique),
            events: EVENTS.map(|event| (event, self.append(event))),
            log_everything: format!("{insert} VALUES ({id}{UNKNOWN_SOURCE}, 0, NULL, NULL)"),
            log_deleted_where: format!(
                "{insert} SELECT {id}{source}, {EVERY_COLUMN}, {old}, NULL FROM {name} WHERE"
            ),
            table: name,
        })
    }

    /// The start of a statement that adds to the log, and the values that come before a row's `source`.
    fn insert(&self) -> (String, String) {
        let id = self.renderer.dialect.new_log_id().map(|id| ("id, ", format!("{id}, ")));
        let ((id_column, id), log) = (id.unwrap_or_default(), self.log);
        (format!("INSERT INTO {log} ({id_column}source, changed, old_values, new_values)"), id)
    }

    fn append(&self, event: &str) -> String {
        let (insert, id) = self.insert();
        let (source, old, new) =
            (format!("{id}{}", self.source), self.values("OLD"), self.values("NEW"));
        match event {
            "INSERT" => format!("{insert} VALUES ({source}, {EVERY_COLUMN}, NULL, {new})"),
            "DELETE" => format!("{insert} VALUES ({source}, {EVERY_COLUMN}, {old}, NULL)"),
            _ => {
                // Without a limit, planners would inline the mask and compare every column twice.
                let mask = format!("(SELECT {} AS mask LIMIT 1) AS compared", self.mask());
                format!(
                    "{insert} SELECT {source}, compared.mask, {old}, {new} FROM {mask} WHERE compared.mask <> 0"
                )
            }
        }
    }

    /// Which of the compared columns an update has changed.
    fn mask(&self) -> String {
        let bits = self.tracked.compared.iter().enumerate().map(|(index, column)| {
            format!(
                "(CASE WHEN {} THEN {} ELSE 0 END)",
                self.differs(column),
                self.renderer.big_integer(bit(index))
            )
        });
        let none = self.tracked.compared.is_empty().then(|| self.renderer.big_integer(0));
        join(bits.chain(none), " | ")
    }

    fn differs(&self, column: &Column) -> String {
        let dialect = self.renderer.dialect;
        let exact = match column.kind {
            // A collation may equate different text, and types such as json have no equality at all.
            Some(Kind::Text) | None => false,
            Some(Kind::Decimal) => !dialect.keeps_decimal_scale(),
            Some(_) => true,
        };
        let [old, new] = ["OLD", "NEW"].map(|row| {
            let value = self.field(row, column);
            if exact { value } else { dialect.as_bytes(&value) }
        });
        dialect.differ(&old, &new)
    }

    fn values(&self, row: &str) -> String {
        let flag = |condition: String| format!("CASE WHEN {condition} THEN 1 ELSE 0 END");
        let Self { renderer, tracked, .. } = self;
        let values = tracked.logged.iter().map(|logged| match logged {
            Logged::Passes(filter) if filter.is_empty() => "1".to_owned(),
            Logged::Passes(filter) => flag(join(
                filter.iter().map(|it| renderer.condition(it, &self.field(row, &it.column))),
                " AND ",
            )),
            Logged::Value(column) => match column.checked_kind() {
                Kind::Bool => flag(self.field(row, column)),
                kind => renderer.dialect.loggable(kind, self.field(row, column)),
            },
        });
        renderer.dialect.json_array(&join(values, ", "))
    }

    fn field(&self, row: &str, column: &Column) -> String {
        format!("{row}.{}", self.renderer.quote(column.name))
    }
}
