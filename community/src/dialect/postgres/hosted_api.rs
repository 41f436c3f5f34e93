//! Closes Freshet's tables to the roles through which a hosted API reads a PostgreSQL database.
//!
//! Supabase, Neon and PostgREST serve each table that such a role has a right to, and a database's default
//! privileges may give them every new table. A restore makes the tables anew, so each start looks again.

use anyhow::{Result, ensure};
use freshet_cache::sql::Sql;
use freshet_host::HOSTED_API_ROLES;
use sea_orm::{ConnectionTrait, DbErr};

/// Whether such a role has any right to one of these tables.
async fn reaches(db: &impl ConnectionTrait, tables: &[&str]) -> Result<bool, DbErr> {
    Ok(!Sql::text(revocations(tables)).rows(db).await?.is_empty())
}

pub async fn shut_out(db: &impl ConnectionTrait, tables: &[&str]) -> Result<()> {
    if reaches(db, tables).await? {
        tracing::info!("closing Freshet's tables to the roles of the database's hosted API");
        db.execute_unprepared(&revoking_statement(tables)).await?;
    }
    // A `REVOKE` by anyone but the grantor only warns.
    ensure!(
        !reaches(db, tables).await?,
        "the database's hosted API can read Freshet's tables, and this user cannot revoke that; \
         give the --database-url of their owner"
    );
    Ok(())
}

fn revoking_statement(tables: &[&str]) -> String {
    let revocations = revocations(tables);
    format!(
        "DO $$ DECLARE it TEXT; BEGIN FOR it IN {revocations} LOOP EXECUTE it; END LOOP; END $$"
    )
}

/// A query for the statements that are needed. PostgREST signs in as `authenticator`, and then becomes
/// any of that role's groups. A right may come through a group too, or through `PUBLIC`, whose id is 0.
fn revocations(tables: &[&str]) -> String {
    let tables = tables.join(",");
    format!(
        "WITH own AS (SELECT CAST(to_regclass(name) AS oid) FROM unnest(CAST('{{{tables}}}' AS TEXT[])) AS name)
  SELECT DISTINCT format('REVOKE ALL ON %s FROM %s CASCADE', CAST(c.oid AS regclass),
    CASE grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS TEXT) END)
  FROM pg_class c, aclexplode(relacl)
  WHERE (c.oid IN (TABLE own) OR relkind = 'S' AND c.oid IN (SELECT objid FROM pg_depend WHERE refobjid IN (TABLE own)))
    AND CASE WHEN grantee = 0 THEN TRUE ELSE grantee <> relowner AND pg_get_userbyid(grantee) <> current_user AND EXISTS (
      SELECT FROM pg_roles api WHERE rolname IN {HOSTED_API_ROLES}
        AND NOT rolsuper AND pg_has_role(api.oid, grantee, 'MEMBER')) END"
    )
}
