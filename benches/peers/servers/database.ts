import pg from "pg";
import * as statements from "./statements.js";
import type { Database, Key, Page, Row } from "./store.js";

export function openPool(connectionString: string) {
  return new pg.Pool({
    connectionString,
    max: 10,
    idleTimeoutMillis: 0,
    // Otherwise PostgreSQL plans a prepared statement with an array or a limit anew on every call.
    options: "-c plan_cache_mode=force_generic_plan -c random_page_cost=1.1 -c jit=off",
  });
}

export function database(pool: pg.Pool): Database {
  const run = async <T extends pg.QueryResultRow = Row>(
    name: string,
    text: string,
    values: unknown[],
  ) => (await pool.query<T>({ name, text, values })).rows;
  return {
    async rows(kind, ids) {
      const found = await run(`rows.${kind}`, statements.rows[kind], [ids]);
      const byId = new Map<Key, Row>(found.map((row) => [row.id, row]));
      return ids.map((id) => byId.get(id) ?? null);
    },
    async page(list, owner, first, skip) {
      const values = owner === null ? [first, skip] : [first, skip, owner];
      return (await run<Page>(`lists.${list}`, statements.lists[list], values))[0];
    },
    write: async (name, values) =>
      (await run(`writes.${name}`, statements.writes[name], values))[0]?.id,
    followers: async (userId) =>
      (await run("followers", statements.followers, [userId])).map((row) => row.id),
  };
}
