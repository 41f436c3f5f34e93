import { expect } from "vitest";
import { PASSWORD } from "./support/api";
import { keepToken } from "./support/browser";
import { test } from "./support/fixtures";
import {
  alertText,
  button,
  commentTexts,
  heading,
  launchSite,
  link,
  listedPaths,
  pathOf,
  scrollToEnd,
  signIn,
} from "./support/site";

test("signing in survives a wrong password and returns to the page that asked for it", async ({
  page,
  site,
}) => {
  await page.goto(`${site}/feed`);
  await link(page, "Sign in to see this page").click();

  await signIn(page, "ada", "not her password");
  expect(await alertText(page)).toBe("The handle or the password is wrong.");
  await signIn(page, "ada");

  await expect.poll(() => listedPaths(page)).toHaveLength(10);
  expect(page.url()).toBe(`${site}/feed`);
});

test("a revoked token leaves the visitor signed out, on a working page", async ({
  api,
  page,
  site,
}) => {
  const member = await api.signUp("Member");
  await keepToken(page, site, member.token);
  await member.signOut();

  await page.goto(site);
  await link(page, "Sign in").waitFor();

  await expect.poll(() => listedPaths(page)).toHaveLength(10);
});

test("a like is kept, and can be taken back", async ({ api, page, site }) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Tides");
  const storedLikes = () =>
    api.request("query ($id: ID) { article(id: $id) { likeCount } }", { id: article.id });
  await keepToken(page, site, (await api.signUp("Reader")).token);
  await page.goto(site + pathOf(article));

  await button(page, "0 likes").click();
  await expect.poll(storedLikes).toEqual({ article: { likeCount: 1 } });
  await page.reload();
  expect(await button(page, "1 like").getAttribute("aria-pressed")).toBe("true");

  await button(page, "1 like").click();
  await expect.poll(storedLikes).toEqual({ article: { likeCount: 0 } });
  expect(await button(page, "0 likes").getAttribute("aria-pressed")).toBe("false");
});

test("following an author fills the feed, and unfollowing empties it", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Tides");
  await keepToken(page, site, (await api.signUp("Reader")).token);
  await page.goto(site + pathOf(article));

  await button(page, "Follow").click();
  await button(page, "Unfollow").waitFor();
  await link(page, "Feed").click();
  await expect.poll(() => listedPaths(page)).toEqual([pathOf(article)]);

  await link(page, "Tides").click();
  await button(page, "Unfollow").click();
  await button(page, "Follow").waitFor();
  await link(page, "Feed").click();
  await page.getByText("Follow an author").waitFor();
  expect(await listedPaths(page)).toEqual([]);
});

test("the editor previews, publishes and edits", async ({ api, page, site }) => {
  await keepToken(page, site, (await api.signUp("Author")).token);
  await page.goto(`${site}/write`);
  await page.getByLabel("Title").fill("Tides");
  await page.getByLabel("Body").fill("The moon *pulls*.");
  await page.getByLabel("Tags").fill("Sea, night sky,");

  await button(page, "Preview").click();
  expect(await page.locator(".prose em").textContent()).toBe("pulls");

  await button(page, "Publish").click();
  await expect.poll(() => heading(page)).toBe("Tides");
  expect(await page.locator(".tags a").allTextContents()).toEqual(["sea", "night-sky"]);

  await link(page, "Edit").click();
  await page.getByLabel("Body").fill("The sun *helps*.");
  await button(page, "Save").click();
  await expect.poll(() => page.locator(".prose em").textContent()).toBe("helps");
});

test("tabs sign out and in together, even offline, and show no other user's text", async ({
  api,
  page,
  site,
}) => {
  const [first, second] = [await api.signUp("First"), await api.signUp("Second")];
  await keepToken(page, site, first.token);
  await page.goto(`${site}/write`);
  await page.getByLabel("Title").fill("Private thoughts");
  const otherTab = await page.context().newPage();
  await otherTab.goto(site);
  await link(otherTab, "Feed").waitFor();

  await page.context().setOffline(true);
  await button(otherTab, "Sign out").click();
  await link(page, "Sign in").waitFor();
  await page.context().setOffline(false);
  await otherTab.goto(`${site}/sign-in`);
  await signIn(otherTab, second.handle);

  expect(await page.getByLabel("Title").inputValue()).toBe("");
  await first.signOut();
  await link(page, "Settings").click();
  await link(page, `@${second.handle}`).waitFor();
});

test("a like in one tab shows in another", async ({ api, page, site }) => {
  const author = await api.signUp("Author");
  const address = site + pathOf(await author.publish("Tides"));
  await keepToken(page, site, author.token);
  const otherTab = await page.context().newPage();
  await Promise.all([page.goto(address), otherTab.goto(address)]);
  await button(otherTab, "0 likes").waitFor();

  await button(page, "0 likes").click();

  expect(await button(otherTab, "1 like").getAttribute("aria-pressed")).toBe("true");
});

test("the default rate limits refuse nothing in a brisk first visit", async ({
  deployment,
  page,
}) => {
  const site = await launchSite(deployment, { rateLimit: "on" });
  const refusals: string[] = [];
  await page.route("**/graphql", async (route) => {
    const response = await route.fetch();
    const answer = await response.text();
    if (!response.ok() || "errors" in (JSON.parse(answer) as object)) refusals.push(answer);
    await route.fulfill({ response });
  });

  await page.goto(`${site.origin}/sign-up`);
  await page.getByLabel("Name").fill("Visitor");
  await page.getByLabel("Handle").fill("brisk_visitor");
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Sign up").click();
  await button(page, "Sign out").waitFor();
  for (const shown of [10, 20, 30, 40, 50]) {
    await expect.poll(() => listedPaths(page)).toHaveLength(shown);
    await page
      .getByRole("button", { name: /likes?$/, pressed: false })
      .nth(shown - 10)
      .click();
    await scrollToEnd(page);
  }
  await page.locator("article h2 a").last().click();
  await button(page, "Follow").click();
  await page.getByLabel("Your comment").fill("Well put.");
  await button(page, "Send").click();
  await expect.poll(() => commentTexts(page)).toContain("Well put.");
  for (const [section, title] of [
    ["Trending", /Trending/],
    ["Archive", /\d{4}/],
    ["Feed", /Your feed/],
  ] as const) {
    await link(page, section).click();
    await expect.poll(() => heading(page)).toMatch(title);
  }
  await page.getByRole("searchbox").fill("the");
  await page.keyboard.press("Enter");
  await expect.poll(() => heading(page)).toMatch(/results? for/);
  await link(page, "Write").click();
  await page.getByLabel("Title").fill("My first visit");
  await button(page, "Publish").click();
  await expect.poll(() => heading(page)).toBe("My first visit");
  await button(page, "Sign out").click();
  await link(page, "Sign in").click();
  await signIn(page, "brisk_visitor", PASSWORD);
  await link(page, "Edit").waitFor();

  expect(refusals).toEqual([]);
  await page.unrouteAll({ behavior: "ignoreErrors" });
});
