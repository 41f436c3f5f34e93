import { expect } from "vitest";
import { PHONE } from "./support/browser";
import { test } from "./support/fixtures";
import { button, heading, intercept, link, listedPaths, pathOf } from "./support/site";

test("results, tags and people appear as one types, and the typing is not disturbed", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Whimsy");
  const article = await author.publish("Birds", "A whimbrel & a \\<curlew> flew by.", [
    "whimbrels",
  ]);
  await page.goto(site);

  await page.getByRole("searchbox").pressSequentially("whim");
  await expect.poll(() => listedPaths(page)).toEqual([pathOf(article)]);
  expect(await link(page, "whimbrels").count()).toBe(2);
  expect(await link(page, "Whimsy").count()).toBe(2);
  await page.keyboard.type("brels\n");

  await expect.poll(() => heading(page)).toBe("1 result for “whimbrels”");
  await expect.poll(() => page.locator("article mark").allTextContents()).toEqual(["whimbrel"]);
  expect(await page.locator("article > p").textContent()).toBe("A whimbrel & a <curlew> flew by.");
});

test("after Back, the box has the words of the results", async ({ page, site }) => {
  const box = page.getByRole("searchbox");
  await page.goto(site);
  for (const words of ["first", "second"]) {
    await box.fill(words);
    await expect.poll(() => heading(page)).toContain(words);
    await box.press("Enter");
    await page.waitForURL(`${site}/search?q=${words}`);
  }

  await page.goBack();
  await expect.poll(() => heading(page)).toContain("first");
  expect(await box.inputValue()).toBe("first");
  await page.goBack();
  await expect.poll(() => heading(page)).toBe("Latest");
  expect(await box.inputValue()).toBe("");
});

test("what is typed between Enter and its results stays in the box", async ({ page, site }) => {
  const box = page.getByRole("searchbox");
  await page.goto(site);
  await box.fill("first");

  // Both in one task, so that the page cannot render in between.
  await box.evaluate((input: HTMLInputElement) => {
    input.form?.requestSubmit();
    input.setRangeText(" second", 5, 5);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  });

  await expect.poll(() => heading(page)).toContain("first second");
  expect(await box.inputValue()).toBe("first second");
});

test("a count that has reached the limit says that there may be more", async ({ page, site }) => {
  await intercept(page, "search", async (route) => {
    const answer = await (await route.fetch()).text();
    const body = answer.replace(/"totalCount":\d+/, '"totalCount":1000');
    await route.fulfill({ body, contentType: "application/json" });
  });

  await page.goto(`${site}/search?q=the`);

  expect(await heading(page)).toBe("1,000+ results for “the”");
});

test("filters narrow a search by tags, author and dates", async ({ api, page, site }) => {
  const [one, other] = [await api.signUp("One"), await api.signUp("Other")];
  const wanted = await one.publish("Godwit", "Words.", ["mud", "north"]);
  await one.publish("Godwit", "Words.", ["mud"]);
  await other.publish("Godwit", "Words.", ["mud", "north"]);
  await page.goto(`${site}/search?q=godwit`);
  await expect.poll(() => listedPaths(page)).toHaveLength(3);

  await page.getByLabel("Tags").fill("Mud, north");
  await page.getByLabel("Author").fill(`@${one.handle}`);
  await page.getByLabel("To", { exact: true }).fill(new Date().toISOString().slice(0, 10));
  await button(page, "Apply").click();
  await expect.poll(() => listedPaths(page)).toEqual([pathOf(wanted)]);

  await page.getByLabel("To", { exact: true }).fill("2001-01-01");
  await button(page, "Apply").click();
  await expect.poll(() => listedPaths(page)).toEqual([]);
});

test("a tag has a rolling ranking", async ({ api, page, site }) => {
  const author = await api.signUp("Author");
  const discussed = await author.publish("Discussed", "Words.", ["waders"]);
  const quiet = await author.publish("Quiet", "Words.", ["waders"]);
  await author.comment(discussed, "Well?");
  await page.goto(`${site}/tags/waders`);

  await link(page, "Trending in this tag").click();
  await link(page, "Past 30 days").click();

  await page.waitForURL(/PAST_MONTH&tag=waders/);
  expect(await listedPaths(page)).toEqual([discussed, quiet].map(pathOf));
});

test("a filter keeps the results of an unfinished word, shows on a phone, and moves the focus", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Author");
  const articles = [
    await author.publish("Zymurgy", "Words.", ["vats"]),
    await author.publish("Zymurgists", "Words.", ["vats"]),
  ];
  await page.setViewportSize(PHONE);
  await page.goto(site);
  await page.getByRole("searchbox").fill("zymu");
  await expect.poll(() => listedPaths(page)).toHaveLength(2);
  await page.getByText("Filters", { exact: true }).click();
  await page.getByLabel("Order").selectOption("newest");
  await page.getByLabel("Tags").fill("vats");
  await page.keyboard.press("Enter");

  await page.locator("h1:focus").waitFor();
  expect(await listedPaths(page)).toEqual(articles.toReversed().map(pathOf));
  await page.reload();
  await page.getByText("Tagged vats").waitFor();
});

test("a sixth tag gets a message beside its field", async ({ page, site }) => {
  await page.goto(`${site}/search?q=the`);
  await page.getByLabel("Tags").fill("a, b, c, d, e, f");
  await button(page, "Apply").click();
  await page.locator("[name=tags][aria-invalid]").waitFor();
  expect(await page.locator("form.filters").getByRole("alert").textContent()).toContain(
    "at most 5 tags",
  );
});
