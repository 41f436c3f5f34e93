import { seeded, weighted } from "../driver/random.js";
import { createPacedWriter } from "../driver/writer.js";
import { PROJECTS, popularProjects } from "./reads.js";

export const ISSUES_EACH = 250;
const FIRST_NEW_ID = 2_000_000;

// Each takes an issue's id and a new id.
const STATEMENTS = {
  move: `UPDATE issue SET updated_at = now(), status = (ARRAY['backlog', 'open', 'review', 'done'])[1 + $2 % 4] WHERE id = $1`,
  describe:
    "UPDATE issue SET updated_at = now(), description = 'Seen again, in build ' || CAST($2 AS INTEGER) WHERE id = $1",
  comment:
    "INSERT INTO comment SELECT $2, id, reporter_id, 'Still so.', now() FROM issue WHERE id = $1",
  report: `INSERT INTO issue (id, project_id, title, status, priority, reporter_id, created_at, updated_at)
    SELECT $2, project_id, title, 'open', priority, reporter_id, now(), now() FROM issue WHERE id = $1`,
};

export type Kind = keyof typeof STATEMENTS;

/** Each with its weight. */
export const KINDS: [number, Kind][] = [
  [3, "move"],
  [1, "describe"],
  [3, "comment"],
  [1, "report"],
];

/** The tracker's own application. It writes most to the projects that are read most. */
export function createWriter(connectionString: string) {
  const random = seeded(2);
  const project = popularProjects(random);
  const kind = weighted(random, KINDS);
  let newId = FIRST_NEW_ID;
  return createPacedWriter(connectionString, () => {
    const [name, issue] = [kind(), project() + PROJECTS * Math.floor(ISSUES_EACH * random())];
    return { name, text: STATEMENTS[name], values: [issue, newId++] };
  });
}
