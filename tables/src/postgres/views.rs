//! What PostgreSQL's views read. It comes from their stored trees, since printing one would lock its tables.

use std::{collections::BTreeMap, sync::LazyLock};

use freshet_cache::Pool;
use regex::Regex;
use sea_orm::DbErr;

use super::catalog::with_own;
use crate::structure::{Definition, Doubt, ask};

/// Rows of a view's label, a kind of finding, and two details. `pg_depend` leaves out all that is built in, so only the
/// columns come from there. A view's own rule names it too.
const FINDINGS: &str = with_own!(
    r", rule AS (SELECT own.oid, label, relkind, r.oid AS rule, ev_action::text AS tree
            FROM own JOIN pg_rewrite r ON ev_class = own.oid AND ev_type = '1'),
        called AS (SELECT DISTINCT label, found[1]::oid AS oid
            FROM rule, regexp_matches(tree, ':(?:funcid|opfuncid|aggfnoid|winfnoid) (\d+)', 'g') AS found),
        named AS (SELECT DISTINCT rule.oid AS view, label, rule, found[1]::oid AS oid, strpos(tree, ':varattno 0 ') > 0 AS is_whole
            FROM rule, regexp_matches(tree, ':relid (\d+)', 'g') AS found)
    SELECT named.label, 'table', COALESCE(own.label, named.oid::regclass::text),
        CASE WHEN NOT is_whole THEN to_json(ARRAY(SELECT attname::text FROM pg_depend
            JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
            WHERE classid = 'pg_rewrite'::regclass AND objid = rule AND refobjid = named.oid))::text END
    FROM named LEFT JOIN own ON own.oid = named.oid WHERE named.oid NOT IN (view, 0)
    UNION ALL SELECT label, 'function', proname::text, (pronamespace = 'pg_catalog'::regnamespace)::int::text
    FROM called LEFT JOIN pg_aggregate ON aggfnoid = called.oid
    JOIN pg_proc p ON p.oid = ANY (ARRAY[called.oid, aggtransfn::oid, aggfinalfn::oid]) WHERE provolatile <> 'i'
    UNION ALL SELECT label, CASE WHEN relkind = 'm' THEN 'materialised'
        WHEN tree ~ 'SQLVALUEFUNCTION|TABLESAMPLECLAUSE' THEN 'clock'
        WHEN tree ~ 'COERCEVIAIO :arg \{CONST [^}]*\} :resulttype (1082|1083|1114|1184|1266) ' THEN 'clock' END, '', ''
    FROM rule"
);

pub async fn definitions(db: &Pool) -> Result<BTreeMap<String, Definition>, DbErr> {
    let mut definitions = BTreeMap::<_, Definition>::new();
    for [label, kind, name, detail] in ask(db, FINDINGS).await? {
        let definition = definitions.entry(label).or_default();
        let doubt = match (kind.as_str(), detail.as_str()) {
            ("table", columns) => {
                definition.reads.push((name, serde_json::from_str(columns).ok()));
                continue;
            }
            ("function", "1") if depends_only_on_settings(&name) => continue,
            ("function", "1") if is_of_the_moment(&name) => Doubt::Volatile(name),
            ("function", _) => Doubt::Opaque(format!("the function `{name}`")),
            ("materialised", _) => Doubt::Materialised,
            ("clock", _) => Doubt::Volatile("CURRENT_DATE, or the like".to_owned()),
            _ => continue,
        };
        definition.doubt = definition.doubt.take().max(Some(doubt));
    }
    Ok(definitions)
}

/// These are not `IMMUTABLE` only because a time zone or a format may differ between sessions.
fn depends_only_on_settings(function: &str) -> bool {
    static NAMES: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = "^(concat(_ws)?|format|to_(char|date|number|timestamp|tsvector)|anytextcat|textanycat|\
            (array|row)_to_(string|json)|to_jsonb?|jsonb?_.*|date(_.*)?|extract|timezone|timestamp(tz)?(_.*)?|\
            interval_.*|make_timestamptz|overlaps|numeric|money|length|convert_(to|from))$";
        Regex::new(pattern).expect("a pattern")
    });
    NAMES.is_match(function)
}

/// These read no table.
fn is_of_the_moment(function: &str) -> bool {
    ["now", "age", "random", "gen_random_uuid", "timeofday"].contains(&function)
        || function.ends_with("_timestamp")
}
