// Compares `freshet serve --tables` with PostGraphile, on a shop that another program writes to.
import fs from "node:fs";
import { verify, type Sample } from "../driver/agreement.js";
import { USUAL_HEADERS } from "../driver/headers.js";
import { measure } from "../driver/measure.js";
import { output } from "../driver/processes.js";
import { format, withRatios, type Row } from "../driver/report.js";
import { inScratchDirectory } from "../driver/scratch.js";
import { CORES, freshet, peer, type Server } from "../driver/servers.js";
import { createStage, type Fill } from "../driver/stage.js";
import { CONNECTIONS, writeScript } from "../driver/wrk.js";
import { inPackage } from "../paths.js";
import { DIALECTS, reads, type Dialect } from "./reads.js";
import { createWriter } from "./writer.js";

const SECONDS = 10;
const READS_FOR_EACH_WRITE = 49;
const SAMPLE = 500;

await inScratchDirectory(async (directory) => {
  // On an earlier one it starts, and then fails some queries.
  if (Number.parseInt(process.versions.node) < 22) throw new Error("PostGraphile needs Node 22");
  const binary = process.env.FRESHET_BINARY ?? "target/release/freshet";
  const file = `${directory}/freshet.toml`;
  // All are of one family, since they serve the same tables.
  const own = (memo: string): Server => ({
    ...freshet(binary, memo, "--tables", file),
    family: "peers",
  });
  const servers: [string, Server, Dialect][] = [
    ["postgraphile", peer("postgraphile", () => CORES), DIALECTS.postgraphile],
    ["freshet", own("on"), DIALECTS.freshet],
    ["freshet-nomemo", own("off"), DIALECTS.freshet],
  ];
  const fill: Fill = async ({ family }, postgres) => {
    await postgres.sql(fs.readFileSync(inPackage("shop/tables.sql"), "utf8"), family);
    const url = postgres.url(family);
    fs.writeFileSync(file, await output([binary, "reflect", "--public", "--database-url", url]));
    return [];
  };
  const stage = await createStage(directory, fill);

  const [answers, rows]: [unknown[], Row[]] = [[], []];
  for (const [name, server, dialect] of servers) {
    console.error(`checking and timing ${name}`);
    const script = writeScript(`${directory}/reads`, (count) => reads(dialect, count));
    const figures = await stage.withServer(server, { writes: true }, async (target) => {
      const requests = [...reads(dialect, SAMPLE)];
      if (answers.length === 0) for (const it of requests) answers.push(await target.ask(it));
      const sample: Sample = requests.map((request, i) => ({ request, data: answers[i] }));
      await verify(name, target.ask, sample);

      const writer = createWriter(target.databaseUrl);
      const pace = { replies: READS_FOR_EACH_WRITE, tick: writer.write };
      const figures = await measure({ ...target, pace }, script, USUAL_HEADERS, SECONDS);
      await writer.finish();
      return figures;
    });
    for (const each of figures)
      rows.push({ workload: "shop", server: name, ...each, staleness: null });
  }

  const rated = withRatios(rows, (name) => name === "postgraphile");
  console.log(format({ cores: CORES, connections: CONNECTIONS, seconds: SECONDS, rows: rated }));
});
