// Compares `freshet serve --tables` with PostGraphile, on examples/tracker with a million issues.
// Arguments name the workloads to run, or `probes`. Without any, all run.
import fs from "node:fs";
import { verify, type Sample } from "../driver/agreement.js";
import type { Ask, Request } from "../driver/client.js";
import { USUAL_HEADERS } from "../driver/headers.js";
import { TURN_REQUESTS, measure } from "../driver/measure.js";
import { format, withRatios, type Row } from "../driver/report.js";
import { inScratchDirectory } from "../driver/scratch.js";
import { CORES, freshet, peer, type Server } from "../driver/servers.js";
import { createStage, type Fill, type Target } from "../driver/stage.js";
import { CONNECTIONS, writeScript } from "../driver/wrk.js";
import { inPackage } from "../paths.js";
import { timeLoneMutation, withMutations } from "./mutations.js";
import { LIVE_PER_SOCKET, probeLiveQueries, probeWriteCost } from "./probes.js";
import {
  DIALECTS,
  ORGANISATIONS,
  PEOPLE,
  normalised,
  reads,
  signedIn,
  type Dialect,
} from "./reads.js";
import { createWriter } from "./writer.js";

const SECONDS = 10;
const READS_FOR_EACH_WRITE = 49;
const SAMPLE = 300;
/** A script has this many new filters at the start of each turn. More would not fit in memory. */
const NEW_PER_TURN = 40_000;
const TURNS = 8;

const inExample = (name: string) => inPackage(`../../examples/tracker/${name}`);

const fill: Fill = async ({ family }, postgres) => {
  const [schema, numbers, data] = ["schema", "postgres", "data"].map((name) =>
    fs.readFileSync(inExample(`${name}.sql`), "utf8"),
  );
  // The generated rows are known to keep the foreign keys, and checking those would take minutes.
  const script = [
    schema,
    "SET session_replication_role = replica;",
    numbers.replace("3000 - 1", `${1000 * ORGANISATIONS} - 1`),
    data,
    fs.readFileSync(inPackage("tracker/policies.sql"), "utf8"),
  ];
  await postgres.sql(script.join("\n"), family);
  return Array.from({ length: PEOPLE }, (_, place) => `token-${place + 1}`);
};

const isNew = (place: number) => place % TURN_REQUESTS < NEW_PER_TURN;
interface Workload {
  requests(dialect: Dialect, count: number): Iterable<Request>;
  hasRules?: boolean;
  /** Its requests do the writing, and no application writes beside them. */
  hasMutations?: boolean;
}

const allNew = (dialect: Dialect, count: number) => reads(dialect, count, isNew);

const WORKLOADS: Record<string, Workload> = {
  mutations: { requests: withMutations, hasRules: true, hasMutations: true },
  "signed-in": { requests: signedIn, hasRules: true },
  zipf: { requests: (dialect, count) => reads(dialect, count) },
  "all-new": { requests: allNew },
};

const named = process.argv.slice(2);
const isWanted = (name: string) => named.length === 0 || named.includes(name);

/** Writes the example's file with every row open to anyone. */
function withoutRules(directory: string) {
  const file = fs
    .readFileSync(inExample("freshet.toml"), "utf8")
    .replaceAll('access = "rule"', 'access = "public"')
    .replace(/^(read\S* = \[\n[^\]]*\]|(read|reveal|where-null|tour).*)\n/gm, "");
  fs.writeFileSync(`${directory}/public.toml`, file);
  return `${directory}/public.toml`;
}

await inScratchDirectory(async (directory) => {
  if (Number.parseInt(process.versions.node) < 22) throw new Error("PostGraphile needs Node 22");
  const known = [...Object.keys(WORKLOADS), "probes"];
  if (!named.every((it) => known.includes(it))) throw new Error(`name some of: ${known.join(" ")}`);
  const binary = process.env.FRESHET_BINARY ?? "target/release/freshet";
  const serving = (file: string): Server => ({
    ...freshet(binary, "on", "--tables", file, "--max-live-queries", String(LIVE_PER_SOCKET)),
    family: "peers",
  });
  const own = serving(withoutRules(directory));
  const serversFor = (hasRules: boolean): [string, Server, Dialect][] => [
    [
      "postgraphile",
      peer(hasRules ? "postgraphile-policies" : "postgraphile-filters", () => CORES),
      DIALECTS.postgraphile,
    ],
    ["freshet", hasRules ? serving(inExample("freshet.toml")) : own, DIALECTS.freshet],
  ];
  const stage = await createStage(directory, fill);
  const withServer = <T>(server: Server, task: (target: Target) => Promise<T>) =>
    stage.withServer(server, { writes: true }, task);

  const rows: Row[] = [];
  const loneTimes: number[] = [];
  for (const [workload, { requests, hasRules = false, hasMutations }] of Object.entries(
    WORKLOADS,
  )) {
    if (!isWanted(workload)) continue;
    const answers: unknown[] = [];
    for (const [name, server, dialect] of serversFor(hasRules)) {
      console.error(`checking and timing ${name} on ${workload}`);
      const script = writeScript(`${directory}/reads`, (count) => requests(dialect, count));
      const figures = await withServer(server, async (target) => {
        const ask = (async (request) => normalised(await target.ask(request))) as Ask;
        const sampled = [...requests(dialect, SAMPLE)].filter((it) => !it.write);
        if (answers.length === 0) for (const it of sampled) answers.push(await ask(it));
        await verify(
          name,
          ask,
          sampled.map((request, i) => ({ request, data: answers[i] })) satisfies Sample,
        );

        if (hasMutations) {
          const figures = await measure(target, script, USUAL_HEADERS, SECONDS);
          loneTimes.push(await timeLoneMutation(target, dialect));
          return figures;
        }
        const writer = createWriter(target.databaseUrl);
        const pace = { replies: READS_FOR_EACH_WRITE, tick: writer.write };
        const figures = await measure({ ...target, pace }, script, USUAL_HEADERS, SECONDS);
        await writer.finish();
        return figures;
      });
      if (requests === allNew && figures.some((it) => it.requests > 1.5 * NEW_PER_TURN))
        throw new Error(`${name} may have run out of new filters`);
      rows.push(...figures.map((each) => ({ workload, server: name, ...each, staleness: null })));
    }
  }
  const rated = withRatios(rows, (name) => name === "postgraphile");
  console.log(format({ cores: CORES, connections: CONNECTIONS, seconds: SECONDS, rows: rated }));

  if (loneTimes.length > 0) {
    const [theirs, ours] = loneTimes;
    console.log(
      `A lone mutation: ${ours.toFixed(2)} ms, and ${theirs.toFixed(2)} ms in PostGraphile: ${(ours / theirs).toFixed(2)} times.`,
    );
  }
  if (!isWanted("probes")) return;
  const script = writeScript(`${directory}/reads`, (count) => allNew(DIALECTS.freshet, count));
  const starts = Array.from({ length: TURNS }, (_, turn) => turn * TURN_REQUESTS);
  console.log(await withServer(own, (target) => probeWriteCost(target, script, starts)));
  console.log(await withServer(own, probeLiveQueries));
});
