//! What an operator should hear at start-up of who may read what.

use std::collections::BTreeSet;

use super::{
    credentials::Credentials,
    file::Access,
    model::{Model, TableConfig},
};

pub fn summary(model: &Model) -> String {
    let count = |access: Access| model.tables.iter().filter(|it| it.access == access).count();
    format!(
        "{} open to anyone, {} to anyone signed in, {} to their rows' owners, {} by a rule",
        count(Access::Public),
        count(Access::SignedIn),
        count(Access::Owner),
        count(Access::Rule),
    )
}

/// Of the tables that are open to more readers than was probably meant.
pub fn warnings(model: &Model) -> Vec<String> {
    let credentials = Credentials::by_names(model.tables.iter().map(|it| it.table));
    let mut warnings = Vec::new();
    for config in &model.tables {
        let (table, label) = (config.table, &config.table.label);
        let readers = match config.access {
            Access::Public => "anyone",
            Access::SignedIn => "anyone signed in",
            Access::Owner | Access::Rule | Access::None => continue,
        };
        if let Some(parent) = guarded_parent(model, config) {
            warnings.push(format!(
                "`{label}` is open to {readers}, though its rows belong to `{parent}`, which only some may read; \
                 close it, or give it a rule too"
            ));
        }
        let mut columns = config.fields.iter().filter(|it| it.reveal.is_none()).map(|it| it.column);
        if let Some(column) = columns.find(|it| credentials.are_in(table, it)) {
            warnings.push(format!(
                "`{label}.{}` is open to {readers}, and may hold credentials; close the table, or take \
                 that out of its `columns`",
                column.name
            ));
        }
    }
    warnings
}

/// A table with owners or a rule that this one refers to or reads, perhaps through others, whether they are served or not.
fn guarded_parent<'a>(model: &'a Model, start: &'a TableConfig) -> Option<&'a str> {
    let mut waiting = vec![start.table.label.as_str()];
    let mut seen = BTreeSet::from_iter(waiting.clone());
    while let Some(label) = waiting.pop() {
        let config = model.tables.iter().find(|it| it.table.label == label);
        if config.is_some_and(|it| it.rule.tells_rows_apart()) {
            return Some(label);
        }
        let keys = model.structure.table(label).into_iter().flat_map(|it| &it.foreign_keys);
        let relations = config.into_iter().flat_map(|it| &it.relations);
        let related = relations.map(|it| model.tables[it.target].table.label.as_str());
        let view = model.structure.table(label).and_then(|it| it.view.as_ref());
        let related =
            related.chain(view.into_iter().flat_map(|it| it.tables.keys().map(String::as_str)));
        waiting
            .extend(keys.map(|it| it.target.as_str()).chain(related).filter(|it| seen.insert(it)));
    }
    None
}
