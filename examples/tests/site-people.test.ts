import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { Caller, PASSWORD } from "./support/api";
import { keepToken, newProfile } from "./support/browser";
import { freePort } from "./support/deployment";
import { test } from "./support/fixtures";
import { startMailServer } from "./support/mail";
import { signingKey, startProvider } from "./support/provider";
import {
  alertText,
  buildSite,
  button,
  commentTexts,
  heading,
  launchSite,
  link,
  loseAnswer,
  pathOf,
  signIn,
} from "./support/site";

test("a notification is counted at once, listed, and marked as read", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Tides");
  await keepToken(page, site, author.token);
  await page.goto(site);
  await link(page, "Feed").waitFor();

  await (await api.signUp("Reader")).comment(article, "Well put.");
  await link(page, "Notifications 1").click();

  await expect
    .poll(() => page.locator("main").textContent())
    .toMatch(/Reader commented on Tides.*NewWell put/);
  await button(page, "Mark as read").click();
  await link(page, "Notifications").waitFor();
  await page.getByText("New", { exact: true }).waitFor({ state: "detached" });
});

test("a key whose answer was lost is neither made again nor revoked unasked", async ({
  api,
  page,
  site,
}) => {
  const member = await api.signUp("Member");
  await keepToken(page, site, member.token);
  await loseAnswer(page, "createApiKey");
  await page.goto(`${site}/settings`);
  await page.getByLabel("What it is for").fill("Builds");
  await button(page, "Make a key").click();
  await page.getByRole("alert").waitFor();

  await button(page, "Make a key").click();
  await expect.poll(() => alertText(page)).toContain("You have a key called “Builds”");
  page.on("dialog", (dialog) => void dialog.accept());
  await button(page, "Revoke").click();
  await button(page, "Revoke").waitFor({ state: "detached" });
  await button(page, "Make a key").click();
  const program = new Caller(api.origin, await page.getByLabel("Copy the new key").inputValue());
  expect(await program.ownArticles()).toEqual([]);
  expect(await member.request("{ viewer { apiKeys { name } } }")).toEqual({
    viewer: { apiKeys: [{ name: "Builds" }] },
  });

  await button(page, "Revoke").click();
  await button(page, "Revoke").waitFor({ state: "detached" });
  await expect(program.ownArticles()).rejects.toThrow("UNAUTHENTICATED");
});

test("changing the password keeps this browser signed in", async ({ api, page, site }) => {
  const member = await api.signUp("Member");
  await keepToken(page, site, member.token);
  await page.goto(`${site}/settings`);

  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("another long password");
  await button(page, "Change the password").click();

  await page.getByText("Your password has been changed.").waitFor();
  await expect(member.ownArticles()).rejects.toThrow("UNAUTHENTICATED");

  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("a third long password");
  await page.keyboard.press("Enter");
  expect(await alertText(page)).toContain("password");
  expect(await page.getByText("Your password has been changed.").count()).toBe(0);
});

test("a confirmed address recovers a forgotten password", async ({ deployment, page }) => {
  const mail = await startMailServer();
  const { origin: site } = await launchSite(deployment, { flags: mail.flags });
  const api = new Caller(site);
  const member = await api.signUp("Member");
  await keepToken(page, site, member.token);
  await page.goto(`${site}/settings`);
  await page.getByLabel("New email address").fill("member@example.com");
  await page.getByRole("region", { name: "Email" }).getByLabel("Password").fill(PASSWORD);
  await button(page, "Send a link to confirm it").click();
  await page.goto(`${site}/confirm-email`);
  await page.getByLabel("Code from the mail").fill((await mail.next()).code);
  await button(page, "Confirm").click();
  await link(page, "Go to your settings").click();
  await page.getByText("Your address is member@example.com.").waitFor();
  await button(page, "Sign out").click();

  await link(page, "Sign in").click();
  await link(page, "Forgot your password?").click();
  await page.getByLabel("Email address").fill("member@example.com");
  await button(page, "Send me a link").click();
  await page.getByText("No more than three are sent in an hour").waitFor();
  const reset = `${site}/reset-password?code=${(await mail.next()).code}`;
  for (const isFirstUse of [true, false]) {
    await page.goto(reset);
    await page.getByLabel("New password").fill("another long password");
    await button(page, "Set the password").click();
    if (!isFirstUse) continue;
    await page.getByText("your API keys have ended").waitFor();
    await button(page, "Sign out").click();
  }

  expect(await alertText(page)).toContain("The link or code is unknown, used or expired");
  await link(page, "Sign in").click();
  await signIn(page, member.handle, "another long password");
  await button(page, "Sign out").waitFor();
});

test("a provider signs a reader in, who returns to the page that asked", async ({
  deployment,
  page,
}) => {
  const port = await freePort();
  const provider = await startProvider([signingKey("RS256")], `http://127.0.0.1:${port}`);
  const build = join(deployment.folder, "site");
  await buildSite(build, {
    VITE_PROVIDER_ISSUER: provider.issuer,
    VITE_PROVIDER_CLIENT_ID: "site",
  });
  const site = await launchSite(deployment, { flags: provider.flags, port: String(port) }, build);
  await page.goto(`${site.origin}/settings`);
  await link(page, "Sign in").click();

  await button(page, "Use single sign-on").click();
  await link(page, "[ Cancel ]").click();
  await expect.poll(() => heading(page)).toBe("You were not signed in");

  await page.goto(`${site.origin}/settings`);
  await link(page, "Sign in").click();
  await button(page, "Use single sign-on").click();
  await page.getByPlaceholder("Enter any login").fill("mary");
  await page.getByPlaceholder("and password").fill("any");
  await button(page, "Sign-in").click();
  await button(page, "Continue").click();

  await link(page, "@mary").waitFor();
  expect(await page.getByLabel("Password").count()).toBe(0);
});

test("blocking folds a person's comments away, until it is undone in the settings", async ({
  api,
  page,
  site,
}) => {
  const author = await api.signUp("Author");
  const article = await author.publish("Tides");
  await (await api.signUp("Pest")).comment(article, "Boo.");
  await keepToken(page, site, author.token);
  await page.goto(site + pathOf(article));

  await link(page, "Pest").click();
  await button(page, "Block").click();
  await button(page, "Unblock").waitFor();
  await page.goBack();
  await page.getByText("A comment by someone whom you have blocked.").waitFor();
  expect(await commentTexts(page)).toEqual([]);
  expect(await page.locator(".comment button").allTextContents()).toEqual(["Delete", "Report"]);

  await link(page, "Settings").click();
  await button(page, "Unblock").click();
  await button(page, "Block").waitFor();
  await page.goBack();
  await expect.poll(() => commentTexts(page)).toEqual(["Boo."]);
});

test("a report reaches the queue once, and what a moderator does is logged and can be undone", async ({
  api,
  browser,
  deployment,
  page,
  site,
}) => {
  const [moderator, author, spammer] = [
    await api.signUp("Moderator"),
    await api.signUp("Author"),
    await api.signUp("Spammer"),
  ];
  await deployment.command("user", "role", moderator.handle, "moderator");
  const article = await author.publish("Tides");
  await spammer.comment(article, "Buy pills.");
  await keepToken(page, site, moderator.token);
  await page.goto(site);
  await link(page, "Moderation").click();
  await page.getByText("No report is waiting.").waitFor();

  const reader = await (await newProfile(browser)).newPage();
  onTestFinished(() => reader.context().close());
  await keepToken(reader, site, author.token);
  await loseAnswer(reader, "report");
  await reader.goto(site + pathOf(article));
  await button(reader, "Report").click();
  await reader.getByLabel("What is wrong?").fill("Spam");
  await button(reader, "Send the report").click();
  await reader.getByRole("alert").waitFor();
  await button(reader, "Send the report").click();
  await reader.getByText("Thank you.").waitFor();

  await button(page, "Hide").click();
  await button(page, "Unhide").waitFor();
  expect(await author.commentsOn(article)).toEqual([]);
  await button(page, "Suspend").click();
  await page.getByLabel("Reason").fill("Pills");
  await page.getByLabel("Until").fill("0027-01-01");
  await button(page, "Suspend this user").click();
  expect(await alertText(page)).toBe(
    "The end of the suspension must be a day that is still to come.",
  );
  await page.getByLabel("Until").fill("2999-01-15");
  await button(page, "Suspend this user").click();
  await button(page, "Reinstate").waitFor();
  await expect(spammer.ownArticles()).rejects.toThrow("UNAUTHENTICATED");
  await button(page, "Resolve").click();
  await page.getByText("No report is waiting.").waitFor();

  await link(page, "Resolved").click();
  await page.getByText("Buy pills.").waitFor();

  await link(page, "Log").click();
  await expect.poll(() => heading(page)).toBe("Moderation log");
  const [resolved, suspended, hid] = await page.locator("main article").allTextContents();
  expect(resolved).toMatch(/Moderator resolved a report.*The reporter had written: Spam$/);
  expect(suspended).toMatch(
    /suspended Spammer \(@\w+\) until Jan 1\d, 2999.*\d:\d\d.*Their reason: Pills$/,
  );
  expect(hid).toContain("Moderator hid Spammer’s comment on “Tides”");
  expect(hid).not.toContain("reason");
  await page.getByRole("link", { name: `@${spammer.handle}` }).click();
  await page.getByText(/Suspended until Jan 1\d, 2999/).waitFor();
  await page.goBack();
  await link(page, "Spammer’s comment on “Tides”").click();
  await button(page, "Unhide").click();
  await expect.poll(() => author.commentsOn(article)).toEqual(["Buy pills."]);
});
