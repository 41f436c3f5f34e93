//! What an operator should hear at start-up of who may read and write what.

use std::collections::BTreeSet;

use super::{
    credentials::Credentials,
    file::{Access, Verb},
    model::{Model, Section, TableConfig, rules::Preset},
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

/// The tables that take writes, each with its kinds.
pub fn writes(model: &Model) -> String {
    let of_table = |config: &TableConfig| {
        let verbs = Vec::from_iter(config.sections.iter().map(|it| it.verb.name()));
        format!("{} ({})", config.table.label, verbs.join(", "))
    };
    let tables =
        Vec::from_iter(model.tables.iter().filter(|it| !it.sections.is_empty()).map(of_table));
    if tables.is_empty() { "none".to_owned() } else { tables.join(", ") }
}

/// A sentence for each section.
pub fn permissions(model: &Model) -> impl Iterator<Item = String> {
    sections(model).map(|(config, section)| {
        format!("`{}` {}", config.table.label, section.in_words(&model.uses))
    })
}

pub fn warnings(model: &Model) -> Vec<String> {
    let of_writes = sections(model).flat_map(|(config, section)| write_warnings(config, section));
    read_warnings(model).into_iter().chain(of_writes).collect()
}

fn sections(model: &Model) -> impl Iterator<Item = (&TableConfig, &Section)> {
    model.tables.iter().flat_map(|config| config.sections.iter().map(move |it| (config, it)))
}

fn write_warnings(config: &TableConfig, section: &Section) -> Vec<String> {
    let (label, verb, rules) = (&config.table.label, section.verb.name(), &section.rules);
    let mut warnings = Vec::new();
    let tested = if section.verb == Verb::Insert { &rules.after } else { &rules.before };
    let names_caller = rules
        .presets
        .iter()
        .any(|(_, it)| matches!(it, Preset::ViewerColumn(_) | Preset::Claim(_)));
    if config.rule.is_public() && !tested.asks_for_caller() && !names_caller {
        warnings.push(format!(
            "anyone who can reach this server may {verb} rows of `{label}`, with no token"
        ));
    }
    let missing = config.table.columns.iter().filter(|it| it.is_required() && !section.writes(it));
    warnings.extend(missing.filter(|_| section.verb == Verb::Insert).map(|column| {
        format!(
            "`{label}.{}` has no default, so each insert fails unless a trigger fills it; add it to `columns` or `set`",
            column.name
        )
    }));
    warnings
}

/// Of the tables that are open to more readers than was probably meant.
fn read_warnings(model: &Model) -> Vec<String> {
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
