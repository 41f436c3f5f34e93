import type { Page, WebSocketRoute } from "playwright-core";
import { expect } from "vitest";
import type { Article, Caller } from "./support/api";
import { keepToken, untilSubscribed } from "./support/browser";
import { test } from "./support/fixtures";
import { button, commentTexts, intercept, link, launchSite, pathOf } from "./support/site";

const PROBE = "Is anyone there?";

/** Opens an article, and returns once its comments are live. */
async function watch(page: Page, site: string, article: Article, commenter: Caller) {
  await page.goto(site + pathOf(article));
  await page.getByRole("region", { name: "Comments" }).waitFor();
  const loaded = (await commentTexts(page)).length;
  await untilSubscribed(
    () => commenter.comment(article, PROBE),
    async () => (await commentTexts(page)).length > loaded,
  );
}

const conversation = async (page: Page) =>
  (await commentTexts(page)).filter((text) => text !== PROBE);

test("a comment and its reply appear in a window that is connected to another instance", async ({
  api,
  deployment,
  page: writer,
  site,
}) => {
  const otherSite = await launchSite(deployment);
  const author = await api.signUp("Author");
  const article = await author.publish("Tides");
  const reader = await writer.context().newPage();
  await watch(reader, otherSite.origin, article, author);
  await keepToken(writer, site, author.token);
  await watch(writer, site, article, author);

  await writer.getByLabel("Your comment").fill("High water at noon.");
  await writer.getByRole("button", { name: "Send" }).click();
  await expect.poll(() => conversation(reader)).toEqual(["High water at noon."]);
  await expect.poll(() => conversation(writer)).toEqual(["High water at noon."]);

  await writer.getByRole("button", { name: "Reply" }).first().click();
  await writer.getByLabel("Your reply").fill("Low water at six.");
  await writer.getByRole("button", { name: "Send" }).last().click();
  await writer.getByLabel("Your reply").waitFor({ state: "detached" });
  for (const window of [reader, writer]) {
    await expect
      .poll(() => conversation(window))
      .toEqual(["High water at noon.", "Low water at six."]);
  }
});

test("a comment written while the socket was down appears when it is back", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Tides");
  let socket: WebSocketRoute | undefined;
  let isDeliveringEvents = true;
  await page.routeWebSocket("**/graphql", (route) => {
    socket = route;
    isDeliveringEvents = true;
    route.connectToServer().onMessage((message) => {
      if (isDeliveringEvents) route.send(message);
    });
  });
  await watch(page, site, article, author);

  isDeliveringEvents = false;
  await author.comment(article, "You missed this.");
  await socket?.close({ code: 1013, reason: "Try again later" });

  await expect.poll(() => conversation(page)).toEqual(["You missed this."]);
});

test("a page says that it is offline, and catches up when the server is back", async ({
  api,
  deployment,
  page,
}) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Tides");
  const instance = await launchSite(deployment);
  await watch(page, instance.origin, article, author);
  const notice = page.getByText("You are offline");

  await instance.stop("SIGKILL");
  await notice.waitFor();
  await author.comment(article, "Missed");
  await launchSite(deployment, { port: new URL(instance.origin).port });
  await expect.poll(() => conversation(page)).toEqual(["Missed"]);

  await page.context().setOffline(true);
  await notice.waitFor();
  await author.comment(article, "Missed again");
  await page.context().setOffline(false);
  await expect.poll(() => conversation(page)).toEqual(["Missed again", "Missed"]);

  await author.comment(article, "New");
  await expect.poll(() => conversation(page)).toEqual(["New", "Missed again", "Missed"]);
  expect(await notice.count()).toBe(0);
});

test("a deleted comment cannot be replied to, while its replies can", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Tides");
  await author.comment(article, "Stays", await author.comment(article, "Goes"));
  await keepToken(page, site, author.token);
  await page.goto(site + pathOf(article));
  page.on("dialog", (dialog) => void dialog.accept());

  await page
    .locator(".comment", { hasText: "Goes" })
    .getByRole("button", { name: "Delete" })
    .click();
  await page.getByText("This comment was deleted.").waitFor();
  await page.reload();

  await expect.poll(() => commentTexts(page)).toEqual(["Stays"]);
  expect(await page.getByRole("button", { name: "Reply" }).count()).toBe(1);
});

test("older comments and earlier replies load on request", async ({ api, page, site }) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Tides");
  const numbered = (noun: string, length: number) =>
    Array.from({ length }, (_, index) => `${noun} ${index + 1}`);
  const comments = numbered("Comment", 11);
  const replies = numbered("Reply", 5);
  const first = await author.comment(article, "First");
  for (const reply of replies) await author.comment(article, reply, first);
  for (const comment of comments) await author.comment(article, comment);
  await page.goto(site + pathOf(article));

  await page.getByRole("button", { name: "Older comments" }).click();
  await page.getByRole("button", { name: "Earlier replies" }).click();

  await expect
    .poll(() => commentTexts(page))
    .toEqual([...comments.toReversed(), "First", ...replies]);
});

test("catching up, even at the second try, keeps a long thread and the reply being typed", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Tides");
  const thread = await author.comment(article, "Thread");
  const replies = ["One", "Two", "Three", "Four", "Five"];
  for (const reply of replies) await author.comment(article, reply, thread);
  let socket: WebSocketRoute | undefined;
  let isDeaf = false;
  await page.routeWebSocket("**/graphql", (route) => {
    [socket, isDeaf] = [route, false];
    route.connectToServer().onMessage((message) => {
      if (!isDeaf) route.send(message);
    });
  });
  await keepToken(page, site, author.token);
  await watch(page, site, article, author);
  await button(page, "Earlier replies").click();
  await button(page.locator(".comment", { hasText: /One/ }), "Reply").click();
  await page.getByLabel("Your reply").fill("Half a thought");

  isDeaf = true;
  await author.comment(article, "Six", thread);
  await author.comment(article, "Missed");
  await intercept(page, "comments", (route) => route.abort());
  await socket?.close({ code: 1013, reason: "Try again later" });

  await expect.poll(() => conversation(page)).toEqual(["Missed", "Thread", ...replies, "Six"]);
  expect(await page.locator(":focus").inputValue()).toBe("Half a thought");
});

test("a handshake that hangs is given up, and tried again", async ({ api, page, site }) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Tides");
  await page.addInitScript(`{
    const Real = WebSocket;
    window.WebSocket = Object.assign(function () {
      if (window.hasHung) return new Real(...arguments);
      window.hasHung = true;
      return { readyState: Real.CONNECTING, close() {} };
    }, { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 });
  }`);
  await page.goto(site + pathOf(article));
  await page.getByRole("region", { name: "Comments" }).waitFor();
  await author.comment(article, "At last");
  await expect.poll(() => conversation(page)).toEqual(["At last"]);
});

test("a comment that is edited or deleted elsewhere changes on screen", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Tides");
  const thread = await author.comment(article, "Hihg water");
  const reply = await author.comment(article, "Buy pills.", thread);
  await page.goto(site + pathOf(article));
  await expect.poll(() => commentTexts(page)).toHaveLength(2);

  await author.mutate(`updateComment(input: { id: "${thread}", body: "Use Vec<String> here" })`);
  await author.deleteComment(reply);
  await expect.poll(() => commentTexts(page)).toEqual(["Use Vec<String> here"]);
});

test("a notification leads to its reply on a busy article, and only it is then read", async ({
  api,
  page,
  site,
}) => {
  const [author, reader] = [await api.signUp("Author"), await api.signUp("Reader")];
  const article = await author.publish("Tides", "Words.\n\n".repeat(80));
  const question = await reader.comment(article, "When?");
  await author.mutate(`followUser(id: "${await reader.userId()}")`);
  await author.comment(article, "At noon.", question);
  for (let count = 0; count < 12; count++) await author.comment(article, "Later talk");
  await keepToken(page, site, reader.token);
  await page.goto(`${site}/notifications`);
  await link(page, "Tides").click();

  const linked = page.getByRole("region", { name: "The linked comment" });
  await expect
    .poll(() => linked.locator(".prose p").allTextContents())
    .toEqual(["When?", "At noon."]);
  const { y } = (await linked.getByText("At noon.").boundingBox()) ?? expect.unreachable();
  expect([y > 0, y < 800]).toEqual([true, true]);
  await link(page, "Notifications 1").waitFor();

  await button(linked, "Reply").last().click();
  await page.getByLabel("Your reply").fill("Thanks.");
  await button(linked, "Send").click();
  await expect
    .poll(() => linked.locator(".prose p").allTextContents())
    .toEqual(["At noon.", "Thanks."]);
});
