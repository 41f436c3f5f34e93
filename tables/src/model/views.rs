//! Makes a view into a table like any other, by the key that the file gives it.

use anyhow::Result;

use super::Model;
use crate::{
    file::{Entry, File, Name},
    structure::Structure,
};

pub fn give_keys(file: &File, structure: &mut Structure) -> Result<()> {
    for (label, entry) in file.config() {
        let (Some(table), Some(first)) = (structure.table_mut(label.get_ref()), entry.key.first())
        else {
            continue;
        };
        if table.view.is_none() {
            let problem =
                format!("only a view takes a `key`, and `{label}` is a table; remove this");
            return Err(file.mistake(first, problem));
        }
        let is_unfit =
            |name: &&Name| table.column(name.get_ref()).is_some_and(|it| !it.ty.is_key());
        if let Some(name) = entry.key.iter().find(is_unfit) {
            return Err(file.mistake(name, format!("`{name}` has a type that cannot be a key")));
        }
        table.assume_key(&Vec::from_iter(entry.key.iter().map(|it| it.get_ref())));
    }
    Ok(())
}

impl Model {
    /// What an operator should hear of the views that are open, and are not served or not cached.
    pub fn notes_on_views(&self) -> Vec<String> {
        let note = |(label, entry): (&Name, &Entry)| {
            let view = self.structure.table(label.get_ref())?.view.as_ref()?;
            Some(match entry.key.is_empty() {
                true => format!("the view `{label}` is not served until you give it a `key`"),
                false => {
                    format!("the view `{label}` is served uncached, since {}", view.doubt.as_ref()?)
                }
            })
        };
        self.file.config().filter_map(note).collect()
    }
}
