import { expect, onTestFinished } from "vitest";
import { keepToken, newProfile, PHONE } from "./support/browser";
import { test } from "./support/fixtures";
import { RICH_BODY } from "./support/samples";
import { alertText, heading, link, listedPaths, pathOf, scrollToEnd } from "./support/site";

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
  expect(await alertText(page)).toContain("The site did not answer.");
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

test("Back returns to the same place in a long list, and the same link", async ({ page, site }) => {
  await page.goto(site);
  for (const shown of [10, 20]) {
    await expect.poll(() => listedPaths(page)).toHaveLength(shown);
    await scrollToEnd(page);
  }
  const title = page.locator("article h2 a").nth(23);
  await title.focus();
  const place = await page.evaluate(() => scrollY);
  await page.keyboard.press("Enter");
  await page.getByRole("region", { name: "Comments" }).waitFor();

  await page.goBack();

  await expect.poll(() => title.evaluate((it) => it === document.activeElement)).toBe(true);
  expect(await page.evaluate(() => scrollY)).toBe(place);
});

test("on a phone, one scroll to the end loads one more page", async ({ page, site }) => {
  await page.setViewportSize(PHONE);
  await page.goto(site);
  await expect.poll(() => listedPaths(page)).toHaveLength(10);

  await scrollToEnd(page);

  await expect.poll(() => listedPaths(page)).toHaveLength(20);
  // Nothing more is loaded while the end is this far below the screen.
  expect((await page.locator(".list-end").boundingBox())?.y).toBeGreaterThan(PHONE.height + 400);
});

test("the keyboard skips past the sidebar to the list, and follows a new page of it", async ({
  page,
  site,
}) => {
  await page.goto(`${site}/archive`);
  await page.waitForURL(/archive\/\d/);
  await page
    .getByRole("navigation", { name: "Months" })
    .getByRole("link", { name: / (1[1-9]|[2-9]\d)$/ })
    .last()
    .click();
  await page.locator("h1:focus").waitFor();
  await page.reload();
  await expect.poll(() => listedPaths(page)).toHaveLength(10);

  await page.keyboard.press("Tab");
  expect(await page.locator(":focus").textContent()).toBe("Skip to the content");
  await page.keyboard.press("Enter");
  await page.locator("h1:focus").waitFor();
  await page.keyboard.press("Tab");
  await page.locator("article h2 a:focus").waitFor();

  await link(page.getByRole("navigation", { name: "Pages" }), "2").press("Enter");
  await page.waitForURL(/page=2/);
  await page.locator("h1:focus").waitFor();
});

test("a long formula, a long name and a member's header fit a phone", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Author");
  await author.mutate(`updateProfile(input: { name: "${"W".repeat(70)}" })`);
  const article = await author.publish("Tides", `Take $\\frac{${"abcdefgh".repeat(12)}}{2}$ here.`);
  await author.comment(article, "Well?");
  await keepToken(page, site, author.token);
  await page.setViewportSize(PHONE);
  for (const path of ["/", `/people/${author.handle}`, pathOf(article)]) {
    await page.goto(site + path);
    await page.getByText("WWW").first().waitFor();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  }
  expect((await page.locator("header").boundingBox())?.height).toBeLessThan(120);
  await page.locator(".katex").waitFor();
  const scrolled = await page.locator(".math-inline").evaluate((formula) => {
    formula.scrollLeft = 100;
    return formula.scrollLeft;
  });
  expect(scrolled).toBe(100);
});

test("code, mathematics, tables and images fit a phone", async ({ api, page, site }) => {
  const article = await (await api.signUp("Author")).publish("Tides", RICH_BODY);
  await page.setViewportSize(PHONE);
  await page.goto(site + pathOf(article));

  await page.locator(".hljs-keyword", { hasText: "def" }).waitFor();
  await expect.poll(() => page.locator(".katex").count()).toBe(2);
  const linesOf = (cell: Element) => {
    const range = document.createRange();
    range.selectNodeContents(cell);
    return range.getClientRects().length;
  };
  expect(await page.locator("td").first().evaluate(linesOf)).toBe(1);
  expect(await page.locator("table").evaluate((it) => it.scrollWidth > it.clientWidth)).toBe(true);
  const image = await page.locator(".prose img").boundingBox();
  expect(image).toMatchObject({ width: 350, height: 350 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
});

test("the contents and a footnote lead to their targets, and Back returns", async ({
  api,
  page,
  site,
}) => {
  const article = await (await api.signUp("Author")).publish("Tides", RICH_BODY);
  await page.goto(site + pathOf(article));
  const isOnScreen = (selector: string) =>
    page.locator(selector).evaluate((it) => {
      const { top } = it.getBoundingClientRect();
      return top >= 0 && top < innerHeight;
    });

  await link(page.getByRole("navigation", { name: "Contents" }), "结论").click();
  await expect.poll(() => isOnScreen(".prose h2:has-text('结论')")).toBe(true);
  await page.locator(".footnote-ref a").click();
  await expect.poll(() => isOnScreen(".footnotes li")).toBe(true);
  await page.goBack();

  await expect.poll(() => isOnScreen(".footnote-ref")).toBe(true);
});

test("a chosen address works, a former one redirects, and neighbours are linked", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Author");
  const [older, article] = [await author.publish("Ebb"), await author.publish("Flow")];
  await keepToken(page, site, author.token);
  await page.goto(site + pathOf(article));
  await link(page, "Edit").click();
  await page.getByLabel("Address").fill("2026/潮汐");
  await page.getByRole("button", { name: "Save" }).click();
  const chosen = `${site}/articles/2026/${encodeURIComponent("潮汐")}`;
  await page.waitForURL(chosen);

  await page.goto(site + pathOf(article));

  await page.waitForURL(chosen);
  await expect.poll(() => page.title()).toBe("Flow · Freshet");
  expect(await page.locator("link[rel=canonical]").getAttribute("href")).toBe(chosen);
  await link(page, "Older Ebb").click();
  await page.waitForURL(site + pathOf(older));
  await link(page, "Newer Flow").waitFor();
});

test("a month's dates are in that month, wherever the reader is", async ({
  api,
  browser,
  site,
}) => {
  const author = await api.signUp("Author");
  await author.request(
    `mutation ($id: ID!) {
      unpublishArticle(id: $id) { article { id } }
      publishArticle(id: $id, at: "2001-03-31T23:30:00Z") { article { id } }
    }`,
    { id: (await author.publish("Late in March")).id },
  );
  const profile = await newProfile(browser, { timezoneId: "Pacific/Auckland" });
  onTestFinished(() => profile.close());
  const page = await profile.newPage();

  await page.goto(`${site}/archive/2001-03`);

  expect(await page.locator("article time").textContent()).toBe("Mar 31, 2001");
  expect(await heading(page)).toBe("March 2001");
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
