//! Selects rows by their keys.

use std::{collections::HashMap, sync::Arc};

use sea_orm::{DbErr, QueryResult, sea_query::Expr};

use super::{Renderer, Sql, witness::Select};
use crate::{
    catalog::{Row, RowsDef},
    encoding,
    encoding::Encoded,
    sql,
};

/// Well within every database's limit on bound values, for a key of four columns too.
const KEYS_PER_STATEMENT: usize = 1024;

/// A row and its JSON, or `None` if there is no such row.
pub(crate) type Built = Option<(Row, Vec<u8>)>;

/// Returns each key's row, in the order of `keys`.
pub(crate) async fn select(
    db: &impl Select,
    renderer: &Renderer,
    def: &RowsDef,
    keys: &[Encoded],
) -> Result<Vec<Built>, DbErr> {
    build(def, &fetch(db, renderer, def, keys).await?).await?.into_iter().collect()
}

/// The columns of each key's row, if it has one.
type Fetched = Arc<[Option<Arc<QueryResult>>]>;

/// Returns each key's columns, those of the declaration's companions included. A key may come twice,
/// when readers who share a batch have found different tokens in it.
pub(crate) async fn fetch(
    db: &impl Select,
    renderer: &Renderer,
    def: &RowsDef,
    keys: &[Encoded],
) -> Result<Fetched, DbErr> {
    let mut found = HashMap::with_capacity(keys.len());
    for keys in keys.chunks(KEYS_PER_STATEMENT) {
        let rows = db.select(statement(renderer, def, keys)).await?;
        let names = rows.first().map(QueryResult::column_names).unwrap_or_default();
        let first_key_column = names.iter().position(|name| name == "freshet_key_0").unwrap_or(0);
        for row in rows {
            found.insert(
                encoding::encode_key(&renderer.read(&row, first_key_column, &def.key)?),
                Arc::new(row),
            );
        }
    }
    // Matching by the encoded key compares bytes, and drops what a collation or a second column let in.
    Ok(keys.iter().map(|key| found.get(key).cloned()).collect())
}

pub(crate) async fn build(
    def: &RowsDef,
    fetched: &Fetched,
) -> Result<Vec<Result<Built, DbErr>>, DbErr> {
    let (build, rows) = (def.build.clone(), fetched.clone());
    let build_all =
        move || rows.iter().map(|row| row.as_deref().map(&*build).transpose()).collect();
    if def.computed && fetched.iter().any(Option::is_some) {
        let built = tokio::task::spawn_blocking(build_all).await;
        built.map_err(|error| DbErr::Custom(error.to_string()))
    } else {
        Ok(build_all())
    }
}

pub(crate) fn statement(
    renderer: &Renderer,
    def: &RowsDef,
    keys: &[Encoded],
) -> sea_orm::Statement {
    let keys: Vec<_> =
        keys.iter().filter_map(|key| encoding::decode_key(key, def.key.len())).collect();
    let mut select = def.select.clone();
    for (at, column) in def.key.iter().enumerate() {
        select.expr_as(Expr::cust(renderer.readable(column)), format!("freshet_key_{at}"));
    }
    let matches = def
        .key
        .iter()
        .enumerate()
        .map(|(at, column)| renderer.any_of(column, keys.iter().map(|key| &key[at])));
    let filter = def.filter.iter().map(|it| renderer.condition(it, &renderer.column(&it.column)));
    let (select, conditions) =
        (renderer.backend.build(&select), matches.chain(filter.map(Sql::text)));
    sql!("{select} WHERE " {Sql::all_of(conditions)}).statement(renderer.backend)
}

#[cfg(test)]
mod tests {
    use freshet_testkit::{Database, Engine};
    use sea_orm::{ConnectionTrait, entity::prelude::*};

    use super::{Renderer, select};
    use crate::{Catalog, key};

    #[derive(Clone, Debug, DeriveEntityModel, serde::Serialize, serde::Deserialize)]
    #[sea_orm(table_name = "tides")]
    pub struct Model {
        #[sea_orm(primary_key)]
        id: i64,
    }

    #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
    pub enum Relation {}

    impl ActiveModelBehavior for ActiveModel {}

    #[tokio::test]
    async fn a_key_that_is_wanted_twice_is_found_twice() {
        let database = Database::start(Engine::Sqlite).await;
        let db = database.connect().await;
        let tides = "CREATE TABLE tides (id INTEGER PRIMARY KEY); INSERT INTO tides VALUES (1)";
        db.execute_unprepared(tides).await.unwrap();
        let mut catalog = Catalog::new("sea");
        let rows = catalog.rows::<i64, Model>("tides", [Column::Id]);

        let (renderer, keys) = (Renderer::new(db.get_database_backend()), [1_i64, 2, 1]);
        let keys = keys.map(|id| key::encode(&id));
        let found = select(&db, &renderer, &catalog.rows[rows.index], &keys).await.unwrap();

        assert_eq!(Vec::from_iter(found.iter().map(Option::is_some)), [true, false, true]);
    }
}
