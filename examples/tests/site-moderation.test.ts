// A moderator's press does one thing, and the site tells the truth about what it did.

import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";
import type { Caller } from "./support/api";
import { keepToken } from "./support/browser";
import { test as base } from "./support/fixtures";
import { button, holdRequest, loseAnswer, pathOf } from "./support/site";

const test = base
  .extend("moderator", async ({ api, deployment, page, site }) => {
    const moderator = await api.signUp("Moderator");
    await deployment.command("user", "role", moderator.handle, "moderator");
    for (const { id } of await moderator.openReports()) await moderator.resolve(id);
    await keepToken(page, site, moderator.token);
    return moderator;
  })
  .extend("spam", async ({ api, moderator }) => {
    const spammer = await api.signUp("Spammer");
    const article = await moderator.publish("Tides");
    const id = await spammer.comment(article, "Buy pills.");
    await moderator.report(id, "Spam");
    return { id, article, spammer };
  });

const reasons = async (moderator: Caller) =>
  (await moderator.openReports()).map(({ reason }) => reason);

/** Gives the names of the mutations that the page sends from now on. */
function watchMutations(page: Page) {
  const names: string[] = [];
  page.on("request", (request) =>
    names.push(...(request.postData()?.match(/(?<=mutation )\w+/) ?? [])),
  );
  return names;
}

/** Returns once any request that a press has caused is on its way. */
const flush = (page: Page) => page.evaluate(async () => (await fetch("/logo.svg")).ok);

/** Whatever follows is then quick by the page's clock, on a loaded machine too. */
const stopTimers = (page: Page) => page.evaluate("setTimeout = () => 0; undefined");

/** Each presses twice in one place, and lets the page change in between. */
const GESTURES = {
  async "a double click"(page: Page, target: Locator, changed: () => Promise<void>) {
    await target.click();
    await changed();
    // However slow the double click, so the button is left to get ready.
    await page.locator("main button[aria-disabled=true]").first().waitFor({ state: "detached" });
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  },
  async "two quick taps"(page: Page, target: Locator, changed: () => Promise<void>) {
    await target.hover();
    await stopTimers(page);
    await target.click();
    await changed();
    await page.mouse.down();
    await page.mouse.up();
  },
};

test.for(Object.entries(GESTURES))(
  "%s on Resolve: one report is resolved",
  async ([, gesture], { moderator, page, site, spam }) => {
    await moderator.report(await spam.spammer.comment(spam.article, "Buy more."), "Spam again");
    await page.goto(`${site}/moderation`);
    const sent = watchMutations(page);
    const resolve = button(page, "Resolve");

    await gesture(page, resolve.first(), () => resolve.nth(1).waitFor({ state: "detached" }));
    await flush(page);

    expect(sent).toHaveLength(1);
    expect(await reasons(moderator)).toHaveLength(1);
  },
);

test.for(Object.entries(GESTURES))(
  "%s on Hide: the text stays hidden",
  async ([, gesture], { moderator, page, site, spam }) => {
    await page.goto(`${site}/moderation`);
    const sent = watchMutations(page);

    await gesture(page, button(page, "Hide"), () => button(page, "Unhide").waitFor());
    await flush(page);

    expect(sent).toHaveLength(1);
    expect(await moderator.commentsOn(spam.article)).toEqual([]);
  },
);

test("Resolve waits when a form above it has closed", async ({ moderator, page, site, spam }) => {
  await moderator.report(await moderator.comment(spam.article, "Hello."), "Dull");
  await page.goto(`${site}/moderation`);
  const [suspend, resolve] = [button(page, "Suspend").first(), button(page, "Resolve").last()];
  await suspend.click();
  await resolve.click({ trial: true });
  await stopTimers(page);

  await suspend.click();

  await expect.poll(() => resolve.getAttribute("aria-disabled")).toBe("true");
});

test("a held Enter on Hide: the text stays hidden", async ({ moderator, page, site, spam }) => {
  await page.goto(`${site}/moderation`);
  const sent = watchMutations(page);
  await button(page, "Hide").focus();

  await page.keyboard.down("Enter");
  await button(page, "Unhide").click({ trial: true });
  await page.keyboard.down("Enter");
  await flush(page);

  expect(sent).toHaveLength(1);
  expect(await moderator.commentsOn(spam.article)).toEqual([]);
});

test("a Hide that worked without an answer does not ask for a press that would undo it", async ({
  moderator,
  page,
  site,
  spam,
}) => {
  await page.goto(`${site}/moderation`);
  const request = await holdRequest(page, "hide", () => button(page, "Hide").click());
  await request.fetch();
  await request.abort();

  await button(page, "Unhide").click({ trial: true });

  expect(await page.getByRole("alert").count()).toBe(0);
  expect(await moderator.commentsOn(spam.article)).toEqual([]);
});

test("a comment that a suspension hides can be hidden for good", async ({
  moderator,
  page,
  site,
  spam,
}) => {
  await spam.spammer.comment(spam.article, "Sorry.");
  await page.goto(`${site}/moderation`);
  await button(page, "Suspend").click();
  await page.getByLabel("Reason").fill("Pills");
  await page.getByLabel("Until").fill("2999-01-01");
  await page.getByLabel("Hide all that they wrote").check();
  await button(page, "Suspend this user").click();
  await page.getByText("only while its author is suspended").waitFor();

  await button(page, "Hide").click();
  await page.getByText("stays so after its author's suspension").waitFor();
  await button(page, "Reinstate").click();

  await page.getByText("A moderator has hidden this from readers.").waitFor();
  await expect.poll(() => moderator.commentsOn(spam.article)).toEqual(["Sorry."]);
});

test("an article that a suspension hides says so, and offers Hide", async ({
  moderator,
  page,
  site,
  spam,
}) => {
  const article = await spam.spammer.publish("Pills");
  await moderator.request(
    "mutation ($id: ID!) { suspendUser(input: { id: $id, hideContent: true }) { user { id } } }",
    { id: await spam.spammer.userId() },
  );
  await page.goto(site + pathOf(article));
  const note = page.locator("article > .panel");
  expect(await note.textContent()).toContain("only while its author is suspended");

  await button(page, "Hide").click();
  await expect.poll(() => note.textContent()).toContain("stays so after");
  await button(page, "Unhide").click();
  await expect.poll(() => note.textContent()).toContain("only while its author is suspended");
});

test("each report that is thanked for reaches the queue, once", async ({
  api,
  moderator,
  page,
  site,
}) => {
  const thanks = page.getByText("A moderator will look.");
  async function report(reason: string) {
    await page.getByLabel("What is wrong?").fill(reason);
    expect(await thanks.count()).toBe(0);
    await button(page, "Send the report").click();
  }
  await page.goto(`${site}/people/${(await api.signUp("Pest")).handle}`);
  await button(page, "Report").click();
  await loseAnswer(page, "report");
  await report("Rude");
  await page.getByRole("alert").waitFor();
  for (const { id } of await moderator.openReports()) await moderator.resolve(id);

  for (const reason of ["Rude", "Threats", "More threats"]) {
    await report(reason);
    await thanks.waitFor();
  }

  expect((await reasons(moderator)).sort()).toEqual(["More threats", "Threats"]);
});
