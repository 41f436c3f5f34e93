//! Gives the application's roles what their own tools need of Freshet's objects.

use freshet_host::HOSTED_API_ROLES;

use super::objects::Objects;
use crate::own_names::INTERNAL_SCHEMA;

/// `pg_dump` fails at a table that it cannot read, so whoever may read every served row may read the log too,
/// unless a hosted API acts as that role.
///
/// The functions run with their owner's rights, so not everyone may attach them to a table. The owner of a served
/// table must, since that is how a new partition gets its trigger.
pub fn granting(Objects { prefix, log, heartbeat, skipped, site }: &Objects) -> String {
    let served = format!(
        "pg_trigger JOIN pg_class c ON c.oid = tgrelid WHERE starts_with(tgname, '{prefix}') AND tgparentid = 0"
    );
    format!(
        "DO $$ DECLARE it RECORD; BEGIN
  FOR it IN SELECT CAST(tgfoid AS regprocedure) AS name, CAST(relowner AS regrole) AS owner FROM {served} LOOP
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC; GRANT EXECUTE ON FUNCTION %1$s TO %s', it.name, it.owner);
  END LOOP;
  FOR it IN SELECT rolname FROM pg_roles r WHERE NOT rolsuper AND EXISTS (SELECT FROM {served})
    AND NOT EXISTS (SELECT FROM {served} AND relowner <> r.oid AND (relrowsecurity AND NOT rolbypassrls
      OR NOT EXISTS (SELECT FROM aclexplode(relacl) WHERE grantee = r.oid AND privilege_type = 'SELECT')))
    AND NOT EXISTS (SELECT FROM pg_roles api WHERE rolname IN {HOSTED_API_ROLES} AND NOT rolsuper AND pg_has_role(api.oid, r.oid, 'MEMBER'))
  LOOP
    EXECUTE format('GRANT USAGE ON SCHEMA {INTERNAL_SCHEMA} TO %I; GRANT SELECT ON {log}, {heartbeat}, {skipped}, {} TO %1$I', it.rolname);
  END LOOP;
END $$",
        site.table
    )
}
