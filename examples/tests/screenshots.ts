// Retakes the pictures in docs/images: `npm run screenshots`.

import { expect } from "vitest";
import { PASSWORD } from "./support/api";
import { keepToken } from "./support/browser";
import { test } from "./support/fixtures";
import { GraphiQL } from "./support/graphiql";
import { inRepository } from "./support/paths";
import { listedPaths } from "./support/site";

test("the front page", async ({ api, page, site }) => {
  const { signIn } = await api.request<{ signIn: { token: string } }>(
    `mutation { signIn(input: { handle: "ada", password: "${PASSWORD}" }) { token } }`,
  );
  await keepToken(page, site, signIn.token);
  await page.goto(site);
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  await expect.poll(() => listedPaths(page)).toHaveLength(10);

  await page.screenshot({ path: inRepository("docs/images/site.png") });
});

test("GraphiQL with the trace of a query after an edit", async ({ api, page }) => {
  const graphiql = await GraphiQL.open(page, api.origin);
  for (const operation of ["SignUp", "Publish", "CacheTrace", "EditArticle", "CacheTrace"]) {
    expect((await graphiql.run(operation)).errors).toBeUndefined();
  }
  await page.mouse.move(0, 0);

  await page.screenshot({ path: inRepository("docs/images/graphiql.png") });
});
