import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { HEADERS, USUAL_HEADERS, type HeaderSet } from "./headers.js";
import { USUAL_WORKLOADS, WORKLOADS, type Workload } from "./workloads.js";

const USAGE =
  "usage: scripts/bench peers [--articles N | --data FILE] [--servers a,b] [--workloads a,b] [--headers a,b] [--seconds N] [--json FILE]";
const SERVERS = [
  "floor",
  "apollo",
  "mercurius",
  "yoga",
  "freshet",
  "freshet-nomemo",
  "freshet-limited",
];

export type Options = ReturnType<typeof parseOptions>;

export function parseOptions() {
  const text = { type: "string" } as const;
  const { values } = parseArgs({
    options: {
      articles: text,
      data: text,
      servers: text,
      workloads: text,
      headers: text,
      seconds: text,
      json: text,
      help: { type: "boolean" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    process.exit(0);
  }
  if (values.articles && values.data) throw new Error("give --articles or --data, not both");
  if (values.json) accessible(path.dirname(values.json), fs.constants.W_OK);
  return {
    servers: choose("--servers", values.servers, SERVERS),
    workloads: choose(
      "--workloads",
      values.workloads,
      Object.keys(WORKLOADS) as Workload[],
      USUAL_WORKLOADS,
    ),
    headers: choose(
      "--headers",
      values.headers,
      Object.keys(HEADERS) as HeaderSet[],
      USUAL_HEADERS,
    ),
    seconds: within("--seconds", Number(values.seconds ?? 10), 1, 600),
    articles: within("--articles", Number(values.articles ?? 100_000), 100, 10_000_000),
    freshet: accessible(process.env.FRESHET_BINARY ?? "target/release/freshet", fs.constants.X_OK),
    data: values.data && accessible(values.data, fs.constants.R_OK),
    json: values.json,
  };
}

function choose<Name extends string>(
  flag: string,
  list: string | undefined,
  known: Name[],
  usual = known,
) {
  const names = (list?.split(",") ?? usual) as Name[];
  if (names.some((name) => !known.includes(name)))
    throw new Error(`${flag} takes ${known.join(", ")}`);
  return names;
}

function within(flag: string, number: number, least: number, most: number) {
  if (Number.isInteger(number) && number >= least && number <= most) return number;
  throw new Error(`${flag} takes ${least} to ${most}`);
}

function accessible(file: string, mode: number) {
  fs.accessSync(file, mode);
  return path.resolve(file);
}
