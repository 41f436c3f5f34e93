// What only Freshet is measured for: many live queries, and the cost of a write beside many cached results.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import type { Target } from "../driver/stage.js";
import { replay } from "../driver/wrk.js";
import { DIALECTS, PROJECTS, reads } from "./reads.js";

export const LIVE_QUERIES = 10_000;
export const LIVE_PER_SOCKET = 100;
const IDLE_SECONDS = 5;
const LIVE_WRITES = 40;
const TIMED_WRITES = 300;

const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** How many lists and rows have been read from the database. */
async function sqlLoads({ url }: Target) {
  const metrics = await (await fetch(new URL("/metrics", url))).text();
  const [, count] = metrics.match(/^freshet_cache_loads_total\{layer="sql"\} (\d+)/m) ?? [];
  if (!count) throw new Error("the server does not count its loads");
  return Number(count);
}

async function withDatabase<T>({ databaseUrl }: Target, task: (client: pg.Client) => Promise<T>) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  return task(client).finally(() => client.end());
}

/** Each project has two or three boards, which differ in their least priority. An issue of priority 3 is on all. */
const board = (id: number) => `query @live { project(rowId: ${1 + (id % PROJECTS)}) {
  issues(where: { status: { _in: ["open", "review"] }, priority: { _gte: ${Math.floor(id / PROJECTS)} } }, orderBy: PRIORITY_DESC, first: 10) {
    totalCount nodes { title } } } }`;

/** Resolves once each of the socket's queries has had its first result. */
function follow(url: string, first: number, onUpdate: (id: number) => void) {
  const socket = new WebSocket(url.replace("http", "ws"), "graphql-transport-ws");
  const send = (message: object) => socket.send(JSON.stringify(message));
  const waiting = new Set(Array.from({ length: LIVE_PER_SOCKET }, (_, place) => first + place));
  return new Promise<WebSocket>((resolve, reject) => {
    socket.onerror = reject;
    socket.onopen = () => send({ type: "connection_init" });
    socket.onmessage = ({ data }) => {
      const { type, id, payload } = JSON.parse(data);
      if (type === "ping") return send({ type: "pong" });
      if (type === "connection_ack")
        return waiting.forEach((id) =>
          send({ type: "subscribe", id: String(id), payload: { query: board(id) } }),
        );
      if (type !== "next" || payload.errors) throw new Error(`a live query got ${data}`);
      if (!waiting.delete(Number(id))) onUpdate(Number(id));
      if (waiting.size === 0) resolve(socket);
    };
  });
}

export async function probeLiveQueries(target: Target) {
  let onUpdate: (id: number) => void = () => {};
  const sockets: WebSocket[] = [];
  for (let first = 0; first < LIVE_QUERIES; first += LIVE_PER_SOCKET)
    sockets.push(await follow(target.url, first, (id) => onUpdate(id)));

  const beforeIdle = await sqlLoads(target);
  await sleep(1000 * IDLE_SECONDS);
  const beforeWrites = await sqlLoads(target);
  const delays: number[] = [];
  let strangers = 0;
  await withDatabase(target, async (client) => {
    // These projects have three boards each.
    for (let project = 1; project <= LIVE_WRITES; project++) {
      const { promise: updated, resolve } = Promise.withResolvers<null>();
      let left = 3;
      onUpdate = (id) =>
        1 + (id % PROJECTS) !== project ? strangers++ : --left === 0 && resolve(null);
      await client.query(
        `INSERT INTO issue (id, project_id, title, status, priority, reporter_id, created_at, updated_at)
          VALUES ($1::int + 3000000, $1, 'New', 'open', 3, 1, now(), now())`,
        [project],
      );
      const committed = performance.now();
      await updated;
      delays.push(performance.now() - committed);
      // So that writes fall at different points between two looks for changes.
      await sleep((project * 37) % 250);
    }
  });
  const loadsEach = ((await sqlLoads(target)) - beforeWrites) / LIVE_WRITES;
  sockets.forEach((socket) => socket.close());
  return [
    `${LIVE_QUERIES} live queries: ${beforeWrites - beforeIdle} loads from SQL in ${IDLE_SECONDS} idle seconds.`,
    `After each of ${LIVE_WRITES} writes: ${loadsEach.toFixed(1)} loads, and ${strangers} results in all to other projects.`,
    `Its project's three had their results in ${median(delays).toFixed(0)} ms at the median, and ${Math.max(...delays).toFixed(0)} ms at most.`,
  ].join("\n");
}

/** `script` has ever-new filters at each of `starts`. */
export async function probeWriteCost(target: Target, script: string, starts: number[]) {
  const timeWrites = () =>
    withDatabase(target, async (client) => {
      const times: number[] = [];
      for (let nth = 0; nth < TIMED_WRITES; nth++) {
        // The server begins at most 40 drains a second for callers of /settle, which is not what is timed.
        await sleep(30);
        const began = performance.now();
        await client.query("UPDATE issue SET priority = (priority + 1) % 4 WHERE id = 1");
        await fetch(new URL("/settle", target.url), { method: "POST" });
        times.push(performance.now() - began);
      }
      return median(times);
    });

  for (const request of reads(DIALECTS.freshet, 100, () => true)) await target.ask(request);
  const few = await timeWrites();
  let cached = 100;
  for (const from of starts)
    if (cached < 100_000) cached += (await replay(target, script, "bare", from, 12)).requests;
  const many = await timeWrites();
  return `A write and its /settle: ${few.toFixed(2)} ms after 100 queries, ${many.toFixed(2)} ms after ${cached}: ${(many / few).toFixed(2)} times.`;
}
