import { Redis } from "ioredis";
import type { Database, Key, Kind, List, Store, Write } from "./store.js";

// Covers the deepest page of the workloads; a longer window would only make refills dearer.
const WINDOW = 200;

/**
 * Puts Redis in front of `database`, with the same methods. Like most caches that delete on write,
 * it takes no fill lease: a slow reader can store a value that a writer has just replaced.
 */
export function redisCache(db: Database, url: string): Store {
  const redis = new Redis(url, { enableAutoPipelining: true });

  async function rows(kind: Kind, ids: Key[]) {
    const cached = await redis.mget(ids.map((id) => `${kind}:${id}`));
    const missing = ids.filter((_, i) => cached[i] === null);
    if (missing.length === 0) return cached.map((json) => JSON.parse(json as string));

    const loaded = await db.rows(kind, missing);
    await redis.mset(missing.flatMap((id, i) => [`${kind}:${id}`, JSON.stringify(loaded[i])]));
    return cached.map((json) => (json === null ? loaded.shift() : JSON.parse(json)));
  }

  // The first member is the list's length, so that an empty list differs from an absent one.
  async function page(list: List, owner: Key | null, first: number, skip: number) {
    if (skip + first > WINDOW) return db.page(list, owner, first, skip);
    const key = `${list}:${owner}`;
    const members = await redis.zrange(key, 0, skip + first);
    if (members.length > 0) return { total: Number(members[0]), entries: members.slice(1 + skip) };

    const { total, entries } = await db.page(list, owner, WINDOW, 0);
    const scored = [total, ...entries].flatMap((member, rank) => [rank, member]);
    await redis
      .multi()
      .del(key)
      .zadd(key, ...scored)
      .exec();
    return { total, entries: entries.slice(skip, skip + first) };
  }

  const liked = (userId: unknown, articleId: unknown) => [
    `article:${articleId}`,
    `likes:${userId}`,
  ];
  const keysChangedBy: Record<Write, (...values: unknown[]) => string[] | Promise<string[]>> = {
    like: liked,
    unlike: liked,
    retitle: (_, articleId) => [`article:${articleId}`],
    comment: (_, articleId) => [`article:${articleId}`, `comments:${articleId}`],
    publish: async (userId, tags) => [
      "newest:null",
      `user:${userId}`,
      `byAuthor:${userId}`,
      ...(tags as string[]).flatMap((tag) => [`tag:${tag}`, `byTag:${tag}`]),
      ...(await db.followers(userId)).map((id) => `feed:${id}`),
    ],
  };

  async function write(name: Write, values: unknown[]) {
    const id = await db.write(name, values);
    if (id !== undefined) await redis.del(await keysChangedBy[name](...values));
    return id;
  }

  return { rows, page, write };
}
