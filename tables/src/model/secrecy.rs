//! Keeps secrets out of all that would give them away: ids, cursors, filters and the keys in Redis.

use anyhow::Result;

use super::{Model, TableConfig};
use crate::{file::File, structure::Column};

pub fn check(file: &File, model: &Model) -> Result<()> {
    for (place, config) in model.tables.iter().enumerate() {
        for name in file.tables[config.table.label.as_str()].reveal.keys() {
            let problem = match config.fields.iter().find(|it| it.column.name == *name.get_ref()) {
                Some(field) => {
                    use_of(model, place, field.column).map(|it| format!("so it cannot be in {it}"))
                }
                None => Some("but it is not among the `columns`".to_owned()),
            };
            if let Some(problem) = problem {
                return Err(file.mistake(name, format!("`{name}` has a `reveal`, {problem}")));
            }
        }
    }

    let named = file.viewer.as_ref().and_then(|it| it.token.as_ref());
    let Some((named, tokens)) = named.zip(model.sign_in.as_ref().and_then(|it| it.tokens.as_ref()))
    else {
        return Ok(());
    };
    let is_served = |(place, config): (usize, &TableConfig)| {
        let mut cached =
            model.links_of(place).into_iter().chain(config.fields.iter().map(|it| it.column));
        cached.any(|it| std::ptr::eq(it, tokens.column))
    };
    let is_anchor =
        model.uses.anchors.iter().any(|(table, it)| {
            std::ptr::eq(*table, tokens.table) && it.name() == tokens.column.name
        });
    if is_anchor || model.tables.iter().enumerate().any(is_served) {
        let (label, name) = (&named.table, &named.column);
        let problem = format!(
            "`{label}.{name}` holds tokens, so it cannot be served, be a served table's key, or be what a rule goes by"
        );
        return Err(file.mistake(name, problem));
    }
    Ok(())
}

fn use_of(model: &Model, place: usize, column: &'static Column) -> Option<&'static str> {
    let config = &model.tables[place];
    let is_listed = |list: &super::List| {
        list.filter.contains(&column) || list.order.iter().any(|(it, _)| *it == column)
    };
    let uses = [
        (config.can_query(column), "`queryable`"),
        (config.lists.iter().any(is_listed), "`lists`"),
        (config.lookups.iter().any(|(_, key)| key.contains(&column)), "`lookups`"),
        (config.relations.iter().any(|it| it.columns.contains(&column)), "a relation"),
        (model.keys_of(place).concat().contains(&column), "a key"),
    ];
    uses.into_iter().find_map(|(is_used, name)| is_used.then_some(name))
}
