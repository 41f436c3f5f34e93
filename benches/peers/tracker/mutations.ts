// The tracker's writes as its members would send them, to either server.
import type { Request } from "../driver/client.js";
import { seeded, weighted } from "../driver/random.js";
import type { Target } from "../driver/stage.js";
import { DIALECTS, PROJECTS, popularProjects, signedIn, type Dialect } from "./reads.js";
import { ISSUES_EACH, KINDS, type Kind } from "./writer.js";

const READS_FOR_EACH = 19;
const WARMING = 1000;
const TIMED = 1000;
const STATUSES = ["backlog", "open", "review", "done"];
const CARD = "{ rowId title status priority updatedAt }";

const update = (type: string, column: string) =>
  `mutation($issue: Int!, $value: ${type}, $now: Datetime) {
    updateIssueByRowId(input: { rowId: $issue, issuePatch: { ${column}: $value, updatedAt: $now } }) { issue ${CARD} } }`;

/** PostGraphile has no presets, so its client sends the author and the time. */
const OF_POSTGRAPHILE: Record<Kind, string> = {
  move: update("String", "status"),
  describe: update("String", "description"),
  comment: `mutation($issue: Int!, $value: String!, $person: Int!, $now: Datetime!) {
    createComment(input: { comment: { issueId: $issue, body: $value, authorId: $person, createdAt: $now } }) { comment { rowId body } } }`,
  report: `mutation($project: Int!, $value: String!, $person: Int!, $now: Datetime!) {
    createIssue(input: { issue: { projectId: $project, title: $value, status: "open", reporterId: $person, createdAt: $now, updatedAt: $now } }) {
      issue ${CARD} } }`,
};

const OF_FRESHET: Record<Kind, string> = {
  move: `mutation($id: ID!, $value: String) { updateIssue(id: $id, set: { status: $value }) { node ${CARD} } }`,
  describe: `mutation($id: ID!, $value: String) { updateIssue(id: $id, set: { description: $value }) { node ${CARD} } }`,
  comment: `mutation($issue: Int!, $value: String!) { createComment(input: { issueId: $issue, body: $value }) { node { rowId body } } }`,
  report: `mutation($project: Int!, $value: String!) { createIssue(input: { projectId: $project, title: $value, status: "open" }) { node ${CARD} } }`,
};

/** As data.sql decides it. */
const isDeleted = (issue: number) =>
  (issue - 1) % 4 === 2 && ((7 * (issue - 1) ** 2 + 101 * (issue - 1)) % 1_000_033) % 23 === 0;

/** They fall most on the projects that are read most, each by someone who may read its project. */
function* mutations(dialect: Dialect): Generator<Request, never> {
  const random = seeded(4);
  const [popular, kind] = [popularProjects(random), weighted(random, KINDS)];
  const documents = dialect === DIALECTS.freshet ? OF_FRESHET : OF_POSTGRAPHILE;
  for (let nth = 0; ; nth++) {
    const [name, project] = [kind(), popular()];
    const issue = project + PROJECTS * Math.floor(ISSUES_EACH * random());
    const viewer = 10 * Math.floor((project - 1) / 4) + Math.floor(4 * random());
    const variables = {
      id: `Issue:${issue}`,
      issue,
      project,
      person: viewer + 1,
      value: name === "move" ? STATUSES[nth % 4] : `Seen in build ${nth}`,
      now: new Date(Date.UTC(2027, 0, 1) + 1000 * nth).toISOString().slice(0, 19),
    };
    const query = documents[name].replace(/\s+/g, " ");
    if (!isDeleted(issue))
      yield { body: JSON.stringify({ query, variables }), viewer, write: true };
  }
}

/** The signed-in reads, with every twentieth request a mutation. */
export function* withMutations(dialect: Dialect, count: number): Generator<Request> {
  const [reads, writes] = [signedIn(dialect, count), mutations(dialect)];
  for (let place = 0; place < count; place++)
    yield place % (READS_FOR_EACH + 1) === READS_FOR_EACH
      ? writes.next().value
      : reads.next().value;
}

/** The median milliseconds of one mutation on an open connection, with nothing else running. */
export async function timeLoneMutation({ url, tokens }: Target, dialect: Dialect) {
  const [writes, times] = [mutations(dialect), [] as number[]];
  while (times.length < WARMING + TIMED) {
    const { body, viewer = 0 } = writes.next().value;
    const headers = {
      "content-type": "application/json",
      authorization: `Bearer ${tokens[viewer]}`,
    };
    const began = performance.now();
    const reply = await (await fetch(url, { method: "POST", headers, body })).text();
    times.push(performance.now() - began);
    if (reply.includes('"errors"')) throw new Error(`${body} got ${reply}`);
  }
  return times.slice(WARMING).toSorted((a, b) => a - b)[TIMED >> 1];
}
