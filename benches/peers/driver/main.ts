import fs from "node:fs";
import os from "node:os";
import { inPackage } from "../paths.js";
import { meanBytes, takeSample, verify, type Sample } from "./agreement.js";
import { readCommunity } from "./community.js";
import { measure } from "./measure.js";
import { parseOptions, type Options } from "./options.js";
import { output } from "./processes.js";
import { format, withRatios, type Row } from "./report.js";
import { inScratchDirectory } from "./scratch.js";
import { defineServers } from "./servers.js";
import { createStage, type Fill, type Target } from "./stage.js";
import { probeStaleness, type Staleness } from "./staleness.js";
import { requests, WORKLOADS } from "./workloads.js";
import { CONNECTIONS, writeScript } from "./wrk.js";

/** Makes an import file of generated content. */
async function generate({ freshet, articles }: Options, directory: string) {
  console.error(`generating ${articles} articles`);
  await output([freshet, "seed", "--articles", String(articles), "--database-url=seeded.db"], {
    cwd: directory,
  });
  await output([freshet, "export", "--output=seeded.jsonl", "--database-url=seeded.db"], {
    cwd: directory,
  });
  return `${directory}/seeded.jsonl`;
}

const importing =
  (dataFile: string, handles: string[], cwd: string): Fill =>
  async ({ family, program }, postgres) => {
    const flags = ["--database-url", postgres.url(family)];
    await output([...program, "import", dataFile, ...flags], { cwd });
    const tokens = (await output([...program, "token", ...handles, ...flags], { cwd })).split("\n");
    if (tokens.length !== handles.length)
      throw new Error(`expected ${handles.length} tokens, got ${tokens.length} lines`);
    return tokens;
  };

async function benchmark(options: Options, directory: string) {
  const data = options.data ?? (await generate(options, directory));
  const servers = defineServers(options.freshet);
  const community = await readCommunity(data);
  const stage = await createStage(directory, importing(data, community.accounts, directory));

  console.error("sampling the answers of apollo");
  const samples: Record<string, Sample> = {};
  await stage.withServer(servers.apollo, { writes: false }, async ({ ask }) => {
    for (const workload of options.workloads)
      samples[workload] = await takeSample(ask, workload, community);
  });

  const staleness: Record<string, Staleness> = {};
  for (const name of options.servers.filter((name) => name !== "floor")) {
    console.error(`checking ${name}`);
    staleness[name] = await stage.withServer(servers[name], { writes: true }, async ({ ask }) => {
      await verify(name, ask, Object.values(samples).flat());
      return probeStaleness(ask, community);
    });
  }

  const rows: Row[] = [];
  for (const workload of options.workloads) {
    const script = writeScript(`${directory}/${workload}`, (count) =>
      requests(workload, community, count),
    );
    const task = (target: Target) => measure(target, script, options.headers, options.seconds);
    for (const name of options.servers) {
      console.error(`timing ${name} on ${workload}`);
      const figures =
        name === "floor"
          ? await stage.withFloor(meanBytes(samples[workload]), task)
          : await stage.withServer(servers[name], WORKLOADS[workload], task);
      for (const each of figures)
        rows.push({ workload, server: name, ...each, staleness: staleness[name] ?? null });
    }
  }

  const manifest = fs.readFileSync(inPackage("package.json"), "utf8");
  const { dependencies } = JSON.parse(manifest) as { dependencies: Record<string, string> };
  return {
    cores: os.availableParallelism(),
    connections: CONNECTIONS,
    seconds: options.seconds,
    versions: { node: process.versions.node, ...dependencies },
    rows: withRatios(rows, (name) => servers[name]?.family === "peers"),
  };
}

await inScratchDirectory(async (directory) => {
  const options = parseOptions();
  const result = await benchmark(options, directory);
  console.log(format(result));
  if (options.json) fs.writeFileSync(options.json, `${JSON.stringify(result, null, 2)}\n`);
});
