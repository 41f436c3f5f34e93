//! What an entry says of a view, which has no key and no foreign keys of its own.

use super::{Writer, syntax::array};
use crate::{
    names,
    structure::{Column, ForeignKey, Table, View},
};

impl<'a> Writer<'a> {
    /// A view passes over the rules of its tables.
    pub(super) fn reason_to_close_view(&self, view: &View) -> Option<String> {
        if let Some(doubt) = view.doubt.as_ref().filter(|_| !view.is_transparent()) {
            return Some(doubt.to_string());
        }
        let is_open = |label: &&String| {
            let table = self.tables.iter().find(|it| it.label == **label);
            table.is_some_and(|it| self.scope.opens(it) && self.reason_to_close(it).is_none())
        };
        let closed = view.tables.keys().find(|label| !is_open(label))?;
        Some(format!("it is a view of `{closed}`, which is not public"))
    }

    /// Nothing shows which columns tell a view's rows apart, and a wrong key would lose rows from its lists.
    pub(super) fn key_to_choose(&mut self, view: &Table) -> String {
        let keys =
            view.columns.iter().filter(|it| it.ty.is_key() && !self.credentials.are_in(view, it));
        let is_id = |it: &&Column| names::words(&it.name).ends_with("id");
        let likeliest = Vec::from_iter(keys.clone().find(is_id).or(keys.clone().next()));
        format!(
            "# This view is served once it has a key: columns that no two of its rows share.\n# key = {}\n",
            array(&likeliest)
        )
    }

    /// A column is taken to refer to whatever its namesake does, in the tables that the view reads.
    pub(super) fn keys_of_view(&self, view: &Table) -> Vec<ForeignKey> {
        let labels = view.view.iter().flat_map(|it| it.tables.keys());
        let read = Vec::from_iter(
            labels.filter_map(|label| self.tables.iter().find(|it| it.label == *label)),
        );
        let mut keys = Vec::new();
        for column in view.columns.iter().filter(|it| it.ty.is_key()) {
            let name = std::slice::from_ref(&column.name);
            let referred =
                read.iter().flat_map(|it| &it.foreign_keys).filter(|it| it.columns == name);
            let referred = referred.map(|it| (&it.target, &it.target_columns[0]));
            // Many tables have an `id`, so that tells only where the view reads no other.
            let own = read.iter().filter_map(|table| match table.key()[..] {
                [key] if key.name == column.name && (key.name != "id" || read.len() == 1) => {
                    Some((&table.label, &key.name))
                }
                _ => None,
            });
            let mut targets = referred.chain(own);
            if let Some(first @ (target, far)) = targets.next()
                && targets.all(|it| it == first)
                && self.tables.iter().any(|it| it.label == *target)
            {
                keys.push(ForeignKey::assumed(&column.name, target, far));
            }
        }
        keys
    }
}
