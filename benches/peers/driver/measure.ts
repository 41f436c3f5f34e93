import { cpuMicroseconds, machineTime, residentMegabytes, sum } from "./usage.js";
import { replay } from "./wrk.js";
import type { Target } from "./stage.js";

// V8 and the caches settle after a number of requests, however long the machine takes to serve them.
const WARM_REQUESTS = 100_000;
const WARM_SLICES = 10;
const SLICE_SECONDS = 3;
// The timed requests are the same for every server, and not those that have just warmed it.
const TIMED_FROM = 500_000;

export type Figures = Awaited<ReturnType<typeof measure>>;

const mapValues = <T, U>(object: Record<string, T>, f: (value: T, key: string) => U) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, f(value, key)]));

async function warm(target: Target, script: string) {
  let served = 0;
  for (let slice = 0; slice < WARM_SLICES && served < WARM_REQUESTS; slice++) {
    served += (await replay(target, script, served, SLICE_SECONDS)).requests;
  }
  return served;
}

export async function measure(target: Target, script: string, seconds: number) {
  const warmingRequests = await warm(target, script);

  const clocks = (): Record<string, number> => ({
    ...machineTime(),
    ...mapValues(target.processes, ({ pid }) => cpuMicroseconds(pid)),
  });
  const before = clocks();
  const run = await replay(target, script, TIMED_FROM, seconds);
  const spent = mapValues(clocks(), (time, key) => time - before[key]);

  const cpu = mapValues(target.processes, (_, part) => spent[part]);
  if (run.requests === 0 || cpu.server < 0)
    throw target.processes.server.failure("stopped answering");
  return {
    requestsPerSecond: run.requests / run.seconds,
    p50Ms: run.p50Ms,
    p99Ms: run.p99Ms,
    requests: run.requests,
    warmingRequests,
    errors: run.errors,
    firstError: run.firstError,
    bytesPerReply: run.bytes / run.requests,
    cpuMicrosecondsPerRequest: mapValues(cpu, (time) => time / run.requests),
    residentMegabytes: mapValues(target.processes, ({ pid }) => residentMegabytes(pid)),
    driverLoad: spent.driver / spent.total,
    otherLoad: Math.max(0, spent.busy - spent.driver - sum(Object.values(cpu))) / spent.total,
  };
}
