import { expect } from "vitest";
import { keepToken } from "./support/browser";
import { test } from "./support/fixtures";
import {
  alertText,
  button,
  heading,
  intercept,
  link,
  listedPaths,
  scrollToEnd,
} from "./support/site";

test.for([
  ["/articles/no-such-article", "There is no such page"],
  ["/tags/no-such-tag", "There is no such page"],
  ["/people/nobody_at_all", "There is no such page"],
  ["/nowhere#%", "There is no such page"],
  ["/archive/1999-01", "Nothing was published in this month"],
  ["/archive/1999-01?page=99999999", "Nothing was published in this month"],
  ["/trending?tag=no-such-tag", "Nothing was published in this period"],
  ["/search?q=zzyzx", "No article has all of those words"],
  ["/search?q=the&author=nobody_at_all&from=yesterday", "No article has all of those words"],
  ["/search", "Type some words"],
  ["/search?q=the&tags=a,b,c,d,e,f", "Give at most 5 tags"],
  ["/archive/2016-13", "There is no such page"],
  ["/7", "There is no such page"],
  ["/moderation", "This page is for members"],
] as const)("%s says: %s", async ([path, sentence], { page, site }) => {
  await page.goto(site + path);

  await expect.poll(() => page.locator("main").textContent()).toContain(sentence);
});

test("the archive opens at the latest month, and a page past the end leads to the last", async ({
  page,
  site,
}) => {
  await page.goto(`${site}/archive`);
  await page.waitForURL(/archive\/\d{4}-(0\d|1[0-2])$/);

  await page.goto(`${page.url()}?page=500`);
  await page.getByText("This list ends on page").waitFor();
  await link(page.getByRole("navigation", { name: "Pages" }), "1").click();

  await expect.poll(() => listedPaths(page)).not.toEqual([]);
});

test("a page that never answers gives up, and can be tried again", async ({ page, site }) => {
  await intercept(page, "articles", () => Promise.resolve());
  await page.goto(site);
  await page.getByText("Loading…").waitFor();

  expect(await alertText(page)).toBe(
    "The site did not answer. Check your connection, and try again.",
  );
  await button(page, "Try again").click();

  await expect.poll(() => listedPaths(page)).toHaveLength(10);
});

test("a page that was asked for offline appears when the network is back", async ({
  page,
  site,
}) => {
  await page.goto(site);
  await expect.poll(() => listedPaths(page)).toHaveLength(10);
  await page.context().setOffline(true);
  await link(page, "Trending").click();
  await expect.poll(() => heading(page)).toBe("This page could not be loaded");

  await page.context().setOffline(false);

  await expect.poll(() => heading(page)).toBe("Trending");
});

test("one tag's error does not stay on the next", async ({ api, page, site }) => {
  const author = await api.signUp("Author");
  for (let count = 0; count < 11; count++) await author.publish("Tides", "Words.", ["ebb", "flow"]);
  await page.goto(`${site}/tags/ebb`);
  await expect.poll(() => listedPaths(page)).toHaveLength(10);
  await intercept(page, "articles", (route) => route.abort());
  await scrollToEnd(page);
  await page.getByRole("alert").waitFor();

  await link(page, "flow").last().click();

  await expect.poll(() => heading(page)).toBe("Tagged “flow”");
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("a refused form says why in a reader's words, and can be corrected", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Author");
  await author.edit(await author.publish("First"), { slug: "taken" });
  await keepToken(page, site, author.token);
  await page.goto(`${site}/write`);
  await page.getByLabel("Title").fill("Second");
  await page.getByLabel("Address").fill("taken");

  await button(page, "Publish").click();
  expect(await alertText(page)).toBe("The address is another article's.");
  await page.getByLabel("Address").fill("free");
  await button(page, "Publish").click();

  await page.waitForURL(`${site}/articles/free`);
});

test.for([
  ["/moderation", "Only moderators may read and resolve reports"],
  ["/write/page", "Only editors may write standing pages"],
  ["/settings/site", "Only admins may change"],
] as const)("%s tells a member: %s", async ([path, sentence], { api, page, site }) => {
  await keepToken(page, site, (await api.signUp("Member")).token);
  await page.goto(site + path);
  await expect.poll(() => page.locator("main").textContent()).toContain(sentence);
  expect(await button(page, "Try again").count()).toBe(0);
});
