//! Finds each name of the file in the database, and says where the file is wrong.

use anyhow::{Result, ensure};

use super::{
    Columns, Exposed, Junction, List, Model, Relation, Shown, TableConfig, finding, fit, names_of,
    rules::{self, Policy, Rule, WriteRules},
    secrecy, sections, views,
};
use crate::{
    file,
    file::{Entry, File, Name, Verb},
    names,
    names::Taken,
    structure::{Column, Structure, Table},
    types::FieldType,
};

pub fn load(file: &File, mut structure: Structure) -> Result<&'static Model> {
    ensure!(
        file.config().next().is_some(),
        "{} serves no table; give some the `access` \"public\", \"signed-in\", \"owner\" or \"rule\"",
        file.path
    );
    let bearing = fit::bearing_on(file, &structure);
    let losses = fit::add_stand_ins(file, &mut structure)?;
    views::give_keys(file, &mut structure)?;
    let is_there = |(label, entry): &(&Name, &Entry)| {
        structure
            .table(label.get_ref())
            .is_some_and(|it| it.view.is_none() || !entry.key.is_empty())
    };
    let entries: Vec<_> = file.config().filter(is_there).collect();
    let no_key = format!("{} serves only views, and none has a `key`", file.path);
    ensure!(!entries.is_empty(), "{}", losses.first().unwrap_or(&no_key));

    let (mut kept, structure) = (file.clone(), &*Box::leak(Box::new(structure)));
    kept.is_new = false;
    let (retypings, tables, sign_in, uses) = Default::default();
    let mut check = Check {
        file,
        model: Model { file: kept, bearing, losses, retypings, structure, tables, sign_in, uses },
        types: Taken::among_types(),
        query: Taken::in_query(),
        fields: Vec::new(),
    };
    if let Some(viewer) = &file.viewer
        && entries.iter().any(|(label, _)| **label == viewer.table)
    {
        take(
            file,
            &mut check.query,
            &Name::new(viewer.table.span(), "viewer".to_owned()),
            "the section [viewer]",
        )?;
    }
    for (label, entry) in &entries {
        check.add_table(label, entry)?;
    }
    if let Some(name) = entries.iter().find_map(|(_, entry)| entry.queryable.first()) {
        check
            .types
            .take_comparisons()
            .map_err(|it| file.mistake(name, format!("{it}; give it another `type`")))?;
    }
    for (place, (_, entry)) in entries.iter().enumerate() {
        check.add_relations(place, entry)?;
        check.add_junctions(place, entry)?;
    }
    check.add_rules()?;
    Ok(Box::leak(Box::new(check.model)))
}

struct Check<'a> {
    file: &'a File,
    model: Model,
    types: Taken,
    query: Taken,
    /// Of each table.
    fields: Vec<Taken>,
}

impl Check<'_> {
    fn add_table(&mut self, label: &Name, entry: &Entry) -> Result<()> {
        let (file, table) = (self.file, self.table(label)?);
        if let Some(obstacle) = table.unfitness() {
            return Err(file.mistake(label, format!("`{label}` cannot be served: {obstacle}")));
        }
        let type_name = entry
            .type_name
            .clone()
            .unwrap_or_else(|| Name::new(label.span(), names::of_type(&table.label)));
        let owner = format!("the table `{label}`");
        let mut family = names::family(finding::valid(file, &type_name)?);
        if !entry.queryable.is_empty() {
            family.extend(names::query_family(type_name.get_ref()));
        }
        self.types
            .take(&family, &owner)
            .map_err(|it| file.mistake(&type_name, format!("{it}; give one another `type`")))?;

        let mut config = TableConfig {
            table,
            type_name: type_name.into_inner(),
            access: entry.access,
            rule: Rule::Any(Vec::new()),
            fields: self.fields(table, label, entry)?,
            queryable: Vec::new(),
            shown: Shown::of(file, table)?,
            lookups: Vec::new(),
            list_name: entry
                .list
                .as_ref()
                .map(|name| take(file, &mut self.query, name, &format!("the list of `{label}`")))
                .transpose()?,
            lists: Vec::new(),
            relations: Vec::new(),
            junctions: Vec::new(),
            sections: Vec::new(),
        };
        for (name, columns) in &entry.lookups {
            let columns =
                columns.iter().map(|it| self.exposed(&config, it)).collect::<Result<_>>()?;
            let columns = self.unique(table, name, columns)?;
            config.lookups.push((
                take(file, &mut self.query, name, &format!("a look-up of `{label}`"))?,
                columns,
            ));
        }
        config.queryable = self.queryable(&config, entry)?;
        config.lists =
            entry.lists.iter().map(|it| self.list(&config, it)).collect::<Result<_>>()?;
        self.model.tables.push(config);
        Ok(())
    }

    /// Until this has run, nobody may read any table.
    fn add_rules(&mut self) -> Result<()> {
        let (file, model) = (self.file, &mut self.model);
        let served = Vec::from_iter(model.tables.iter().map(|it| it.table));
        let Policy { rules, reveals, writes, sign_in, uses } =
            rules::read(file, model.structure, &served)?;
        model.bearing ^= fit::bearing_on_rules(&uses, model.structure);
        (model.sign_in, model.uses) = (sign_in, uses);
        for ((config, rule), reveals) in model.tables.iter_mut().zip(rules).zip(reveals) {
            config.rule = rule;
            for (column, rule) in reveals {
                let Some(field) = config.fields.iter_mut().find(|it| it.column == column) else {
                    continue;
                };
                (field.reveal, field.ty.is_nullable) = (Some(rule), true);
            }
        }
        secrecy::check(file, model)?;
        self.add_sections(writes)
    }

    fn add_sections(&mut self, writes: Vec<Vec<(Verb, WriteRules)>>) -> Result<()> {
        let (file, model) = (self.file, &mut self.model);
        sections::ensure_usable(file, model)?;
        for (place, rules) in writes.into_iter().enumerate() {
            let read =
                rules.into_iter().map(|it| sections::read(file, model, &model.tables[place], it));
            model.tables[place].sections = read.collect::<Result<_>>()?;
        }
        let mut writable =
            (0..model.tables.len()).filter(|at| !model.tables[*at].sections.is_empty());
        writable.try_for_each(|place| sections::take_names(file, model, place, &mut self.types))
    }

    fn fields(
        &mut self,
        table: &'static Table,
        label: &Name,
        entry: &Entry,
    ) -> Result<Vec<Exposed>> {
        for name in entry.rename.keys().chain(entry.scalars.keys()) {
            self.column(table, name)?;
        }
        let (mut fields, mut taken) = (Vec::new(), Taken::in_type());
        for name in &entry.columns {
            let column = self.column(table, name)?;
            let field = entry
                .rename
                .get(name)
                .cloned()
                .unwrap_or_else(|| Name::new(name.span(), names::of_column(&column.name)));
            fields.push(Exposed {
                column,
                name: take(self.file, &mut taken, &field, &format!("the column `{name}`"))?,
                ty: self.field_type(column, label, name),
                reveal: None,
            });
        }
        self.fields.push(taken);
        Ok(fields)
    }

    /// A field keeps the type that is recorded for it, and becomes nullable where that may not do.
    fn field_type(&mut self, column: &Column, label: &Name, name: &Name) -> FieldType {
        let (entry, now) = (&self.file.tables[label], column.field_type());
        let recorded = entry.types.get(name).copied().unwrap_or(now);
        if let Some(kept) = self.model.file.tables.get_mut(label).filter(|_| !column.is_lost) {
            kept.types.insert(name.clone(), recorded);
        }
        let scalar = entry.scalars.get(name).copied().unwrap_or(recorded.scalar);
        let is_nullable = FieldType::showing(&column.ty, column.is_nullable, scalar).is_nullable
            || recorded.is_list != now.is_list
            || recorded.is_nullable && scalar == recorded.scalar;
        let served = FieldType { scalar, is_list: recorded.is_list, is_nullable };
        if !recorded.holds(now) && !column.is_lost {
            let problem = format!(
                "`{label}.{name}` was {recorded} and is now {now}, so its field is {served}; \
                 to follow the column, write types.{name} = \"{now}\""
            );
            self.model.retypings.push(self.file.mistake(name, problem).to_string());
        }
        served
    }

    fn queryable(&self, config: &TableConfig, entry: &Entry) -> Result<Vec<usize>> {
        let mut columns = Vec::new();
        for name in &entry.queryable {
            let column = self.exposed(config, name)?;
            if !column.ty.is_ordered {
                let problem = format!(
                    "`{name}` has a type that cannot be compared; take it out of `queryable`"
                );
                return Err(self.file.mistake(name, problem));
            }
            columns.push(column);
        }
        Ok((0..config.fields.len())
            .filter(|&at| columns.contains(&config.fields[at].column))
            .collect())
    }

    fn list(&self, config: &TableConfig, list: &file::List) -> Result<List> {
        let filter = list.filter.iter().map(|name| {
            self.exposed(config, name)
                .and_then(|_| finding::comparable(self.file, config.table, name))
        });
        let term = |term: &Name| {
            let text = term.get_ref();
            let directed = text
                .rsplit_once(' ')
                .filter(|(_, it)| ["asc", "desc"].contains(&it.to_lowercase().as_str()));
            let (name, direction) =
                directed.filter(|_| config.table.column(text).is_none()).unwrap_or((text, ""));
            match self.exposed(config, &Name::new(term.span(), name.to_owned()))? {
                column if column.ty.is_ordered => {
                    Ok((column, direction.eq_ignore_ascii_case("desc")))
                }
                _ => Err(self
                    .file
                    .mistake(term, format!("`{name}` has a type that cannot order a list"))),
            }
        };
        Ok(List {
            filter: filter.collect::<Result<_>>()?,
            order: list.order.iter().map(term).collect::<Result<_>>()?,
        })
    }

    /// One to a table that is not served is passed over.
    fn add_relations(&mut self, place: usize, entry: &Entry) -> Result<()> {
        let (file, table) = (self.file, self.model.tables[place].table);
        for (name, relation) in &entry.relations {
            let Some(far) = self.model.structure.table(relation.to.get_ref()) else {
                fit::missing_table(file, self.model.structure, &relation.to)?;
                continue;
            };
            let Some(target) = self.model.tables.iter().position(|it| it.table.label == far.label)
            else {
                continue;
            };
            let columns = relation.by.iter().map(|it| finding::comparable(file, table, it));
            let columns: Columns = columns.collect::<Result<_>>()?;
            let target_columns = match &relation.key {
                Some(key) => self.unique(
                    far,
                    name,
                    key.iter().map(|it| self.column(far, it)).collect::<Result<_>>()?,
                )?,
                None => far.key(),
            };
            if columns.len() != target_columns.len() {
                return Err(file.mistake(
                    name,
                    format!("`by` needs one column for each of {}", names_of(&target_columns)),
                ));
            }
            let owner = &format!("a relation of `{}`", table.label);
            let name = take(file, &mut self.fields[place], name, owner)?;
            let back = relation
                .back
                .as_ref()
                .map(|it| take(file, &mut self.fields[target], it, owner))
                .transpose()?;
            self.model.tables[place].relations.push(Relation {
                name,
                columns,
                target,
                target_columns,
                back,
            });
        }
        Ok(())
    }

    fn add_junctions(&mut self, place: usize, entry: &Entry) -> Result<()> {
        for (name, through) in &entry.through {
            let TableConfig { table, relations, .. } = &self.model.tables[place];
            let find = |name: &Name| match entry.relations.contains_key(name) {
                true => Ok(relations.iter().position(|it| it.name == *name.get_ref())),
                false => Err(self.file.unknown(
                    name,
                    &format!("`{}` has no relation", table.label),
                    entry.relations.keys().map(|it| it.get_ref().as_str()),
                )),
            };
            let Some((from, to)) = find(&through.from)?.zip(find(&through.to)?) else { continue };
            let mut both = relations[from].columns.clone();
            both.extend(
                relations[to].columns.iter().filter(|it| !relations[from].columns.contains(it)),
            );
            self.unique(table, name, both)?;
            let owner = format!("a way through `{}`", table.label);
            let name = take(self.file, &mut self.fields[relations[from].target], name, &owner)?;
            self.model.tables[place].junctions.push(Junction { name, from, to });
        }
        Ok(())
    }

    fn table(&self, label: &Name) -> Result<&'static Table> {
        finding::table(self.file, self.model.structure, label)
    }

    fn column(&self, table: &'static Table, name: &Name) -> Result<&'static Column> {
        finding::column(self.file, table, name)
    }

    /// Cursors and arguments would give away the values of any other.
    fn exposed(&self, config: &TableConfig, name: &Name) -> Result<&'static Column> {
        let field = config.field_of(self.column(config.table, name)?);
        field.map(|it| it.column).ok_or_else(|| {
            self.file.mistake(
                name,
                format!("`{name}` is not among the `columns`; add it there, or remove this"),
            )
        })
    }

    fn unique(&self, table: &Table, at: &Name, columns: Columns) -> Result<Columns> {
        let is_these =
            |key: Vec<_>| key.len() == columns.len() && key.iter().all(|it| columns.contains(it));
        if columns.iter().any(|it| it.is_lost) || table.unique_keys().any(is_these) {
            return Ok(columns);
        }
        Err(self.file.mistake(
            at,
            format!("`{}` has no primary or unique key of [{}]", table.label, names_of(&columns)),
        ))
    }
}

fn take(file: &File, taken: &mut Taken, name: &Name, owner: &str) -> Result<String> {
    let text = finding::valid(file, name)?.to_owned();
    taken
        .take(std::slice::from_ref(&text), owner)
        .map_err(|it| file.mistake(name, format!("{it}; rename one")))?;
    Ok(text)
}
