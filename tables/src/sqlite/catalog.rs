//! SQLite's pragmas, and the collations, which they do not tell.

use freshet_cache::{
    Pool,
    query::{Equality, Sorting},
    sql::quote,
};
use sea_orm::{ConnectionTrait, DbErr};

use super::{types, views};
use crate::structure::{CatalogQueries, Table, ask};

pub const QUERIES: CatalogQueries = CatalogQueries {
    tables: "
        SELECT name, '', name, '',
            IIF(type IN ('table', 'view'), '', 'it is a virtual table or a part of one'), '', '', IIF(type = 'view', '1', ''), '',
            (SELECT '1' FROM sqlite_master m WHERE m.name = t.name AND upper(m.sql) GLOB '*[^A-Z0-9_]CONFLICT[^A-Z0-9_]*REPLACE[^A-Z0-9_]*')
        FROM pragma_table_list t WHERE schema = 'main' AND name NOT GLOB 'sqlite_*'",
    columns: "
        SELECT t.name, c.name, '', IIF(c.\"notnull\" OR c.pk, '', '1'), '', '',
               CASE WHEN c.hidden IN (2, 3) THEN 'always'
                    WHEN c.dflt_value IS NOT NULL OR c.pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk') THEN 'default' END,
               c.type, IIF(c.pk, '1', ''), '', '', ''
        FROM pragma_table_list t, pragma_table_xinfo(t.name) c
        WHERE t.schema = 'main' AND t.type = 'table' ORDER BY t.name, c.cid",
    // A key that is the row's id has no index of its own.
    indexes: "
        SELECT * FROM (
            SELECT t.name AS owner, i.name AS own, IIF(i.origin = 'pk', '1', ''), IIF(i.\"unique\", '1', ''), IIF(i.partial, '', '1'),
                c.name, IIF(c.\"desc\", '1', ''), c.seqno AS place
            FROM pragma_table_list t, pragma_index_list(t.name) i, pragma_index_xinfo(i.name) c
            WHERE t.schema = 'main' AND t.type = 'table' AND c.\"key\"
            UNION ALL SELECT t.name, '', '1', '1', '1', c.name, '', 0 FROM pragma_table_list t, pragma_table_xinfo(t.name) c
            WHERE t.schema = 'main' AND t.type = 'table' AND c.pk
              AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk'))
        ORDER BY owner, own, place",
    // A key may spell names in another case, and may leave out those of a primary key.
    foreign_keys: "
        SELECT t.name, CAST(k.id AS TEXT), k.\"from\", target.name, far.name, '', ''
        FROM pragma_table_list t, pragma_foreign_key_list(t.name) k, pragma_table_list target, pragma_table_xinfo(target.name) far
        WHERE t.schema = 'main' AND t.type = 'table' AND target.type = 'table' AND target.name = k.\"table\" COLLATE NOCASE
          AND IIF(k.\"to\" IS NULL, far.pk = k.seq + 1, far.name = k.\"to\" COLLATE NOCASE)
        ORDER BY t.name, k.id DESC, k.seq",
    column_type: |[declared, in_primary_key, ..]| types::of(declared, in_primary_key == "1"),
};

/// Learns a view's columns, and the collations of all.
pub async fn complete(db: &Pool, table: &mut Table) -> Result<(), DbErr> {
    let quoted = |name: &str| quote(db.get_database_backend(), name);
    if table.view.is_some() {
        views::add_columns(db, table).await?;
    }
    for column in &mut table.columns {
        // A union compares by the collation of its first term.
        let (name, from) = (quoted(&column.name), quoted(&table.name));
        let sql = format!(
            "SELECT CAST(COUNT(*) AS TEXT) FROM (SELECT {name} FROM {from} WHERE 0 UNION VALUES ('a'), ('A'), ('a '))"
        );
        match ask(db, &sql).await {
            Ok(distinct) if distinct == [["3"]] => {}
            Ok(_) => {
                (column.ty.codec.equality, column.ty.codec.sorting) =
                    (Equality::Loose, Sorting::Unknown)
            }
            Err(DbErr::Query(_)) => {
                table.obstacle = Some(format!(
                    "{name} needs a collation or a function that only its application has"
                ))
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
