// The way of docs/your-database.md, from a database to a typed client.

import { mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buildSchema, validateSchema } from "graphql";
import { expect, onTestFinished } from "vitest";
import { FRESHET } from "./support/deployment";
import { test } from "./support/fixtures";
import { inRepository } from "./support/paths";
import { run, startServer } from "./support/processes";

const SHOP = `
  CREATE TABLE maker (id INTEGER PRIMARY KEY, "Full Name" TEXT NOT NULL, logo BLOB, facts JSON);
  CREATE TABLE item (code TEXT PRIMARY KEY, maker_id INT REFERENCES maker, price DECIMAL NOT NULL);
  CREATE INDEX by_price ON item (maker_id, price)`;

const RELAY_SOURCE = `
  graphql\`fragment Maker_items on Maker @refetchable(queryName: "MakerItemsQuery")
    @argumentDefinitions(count: { type: "Int", defaultValue: 10 }, cursor: { type: "String" }) {
    items(first: $count, after: $cursor, orderBy: PRICE_DESC) @connection(key: "Maker_items") {
      edges { node { code price } }
    }
  }\`;`;

test("Relay's compiler and GraphQL Code Generator accept the schema of a database", async ({
  deployment,
}) => {
  const cwd = join(deployment.folder, "shop");
  await mkdir(join(cwd, "src"), { recursive: true });
  await symlink(inRepository("examples/node_modules"), join(cwd, "node_modules"));
  const save = (name: string, text: string) => writeFile(join(cwd, name), text);
  const freshet = async (...args: string[]) =>
    (await run(FRESHET, [...args, "--database-url=shop.db"], { cwd })).stdout;
  await run("sqlite3", ["shop.db", SHOP], { cwd });
  await save("freshet.toml", await freshet("reflect", "--public"));
  const schema = await freshet("schema", "--tables=freshet.toml");
  await save("schema.graphql", schema);
  expect(validateSchema(buildSchema(schema))).toEqual([]);

  await save("src/Maker.ts", RELAY_SOURCE);
  const relay = { src: "src", schema: "schema.graphql", language: "typescript" };
  await save("relay.config.json", JSON.stringify(relay));
  await run("relay-compiler", [], { cwd });
  const paging = await readFile(join(cwd, "src/__generated__/MakerItemsQuery.graphql.ts"), "utf8");
  expect(paging).toContain("node(id: $id)");

  await save("makers.graphql", "query Makers { makers { nodes { fullName logo facts } } }");
  const generates = { "typed/": { preset: "client" } };
  const codegen = { schema: "schema.graphql", documents: "makers.graphql", generates };
  await save("codegen.json", JSON.stringify(codegen));
  await run("graphql-codegen", [], { cwd });
  expect(await readFile(join(cwd, "typed/graphql.ts"), "utf8")).toContain("fullName: string");
});

const BOARD_QUERY = `
  query Board($where: IssueWhere!, $after: String) {
    issues(where: $where, orderBy: PRIORITY_DESC, thenBy: [UPDATED_AT_DESC], first: 7, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { rowId status priority }
      aggregate { count }
    }
  }`;

const BOARD_CLIENT = `
  import { Client, fetchExchange } from "@urql/core";
  import { BoardDocument, type BoardQuery, type BoardQueryVariables } from "./typed/graphql";

  const where: BoardQueryVariables["where"] = {
    projectId: { _eq: 1 },
    status: { _in: ["open", "review"] },
    _or: [{ assigneeId: { _isNull: true } }, { labels: { _some: { name: { _eq: "bug" } } } }],
  };
  // @ts-expect-error A number has no text to search.
  export const mistake: BoardQueryVariables["where"] = { priority: { _contains: "1" } };

  export async function readAll(url: string) {
    const client = new Client({ url, exchanges: [fetchExchange], fetchOptions: { headers: { authorization: "Token token-5" } } });
    const pages: BoardQuery["issues"][] = [];
    do {
      const after = pages.at(-1)?.pageInfo.endCursor;
      const { data, error } = await client.query(BoardDocument, { where, after });
      if (!data) throw error;
      pages.push(data.issues);
    } while (pages.at(-1)?.pageInfo.hasNextPage);
    return pages;
  }`;

const RELAY_BOARD = `
  graphql\`fragment Board_issues on Project @refetchable(queryName: "BoardIssuesQuery")
    @argumentDefinitions(count: { type: "Int" }, cursor: { type: "String" }, where: { type: "IssueWhere" }) {
    issues(first: $count, after: $cursor, where: $where, thenBy: [DUE_ON_ASC]) @connection(key: "Board_issues") {
      groups(by: [STATUS]) { key { status } count }
      edges { node { title } }
    }
  }\`;`;

interface BoardPage {
  nodes: { rowId: number }[];
  aggregate: { count: number };
}

test("a typed client filters and pages the tracker that scripts/tracker serves", async ({
  deployment,
}) => {
  const cwd = join(deployment.folder, "tracker");
  await mkdir(join(cwd, "src"), { recursive: true });
  await symlink(inRepository("examples/node_modules"), join(cwd, "node_modules"));
  const save = (name: string, text: string) => writeFile(join(cwd, name), text);
  const script = [
    `FRESHET_BINARY=${FRESHET}`,
    inRepository("scripts/tracker"),
    "--listen=127.0.0.1:0",
  ];
  const server = await startServer("env", script, /http:\/\/127\.0\.0\.1:\d+/);
  onTestFinished(() => server.stop());
  const [database = ""] = /\S+tracker\.db/.exec(server.output()) ?? [];
  const file = inRepository("examples/tracker/freshet.toml");
  await save(
    "schema.graphql",
    (await run(FRESHET, ["schema", "--tables", file, "--database-url", database])).stdout,
  );

  await save("src/Board.ts", RELAY_BOARD);
  await save(
    "relay.config.json",
    JSON.stringify({ src: "src", schema: "schema.graphql", language: "typescript" }),
  );
  await run("relay-compiler", [], { cwd });
  await save("board.graphql", BOARD_QUERY);
  const generates = { "typed/": { preset: "client" } };
  await save(
    "codegen.json",
    JSON.stringify({ schema: "schema.graphql", documents: "board.graphql", generates }),
  );
  await run("graphql-codegen", [], { cwd });
  await save("board.ts", BOARD_CLIENT);
  const options = [
    "--noEmit",
    "--strict",
    "--skipLibCheck",
    "--module",
    "preserve",
    "--target",
    "es2022",
  ];
  await run("tsc", [...options, "board.ts"], { cwd });
  const { readAll } = (await import(join(cwd, "board.ts"))) as {
    readAll: (url: string) => Promise<BoardPage[]>;
  };

  const pages = await readAll(`${server.announced}/graphql`);

  const sql = `SELECT id FROM issue WHERE project_id = 1 AND status IN ('open', 'review')
    AND (assignee_id IS NULL OR id IN (SELECT issue_id FROM issue_label WHERE label_id = 1))
    ORDER BY priority DESC, updated_at DESC, id DESC`;
  const expected = (await run("sqlite3", [database, sql])).stdout.trim().split("\n").map(Number);
  expect(pages.length).toBeGreaterThan(2);
  expect(pages.flatMap((page) => page.nodes.map((node) => node.rowId))).toEqual(expected);
  expect(pages[1]?.aggregate.count).toBe(expected.length);
});
