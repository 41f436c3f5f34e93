import { publicRecords } from "../records.js";

const VIEWERS = 200;

export type Community = Awaited<ReturnType<typeof readCommunity>>;
type Scores = Map<string, number>;

const ranked = (scores: Scores) => [...scores].sort((a, b) => b[1] - a[1]).map(([key]) => key);
const add = (scores: Scores, key: string, amount = 1) =>
  scores.set(key, (scores.get(key) ?? 0) + amount);

/** What the workloads choose from, each list with its most popular item first. */
export async function readCommunity(file: string) {
  const handles = new Map<number, string>();
  const handleOf = (id: number) => handles.get(id) ?? "";
  const [articles, tags, authors, following]: Scores[] = [
    new Map(),
    new Map(),
    new Map(),
    new Map(),
  ];
  let newest;
  for await (const record of publicRecords(file)) {
    if (record.type === "user") {
      handles.set(record.id, record.handle);
      add(following, record.handle, 0);
    } else if (record.type === "follow") {
      add(following, handleOf(record.user));
    } else if (record.type === "article") {
      add(articles, `Article:${record.id}`, record.views ?? 0);
      add(authors, handleOf(record.author));
      for (const tag of record.tags ?? []) add(tags, tag);
      if (!newest || record.publishedAt > newest.publishedAt) newest = record;
    }
  }
  if (!newest || tags.size === 0) throw new Error(`${file} has no published article with a tag`);

  const viewers = ranked(following).slice(0, VIEWERS);
  const accounts = [...new Set([...viewers, handleOf(newest.author)])];
  return {
    articles: ranked(articles),
    tags: ranked(tags),
    authors: ranked(authors),
    // A request names its viewer by position in `accounts`, which starts with the viewers.
    accounts,
    viewerCount: viewers.length,
    newest: { id: `Article:${newest.id}`, author: accounts.indexOf(handleOf(newest.author)) },
  };
}
