import os from "node:os";
import { inPackage } from "../paths.js";

export const CORES = os.availableParallelism();

export interface Load {
  writes: boolean;
}

export interface Server {
  family: "peers" | "freshet";
  program: string[];
  flags(load: Load): string[];
  addresses?: number;
}

export const peer = (name: string, workers: (writes: boolean) => number): Server => ({
  family: "peers",
  // A larger young generation saves collections, and responses are nearly all short-lived garbage.
  program: [process.execPath, "--max-semi-space-size=64", inPackage("dist/servers/cli.js")],
  flags: ({ writes }) => ["--peer", name, "--workers", String(workers(writes))],
});

export const freshet = (binary: string, memo: string, ...flags: string[]): Server => ({
  family: "freshet",
  program: [binary],
  flags: () => ["--rate-limit", "off", "--memo", memo, ...flags],
});

/** Servers of one family share their tables, so the data is imported once for all of them. */
export const defineServers = (binary: string): Record<string, Server> => ({
  apollo: peer("apollo", () => CORES),
  mercurius: peer("mercurius", () => CORES),
  // A mutation clears only its own process's cache, so with writes a second worker would be wrong.
  yoga: peer("yoga", (writes) => (writes ? 1 : CORES)),
  freshet: freshet(binary, "on"),
  "freshet-nomemo": freshet(binary, "off"),
  // The default limits allow one address 200 requests a second, so the load comes from many.
  "freshet-limited": {
    family: "freshet",
    program: [binary],
    flags: () => ["--trusted-proxy", "127.0.0.1"],
    addresses: 1000,
  },
});
