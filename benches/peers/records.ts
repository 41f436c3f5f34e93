import fs from "node:fs";
import readline from "node:readline";
import zlib from "node:zlib";

/** The fields that the benchmark reads, of all types of record together. */
export interface ImportRecord {
  type: string;
  id: number;
  handle: string;
  name: string;
  title: string;
  body: string;
  author: number;
  article: number;
  user: number;
  target: number;
  parent?: number | null;
  tags?: string[];
  views?: number;
  publishedAt: string;
  createdAt: string;
}

/** Yields the records of an import file, without unpublished articles and all that refers to them. */
export async function* publicRecords(file: string) {
  const bytes = fs.createReadStream(file);
  const input = file.endsWith(".gz") ? bytes.pipe(zlib.createGunzip()) : bytes;
  const hidden = new Set<number>();
  for await (const line of readline.createInterface({ input })) {
    if (!line) continue;
    const record = JSON.parse(line) as ImportRecord;
    if (record.type === "article" && !(Date.parse(record.publishedAt) <= Date.now()))
      hidden.add(record.id);
    else if (!hidden.has(record.article)) yield record;
  }
}
