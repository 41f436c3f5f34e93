// Puppeteer drives Firefox as Mozilla ships it, while Playwright needs a build of its own.

import puppeteer from "puppeteer-core";
import { expect, onTestFinished } from "vitest";
import { PASSWORD } from "./support/api";
import { WIDE, WITHOUT_SERVED_PAGE } from "./support/browser";
import { test } from "./support/fixtures";
import { findProgram } from "./support/paths";
import { PATIENCE } from "./support/patience";
import { RICH_BODY } from "./support/samples";

test("reading, writing, commenting and searching work in Firefox", async ({ api, site }) => {
  const executablePath = findProgram("firefox");
  const firefox = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    defaultViewport: WIDE,
  });
  onTestFinished(() => firefox.close());
  const page = await firefox.newPage();
  page.setDefaultTimeout(PATIENCE);
  await page.evaluateOnNewDocument(WITHOUT_SERVED_PAGE);
  const texts = (selector: string) =>
    page.$$eval(selector, (all) => all.map((it) => it.textContent));
  const press = (text: string) =>
    page.locator(`::-p-xpath((//a | //button)[. = '${text}'])`).click();
  const fill = (label: string, text: string) =>
    page.locator(`::-p-xpath(//label[starts-with(span, '${label}')]/*[2])`).fill(text);
  const author = await api.signUp("Author");

  await page.goto(site);
  await expect.poll(() => texts("article h2")).toHaveLength(10);
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await page.locator("article:nth-of-type(13) h2 a").click();
  await page.waitForSelector("#comments");
  await page.evaluate(() => history.back());
  await expect.poll(() => texts("article:has(> h2)")).toHaveLength(20);

  await press("Sign in");
  await fill("Handle", author.handle);
  await fill("Password", PASSWORD);
  await page.keyboard.press("Enter");
  await press("Write");
  await fill("Title", "Whimbrel tides");
  await page.locator("textarea").click();
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Nothing else pastes as a user does.
  await page.evaluate((text) => void document.execCommand("insertText", false, text), RICH_BODY);
  await page.reload();
  await press("Publish");
  await expect.poll(() => texts(".katex")).toHaveLength(2);
  await expect.poll(() => texts(".hljs-keyword")).toEqual(["def", "return"]);

  await fill("Your comment", "From here.");
  await press("Send");
  await expect.poll(() => texts(".comment .prose p")).toEqual(["From here."]);
  const [article = expect.unreachable()] = await api.list("articles(first: 1)");
  await author.comment(article, "From elsewhere.");
  await expect.poll(() => texts(".comment .prose p")).toEqual(["From elsewhere.", "From here."]);

  await page.locator("[type=search]").fill("whimb");
  await expect.poll(() => texts("h1")).toEqual(["1 result for “whimb”"]);
  await press("Sign out");
  await expect.poll(() => texts("header a")).toContain("Sign in");
});
