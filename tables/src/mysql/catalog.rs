//! The information schema of MySQL and MariaDB, for the database in the URL.

use super::types;
use crate::structure::CatalogQueries;

pub const QUERIES: CatalogQueries = CatalogQueries {
    tables: "
        SELECT CAST(table_name AS CHAR), '', CAST(table_name AS CHAR), IF(table_type = 'VIEW', '', CAST(table_comment AS CHAR)),
            CASE WHEN table_type = 'VIEW' THEN IF(table_comment = 'VIEW', '', 'its definition no longer works')
                 WHEN engine IS NULL OR engine <> 'InnoDB' THEN 'it is not an InnoDB table, so it has no transactions' END,
            '', IF(table_type = 'SYSTEM VERSIONED', '1', ''), IF(table_type = 'VIEW', '1', ''), '', ''
        FROM information_schema.tables t WHERE table_schema = DATABASE()",
    // MariaDB's JSON is text with a check. Only MariaDB reads what stands in `/*M! */`.
    // MySQL shows a default's characters of four bytes as question marks.
    columns: "
        SELECT CAST(table_name AS CHAR), CAST(column_name AS CHAR), CAST(column_comment AS CHAR), IF(is_nullable = 'YES', '1', ''),
            IF(character_maximum_length <= 255, '1', ''), IF(extra LIKE '%VIRTUAL%', '1', ''),
               CAST(CASE WHEN extra LIKE '%VIRTUAL%' OR extra LIKE '%STORED%' THEN 'always' WHEN extra LIKE '%auto_increment%' THEN 'counter'
                         WHEN extra LIKE '%DEFAULT_GENERATED%' THEN CONCAT('=', REPLACE(column_default, CONCAT(CHAR(92 USING utf8mb4), ''''), ''''))
                         WHEN column_default IS NOT NULL THEN COALESCE(/*M! 'default', */
                             IF(data_type = 'bit' OR data_type LIKE '%binary' OR INSTR(column_default, '?'), 'default', CONCAT('=', QUOTE(column_default)))) END AS CHAR),
            CAST(COALESCE(/*M! IF(checked.clause IS NULL, NULL, 'json'), */ data_type) AS CHAR),
            CAST(column_type AS CHAR), CAST(collation_name AS CHAR), '', ''
        FROM information_schema.columns c /*M! LEFT JOIN (
            SELECT DISTINCT table_name AS owner, CAST(check_clause AS CHAR(150)) AS clause FROM information_schema.check_constraints
            WHERE constraint_schema = DATABASE() AND check_clause LIKE 'json_valid(%'
        ) AS checked ON owner = table_name AND clause = CONCAT('json_valid(`', column_name, '`)') */
        WHERE table_schema = DATABASE() ORDER BY ordinal_position",
    indexes: "
        SELECT CAST(table_name AS CHAR), CAST(index_name AS CHAR), IF(index_name = 'PRIMARY', '1', ''), IF(non_unique, '', '1'),
            IF(index_type = 'BTREE' AND sub_part IS NULL, '1', ''), CAST(column_name AS CHAR), IF(collation = 'D', '1', '')
        FROM information_schema.statistics WHERE table_schema = DATABASE() ORDER BY index_name, seq_in_index",
    // MariaDB hides a key's rules from a user who may only select. Then any key may act.
    foreign_keys: "
        SELECT CAST(k.table_name AS CHAR), CAST(k.constraint_name AS CHAR), CAST(column_name AS CHAR),
            CAST(CONCAT_WS('.', NULLIF(referenced_table_schema, DATABASE()), k.referenced_table_name) AS CHAR),
            CAST(referenced_column_name AS CHAR),
            IF(update_rule IN ('RESTRICT', 'NO ACTION'), '', '1'), IF(delete_rule IN ('RESTRICT', 'NO ACTION'), '', '1')
        FROM information_schema.key_column_usage k LEFT JOIN (
            SELECT DISTINCT table_name, constraint_name, update_rule, delete_rule FROM information_schema.referential_constraints
            WHERE constraint_schema = DATABASE()) r ON r.table_name = k.table_name AND r.constraint_name = k.constraint_name
        WHERE table_schema = DATABASE() AND referenced_table_schema IS NOT NULL
        ORDER BY k.constraint_name, ordinal_position",
    column_type: |[name, declared, collation, ..]| types::of(name, declared, collation),
};
