import { requests, type Workload } from "./workloads.js";
import type { Ask, Request } from "./client.js";
import type { Community } from "./community.js";

export type Sample = { request: Request; data: unknown }[];

const SAMPLE = 150;
// Their text is each server's own choice, so only their type is compared.
const FREE_FORM = new Set(["cursor", "startCursor", "endCursor", "excerpt"]);

/** Asks for the first reads of a workload, and keeps the answers for others to match. */
export async function takeSample(ask: Ask, workload: Workload, community: Community) {
  const sample: Sample = [];
  for (const request of requests(workload, community, workload === "front" ? 1 : SAMPLE)) {
    if (!request.write) sample.push({ request, data: await ask(request) });
  }
  return sample;
}

export const meanBytes = (sample: Sample) =>
  Math.round(
    sample.reduce((sum, { data }) => sum + Buffer.byteLength(JSON.stringify({ data })), 0) /
      sample.length,
  );

export async function verify(name: string, ask: Ask, sample: Sample) {
  for (const pass of ["first", "repeated"]) {
    for (const { request, data } of sample) {
      const found = difference(data, await ask(request), "data");
      if (found)
        throw new Error(
          `${name} disagrees with the sample on a ${pass} read: ${found}\nfor ${request.body}`,
        );
    }
  }
}

function difference(expected: unknown, actual: unknown, path: string): string | null {
  if (!(expected instanceof Object && actual instanceof Object)) {
    const show = (value: unknown) => String(JSON.stringify(value)).slice(0, 200);
    return expected === actual ? null : `${path} is ${show(actual)}, not ${show(expected)}`;
  }
  for (const key of Object.keys({ ...expected, ...actual })) {
    const [one, other]: unknown[] = [Reflect.get(expected, key), Reflect.get(actual, key)];
    if (FREE_FORM.has(key) && typeof one === typeof other) continue;
    const found = difference(one, other, `${path}.${key}`);
    if (found) return found;
  }
  return null;
}
