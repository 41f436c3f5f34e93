import { sum } from "./usage.js";
import type { Figures } from "./measure.js";
import type { Staleness } from "./staleness.js";

export interface Row extends Figures {
  workload: string;
  server: string;
  staleness: Staleness | null;
  ratioToBestPeer?: number | null;
}

interface Run {
  cores: number;
  connections: number;
  seconds: number;
  rows: Row[];
}

const whole = (number: number) => Math.round(number).toLocaleString("en-US");
const total = (parts: Record<string, number>) => sum(Object.values(parts));

const COLUMNS: Record<string, (row: Row) => string> = {
  workload: (row) => row.workload,
  headers: (row) => row.headers,
  server: (row) => row.server,
  "req/s": (row) => whole(row.requestsPerSecond),
  "vs best peer": (row) => (row.ratioToBestPeer ? `${row.ratioToBestPeer.toFixed(2)}x` : "-"),
  "p50 ms": (row) => row.p50Ms.toFixed(1),
  "p99 ms": (row) => row.p99Ms.toFixed(1),
  errors: (row) => whole(row.errors),
  "CPU µs/req": (row) => whole(total(row.cpuMicrosecondsPerRequest)),
  "server, Redis, PostgreSQL": (row) =>
    Object.values(row.cpuMicrosecondsPerRequest).map(whole).join(", "),
  "server MB": (row) => whole(row.residentMegabytes.server),
  "all MB": (row) => whole(total(row.residentMegabytes)),
  "wire KB": (row) => (row.bytesPerReply / 1000).toFixed(1),
  stale: ({ staleness }) => (staleness ? `${staleness.stale}/${staleness.reads}` : "-"),
  "other load": (row) => `${whole(100 * row.otherLoad)}%`,
};

export function withRatios(rows: Row[], isPeer: (server: string) => boolean) {
  return rows.map((row) => {
    const peers = rows.filter(
      ({ workload, headers, server }) =>
        workload === row.workload && headers === row.headers && isPeer(server),
    );
    const best = Math.max(...peers.map((peer) => peer.requestsPerSecond));
    return { ...row, ratioToBestPeer: peers.length > 0 ? row.requestsPerSecond / best : null };
  });
}

function table(rows: Row[]) {
  const columns = Object.entries(COLUMNS).map(([title, cell], i) => {
    const cells = [title, ...rows.map(cell)];
    const width = Math.max(...cells.map((text) => text.length));
    const isName = i < 3;
    const [head, ...body] = cells.map((text) =>
      isName ? text.padEnd(width) : text.padStart(width),
    );
    return [head, (isName ? "" : ":").padStart(width, "-"), ...body];
  });
  return columns[0].map((_, line) => `| ${columns.map((column) => column[line]).join(" | ")} |`);
}

function notes(rows: Row[]) {
  const lines = new Set<string>();
  for (const { server, workload, staleness, errors, firstError } of rows) {
    if (errors > 0) lines.add(`${server}, first error in ${workload}: ${firstError}`);
    if (staleness && staleness.stale > 0) {
      const counts = Object.entries(staleness.byWrite).map(([kind, count]) => `${kind} ${count}`);
      lines.add(`${server}, stale reads by write: ${counts.join(", ")}`);
    }
  }
  return lines;
}

export const format = ({ cores, connections, seconds, rows }: Run) =>
  [
    `${cores} cores, ${connections} connections, ${seconds} s a row`,
    "",
    ...table(rows),
    "",
    ...notes(rows),
  ].join("\n");
