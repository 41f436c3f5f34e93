//! PostgreSQL's catalog, in every schema that the user may use.

use super::types;
use crate::structure::CatalogQueries;

/// Starts a query with `own`, the relations that belong neither to the system nor to an extension.
macro_rules! with_own {
    ($query:literal) => {
        concat!(
            "WITH RECURSIVE own AS (
                 SELECT c.*, nspname, concat(NULLIF(nspname, current_schema()) || '.', relname) AS label
                 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                 WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
                   AND has_schema_privilege(n.oid, 'USAGE')
                   AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')) ",
            $query
        )
    };
}
pub(super) use with_own;

pub const QUERIES: CatalogQueries = CatalogQueries {
    tables: with_own!(
        "SELECT label, nspname::text, relname::text, obj_description(oid, 'pg_class'),
             CASE WHEN relkind = 'f' THEN 'it is a foreign table, whose changes cannot be followed'
                  WHEN relispartition THEN 'it is a partition, which is served through its parent'
                  WHEN relkind = 'r' AND relhassubclass THEN 'other tables inherit from it'
                  WHEN NOT has_table_privilege(oid, 'SELECT') THEN 'this database user may not read it' END,
             relrowsecurity::int::text, '', (relkind IN ('v', 'm'))::int::text,
             (SELECT string_agg(DISTINCT concat(event, ':', target[1]), ' ')
                 FROM pg_trigger JOIN pg_proc ON pg_proc.oid = tgfoid
                 JOIN (VALUES (4, 'insert'), (8, 'delete'), (16, 'update')) AS events (flag, event) ON tgtype & flag <> 0,
                 regexp_matches(prosrc, 'update[[:space:]]+(?:(?:update|only)[[:space:]]+)*(?:[[:alnum:]_\"]+[.])?\"?([[:alnum:]_]+)', 'gi') AS target
                 WHERE tgrelid = own.oid AND NOT starts_with(tgname, 'freshet')), ''
         FROM own"
    ),
    // `bases` is one row. Joined to `base` itself, the planner expects millions, and takes a second to
    // compile the query.
    columns: with_own!(
        ", base (oid, base) AS (
             SELECT oid, oid FROM pg_type WHERE typtype <> 'd'
             UNION ALL SELECT d.oid, base FROM pg_type d JOIN base ON base.oid = d.typbasetype),
         bases AS (SELECT jsonb_object_agg(oid, base) AS by_domain FROM base WHERE oid <> base)
         SELECT label, attname::text, col_description(attrelid, attnum), (NOT attnotnull)::int::text,
             (t.typname IN ('varchar', 'bpchar') AND atttypmod BETWEEN 0 AND 259)::int::text, (attgenerated = 'v')::int::text,
                CASE WHEN attgenerated <> '' OR attidentity = 'a' THEN 'always'
                     WHEN atthasdef OR attidentity = 'd' OR (SELECT typdefault IS NOT NULL FROM pg_type WHERE oid = atttypid) THEN 'default' END,
             CASE WHEN t.typtype = 'e' THEN 'enum' WHEN t.typcategory = 'A' THEN item.typname || '[]' ELSE t.typname::text END,
             format('%s.%I', t.typnamespace::regnamespace, t.typname), format_type(atttypid, atttypmod),
             CASE WHEN NOT collisdeterministic THEN 'loose' WHEN collname IN ('C', 'POSIX') THEN 'bytes' END,
             (SELECT json_agg(enumlabel ORDER BY enumsortorder)::text FROM pg_enum WHERE enumtypid = t.oid)
         FROM own JOIN pg_attribute ON attrelid = own.oid AND attnum > 0 AND NOT attisdropped
         CROSS JOIN bases JOIN pg_type t ON t.oid = COALESCE((by_domain ->> atttypid::text)::oid, atttypid)
         LEFT JOIN pg_type item ON item.oid = COALESCE((by_domain ->> t.typelem::text)::oid, t.typelem)
         LEFT JOIN pg_collation ON pg_collation.oid = attcollation
         ORDER BY attnum"
    ),
    indexes: with_own!(
        "SELECT label, i.relname::text, indisprimary::int::text, indisunique::int::text,
             (indpred IS NULL AND amname = 'btree' AND indcollation[place] = attcollation)::int::text,
             attname::text, (indoption[place] & 1)::text
         FROM own JOIN pg_index ON indrelid = own.oid AND indisvalid
         JOIN pg_class i ON i.oid = indexrelid JOIN pg_am ON pg_am.oid = i.relam
         CROSS JOIN generate_series(0, indnkeyatts - 1) AS place
         LEFT JOIN pg_attribute ON attrelid = own.oid AND attnum = indkey[place]
         ORDER BY label, i.relname, place"
    ),
    // The last two matter only where a cascade is not logged.
    foreign_keys: with_own!(
        "SELECT own.label, conname::text, near.attname::text, target.label, far.attname::text, '0', '0'
         FROM own JOIN pg_constraint ON conrelid = own.oid AND contype = 'f' AND conparentid = 0
         JOIN own target ON target.oid = confrelid
         CROSS JOIN generate_subscripts(conkey, 1) AS place
         JOIN pg_attribute near ON near.attrelid = conrelid AND near.attnum = conkey[place]
         JOIN pg_attribute far ON far.attrelid = confrelid AND far.attnum = confkey[place]
         ORDER BY own.label, conkey, conname, place"
    ),
    column_type: |[name, qualified, declared, collation, labels]| {
        types::of([name, qualified, declared, collation], serde_json::from_str(labels).unwrap_or_default())
    },
};
