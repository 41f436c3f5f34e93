// After a lost answer, the same text is sent once, and other text never replaces it.

import type { Page } from "playwright-core";
import { expect } from "vitest";
import { PASSWORD } from "./support/api";
import { authorTest as test } from "./support/fixtures";
import {
  button,
  commentTexts,
  heading,
  holdRequest,
  intercept,
  link,
  loseAnswer,
  pathOf,
} from "./support/site";

const box = (page: Page) => page.getByLabel("Your comment");

async function pressInVain(page: Page, label: string) {
  await button(page, label).click();
  await page.getByRole("alert").waitFor();
}

async function send(page: Page, text: string) {
  await box(page).fill(text);
  await button(page, "Send").click();
  await expect.poll(() => box(page).inputValue()).toBe("");
}

test.for([
  { lost: "answer", next: "High water", stored: ["High water"] },
  { lost: "answer", next: "High water\n", stored: ["High water"] },
  { lost: "answer", next: "Low water", stored: ["High water", "Low water"] },
  { lost: "request", next: "High water", stored: ["High water"] },
  { lost: "request", next: "Low water", stored: ["Low water"] },
])(
  "after a lost $lost and a reload, sending $next leaves $stored",
  async ({ lost, next, stored }, { article, author, page, site }) => {
    if (lost === "answer") await loseAnswer(page, "addComment");
    else await intercept(page, "addComment", (route) => route.abort());
    await page.goto(site + pathOf(article));
    await box(page).fill("High water");
    await pressInVain(page, "Send");

    await page.reload();
    await page.getByText("An earlier try got no answer").waitFor();
    await send(page, next);

    expect((await author.commentsOn(article)).sort()).toEqual(stored);
    expect((await commentTexts(page)).sort()).toEqual(stored);
  },
);

test("a comment whose tab was closed while it waited is not sent twice from the next", async ({
  article,
  author,
  page,
  site,
}) => {
  const closing = await page.context().newPage();
  await closing.goto(site + pathOf(article));
  await box(closing).fill("High water");
  await (await holdRequest(closing, "addComment", () => button(closing, "Send").click())).fetch();
  await closing.close();

  await page.goto(site + pathOf(article));
  await button(page, "Send").click();

  await expect.poll(() => box(page).inputValue()).toBe("");
  expect(await author.commentsOn(article)).toEqual(["High water"]);
});

test("the same words, sent again after an answer, are a second comment", async ({
  article,
  author,
  page,
  site,
}) => {
  await page.goto(site + pathOf(article));

  await send(page, "Thanks");
  await send(page, "Thanks");

  expect(await author.commentsOn(article)).toEqual(["Thanks", "Thanks"]);
});

test.for([
  { next: "Low water", hasReply: false },
  { next: "High water", hasReply: false },
  { next: "High water", hasReply: true },
])(
  "after an unanswered comment is deleted, $next is posted (replied to: $hasReply)",
  async ({ next, hasReply }, { article, author, page, site }) => {
    await page.goto(site + pathOf(article));
    await box(page).fill("High water");
    const request = await holdRequest(page, "addComment", () => button(page, "Send").click());
    const answer = await request.fetch();
    const { data } = (await answer.json()) as { data: { addComment: { comment: { id: string } } } };
    await request.abort();
    await page.getByRole("alert").waitFor();
    if (hasReply) await author.comment(article, "When?", data.addComment.comment.id);
    await author.deleteComment(data.addComment.comment.id);

    await send(page, next);

    expect((await author.commentsOn(article)).filter(Boolean)).toEqual([next]);
  },
);

test.for([
  { next: "First", stored: ["First"] },
  { next: "Second", stored: ["Second", "First"] },
])(
  "after a lost answer, publishing $next in the emptied editor leaves $stored",
  async ({ next, stored }, { author, page, site }) => {
    async function type(text: string) {
      await page.getByLabel("Title").fill(text);
      await page.getByLabel("Body").fill(text);
    }
    await loseAnswer(page, "createArticle");
    await page.goto(`${site}/write`);
    await type("First");
    await pressInVain(page, "Publish");

    await type("");
    await type(next);
    await link(page, "your page").waitFor();
    await button(page, "Publish").click();

    await expect.poll(() => heading(page)).toBe(next);
    expect(await author.ownArticles()).toEqual(stored.map((text) => ({ title: text, body: text })));
  },
);

test.for([
  { next: "Early words.", edits: 1 },
  { next: "Last words.", edits: 2 },
])(
  "after a lost answer, saving $next finds no conflict with itself",
  async ({ next, edits }, { article, author, page, site }) => {
    async function version() {
      const query = "query ($id: ID) { article(id: $id) { version } }";
      const data = await author.request<{ article: { version: number } }>(query, {
        id: article.id,
      });
      return data.article.version;
    }
    const before = await version();
    await loseAnswer(page, "updateArticle");
    await page.goto(`${site}/edit/${article.id}`);
    await page.getByLabel("Tags").fill("Night Sky, Sea");
    await page.getByLabel("Body").fill("Early words.");
    await pressInVain(page, "Save");

    await page.getByLabel("Body").fill(next);
    await button(page, "Save").click();

    await expect.poll(() => heading(page)).toBe("Tides");
    expect(await author.ownArticles()).toEqual([{ title: "Tides", body: next }]);
    expect(await version()).toBe(before + edits);
  },
);

test("after a lost answer, Sign up signs in", async ({ page, site }) => {
  await loseAnswer(page, "signUp");
  await page.goto(`${site}/sign-up`);
  await page.getByLabel("Name").fill("Unlucky");
  await page.getByLabel("Handle").fill("unlucky");
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Sign up").click();
  await page.getByRole("alert").waitFor();

  await button(page, "Sign up").click();

  await expect.poll(() => button(page, "Sign out").isVisible()).toBe(true);
});
