// Retakes the pictures in docs/images: `npm run screenshots`.

import { expect } from "vitest";
import { Caller, PASSWORD } from "./support/api";
import { keepToken } from "./support/browser";
import { test } from "./support/fixtures";
import { GraphiQL } from "./support/graphiql";
import { inRepository } from "./support/paths";
import { drawPicture } from "./support/pictures";
import { listedPaths } from "./support/site";

test("the front page", async ({ api, deployment, page, site }) => {
  const { signIn } = await api.request<{ signIn: { token: string } }>(
    `mutation { signIn(input: { handle: "ada", password: "${PASSWORD}" }) { token } }`,
  );
  await deployment.command("user", "role", "ada", "admin");
  const ada = new Caller(api.origin, signIn.token);
  await ada.mutate('updateSite(input: { name: "The Tide Table" })');
  for (const [index, article] of (await api.list("articles(first: 3)")).entries()) {
    await ada.edit(article, {
      coverUrl: await ada.upload(await drawPicture(page, 170 + 80 * index, 1200)),
    });
  }
  await keepToken(page, site, signIn.token);
  await page.goto(site);
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  await expect.poll(() => listedPaths(page)).toHaveLength(10);

  await page.locator(".lead .cover").evaluate((it: HTMLImageElement) => it.decode());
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
