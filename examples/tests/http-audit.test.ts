import { auditServer } from "graphql-http";
import { expect } from "vitest";
import { test } from "./support/fixtures";

test("passes every audit of GraphQL over HTTP, the optional ones too", async ({ api }) => {
  const results = await auditServer({ url: `${api.origin}/graphql` });

  const findings = results.flatMap((result) =>
    result.status === "ok"
      ? []
      : [`${result.status} ${result.id}: ${result.name}: ${result.reason}`],
  );
  expect(findings).toEqual([]);
  expect(results.length).toBeGreaterThanOrEqual(60);
});
