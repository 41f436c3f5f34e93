//! Where the columns that matter are in the log's rows, which have no names, and what a row's change sets off.
//!
//! The log has no rows for what a foreign key's action does. So a change that may set one off counts as a
//! change of each followed table that it can reach, through any others.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    follow::Plan,
    structure::{Column, ForeignKey, Structure, Table},
    types::BinlogEncoding,
};

#[derive(Debug, PartialEq)]
pub struct Layout {
    database: String,
    folds_case: bool,
    tables: BTreeMap<String, TableLayout>,
}

#[derive(Debug, Default, PartialEq)]
pub struct TableLayout {
    /// Its place in the plan, unless only its cascades matter.
    pub place: Option<usize>,
    /// `None` if its rows do not tell what has changed.
    pub columns: Option<usize>,
    /// Each is `None` if the column is gone.
    pub logged: Vec<Option<(usize, BinlogEncoding)>>,
    /// Each is `None` if any update may change the column.
    pub compared: Vec<Option<usize>>,
    /// The places of the tables that a deletion reaches.
    pub on_delete: BTreeSet<usize>,
    /// Those that an update reaches, each with the columns of which it must change one.
    pub on_update: Vec<(usize, Vec<usize>)>,
}

impl Layout {
    /// The error is an objection to following these tables.
    pub fn new(
        plan: &Plan,
        now: &Structure,
        database: &str,
        folds_case: bool,
    ) -> Result<Self, String> {
        let mut layout = Self { database: String::new(), folds_case, tables: BTreeMap::new() };
        layout.database = layout.fold(database);
        for (place, watched) in plan.tables.iter().enumerate() {
            let Some(table) = now.table(&watched.table.label) else { continue };
            let shown = |it: &&Column| position(table, &it.name).filter(|_| !it.is_virtual);
            let own = layout.entry(table);
            own.place = Some(place);
            own.compared = watched.compared.iter().map(shown).collect();
            own.logged =
                watched.logged.iter().map(|it| shown(it).map(|at| (at, it.ty.stored))).collect();
            own.columns.take_if(|_| watched.logged.iter().any(|it| it.is_virtual));
            layout.add_cascades_into(table, place, now)?;
        }
        // The log has no rows of a view, but its definition must be noticed.
        for view in plan.labels.iter().filter_map(|it| now.table(it)).filter(|it| it.view.is_some())
        {
            layout.entry(view);
        }
        Ok(layout)
    }

    pub fn table(&self, database: &str, name: &str) -> Option<&TableLayout> {
        (self.fold(database) == self.database).then(|| self.tables.get(&self.fold(name)))?
    }

    /// Whether a definition that is run with this default database can be about one of the tables.
    pub fn may_be_named_in(&self, default_database: &str, statement: &str) -> bool {
        let text = statement.to_lowercase();
        // The statement is in its session's character set, and may have doubled a quote.
        let is_plain = |name: &str| name.is_ascii() && !name.contains(['`', '"']);
        let is_named = |name: &String| !is_plain(name) || text.contains(&name.to_lowercase());
        (self.fold(default_database) == self.database || is_named(&self.database))
            && (self.tables.keys().any(is_named)
                || text.contains("database")
                || text.contains("schema"))
    }

    fn add_cascades_into(
        &mut self,
        followed: &Table,
        place: usize,
        now: &Structure,
    ) -> Result<(), String> {
        let (mut waiting, mut seen) = (vec![followed], BTreeSet::from([&followed.label]));
        while let Some(table) = waiting.pop() {
            for key in table.foreign_keys.iter().filter(|it| it.acts_on_update || it.acts_on_delete)
            {
                let ForeignKey { target, target_columns, acts_on_update, acts_on_delete, .. } = key;
                let parent = now.table(target).ok_or_else(|| {
                    format!(
                        "a cascade from `{target}` may change `{}` unseen; grant this user SELECT on it, \
                         and if it is in another database, make that foreign key RESTRICT",
                        followed.label
                    )
                })?;
                waiting.extend(seen.insert(&parent.label).then_some(parent));
                let of_parent = self.entry(parent);
                of_parent.on_delete.extend(acts_on_delete.then_some(place));
                if *acts_on_update {
                    let columns = target_columns.iter().map(|it| position(parent, it)).collect();
                    let columns =
                        Option::unwrap_or_else(columns, || (0..parent.columns.len()).collect());
                    of_parent.on_update.push((place, columns));
                }
            }
        }
        Ok(())
    }

    fn entry(&mut self, table: &Table) -> &mut TableLayout {
        let columns = (!table.is_versioned).then_some(table.columns.len());
        let name = self.fold(&table.name);
        self.tables.entry(name).or_insert_with(|| TableLayout { columns, ..TableLayout::default() })
    }

    fn fold(&self, name: &str) -> String {
        if self.folds_case { name.to_lowercase() } else { name.to_owned() }
    }
}

fn position(table: &Table, name: &str) -> Option<usize> {
    table.columns.iter().position(|it| it.name == name)
}
