//! Checks a table's sections for writing against the database and the other tables.

use anyhow::Result;

use super::{
    Columns, Model, TableConfig, finding,
    rules::WriteRules,
    writes::{Input, Reference, Section},
};
use crate::{
    file::{File, Name, Verb},
    names,
    names::Taken,
    types::FieldType,
};

/// A section that could never be used is a mistake, since its writer expects it to work.
pub fn ensure_usable(file: &File, model: &Model) -> Result<()> {
    for (label, _) in file.tables.iter().filter(|(_, entry)| entry.takes_writes()) {
        let problem = match model.structure.table(label.get_ref()) {
            Some(table) if table.view.is_some() => "is a view, so it takes no writes",
            Some(table) if model.place_of(table).is_none() => {
                "takes no writes while nobody may read it; give it an `access`"
            }
            _ => continue,
        };
        return Err(file.mistake(label, format!("`{label}` {problem}")));
    }
    Ok(())
}

pub fn read(
    file: &File,
    model: &Model,
    config: &TableConfig,
    (verb, rules): (Verb, WriteRules),
) -> Result<Section> {
    let names =
        file.tables[config.table.label.as_str()].section(verb).map_or(&[][..], |it| &it.columns);
    let mut section = Section {
        verb,
        inputs: Vec::new(),
        rules,
        references: Vec::new(),
        needs_serializable: false,
    };
    for name in names {
        let input = input(file, config, name)?;
        if section.writes(input.column) {
            return Err(file.mistake(
                name,
                format!("`{name}` is written twice; keep it in `columns` or in `set`, once"),
            ));
        }
        for reference in references(model, config, &section.rules, &input)
            .map_err(|it| file.mistake(name, it))?
        {
            section
                .references
                .extend((!section.references.contains(&reference)).then_some(reference));
        }
        section.inputs.push(input);
    }
    let read_rules = Vec::from_iter(model.tables.iter().map(|it| &it.rule));
    let needs_serializable = (section.references.iter().map(|it| read_rules[it.target]))
        .chain([&config.rule, &section.rules.before, &section.rules.after])
        .chain(model.sign_in.iter().map(|it| &it.filter))
        .any(|rule| rule.outruns_locks(&read_rules));
    Ok(Section { needs_serializable, ..section })
}

/// Takes the names of the types and of the inputs' fields that a table's sections add to the schema.
pub fn take_names(file: &File, model: &Model, place: usize, types: &mut Taken) -> Result<()> {
    let (config, nestings) = (&model.tables[place], model.nestings(place));
    let Some((label, _)) = file.tables.get_key_value(config.table.label.as_str()) else {
        return Ok(());
    };
    let mistake = |problem| file.mistake(label, format!("{problem}; rename one"));
    let nested = nestings.iter().map(|it| names::of_nested_input(&config.type_name, it.name));
    for name in names::write_family(&config.type_name).into_iter().chain(nested) {
        types.take(&[name], &format!("a type for writing `{label}`")).map_err(mistake)?;
    }
    for section in &config.sections {
        let mut fields = Taken::default();
        let columns = section
            .inputs
            .iter()
            .map(|it| (it.name.as_str(), format!("the column `{}`", it.column.name)));
        for (name, owner) in
            nestings.iter().map(|it| (it.name, "a connection".to_owned())).chain(columns)
        {
            fields.take(&[name.to_owned()], &owner).map_err(mistake)?;
        }
    }
    Ok(())
}

/// A column need not be served to be written.
fn input(file: &File, config: &TableConfig, name: &Name) -> Result<Input> {
    let (column, entry) =
        (finding::writable(file, config.table, name)?, &file.tables[config.table.label.as_str()]);
    if let Some(field) = config.field_of(column) {
        return Ok(Input { column, name: field.name.clone(), ty: field.ty });
    }
    let scalar = entry.scalars.get(name).copied().unwrap_or(column.ty.scalar);
    let name = match entry.rename.get(name) {
        Some(renamed) => finding::valid(file, renamed)?.to_owned(),
        None => names::of_column(&column.name),
    };
    Ok(Input { column, name, ty: FieldType { scalar, ..column.field_type() } })
}

/// The keys that an input is in, whether the file has them as relations or only the database knows of them.
fn references(
    model: &Model,
    config: &TableConfig,
    rules: &WriteRules,
    input: &Input,
) -> Result<Vec<Reference>, String> {
    let relations = config.relations.iter().filter(|it| it.columns.contains(&input.column));
    let mut references = Vec::from_iter(relations.map(|it| Reference {
        columns: it.columns.clone(),
        target: it.target,
        target_columns: it.target_columns.clone(),
    }));
    let entry = &model.file.tables[config.table.label.as_str()];
    let declared = entry
        .relations
        .values()
        .filter(|it| it.by.iter().any(|name| *name.get_ref() == input.column.name));
    let keys =
        config.table.foreign_keys.iter().filter(|it| it.columns.contains(&input.column.name));
    let is_served = |label: &str| model.tables.iter().position(|it| it.table.label == label);
    let is_tested =
        [&rules.after, &config.rule].iter().any(|it| it.deciding_columns().contains(&input.column));
    let mut targets = declared.map(|it| it.to.get_ref()).chain(keys.clone().map(|it| &it.target));
    if let Some(closed) = targets.find(|it| !is_tested && is_served(it).is_none()) {
        return Err(format!(
            "`{}` refers to `{closed}`, which nobody may read; give that an `access`, or test this in `check`",
            input.column.name
        ));
    }
    for (key, target) in keys.filter_map(|it| Some((it, is_served(&it.target)?))) {
        let find = |config: &TableConfig, names: &[String]| {
            names.iter().map(|it| config.table.column(it)).collect::<Option<Columns>>()
        };
        let ends = find(config, &key.columns).zip(find(&model.tables[target], &key.target_columns));
        references.extend(ends.map(|(columns, target_columns)| Reference {
            columns,
            target,
            target_columns,
        }));
    }
    Ok(references)
}
