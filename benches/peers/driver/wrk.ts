import fs from "node:fs";
import os from "node:os";
import { HEADERS, type HeaderSet } from "./headers.js";
import { output } from "./processes.js";
import { inPackage } from "../paths.js";
import type { Request } from "./client.js";
import type { Target } from "./stage.js";

export const CONNECTIONS = 64;
const THREADS = Math.min(8, Math.ceil(os.availableParallelism() / 4));
// Long enough that a fast server does not wrap around and meet requests that it has cached.
const SCRIPT_LENGTH = 2 ** 21;

type Printed = Record<"requests" | "seconds" | "bytes" | "p50Ms" | "p99Ms" | "errors", number>;

/** Writes a workload for replay.lua: its distinct bodies, and a (body, account) pair per request. */
export function writeScript(script: string, requests: (count: number) => Iterable<Request>) {
  const bodies = new Map<string, number>();
  const pairs = new Uint32Array(2 * SCRIPT_LENGTH);
  let i = 0;
  for (const { body, viewer = -1 } of requests(SCRIPT_LENGTH)) {
    const line = bodies.get(body) ?? bodies.size + 1;
    bodies.set(body, line);
    pairs[i++] = line;
    pairs[i++] = viewer + 1;
  }
  fs.writeFileSync(`${script}.bodies`, [...bodies.keys()].join("\n"));
  fs.writeFileSync(`${script}.pairs`, pairs);
  return script;
}

/** Sends a script's requests, starting at number `from`. */
export async function replay(
  { url, tokens, pace, addresses = 0 }: Target,
  script: string,
  headers: HeaderSet,
  from: number,
  seconds: number,
) {
  fs.writeFileSync(`${script}.tokens`, tokens.join("\n"));
  const lines = Object.entries<string>(HEADERS[headers]).map(
    ([name, value]) => `${name}: ${value}\r\n`,
  );
  fs.writeFileSync(`${script}.headers`, lines.join(""));
  const command = [
    "wrk",
    `-t${THREADS}`,
    `-c${CONNECTIONS}`,
    `-d${seconds}s`,
    "--timeout",
    "30s",
    "-s",
    inPackage("driver/replay.lua"),
    url,
    "--",
    script,
    String(from),
    String(THREADS),
    String(pace?.replies ?? 0),
    String(addresses),
  ];
  const listen = (chunk: string) => chunk.match(/^tick$/gm)?.forEach(() => pace?.tick());
  const printed = await output(command, {}, listen);
  const [, figures, firstError] = printed.match(/^figures (.*)\n?([^]*)/m) ?? [];
  if (!figures) throw new Error(`wrk printed no figures:\n${printed}`);
  return { ...(JSON.parse(figures) as Printed), firstError };
}
