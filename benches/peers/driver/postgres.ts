import fs from "node:fs";
import os from "node:os";
import pg from "pg";
import { output, start } from "./processes.js";

/** Debian keeps the server's programs off PATH. */
function program(name: string) {
  const root = "/usr/lib/postgresql";
  const versions = fs.existsSync(root)
    ? fs.readdirSync(root).sort((a, b) => Number(b) - Number(a))
    : [];
  return versions.map((version) => `${root}/${version}/bin/${name}`).find(fs.existsSync) ?? name;
}

/** PostgreSQL refuses to run as root. */
async function account(): Promise<{ uid?: number; gid?: number }> {
  if (process.getuid?.() !== 0) return {};
  const id = async (flag: string) => Number(await output(["id", flag, "postgres"]));
  return { uid: await id("-u"), gid: await id("-g") };
}

export async function createPostgres(directory: string, port: number) {
  const owner = await account();
  fs.mkdirSync(directory);
  if (owner.uid && owner.gid) fs.chownSync(directory, owner.uid, owner.gid);
  const options = { ...owner, cwd: directory };
  await output(
    [
      program("initdb"),
      "-D",
      ".",
      "-U",
      "bench",
      "-A",
      "trust",
      "-E",
      "UTF8",
      "--locale=C",
      "--no-sync",
    ],
    options,
  );

  const url = (database: string) => `postgres://bench@127.0.0.1:${port}/${database}`;
  const settings = [
    "listen_addresses=127.0.0.1",
    `port=${port}`,
    "unix_socket_directories=",
    "shared_buffers=512MB",
    `max_connections=${100 + 10 * os.availableParallelism()}`,
  ];

  async function sql(text: string, database = "postgres") {
    const client = new pg.Client(url(database));
    // A lost connection also fails the query, which reports it.
    client.on("error", () => {});
    await client.connect();
    return client.query(text).finally(() => client.end());
  }

  return {
    url,
    sql,
    start: () =>
      start([program("postgres"), "-D", ".", ...settings.map((setting) => `--${setting}`)], {
        ...options,
        stopSignal: "SIGINT",
      }).until(() => sql("SELECT 1")),
  };
}
