//! The relations that a rule can follow: all that the file has, whether their tables are served or not.

use anyhow::Result;

use crate::{
    file::{self, File, Name},
    model::finding,
    structure::{Column, Structure, Table},
};

/// A relation of the file, with the label of the table that has it.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    holder: &'a Name,
    relation: &'a file::Relation,
}

/// How a name leads from one table's rows to another's.
#[derive(Clone, Copy)]
pub enum Route<'a> {
    One(Reference<'a>),
    Many(Reference<'a>),
    /// Back along the first to a junction, and on along the second.
    Through(Reference<'a>, Reference<'a>),
}

/// One end of a relation.
pub struct End {
    pub table: &'static Table,
    pub columns: Vec<&'static Column>,
}

pub fn routes_from<'a>(file: &'a File, table: &Table) -> Vec<(&'a str, Route<'a>)> {
    let (mut routes, is_it) = (Vec::new(), |label: &Name| *label.get_ref() == table.label);
    for (holder, entry) in &file.tables {
        for (name, relation) in &entry.relations {
            let reference = Reference { holder, relation };
            routes.extend(is_it(holder).then_some((name, Route::One(reference))));
            let back = relation.back.as_ref().filter(|_| is_it(&relation.to));
            routes.extend(back.map(|name| (name, Route::Many(reference))));
        }
        for (name, through) in &entry.through {
            let [from, to] = [&through.from, &through.to]
                .map(|it| Some(Reference { holder, relation: entry.relations.get(it)? }));
            let ends = from.filter(|it| is_it(&it.relation.to)).zip(to);
            routes.extend(ends.map(|(from, to)| (name, Route::Through(from, to))));
        }
    }
    routes.into_iter().map(|(name, route)| (name.get_ref().as_str(), route)).collect()
}

impl Reference<'_> {
    /// That of the rows that refer, and that of the row that they refer to.
    pub fn ends(self, file: &File, structure: &'static Structure) -> Result<[End; 2]> {
        let file::Relation { by, to, key, .. } = self.relation;
        let end = |label, names: Option<&Vec<Name>>| {
            let table = finding::table(file, structure, label)?;
            let named = |names: &Vec<Name>| {
                names.iter().map(|it| finding::comparable(file, table, it)).collect()
            };
            anyhow::Ok(End {
                table,
                columns: names.map_or_else(|| anyhow::Ok(table.key()), named)?,
            })
        };
        let views_key = file.tables.get(to).map(|it| &it.key).filter(|it| !it.is_empty());
        let (holder, target) = (end(self.holder, Some(by))?, end(to, key.as_ref().or(views_key))?);
        if holder.columns.is_empty() || holder.columns.len() != target.columns.len() {
            return Err(
                file.mistake(to, format!("`by` needs one column for each in the key of `{to}`"))
            );
        }
        Ok([holder, target])
    }
}
