// `npm run generate` has run both generators on schema.graphql, and the type checker has accepted
// their output. These tests show that a running server yields the same output.

import { cp, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { printSchema } from "graphql";
import { expect } from "vitest";
import { test } from "./support/fixtures";
import { inRepository } from "./support/paths";
import { run } from "./support/processes";
import { introspect } from "./support/schema";

test("GraphQL Code Generator makes the same types from introspection", async ({
  api,
  deployment,
}) => {
  const recipe = inRepository("examples/apollo");
  const copy = join(deployment.folder, "apollo");
  await cp(recipe, copy, { recursive: true, filter: (path) => !path.endsWith("__generated__") });
  await symlink(inRepository("examples/node_modules"), join(deployment.folder, "node_modules"));
  const types = (folder: string) => readFile(join(folder, "src/__generated__/graphql.ts"), "utf8");

  await run("graphql-codegen", {
    cwd: copy,
    env: { ...process.env, FRESHET_SCHEMA: `${api.origin}/graphql` },
  });

  expect(await types(copy)).toContain("export type LatestArticlesQuery");
  expect(await types(copy)).toBe(await types(recipe));
});

test("relay-compiler makes the same artifacts from introspection", async ({ api, deployment }) => {
  const copy = join(deployment.folder, "examples/site");
  await cp(inRepository("examples/site"), copy, { recursive: true });
  await writeFile(join(deployment.folder, "schema.graphql"), printSchema(await introspect(api)));

  // With --validate it fails if it would change any artifact.
  const { stdout } = await run("relay-compiler", ["--validate"], { cwd: copy });

  expect(stdout).toContain("Compilation completed");
});
