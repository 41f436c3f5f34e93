import { cpuMicroseconds, machineTime, residentMegabytes, sum } from "./usage.js";
import { replay } from "./wrk.js";
import type { HeaderSet } from "./headers.js";
import type { Target } from "./stage.js";

// V8 and the caches settle after a number of requests, however long the machine takes to serve them.
const WARM_REQUESTS = 100_000;
const WARM_SLICES = 12;
const SLICE_SECONDS = 2;
// Each turn has the same requests for every server, and none that have warmed it or were in another turn.
const TIMED_FROM = 500_000;
export const TURN_REQUESTS = 250_000;

export type Figures = ReturnType<typeof summarise>;
type Turn = Awaited<ReturnType<typeof time>>;

const mapValues = <T, U>(object: Record<string, T>, f: (value: T, key: string) => U) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, f(value, key)]));

/** Times each set of headers for `seconds`, in two turns. The order is mirrored, so warming favours none. */
export async function measure(target: Target, script: string, sets: HeaderSet[], seconds: number) {
  await warm(target, script, sets);
  const turns: Turn[] = [];
  for (const headers of [...sets, ...sets.toReversed()]) {
    const from = TIMED_FROM + turns.length * TURN_REQUESTS;
    turns.push(await time(target, script, headers, from, Math.ceil(seconds / 2)));
  }
  return sets.map((set) =>
    summarise(
      target,
      turns.filter(({ headers }) => headers === set),
    ),
  );
}

async function warm(target: Target, script: string, sets: HeaderSet[]) {
  let served = 0;
  const isCold = (slice: number) => slice < sets.length || served < WARM_REQUESTS;
  for (let slice = 0; slice < WARM_SLICES && isCold(slice); slice++) {
    const headers = sets[slice % sets.length];
    served += (await replay(target, script, headers, served, SLICE_SECONDS)).requests;
  }
}

async function time(
  target: Target,
  script: string,
  headers: HeaderSet,
  from: number,
  seconds: number,
) {
  const clocks = (): Record<string, number> => ({
    ...machineTime(),
    ...mapValues(target.processes, ({ pid }) => cpuMicroseconds(pid)),
  });
  const before = clocks();
  const run = await replay(target, script, headers, from, seconds);
  const spent = mapValues(clocks(), (time, key) => time - before[key]);
  if (run.requests === 0 || spent.server < 0)
    throw target.processes.server.failure("stopped answering");
  return { ...run, headers, spent };
}

function summarise({ processes }: Target, turns: Turn[]) {
  const total = (of: (turn: Turn) => number) => sum(turns.map(of));
  const spent = (clock: string) => total((turn) => turn.spent[clock]);
  const requests = total((turn) => turn.requests);
  const cpu = mapValues(processes, (_, part) => spent(part));
  return {
    headers: turns[0].headers,
    requestsPerSecond: requests / total((turn) => turn.seconds),
    p50Ms: Math.max(...turns.map((turn) => turn.p50Ms)),
    p99Ms: Math.max(...turns.map((turn) => turn.p99Ms)),
    requests,
    errors: total((turn) => turn.errors),
    firstError: turns.find((turn) => turn.errors > 0)?.firstError,
    bytesPerReply: total((turn) => turn.bytes) / requests,
    cpuMicrosecondsPerRequest: mapValues(cpu, (time) => time / requests),
    residentMegabytes: mapValues(processes, ({ pid }) => residentMegabytes(pid)),
    driverLoad: spent("driver") / spent("total"),
    otherLoad:
      Math.max(0, spent("busy") - spent("driver") - sum(Object.values(cpu))) / spent("total"),
  };
}
