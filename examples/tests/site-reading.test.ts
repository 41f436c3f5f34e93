import { expect } from "vitest";
import { test } from "./support/fixtures";
import { listedPaths, pathOf, scrollToEnd } from "./support/site";

test("endless scroll neither repeats nor skips while articles are published and deleted", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Author");
  for (let number = 1; number <= 45; number++) await author.publish(`Tide table ${number}`);
  const expected = await api.list("articles(first: 60)");
  const at = (index: number) => expected[index] ?? expect.unreachable();
  await page.goto(site);

  for (const shown of [10, 20, 30, 40]) {
    await expect.poll(() => listedPaths(page)).toEqual(expected.slice(0, shown).map(pathOf));

    // Paging by offset would repeat after the first kind of change, and skip after the second.
    const publications = shown % 20 === 0 ? 1 : 4;
    for (let count = 0; count < publications; count++) await author.publish("Breaking");
    await author.delete(at(shown - 5));
    // The article that the cursor points at, and the one that would have come next.
    await author.delete(at(shown - 1));
    await author.delete(at(shown));
    expected.splice(shown, 1);

    await scrollToEnd(page);
  }

  await expect.poll(() => listedPaths(page)).toEqual(expected.slice(0, 50).map(pathOf));
});

test("endless scroll offers another try when a page fails", async ({ api, page, site }) => {
  await page.goto(site);
  await expect.poll(() => listedPaths(page)).toHaveLength(10);
  await page.route("**/graphql", (route) => route.fulfill({ status: 502 }), { times: 1 });

  await scrollToEnd(page);
  expect(await page.getByRole("alert").textContent()).toContain("502");
  await page.getByRole("button", { name: "Try again" }).click();

  await expect
    .poll(() => listedPaths(page))
    .toEqual((await api.list("articles(first: 20)")).map(pathOf));
});

test("trending ranks the chosen period", async ({ api, page, site }) => {
  const ranking = await api.list("trending(period: ALL_TIME, first: 20)");
  await page.goto(`${site}/trending`);

  await page.getByRole("link", { name: "All time" }).click();

  await expect.poll(() => listedPaths(page)).toEqual(ranking.map(pathOf));
});

test("the archive has numbered pages", async ({ api, page, site }) => {
  const { archiveMonths } = await api.request<{
    archiveMonths: { month: string; articleCount: number }[];
  }>("{ archiveMonths { month articleCount } }");
  const { month } =
    archiveMonths.findLast(({ articleCount }) => articleCount > 10) ?? expect.unreachable();
  const articles = await api.list(`archive(from: "${month}", first: 20)`);
  await page.goto(`${site}/archive`);

  await page.locator(`a[href="/archive/${month}"]`).click();
  await expect.poll(() => listedPaths(page)).toEqual(articles.slice(0, 10).map(pathOf));
  await page
    .getByRole("navigation", { name: "Pages" })
    .getByRole("link", { name: "2", exact: true })
    .click();

  await expect.poll(() => listedPaths(page)).toEqual(articles.slice(10).map(pathOf));
});

test("search finds an article by a word of its body", async ({ api, page, site }) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Birds of the estuary", "A whimbrel flew by.");
  await page.goto(site);

  await page.getByRole("searchbox").fill("whimbrel");
  await page.keyboard.press("Enter");

  await expect.poll(() => listedPaths(page)).toEqual([pathOf(article)]);
});

test("a tag leads to its articles", async ({ api, page, site }) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Sharp notes", "Some words.", ["f#/缓存"]);
  await page.goto(site + pathOf(article));

  await page.getByRole("link", { name: "f#/缓存" }).click();

  await expect.poll(() => listedPaths(page)).toEqual([pathOf(article)]);
});

test("a page that was left is fresh on return", async ({ api, page, site }) => {
  const author = await api.signUp("Author");
  await page.goto(site);
  await page.locator("article h2 a").first().click();
  await page.getByRole("region", { name: "Comments" }).waitFor();
  const article = await author.publish("While you were reading");

  await page.getByRole("link", { name: "Latest" }).click();

  await expect.poll(() => listedPaths(page)).toContain(pathOf(article));
});

test("a missing article is said to be missing", async ({ page, site }) => {
  await page.goto(`${site}/articles/no-such-article`);

  expect(await page.getByRole("heading").textContent()).toBe("There is no such page");
});

test("a hostile article or comment runs no script", async ({ api, page, site }) => {
  const script = "document.documentElement.dataset.attacked='yes'";
  const hostile = [
    "Still **readable**.",
    `<script>${script}</script>`,
    `<img src="/missing.png" onerror="${script}">`,
    `<svg onload="${script}"><script>${script}</script></svg>`,
    `<iframe srcdoc="<script>parent.${script}</script>"></iframe>`,
    `<details open ontoggle="${script}"><summary>Open</summary></details>`,
    `<math><mtext><table><mglyph><style><img src="/missing.png" onerror="${script}"></style></table></math>`,
    `<a href="JaVaScRiPt:${script}">HTML link</a>`,
    `[Markdown link](javascript:${script})`,
  ].join("\n\n");
  const author = await api.signUp("Author");
  const article = await author.publish(`<img src="/missing.png" onerror="${script}">`, hostile);
  await author.comment(article, hostile);

  await page.goto(site + pathOf(article));
  await expect
    .poll(() => page.locator(".prose strong").allTextContents())
    .toEqual(["readable", "readable"]);
  await page.waitForFunction(() => [...document.images].every((image) => image.complete));
  for (const link of await page
    .locator(".prose")
    .getByText(/(HTML|Markdown) link/)
    .all())
    await link.click();

  expect(await page.locator("html").getAttribute("data-attacked")).toBeNull();
  expect(
    await page
      .locator("main")
      .locator("script, iframe, [onerror], [onload], [ontoggle], [href^='javascript:' i]")
      .count(),
  ).toBe(0);
});
