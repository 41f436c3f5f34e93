import type { Request } from "../driver/client.js";
import { seeded, weighted, zipf, type Random } from "../driver/random.js";
import { asConnectionFilter, asWhere, type Bar } from "./filters.js";

export const ORGANISATIONS = 1000;
export const PROJECTS = 4 * ORGANISATIONS;
export const PEOPLE = 10 * ORGANISATIONS;
const ACTIVE = ["open", "review"];
const ORDERS = ["UPDATED_AT_DESC", "PRIORITY_DESC"];

const CARD = "rowId title status priority updatedAt";

/** Each server's documents for the same pages. Aliases make the answers nearly alike. */
export const DIALECTS = {
  freshet: {
    project: "project",
    filter: asWhere,
    order: (order: string) => order,
    list: `query($id: Int!, $filter: IssueWhere, $order: IssueOrder) { project(rowId: $id) { name
      issues(first: 20, where: $filter, orderBy: $order) { totalCount nodes { ${CARD} assignee { name } } } } }`,
    dashboard: `query($id: Int!, $filter: IssueWhere) { project(rowId: $id) { name issues(where: $filter) { totalCount
      groups(by: [STATUS]) { key { status } count sum { estimate } }
      loads: groups(by: [ASSIGNEE_ID]) { key { assigneeId } count } } } }`,
  },
  postgraphile: {
    project: "projectByRowId",
    filter: asConnectionFilter,
    order: (order: string) => [order, "PRIMARY_KEY_DESC"],
    list: `query($id: Int!, $filter: IssueFilter, $order: [IssueOrderBy!]) { project: projectByRowId(rowId: $id) { name
      issues: issuesByProjectId(first: 20, filter: $filter, orderBy: $order) { totalCount nodes { ${CARD} assignee: personByAssigneeId { name } } } } }`,
    dashboard: `query($id: Int!, $filter: IssueFilter) { project: projectByRowId(rowId: $id) { name
      issues: issuesByProjectId(filter: $filter) { totalCount
      groups: groupedAggregates(groupBy: [STATUS]) { keys count: distinctCount { rowId } sum { estimate } }
      loads: groupedAggregates(groupBy: [ASSIGNEE_ID]) { keys count: distinctCount { rowId } } } } }`,
  },
};

export type Dialect = (typeof DIALECTS)[keyof typeof DIALECTS];

const upTo = (count: number) => Array.from({ length: count }, (_, place) => place + 1);

/** An organisation by Zipf's law, and then one of its projects. */
export function popularProjects(random: Random) {
  const [organisation, project] = [zipf(random, upTo(ORGANISATIONS)), zipf(random, upTo(4))];
  return () => 4 * (organisation() - 1) + project();
}

/** Eight kinds of bar by Zipf's law, as are the people, labels and words in them: 30 bars for each project. */
function popularBars(random: Random) {
  const [person, label] = [zipf(random, upTo(10)), zipf(random, upTo(6))];
  const word = zipf(random, [
    "login",
    "slow",
    "search",
    "export",
    "timeout",
    "upload",
    "theme",
    "inbox",
    "filter",
  ]);
  const kind = zipf<(organisation: number) => Bar>(random, [
    () => ({ statuses: ACTIVE }),
    (organisation) => ({ statuses: ACTIVE, assignee: 10 * organisation + person() }),
    () => ({ statuses: ["backlog"] }),
    () => ({ statuses: ACTIVE, assignee: null }),
    (organisation) => ({ statuses: ACTIVE, label: 6 * organisation + label() }),
    () => ({ text: word() }),
    () => ({ updatedFrom: "2025-12-01T00:00:00" }),
    () => ({ statuses: ACTIVE, dueBefore: "2026-04-01" }),
  ]);
  return (project: number) => kind()(Math.floor((project - 1) / 4));
}

/** Four filter bars to each dashboard. With `isNew`, that request's filter is one that no other has. */
export function* reads(
  dialect: Dialect,
  count: number,
  isNew: (place: number) => boolean = () => false,
): Generator<Request> {
  const random = seeded(1);
  const [project, bar, order] = [
    popularProjects(random),
    popularBars(random),
    zipf(random, ORDERS),
  ];
  const isDashboard = weighted(random, [
    [4, false],
    [1, true],
  ]);
  for (let place = 0; place < count; place++) {
    const [id, summarises] = [project(), isDashboard()];
    const chosen: Bar = summarises ? { statuses: ["backlog", ...ACTIVE] } : bar(id);
    if (isNew(place))
      chosen.updatedFrom = new Date(Date.UTC(2025, 0, 1) + 1000 * place).toISOString().slice(0, 19);
    const variables = {
      id,
      filter: dialect.filter(chosen),
      order: summarises ? undefined : dialect.order(order()),
    };
    const query = (summarises ? dialect.dashboard : dialect.list).replace(/\s+/g, " ");
    yield { body: JSON.stringify({ query, variables }) };
  }
}

const FIRST_ARRIVAL = 1000;
const arrival = (dialect: Dialect, person: number) =>
  JSON.stringify({
    query: `{ ${dialect.project}(rowId: ${1 + 4 * Math.floor(person / 10)}) { name } }`,
  });

/** The same reads, each by any of the people who may read its project. One in 100 is by someone who may not. */
export function* signedIn(dialect: Dialect, count: number): Generator<Request> {
  const random = seeded(3);
  let place = 0;
  for (const { body } of reads(dialect, count)) {
    const project = Number(/"id":(\d+)/.exec(body)?.[1]) - 1;
    const [first, readers] =
      random() < 0.01 ? [0, PEOPLE] : [10 * Math.floor(project / 4), project % 4 === 3 ? 4 : 10];
    // During the warm-up, each person signs in once.
    const arriving = place++ - FIRST_ARRIVAL;
    if (arriving >= 0 && arriving < PEOPLE)
      yield { body: arrival(dialect, arriving), viewer: arriving };
    else yield { body, viewer: first + Math.floor(readers * random()) };
  }
}

interface Group {
  key?: Record<string, unknown>;
  keys?: unknown[];
  count: number | { rowId: string };
  sum?: { estimate: string | null };
}

/** Gives both servers' answers one form: they spell times and groups differently, and order groups differently. */
export function normalised(data: unknown): unknown {
  const group = ({ key, keys, count, sum }: Group) =>
    [
      (keys ?? Object.values(key ?? {})).map(String),
      typeof count === "number" ? count : count.rowId,
      Number(sum?.estimate ?? 0),
    ].join();
  return JSON.parse(JSON.stringify(data), (name, value) => {
    if (name === "updatedAt") return Date.parse(`${value}Z`);
    return name === "groups" || name === "loads" ? value.map(group).sort() : value;
  });
}
