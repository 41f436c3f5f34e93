import fs from "node:fs";

// /proc counts in USER_HZ, which is 100 on Linux.
const TICK_MICROSECONDS = 10_000;

export const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

function read(file: string) {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    // A process may end between being listed and being read.
    return "";
  }
}

/** `cpu` includes the children that have ended, so a closed database connection still counts. */
function stat(pid: number | string) {
  const fields = read(`/proc/${pid}/stat`)
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);
  return {
    pid: Number(pid),
    parent: fields[1],
    cpu: sum(fields.slice(11, 15)) * TICK_MICROSECONDS,
  };
}

function tree(root: number) {
  const all = fs.readdirSync("/proc").filter(Number).map(stat);
  const found = all.filter(({ pid }) => pid === root);
  for (const { pid } of found) found.push(...all.filter(({ parent }) => parent === pid));
  return found;
}

export const cpuMicroseconds = (root: number) => sum(tree(root).map(({ cpu }) => cpu));

/** Pss, because Rss would count PostgreSQL's shared buffers once per connection. */
export const residentMegabytes = (root: number) =>
  sum(
    tree(root).map(({ pid }) =>
      Number(read(`/proc/${pid}/smaps_rollup`).match(/^Pss: +(\d+)/m)?.[1] ?? 0),
    ),
  ) / 1024;

/** Microseconds so far: of all cores, of those not idle, and of this process with its ended children. */
export function machineTime() {
  const ticks = read("/proc/stat").split(/\s+/).slice(1, 9).map(Number);
  const [, , , idle, iowait] = ticks;
  const total = sum(ticks) * TICK_MICROSECONDS;
  return {
    total,
    busy: total - (idle + iowait) * TICK_MICROSECONDS,
    driver: stat(process.pid).cpu,
  };
}
