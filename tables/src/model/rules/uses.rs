//! What rules and signing in depend on.

use crate::structure::{Column, Table};

#[derive(Default)]
pub struct Uses {
    pub claims: Vec<String>,
    pub viewer_columns: Vec<&'static Column>,
    pub columns: Vec<(&'static Table, &'static Column)>,
    /// Those of the columns that rows are found by.
    pub anchors: Vec<(&'static Table, freshet_cache::query::Column)>,
    /// The columns that only the rules of writes use. Those are tested in SQL, so the cache need not follow them.
    pub uncached_columns: Vec<(&'static Table, &'static Column)>,
    pub needs_token: bool,
}

impl Uses {
    /// Gives its place.
    pub fn claim(&mut self, path: &str) -> usize {
        self.needs_token = true;
        place_of(&mut self.claims, path.to_owned())
    }

    /// Gives its place.
    pub fn viewer_column(&mut self, column: &'static Column) -> usize {
        place_of(&mut self.viewer_columns, column)
    }

    /// Takes on what the rules of writes have used, which began with these claims and columns of the viewer.
    pub fn absorb(&mut self, of_writes: Self, viewers: Option<&'static Table>) {
        let Self { claims, viewer_columns, columns, needs_token, .. } = of_writes;
        self.columns.extend(viewer_columns.iter().filter_map(|column| Some((viewers?, *column))));
        (self.claims, self.viewer_columns, self.uncached_columns) =
            (claims, viewer_columns, columns);
        self.needs_token |= needs_token;
    }

    /// A column that a join goes by. Its collation decides, so it is an anchor only if that equates no two texts.
    pub fn join_by(&mut self, table: &'static Table, column: &'static Column) {
        match column.ty.is_loose() {
            true => self.columns.push((table, column)),
            false => self.find_by(table, column),
        }
    }

    /// A column that is compared with the very value. The values of a virtual column or of a view are in no change.
    pub fn find_by(&mut self, table: &'static Table, column: &'static Column) {
        self.columns.push((table, column));
        if column.ty.is_key() && !column.is_virtual && table.view.is_none() {
            self.anchors.push((table, table.exact_column(column)));
        }
    }
}

fn place_of<T: PartialEq>(known: &mut Vec<T>, wanted: T) -> usize {
    known.iter().position(|it| *it == wanted).unwrap_or_else(|| {
        known.push(wanted);
        known.len() - 1
    })
}
