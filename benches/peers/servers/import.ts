import fs from "node:fs";
import { publicRecords, type ImportRecord } from "../records.js";
import { excerpt } from "./excerpt.js";
import type pg from "pg";
import { inPackage } from "../paths.js";

const BATCH = 2000;

const toRow: Record<string, (record: ImportRecord) => object> = {
  user: ({ id, handle, name }) => ({ id, handle, name }),
  article: ({ id, author, title, body, tags = [], publishedAt }) => ({
    id,
    author_id: author,
    title,
    body,
    excerpt: excerpt(body),
    tags,
    published_at: publishedAt,
  }),
  comment: ({ id, article, author, parent = null, body, createdAt }) => ({
    id,
    article_id: article,
    author_id: author,
    parent_id: parent,
    body,
    created_at: createdAt,
  }),
  like: ({ user, article }) => ({ user_id: user, article_id: article }),
  repost: ({ user, article, createdAt }) => ({
    user_id: user,
    article_id: article,
    created_at: createdAt,
  }),
  follow: ({ user, target }) => ({ user_id: user, target_id: target }),
};

async function* batches(file: string) {
  let batch = { table: "", rows: [] as object[] };
  for await (const record of publicRecords(file)) {
    if (!toRow[record.type]) continue;
    const table = `${record.type}s`;
    if (table !== batch.table || batch.rows.length === BATCH) {
      if (batch.table) yield batch;
      batch = { table, rows: [] };
    }
    batch.rows.push(toRow[record.type](record));
  }
  if (batch.table) yield batch;
}

export async function importFile(pool: pg.Pool, file: string) {
  const runScript = (name: string) =>
    pool.query(fs.readFileSync(inPackage(`servers/${name}`), "utf8"));
  await runScript("tables.sql");
  for await (const { table, rows } of batches(file)) {
    const columns = Object.keys(rows[0]).join();
    await pool.query(
      `INSERT INTO ${table} (${columns}) SELECT ${columns} FROM json_populate_recordset(NULL::${table}, $1)`,
      [JSON.stringify(rows)],
    );
  }
  await runScript("derived.sql");
}
