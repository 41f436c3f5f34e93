// Back returns to the place that was left, whatever has happened to the page meanwhile.

import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { PHONE } from "./support/browser";
import { test } from "./support/fixtures";
import { RICH_BODY } from "./support/samples";
import { button, heading, link, listedPaths, pathOf, scrollToEnd } from "./support/site";

const topOf = (element: Locator) =>
  element.evaluate((it) => Math.round(it.getBoundingClientRect().top));

/** Follows a link from the middle of the screen, and gives a check that it is there again. */
async function leaveBy(page: Page, exit: Locator) {
  await exit.evaluate((it) => it.scrollIntoView({ block: "center" }));
  const [top, title] = [await topOf(exit), await heading(page)];
  await exit.click();
  await expect.poll(() => heading(page)).not.toBe(title);
  return () => expect.poll(async () => Math.abs((await topOf(exit)) - top)).toBeLessThanOrEqual(1);
}

test("a list that was opened again, and has grown at its top", async ({ api, page, site }) => {
  await page.goto(site);
  for (const shown of [10, 20]) {
    await expect.poll(() => listedPaths(page)).toHaveLength(shown);
    await scrollToEnd(page);
  }
  const path = await page.locator("article h2 a").nth(23).getAttribute("href");
  const isBack = await leaveBy(page, page.locator(`article h2 a[href="${path ?? ""}"]`));
  await (await api.signUp("Author")).publish("Breaking");
  await link(page, "Latest").click();
  await link(page, "Breaking").first().waitFor();
  await page.evaluate(() => history.go(-2));
  await isBack();
});

test("older comments that had been loaded", async ({ api, page, site }) => {
  const [author, early] = [await api.signUp("Author"), await api.signUp("Early")];
  const article = await author.publish("Tides", RICH_BODY);
  for (let count = 0; count < 30; count++)
    await (count === 5 ? early : author).comment(article, `Comment ${count}`);
  await page.goto(site + pathOf(article));
  for (const last of ["Comment 10", "Comment 0"]) {
    await button(page, "Older comments").click();
    await page.getByText(last, { exact: true }).waitFor();
  }
  const isBack = await leaveBy(page, link(page, "Early"));
  await page.goBack();
  await isBack();
});

test("results under open filters, on a phone", async ({ page, site }) => {
  await page.setViewportSize(PHONE);
  await page.goto(`${site}/search?q=the`);
  await page.getByText("Filters", { exact: true }).click();
  const isBack = await leaveBy(page, page.locator("article h2 a").nth(3));
  await page.goBack();
  await isBack();
  expect(await page.getByLabel("Order").isVisible()).toBe(true);
});

test("a link to a heading wins over the place where the tab last was, and a reload keeps the place", async ({
  api,
  page,
  site,
}) => {
  const address = site + pathOf(await (await api.signUp("Author")).publish("Tides", RICH_BODY));
  const target = page.locator("#user-content-forces");
  await page.goto(address);
  await page.locator(".katex").nth(1).waitFor();
  await page.mouse.wheel(0, 1500);
  await expect.poll(() => page.evaluate(() => scrollY)).toBe(1500);
  await page.reload();
  await expect.poll(() => page.evaluate(() => scrollY)).toBe(1500);

  await page.goto(`${site}/trending`);
  await page.goto(`${address}#user-content-forces`);
  await expect.poll(() => topOf(target)).toBe(16);

  // As an old blog's readers have it.
  await page.goto(`${site}/trending`);
  await page.goto(`${address}#forces`);
  await expect.poll(() => topOf(target)).toBe(16);
});

test("a page that was left by a link that leads on to another address", async ({ page, site }) => {
  await page.goto(`${site}/trending`);
  await link(page, "Archive").first().click();
  await page.waitForURL(/archive\/\d/);

  await page.goBack();

  await expect.poll(() => new URL(page.url()).pathname).toBe("/trending");
});
