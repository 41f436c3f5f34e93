import { graphqlSync, type FormattedExecutionResult } from "graphql";
import { expect } from "vitest";
import { Documents, MISTAKES } from "./support/documents";
import { test } from "./support/fixtures";
import { rootOf } from "./support/model";
import { readSchema } from "./support/schema";

/** What both must agree on, as text so that the order of keys counts. A refusal has no `data`. */
const essence = ({ data, errors = [] }: FormattedExecutionResult) =>
  data === undefined ? "refused" : JSON.stringify([data, errors.map(({ path }) => path)]);

test("random documents get the verdict, data and error paths of graphql-js", async ({
  deployment,
}) => {
  const [schema, rootValue] = [readSchema("schema.graphql"), rootOf(await deployment.exported())];
  const origin = await deployment.serve({ maxCost: 1e12 });
  const documents = new Documents(Number(process.env.FRESHET_TEST_SEED ?? 1));
  const seen = { refused: 0, failed: 0, whole: 0 };

  for (let round = 0; round < 800; round++) {
    const mistake = round % 4 === 0 ? MISTAKES[(round / 4) % MISTAKES.length] : undefined;
    const { query, variables } = documents.next(mistake);
    const expected = graphqlSync({ schema, rootValue, source: query, variableValues: variables });
    const response = await fetch(`${origin}/graphql`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ query, variables }),
    });

    const actual = (await response.json()) as FormattedExecutionResult;
    const story = `${query}\n${JSON.stringify([variables, expected.errors, actual.errors])}`;
    expect(essence(actual), story).toBe(essence(expected));
    seen[expected.data === undefined ? "refused" : expected.errors ? "failed" : "whole"]++;
  }

  expect(Math.min(...Object.values(seen))).toBeGreaterThan(100);
});
