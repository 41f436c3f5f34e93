//! Asks the database about itself, to refuse at start-up what could not be kept fresh.

use std::collections::BTreeMap;

use sea_orm::{ConnectionTrait, DbBackend, DbErr};

use super::{
    Renderer, dialect,
    dialect::Dialect,
    join, lists,
    lists::{ListQuery, Segment},
    rows, triggers,
};
use crate::{
    Catalog, Error, Result, encoding,
    query::{Column, Table},
    scalar::{Kind, Scalar},
    tracking::Tracked,
};

pub(crate) async fn has_table(db: &impl ConnectionTrait, name: &str) -> Result<bool, DbErr> {
    let query = dialect::of(db.get_database_backend()).storage_query(None, name);
    Ok(query.one::<String>(db).await?.is_some())
}

/// The application's triggers by name, each with its table and a mark that changes if it is made or
/// enabled anew.
pub(crate) async fn triggers(
    db: &impl ConnectionTrait,
    application: &str,
) -> Result<BTreeMap<String, (String, String)>, DbErr> {
    let query =
        dialect::of(db.get_database_backend()).triggers_query(&triggers::prefix(application));
    Ok(query.all(db).await?.into_iter().map(|(name, table, mark)| (name, (table, mark))).collect())
}

/// Whether each table has all its triggers. Those that have followed a table to a new name do not count,
/// for another may have taken the old one.
pub(crate) fn are_in_place(
    found: &BTreeMap<String, (String, String)>,
    catalog: &Catalog,
    tables: &[Tracked],
    backend: DbBackend,
) -> bool {
    tables.iter().enumerate().all(|(source, tracked)| {
        let prefix = format!("{}{source}_", triggers::prefix(&catalog.application));
        let own = found.range(prefix.clone()..).take_while(|(name, _)| name.starts_with(&prefix));
        let in_place = own.filter(|(_, (table, _))| table.eq_ignore_ascii_case(tracked.table.name));
        in_place.count() >= triggers::per_table(dialect::of(backend))
    })
}

/// Checks each table and declaration against the database, and returns the renderer for its queries.
pub(crate) async fn verify(
    db: &impl ConnectionTrait,
    catalog: &Catalog,
    tables: &[Tracked],
) -> Result<Renderer> {
    let mut renderer = Renderer::new(db.get_database_backend());
    for tracked in tables {
        verify_table(db, renderer.dialect, &tracked.table).await?;
        learn_collations(db, tracked, &mut renderer).await?;
    }

    let mismatch = |name: &str, error: DbErr| Error::Declaration {
        name: name.to_owned(),
        problem: format!(
            "the database refuses its query; make the entity match the table ({error})"
        ),
    };
    for def in &catalog.rows {
        let key = encoding::encode_key(&def.key.iter().map(sample).collect::<Vec<_>>());
        db.query_all_raw(rows::statement(&renderer, def, &[key]))
            .await
            .map_err(|error| mismatch(&def.name, error))?;
    }
    for def in &catalog.lists {
        let values: Vec<_> = def.partition_columns().iter().map(sample).collect();
        let nothing = ListQuery::Positions {
            segment: Segment::whole(def.partition_key(&values)),
            offset: 0,
            limit: 0,
        };
        lists::ask(db, &renderer, def, &[nothing])
            .await
            .map_err(|error| mismatch(&def.name, error))?;
        if def.tally.is_some() {
            lists::count(db, &renderer, def, &[Segment::default()])
                .await
                .map_err(|error| mismatch(&def.name, error))?;
        }
    }
    // A trigger that names a missing column can be created, and then fails every write.
    let of_functions = catalog
        .functions
        .iter()
        .flat_map(|def| def.watches.iter().map(|it| (&*def.name, &it.columns)));
    let of_queries = catalog.versioned.iter().map(|def| (def.table.name, &def.columns));
    for (name, columns) in Vec::from_iter(of_functions.chain(of_queries)) {
        let table = renderer.table(&columns[0].table);
        let columns = join(columns.iter().map(|column| renderer.column(column)), ", ");
        db.execute_unprepared(&format!("SELECT {columns} FROM {table} LIMIT 0"))
            .await
            .map_err(|error| mismatch(name, error))?;
    }
    Ok(renderer)
}

async fn learn_collations(
    db: &impl ConnectionTrait,
    tracked: &Tracked,
    renderer: &mut Renderer,
) -> Result<(), DbErr> {
    let Some(query) = renderer.dialect.collations_query(tracked.table.name) else { return Ok(()) };
    for (name, characters, collation) in query.all::<(String, String, String)>(db).await? {
        let column = tracked.compared.iter().find(|it| it.name == name && it.is_plain_text());
        renderer
            .collations
            .extend(column.cloned().zip(renderer.dialect.collation(&characters, &collation)));
    }
    Ok(())
}

fn sample(column: &Column) -> Scalar {
    match column.checked_kind() {
        Kind::Text => Scalar::Text(String::new()),
        Kind::Uuid => Scalar::Uuid(uuid::Uuid::nil()),
        Kind::Bool => Scalar::Bool(false),
        _ => Scalar::Int(0),
    }
}

async fn verify_table(
    db: &impl ConnectionTrait,
    dialect: &dyn Dialect,
    table: &Table,
) -> Result<()> {
    let refuse = |problem: String| Err(Error::Declaration { name: table.name.to_owned(), problem });
    let storage = dialect.storage_query(table.schema.as_deref(), table.name);
    match storage.one::<String>(db).await?.as_deref() {
        Some("table") => {}
        Some(other) => {
            return refuse(format!(
                "triggers cannot follow it ({other}); use a plain, transactional table"
            ));
        }
        None => {
            return refuse(
                "the table does not exist; run the migration that creates it first".into(),
            );
        }
    }
    if !dialect.has_schemas() && table.schema.is_some() {
        return refuse("only PostgreSQL's schemas are supported; remove `schema_name`".into());
    }
    if let Some(cascades) = dialect.silent_cascades_query(table.name)
        && let Some(key) = cascades.one::<String>(db).await?
    {
        return refuse(format!(
            "MySQL runs no triggers for the cascade of `{key}`; make that foreign key RESTRICT"
        ));
    }
    Ok(())
}
