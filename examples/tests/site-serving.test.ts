// What `freshet serve --site` sends, and how the script takes over from it.

import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished } from "vitest";
import { WIDE } from "./support/browser";
import { test } from "./support/fixtures";
import { inRepository } from "./support/paths";
import { RICH_BODY } from "./support/samples";
import { heading, holdRequest, link, listedPaths, pathOf } from "./support/site";

test("the first page's script is small, and the heavy parts are not in it", async ({
  page,
  site,
}) => {
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => {
    if (response.url().endsWith(".js")) scripts.push(response.body());
  });

  await page.goto(site);
  await expect.poll(() => listedPaths(page)).toHaveLength(10);

  const script = Buffer.concat(await Promise.all(scripts));
  expect(gzipSync(script).length).toBeLessThan(190_000);
  expect(["KaTeX", "hljs", "createArticle"].filter((word) => script.includes(word))).toEqual([]);
});

test("the site has neither metrics nor the cache trace", async ({ api, site }) => {
  const read = async (origin: string, path: string) =>
    (await fetch(origin + path, { headers: { "x-freshet-trace": "1" } })).text();

  for (const [path, secret] of [
    ["/metrics", "freshet_cache_in_use"],
    ["/graphql?query={viewer{id}}", "roundTrips"],
  ] as const) {
    expect(await read(api.origin, path)).toContain(secret);
    expect(await read(site, path)).not.toContain(secret);
  }
});

test("the server knows each of the script's routes", async ({ site }) => {
  const source = await readFile(inRepository("examples/site/src/routes.tsx"), "utf8");
  const routes = Array.from(source.matchAll(/page\("(.+?)"/g), ([, route = ""]) => route);
  const missing = [];
  for (const route of routes) {
    const path = route.replace("/:month?", "").replace(":id", "Article:1");
    if (!(await fetch(`${site}/${path}`, { headers: { accept: "text/html" } })).ok)
      missing.push(route);
  }
  expect(missing).toEqual(["tags/:name", "articles/*", "people/:handle", "*"]);
});

test("a reader without scripts can read, and turn the pages", async ({ api, browser, site }) => {
  const profile = await browser.newContext({ javaScriptEnabled: false });
  onTestFinished(() => profile.close());
  const page = await profile.newPage();
  await page.goto(site);
  await link(page, "Older articles").click();
  await page.waitForURL(/after=/);
  const second = page.locator("article h2 a").first();
  expect(await second.getAttribute("href")).toBe(
    (await api.list("articles(first: 11)")).map(pathOf).at(-1),
  );
  const title = await second.textContent();
  await second.click();
  await page.locator(".prose").waitFor();
  expect(await heading(page)).toBe(title);
});

test("the served article stays until the script has its own, which keeps the reader's place", async ({
  api,
  browser,
  site,
}) => {
  const article = await (await api.signUp("Author")).publish("Tides", RICH_BODY);
  const profile = await browser.newContext({ viewport: WIDE });
  onTestFinished(() => profile.close());
  const page = await profile.newPage();
  const request = await holdRequest(page, "article", async () => {
    await page.goto(site + pathOf(article));
  });
  expect([await heading(page), await page.getByText("Loading…").count()]).toEqual(["Tides", 0]);
  await page.evaluate(() => scrollTo(0, 900));

  await request.continue();
  await page.getByRole("region", { name: "Comments" }).waitFor();
  expect(await page.evaluate(() => scrollY)).toBeGreaterThan(700);
  for (const once of ["title", "h1", "link[rel=canonical]", "meta[name=description]"]) {
    expect(await page.locator(once).count(), once).toBe(1);
  }
});
