// Nothing typed is lost.

import { join } from "node:path";
import { chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { keepToken } from "./support/browser";
import { authorTest as test } from "./support/fixtures";
import { findProgram } from "./support/paths";
import {
  alertText,
  button,
  commentTexts,
  heading,
  holdRequest,
  link,
  pathOf,
  signIn,
} from "./support/site";

const title = (tab: Page) => tab.getByLabel("Title");

async function openWriteTab(beside: Page, site: string) {
  const tab = await beside.context().newPage();
  tab.on("dialog", (dialog) => void dialog.accept());
  await tab.goto(`${site}/write`);
  await title(tab).waitFor();
  return tab;
}

test.for([
  { form: "a new article", path: "/write", field: "Body" },
  { form: "an edit", opener: "Edit", field: "Title" },
  { form: "a comment", field: "Your comment" },
  { form: "a reply", opener: "Reply", field: "Your reply" },
  { form: "a report", opener: "Report", field: "What is wrong?" },
  { form: "a profile", path: "/settings", field: "About you" },
])(
  "$form outlasts a link, a reload and a revoked token",
  async ({ path, opener, field }, { api, article, author, page, site }) => {
    await (await api.signUp("Reader")).comment(article, "Why?");
    await page.goto(site + (path ?? pathOf(article)));
    if (opener) await page.getByText(opener, { exact: true }).click();
    const box = page.getByLabel(field);
    await box.fill("Ещё не готово");

    await link(page, "Trending").click();
    await expect.poll(() => heading(page)).toBe("Trending");
    await page.goBack();
    expect(await box.inputValue()).toBe("Ещё не готово");
    await page.reload();
    expect(await box.inputValue()).toBe("Ещё не готово");

    await author.signOut();
    await page.getByText("You were signed out").waitFor();
    await link(page, "Sign in").click();
    await signIn(page, author.handle);
    expect(await box.inputValue()).toBe("Ещё не готово");
  },
);

test("two tabs keep their own drafts, and a new tab gets the later", async ({
  author,
  page,
  site,
}) => {
  const [second, third] = [await page.context().newPage(), await page.context().newPage()];
  for (const [tab, title] of [
    [page, "One"],
    [second, "Two"],
  ] as const) {
    await tab.goto(`${site}/write`);
    await tab.getByLabel("Title").fill(title);
  }
  await second.close();

  await page.reload();
  await button(page, "Publish").click();
  await expect.poll(() => author.ownArticles()).toMatchObject([{ title: "One" }]);
  await third.goto(`${site}/write`);

  expect(await third.getByLabel("Title").inputValue()).toBe("Two");
});

test("Discard in one tab leaves another's text, which a restarted browser gives back", async ({
  author,
  deployment,
  site,
}) => {
  async function startBrowser() {
    const browser = await chromium.launchPersistentContext(join(deployment.folder, "profile"), {
      executablePath: findProgram("chromium"),
    });
    onTestFinished(() => browser.close());
    return browser.newPage();
  }
  const before = await startBrowser();
  await keepToken(before, site, author.token);
  await title(await openWriteTab(before, site)).fill("Hours of work");

  const second = await openWriteTab(before, site);
  expect(await title(second).inputValue()).toBe("");
  await title(second).fill("A whim");
  await button(second, "Discard").click();
  await before.context().close();

  const after = await openWriteTab(await startBrowser(), site);
  expect(await title(after).inputValue()).toBe("Hours of work");
});

test("the drafts of closed tabs all come back, each in one tab", async ({ author, page, site }) => {
  const tabs = [await openWriteTab(page, site), await openWriteTab(page, site)];
  for (const [index, tab] of tabs.entries()) await title(tab).fill(`Draft ${index + 1}`);
  for (const tab of tabs) await tab.close();

  const reopened = [];
  for (let count = 0; count < 3; count++) {
    reopened.push(await title(await openWriteTab(page, site)).inputValue());
  }

  expect(reopened).toEqual(["Draft 2", "Draft 1", ""]);
  expect(await author.ownArticles()).toEqual([]);
});

test("a draft that one tab has left moves to the next that asks", async ({
  author,
  page,
  site,
}) => {
  const first = await openWriteTab(page, site);
  await title(first).fill("Once");
  await link(first, "Trending").click();
  await expect.poll(() => heading(first)).toBe("Trending");

  const second = await openWriteTab(page, site);
  await button(second, "Publish").click();
  await expect.poll(() => author.ownArticles()).toMatchObject([{ title: "Once" }]);
  await first.goBack();

  expect(await title(first).inputValue()).toBe("");
});

test("without HTTPS, and so without locks, tabs neither lose a draft nor publish it twice", async ({
  author,
  page,
  site,
}) => {
  await page.context().addInitScript("delete Navigator.prototype.locks");
  const first = await openWriteTab(page, site);
  await title(first).fill("Once");
  await button(await openWriteTab(page, site), "Discard").click();

  const third = await openWriteTab(page, site);
  for (const tab of [third, first]) {
    await button(tab, "Publish").click();
    await expect.poll(() => heading(tab)).toBe("Once");
  }

  expect(await author.ownArticles()).toHaveLength(1);
});

test("a draft that an earlier release stored comes back", async ({ author, page, site }) => {
  const key = `freshet:kept:${await author.userId()}:new-article`;
  const fields = JSON.stringify({ title: "From before", body: "", tags: "", slug: "" });
  await page.evaluate(({ key, fields }) => localStorage.setItem(key, fields), { key, fields });

  await button(await openWriteTab(page, site), "Publish").click();

  await expect.poll(() => author.ownArticles()).toMatchObject([{ title: "From before" }]);
});

test("text that the browser has no room for stays, and a reload asks first", async ({
  article,
  page,
  site,
}) => {
  await page.goto(site + pathOf(article));
  await page.evaluate(() => {
    for (let size = 2 ** 23; size >= 1; size /= 2) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {
        // A smaller one may still fit.
      }
    }
  });
  const box = page.getByLabel("Your comment");
  await box.click();
  await box.fill("No room");
  await link(page, "Trending").click();
  await expect.poll(() => heading(page)).toBe("Trending");
  await page.goBack();
  expect(await box.inputValue()).toBe("No room");

  const asked = page.waitForEvent("dialog");
  await page.evaluate(() => void setTimeout(() => location.reload()));
  await (await asked).dismiss();

  expect(await box.inputValue()).toBe("No room");
});

test("a reply to a comment that was then deleted is in the settings", async ({
  article,
  author,
  page,
  site,
}) => {
  const comment = await author.comment(article, "Why?");
  await page.goto(site + pathOf(article));
  await button(page, "Reply").click();
  await page.getByLabel("Your reply").fill("Because of the moon.");
  await author.deleteComment(comment);

  await page.goto(`${site}/settings`);
  expect(await page.getByLabel("An unsent comment").inputValue()).toBe("Because of the moon.");

  page.on("dialog", (dialog) => void dialog.accept());
  await button(page, "Discard").click();
  await page.reload();
  await page.getByLabel("About you").waitFor();
  expect(await page.getByLabel("An unsent comment").count()).toBe(0);
});

test("closing the comments leaves what is being typed", async ({ article, page, site }) => {
  await page.goto(site + pathOf(article));
  await page.getByLabel("Your comment").fill("One more thing");

  await button(page, "Close comments").click();
  await page.getByText("Comments are closed.").waitFor();

  expect(await page.getByLabel("Your comment").inputValue()).toBe("One more thing");
});

test("saving a name leaves the bio that was saved elsewhere", async ({ author, page, site }) => {
  await page.goto(`${site}/settings`);
  await page.getByLabel("Name").fill("Renamed");
  await author.request(`mutation { updateProfile(input: { bio: "Sails." }) { user { id } } }`);

  await button(page, "Save the profile").click();
  await page.getByText("Saved.").waitFor();

  expect(await author.request("{ viewer { user { name bio } } }")).toEqual({
    viewer: { user: { name: "Renamed", bio: "Sails." } },
  });
});

test("what is typed while a comment is being sent stays", async ({ article, page, site }) => {
  await page.goto(site + pathOf(article));
  const box = page.getByLabel("Your comment");
  await box.fill("First.");
  const request = await holdRequest(page, "addComment", () => button(page, "Send").click());

  await box.fill("First. And also");
  await request.continue();

  await expect.poll(() => box.inputValue()).toBe("And also");
  expect(await commentTexts(page)).toEqual(["First."]);
});

test.for([
  { choice: "Save mine over it", title: "Edited here" },
  { choice: "Drop mine and edit this one", title: "Edited elsewhere" },
])(
  "an edit made elsewhere gives a choice: $choice",
  async ({ choice, title }, { article, author, page, site }) => {
    await page.goto(site + pathOf(article));
    await link(page, "Edit").click();
    await page.getByLabel("Title").fill("Edited here");
    await author.edit(article, { title: "Edited elsewhere" });
    await page.reload();

    await button(page, "Save").click();
    expect(await alertText(page)).toContain("This article was changed elsewhere");
    expect(await page.getByLabel("The other title").inputValue()).toBe("Edited elsewhere");
    expect(await author.ownArticles()).toMatchObject([{ title: "Edited elsewhere" }]);
    await button(page, choice).click();
    if (title === "Edited elsewhere") await button(page, "Save").click();

    await expect.poll(() => heading(page)).toBe(title);
  },
);
