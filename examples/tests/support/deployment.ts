import { once } from "node:events";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { inRepository } from "./paths";
import { PATIENCE } from "./patience";
import { run, startServer } from "./processes";

export const FRESHET = inRepository(process.env.FRESHET_BINARY ?? "target/debug/freshet");

export interface InstanceOptions {
  port?: string;
  rateLimit?: "on" | "off";
  corsOrigin?: string;
  maxCost?: number;
  graphiqlPackages?: string;
  flags?: string[];
}

export type Deployment = Awaited<ReturnType<typeof startDeployment>>;

/** A seeded database and a Redis, which any number of instances can share. */
export async function startDeployment(articles: number) {
  const folder = await mkdtemp(join(tmpdir(), "freshet-clients-"));
  const database = `--database-url=sqlite://${join(folder, "freshet.db")}`;
  await run(FRESHET, ["seed", `--articles=${articles}`, database]);

  const redisPort = String(await freePort());
  const redisArgs = ["--bind", "127.0.0.1", "--port", redisPort, "--dir", folder, "--save", ""];
  const servers = [await startServer("redis-server", redisArgs, /Ready to accept connections/)];

  /** Starts one more instance, and returns once it is ready. */
  async function launch({
    port = "0",
    rateLimit = "off",
    corsOrigin,
    maxCost,
    graphiqlPackages,
    flags = [],
  }: InstanceOptions = {}) {
    const args = [
      "serve",
      `--listen=127.0.0.1:${port}`,
      database,
      `--redis-url=redis://127.0.0.1:${redisPort}`,
      `--rate-limit=${rateLimit}`,
      `--graphiql-packages=${graphiqlPackages ?? inRepository("graphiql/node_modules")}`,
      ...(maxCost ? [`--max-cost=${maxCost}`] : []),
      ...(corsOrigin ? [`--cors-origin=${corsOrigin}`] : []),
      ...flags,
    ];
    const instance = await startServer(FRESHET, args, /http:\/\/127\.0\.0\.1:\d+/);
    servers.push(instance);
    const origin = instance.announced;
    await vi.waitUntil(async () => (await fetch(`${origin}/health/ready`)).ok, PATIENCE);
    return { ...instance, origin };
  }

  async function serve(options?: InstanceOptions) {
    return (await launch(options)).origin;
  }

  async function stop() {
    for (const server of servers.toReversed()) await server.stop();
    await rm(folder, { recursive: true });
  }

  /** All that the database holds, as JSON Lines. */
  async function exported() {
    return (await run(FRESHET, ["export", database], { maxBuffer: Infinity })).stdout;
  }

  /** All that Redis holds, as it would write it to disk. */
  async function cached() {
    await run("redis-cli", ["-p", redisPort, "config", "set", "rdbcompression", "no"]);
    await run("redis-cli", ["-p", redisPort, "save"]);
    return readFile(join(folder, "dump.rdb"), "latin1");
  }

  async function sql(statement: string) {
    const args = ["-cmd", ".timeout 5000", join(folder, "freshet.db"), statement];
    return (await run("sqlite3", args)).stdout.trim();
  }

  async function command(...args: string[]) {
    await run(FRESHET, [...args, database]);
  }

  return { folder, command, launch, serve, exported, cached, sql, stop };
}

// Redis does not take port 0 to mean any port, and a site must be told its address.
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
