import { createClient, type Ask } from "./client.js";
import { floorCommand } from "./floor.js";
import { claimPorts } from "./ports.js";
import { createPostgres } from "./postgres.js";
import { output, start, type Process } from "./processes.js";
import type { Load, Server } from "./servers.js";

/** A server that is ready for requests. */
export interface Target {
  url: string;
  processes: Record<string, Process>;
  tokens: string[];
  ask: Ask;
  databaseUrl: string;
  /** How many addresses the callers have, which a trusted proxy passes on. */
  addresses?: number;
  /** Called once for each `replies` replies under load. */
  pace?: { replies: number; tick(): void };
}

/** Fills the empty database that is named after the server's family, and returns the callers' tokens. */
export type Fill = (
  server: Server,
  postgres: Awaited<ReturnType<typeof createPostgres>>,
) => Promise<string[]>;

type Task<T> = (target: Target) => Promise<T>;

/** Runs one server at a time, each on new processes, an empty Redis and an untouched copy of the data. */
export async function createStage(directory: string, fill: Fill) {
  const ports = await claimPorts();
  const postgres = await createPostgres(`${directory}/postgres`, ports.postgres);
  const origin = `http://127.0.0.1:${ports.http}`;
  const inDirectory = { cwd: directory };
  const tokensByFamily: Record<string, string[]> = {};

  async function importData(server: Server) {
    await postgres.sql(`CREATE DATABASE ${server.family}`);
    const tokens = await fill(server, postgres);
    await postgres.sql("VACUUM FULL", server.family);
    await postgres.sql("VACUUM ANALYZE", server.family);
    return tokens;
  }

  async function startDatabase(server: Server) {
    const setup = await postgres.start();
    tokensByFamily[server.family] ??= await importData(server);
    await postgres.sql("DROP DATABASE IF EXISTS trial");
    await postgres.sql(`CREATE DATABASE trial TEMPLATE ${server.family} STRATEGY FILE_COPY`);
    // A restart keeps the import's buffers out of the memory figure.
    await setup.stop();
    return postgres.start();
  }

  function startRedis() {
    const port = String(ports.redis);
    return start(
      ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""],
      inDirectory,
    ).until(
      async () => (await output(["redis-cli", "-h", "127.0.0.1", "-p", port, "ping"])) === "PONG",
    );
  }

  const startHttp = (command: string[]) =>
    start(command, inDirectory).until(
      async () => (await fetch(`${origin}/health/ready`, { signal: AbortSignal.timeout(2000) })).ok,
    );

  async function perform<T>(processes: Target["processes"], tokens: string[], task: Task<T>) {
    const result = await task({
      url: `${origin}/graphql`,
      processes,
      tokens,
      databaseUrl: postgres.url("trial"),
      ask: createClient(`${origin}/graphql`, tokens),
    });
    for (const child of Object.values(processes)) await child.stop();
    return result;
  }

  return {
    async withServer<T>(server: Server, { writes }: Load, task: Task<T>) {
      const database = await startDatabase(server);
      const redis = await startRedis();
      const http = await startHttp([
        ...server.program,
        "serve",
        "--listen",
        `127.0.0.1:${ports.http}`,
        "--database-url",
        postgres.url("trial"),
        "--redis-url",
        `redis://127.0.0.1:${ports.redis}`,
        ...server.flags({ writes }),
      ]);
      return perform(
        { server: http, redis, postgres: database },
        tokensByFamily[server.family],
        (target) => task({ ...target, addresses: server.addresses }),
      );
    },

    async withFloor<T>(bytes: number, task: Task<T>) {
      const server = await startHttp(floorCommand(directory, ports.http, bytes));
      return perform({ server }, tokensByFamily.peers, task);
    },
  };
}
