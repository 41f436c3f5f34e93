//! Declares cached rows.

use std::sync::Arc;

use sea_orm::{DbBackend, EntityTrait, PartialModelTrait, QuerySelect, QueryTrait};
use serde::{Serialize, de::DeserializeOwned};

use super::{Catalog, Row, Rows, RowsDef, check_key, verdict::ensure};
use crate::{
    Key,
    query::{Column, EntityColumn},
};

impl Catalog {
    /// Caches a model, or a `DerivePartialModel` of some of its columns, by its primary key or by a
    /// unique column. A partial model stays cached while other columns change.
    ///
    /// Values are stored as JSON, so serde must carry every field.
    pub fn rows<K, M>(
        &mut self,
        name: &str,
        key: impl IntoIterator<Item: EntityColumn>,
    ) -> Rows<K, M>
    where
        K: Key,
        M: PartialModelTrait + Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        self.declare_rows(name, key, false, |model: M| model)
    }

    /// Like [`rows`](Self::rows), but caches what `compute` makes of each model, such as rendered
    /// HTML. It runs once per change, off the async threads. Change `name` when you change its result.
    pub fn computed_rows<K, M, V>(
        &mut self,
        name: &str,
        key: impl IntoIterator<Item: EntityColumn>,
        compute: impl Fn(M) -> V + Send + Sync + 'static,
    ) -> Rows<K, V>
    where
        K: Key,
        M: PartialModelTrait,
        V: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        self.declare_rows(name, key, true, compute)
    }

    /// Has the statement that fills a row of `leader` fill the same key's `companion` too. That suits a
    /// few columns, such as counters, that stand apart because they change often, but are nearly always
    /// read next. Each is still cleared on its own.
    pub fn fill_together<K, A, B>(&mut self, leader: Rows<K, A>, companion: Rows<K, B>) {
        let (key, columns) =
            (self.rows[companion.index].key.clone(), self.rows[companion.index].selected());
        let leader = &mut self.rows[leader.index];
        let selected = leader.selected();
        let mut verdict = ensure(leader.key == key, || "its companion has another key".into());
        for column in columns.into_iter().filter(|column| !selected.contains(column)) {
            if selected.iter().any(|it| it.alias == column.alias) {
                verdict = Err("its companion has another value under one field's name".into());
            }
            leader.select.expr(column);
        }
        leader.companions.push(companion.index);
        let name = leader.name.clone();
        self.report(&name, verdict);
    }

    /// For each kind of row, the others that can be made from its statement.
    pub(crate) fn covered_rows(&self) -> Vec<Vec<usize>> {
        let columns: Vec<_> = self.rows.iter().map(RowsDef::selected).collect();
        let covers = |one: usize, other: usize| {
            let (wide, narrow) = (&self.rows[one], &self.rows[other]);
            one != other
                && (&wide.key, &wide.filter) == (&narrow.key, &narrow.filter)
                && columns[other].iter().all(|column| columns[one].contains(column))
        };
        let kinds = 0..self.rows.len();
        kinds
            .clone()
            .map(|one| kinds.clone().filter(|&other| covers(one, other)).collect())
            .collect()
    }

    fn declare_rows<K, C, M, V>(
        &mut self,
        name: &str,
        key: impl IntoIterator<Item = C>,
        computed: bool,
        compute: impl Fn(M) -> V + Send + Sync + 'static,
    ) -> Rows<K, V>
    where
        K: Key,
        C: EntityColumn,
        M: PartialModelTrait,
        V: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        let key: Vec<_> = key.into_iter().map(Column::of).collect();
        let select = M::select_cols(C::EntityName::find().select_only());
        // A partial model does not list its columns, and may use them inside expressions.
        let sql = select.build(DbBackend::Postgres).to_string();
        let is_read =
            |column: &Column| sql.contains(&format!("\"{}\"", column.name.replace('"', "\"\"")));

        let unique = ensure(
            key.first().is_some_and(|first| first.table.is_identified_by(key.iter())),
            || {
                "its key does not identify one row; use the primary key or a column marked `unique`"
                    .into()
            },
        );
        self.admit(name, unique.and(check_key::<K>("key", &key)));
        self.rows.push(RowsDef {
            name: name.to_owned(),
            sources: Column::all::<C::EntityName>()
                .filter(|column| is_read(column) || key.contains(column))
                .collect(),
            key,
            select: select.into_query(),
            filter: Vec::new(),
            build: Arc::new(move |row| Row::with_json(compute(M::from_query_result(row, "")?))),
            computed,
            parse: Row::parse::<V>,
            companions: Vec::new(),
        });
        Rows::at(self.rows.len() - 1)
    }
}
