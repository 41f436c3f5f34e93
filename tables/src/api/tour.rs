//! The queries that GraphiQL opens with.

use crate::{
    model::{Model, TableConfig},
    types::Scalar,
};

/// The line that parts the tabs of a file's own tour.
const DIVIDER: &str = "# ---";

pub fn tour(model: &Model) -> Vec<String> {
    let Some(text) = &model.file.tour else { return Vec::from_iter(first_query(model)) };
    let lines = Vec::from_iter(text.lines());
    let tabs =
        lines.split(|line| line.trim() == DIVIDER).map(|tab| tab.join("\n").trim().to_owned());
    tabs.filter(|tab| !tab.is_empty()).map(|tab| tab + "\n").collect()
}

/// It shows a few rows of the public table with the most relations.
fn first_query(model: &Model) -> Option<String> {
    let is_public = |it: &TableConfig| it.rule.is_public();
    let listed = model.tables.iter().filter(|it| it.list_name.is_some());
    let config = listed.max_by_key(|it| (is_public(it), it.relations.len(), it.fields.len()))?;
    let mut lines = some_fields(config, 5);
    for relation in config.relations.iter().filter(|it| is_public(&model.tables[it.target])).take(2)
    {
        lines.push(format!(
            "{} {{ {} }}",
            relation.name,
            some_fields(&model.tables[relation.target], 2).join(" ")
        ));
    }
    Some(format!(
        "# {name}\n#\n# Run this, change one of these rows in the database, and run it again.\n\
         query {name} {{\n  {list}(first: 5) {{\n    totalCount\n    nodes {{\n      {}\n    }}\n  }}\n}}\n",
        lines.join("\n      "),
        name = config.type_name,
        list = config.list_name.as_ref()?,
    ))
}

fn some_fields(config: &TableConfig, most: usize) -> Vec<String> {
    let short =
        config.fields.iter().filter(|it| !matches!(it.ty.scalar, Scalar::Base64 | Scalar::Json));
    ["id"]
        .into_iter()
        .chain(short.take(most).map(|it| it.name.as_str()))
        .map(str::to_owned)
        .collect()
}
