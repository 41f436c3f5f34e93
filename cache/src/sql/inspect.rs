//! Asks the database about itself, to refuse at start-up what could not be kept fresh.

use std::collections::BTreeMap;

use sea_orm::{ConnectionTrait, DbBackend, DbErr, QueryResult, Statement, Value};

use super::{
    Dialect, join,
    lists::{self, Question, Segment},
    rows, triggers,
};
use crate::{
    Catalog, Error, Result,
    catalog::{Column, Table},
    encoding,
    scalar::{Kind, Scalar},
    tracking::Tracked,
};

/// Reads a query's one column of text.
pub(crate) async fn names(
    db: &impl ConnectionTrait,
    sql: &str,
    values: Vec<Value>,
) -> Result<Vec<String>, DbErr> {
    let rows = db
        .query_all_raw(Statement::from_sql_and_values(db.get_database_backend(), sql, values))
        .await?;
    rows.iter().map(|row| row.try_get_by_index(0)).collect()
}

pub(crate) async fn has_table(db: &impl ConnectionTrait, name: &str) -> Result<bool, DbErr> {
    Ok(storage(db, &None, name).await?.is_some())
}

/// How a table is stored, in the database's own words. `None` if it does not exist.
async fn storage(
    db: &impl ConnectionTrait,
    schema: &Option<String>,
    name: &str,
) -> Result<Option<String>, DbErr> {
    let sql = match db.get_database_backend() {
        DbBackend::Postgres => {
            "SELECT CASE WHEN relkind = 'r' AND NOT relhassubclass THEN 'table' WHEN relkind = 'p' THEN 'partitioned' \
             ELSE 'a view, or a foreign or inherited table' END \
             FROM pg_class WHERE oid = to_regclass(concat_ws('.', quote_ident($1), quote_ident($2)))"
        }
        DbBackend::MySql => {
            "SELECT CAST(COALESCE(engine, 'a view') AS CHAR) FROM information_schema.tables \
             WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ?"
        }
        _ => "SELECT type FROM pragma_table_list WHERE schema = COALESCE(?, 'main') AND name = ?",
    };
    Ok(names(db, sql, vec![schema.clone().into(), name.into()]).await?.pop())
}

/// The application's triggers by name, each with its table and a mark that changes if it is made or
/// enabled anew.
pub(crate) async fn triggers(
    db: &impl ConnectionTrait,
    application: &str,
) -> Result<BTreeMap<String, (String, String)>, DbErr> {
    let backend = db.get_database_backend();
    let sql = match backend {
        DbBackend::Postgres => {
            "SELECT CAST(tgname AS TEXT), (SELECT CAST(relname AS TEXT) FROM pg_class c WHERE c.oid = tgrelid), \
             concat(oid, ' ', xmin) FROM pg_trigger \
             WHERE starts_with(tgname, $1) AND tgparentid = 0 AND tgenabled <> 'D' AND pg_function_is_visible(tgfoid)"
        }
        // Asked by `trigger_schema`, MariaDB would open every table of every database on the server.
        DbBackend::MySql => {
            "SELECT CAST(trigger_name AS CHAR), CAST(event_object_table AS CHAR), CAST(created AS CHAR) \
             FROM information_schema.triggers WHERE event_object_schema = DATABASE() AND INSTR(trigger_name, ?) = 1"
        }
        _ => {
            "SELECT name, tbl_name, CAST(schema_version AS TEXT) FROM sqlite_master, pragma_schema_version \
             WHERE type = 'trigger' AND INSTR(name, ?) = 1"
        }
    };
    let statement =
        Statement::from_sql_and_values(backend, sql, [triggers::prefix(application).into()]);
    let read = |row: &QueryResult| {
        row.try_get_many_by_index().map(|(name, table, mark)| (name, (table, mark)))
    };
    db.query_all_raw(statement).await?.iter().map(read).collect()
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
        in_place.count() >= triggers::per_table(backend)
    })
}

/// Checks each table and declaration against the database, and returns the dialect to query it in.
pub(crate) async fn verify(
    db: &impl ConnectionTrait,
    catalog: &Catalog,
    tables: &[Tracked],
) -> Result<Dialect> {
    let mut dialect = Dialect::new(db.get_database_backend());
    for tracked in tables {
        verify_table(db, &tracked.table).await?;
        if dialect.backend == DbBackend::MySql {
            refuse_cascades(db, &tracked.table).await?;
            learn_collations(db, tracked, &mut dialect).await?;
        }
    }

    let mismatch = |name: &str, error: DbErr| Error::Declaration {
        name: name.to_owned(),
        problem: format!(
            "the database refuses its query; make the entity match the table ({error})"
        ),
    };
    for def in &catalog.rows {
        let key = encoding::encode_key(&def.key.iter().map(sample).collect::<Vec<_>>());
        db.query_all_raw(rows::statement(&dialect, def, &[key]))
            .await
            .map_err(|error| mismatch(&def.name, error))?;
    }
    for def in &catalog.lists {
        let values: Vec<_> = def.partition_columns().iter().map(sample).collect();
        let nothing = Question::Positions {
            segment: Segment::whole(def.partition_key(&values)),
            offset: 0,
            limit: 0,
        };
        lists::ask(db, &dialect, def, &[nothing])
            .await
            .map_err(|error| mismatch(&def.name, error))?;
        if def.tally.is_some() {
            lists::count(db, &dialect, def, &[Segment::default()])
                .await
                .map_err(|error| mismatch(&def.name, error))?;
        }
    }
    for def in &catalog.functions {
        // A trigger that names a missing column can be created, and then fails every write.
        for watch in &def.watches {
            let columns = join(watch.columns.iter().map(|column| dialect.column(column)), ", ");
            let table = dialect.table(&watch.columns[0].table);
            db.execute_unprepared(&format!("SELECT {columns} FROM {table} LIMIT 0"))
                .await
                .map_err(|error| mismatch(&def.name, error))?;
        }
    }
    Ok(dialect)
}

/// Notes the MySQL columns that compare as bytes by themselves, and those that are not in `utf8mb4`.
async fn learn_collations(
    db: &impl ConnectionTrait,
    tracked: &Tracked,
    dialect: &mut Dialect,
) -> Result<(), DbErr> {
    let sql = "SELECT CAST(column_name AS CHAR), CAST(character_set_name AS CHAR), CAST(collation_name AS CHAR) \
               FROM information_schema.columns \
               WHERE table_schema = DATABASE() AND table_name = ? AND collation_name IS NOT NULL";
    let statement =
        Statement::from_sql_and_values(dialect.backend, sql, [tracked.table.name.into()]);
    for row in db.query_all_raw(statement).await? {
        let (name, characters, collation): (String, String, String) =
            row.try_get_many_by_index()?;
        let is_named = |it: &&Column| it.name == name && it.kind == Some(Kind::Text);
        let Some(column) = tracked.compared.iter().find(is_named).cloned() else { continue };
        if characters != "utf8mb4" {
            dialect
                .narrow
                .insert(column, format!("CONVERT(? USING {characters}) COLLATE {collation}"));
        } else if matches!(collation.as_str(), "utf8mb4_0900_bin" | "utf8mb4_nopad_bin") {
            dialect.bytewise.insert(column);
        }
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

async fn verify_table(db: &impl ConnectionTrait, table: &Table) -> Result<()> {
    let refuse = |problem: String| Err(Error::Declaration { name: table.name.to_owned(), problem });
    match storage(db, &table.schema, table.name).await?.as_deref() {
        Some("table" | "partitioned" | "InnoDB") => {}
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
    if db.get_database_backend() != DbBackend::Postgres && table.schema.is_some() {
        return refuse("only PostgreSQL's schemas are supported; remove `schema_name`".into());
    }
    Ok(())
}

async fn refuse_cascades(db: &impl ConnectionTrait, table: &Table) -> Result<()> {
    let sql = "SELECT CAST(constraint_name AS CHAR) FROM information_schema.referential_constraints \
               WHERE constraint_schema = DATABASE() AND table_name = ? \
               AND (delete_rule IN ('CASCADE', 'SET NULL') OR update_rule IN ('CASCADE', 'SET NULL'))";
    let Some(key) = names(db, sql, vec![table.name.into()]).await?.pop() else { return Ok(()) };
    let problem = format!(
        "MySQL runs no triggers for the cascade of `{key}`; make that foreign key RESTRICT"
    );
    Err(Error::Declaration { name: table.name.to_owned(), problem })
}
