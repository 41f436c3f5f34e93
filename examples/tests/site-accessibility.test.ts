import axe from "axe-core";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { keepToken, PHONE, WIDE } from "./support/browser";
import { test as base } from "./support/fixtures";
import { drawPicture } from "./support/pictures";
import { RICH_BODY } from "./support/samples";
import { button, pathOf } from "./support/site";

/** An admin for whom every page has something to show. */
const test = base.extend("scene", { scope: "file" }, async ({ api, browser, deployment }) => {
  const [moderator, reader] = [await api.signUp("Moderator"), await api.signUp("Reader")];
  await deployment.command("user", "role", moderator.handle, "admin");
  const article = await moderator.publish("Tides", RICH_BODY, ["sea"]);
  const id = await reader.comment(article, "A [link](https://example.com).");
  await moderator.comment(article, "A reply.", id);
  const hidden = await reader.comment(article, "Buy pills.");
  await moderator.request(
    `mutation ($id: ID!, $hidden: ID!) {
      report(id: $id, reason: "Spam") { success }
      hide(id: $hidden) { node { id } }
      createApiKey(input: { name: "Builds" }) { token }
    }`,
    { id, hidden },
  );

  const canvas = await browser.newPage();
  const picture = await moderator.upload(await drawPicture(canvas, 200));
  await canvas.close();
  await moderator.edit(article, { coverUrl: picture });
  await reader.report(id, "Rude");
  for (const field of [
    `resolveReport(id: "${(await moderator.openReports())[0]?.id ?? ""}")`,
    `pinArticle(id: "${article.id}")`,
    `bookmarkArticle(id: "${article.id}")`,
    `updateProfile(input: { avatarUrl: "${picture}", bio: "Sails." })`,
    `updateSite(input: { description: "On the sea.", menu: [{ label: "About", url: "/about" }] })`,
    `createArticle(input: { kind: PAGE, title: "About", body: "We sail.", slug: "about", draft: false })`,
    `createArticle(input: { title: "Storms", body: "Soon.", slug: "storms" })`,
  ]) {
    await moderator.mutate(field);
  }

  const forVisitors = [
    ...["/about", `/people/${moderator.handle}`, "/search?q=the&tags=a,b,c,d,e,f"],
    ...["/", "/trending", "/archive", "/tags/sea", "/search?q=the", "/search?q=zzyzx", "/nowhere"],
    ...[
      "/sign-in",
      "/sign-up",
      "/forgot-password",
      "/reset-password",
      "/confirm-email",
      "/signed-in",
      "/feed",
    ],
    pathOf(article),
  ];
  const forMembers = [
    ...[
      "/drafts",
      "/bookmarks",
      "/write/page",
      "/settings/site",
      "/moderation/resolved",
      "/articles/storms",
    ],
    ...["/", "/feed", "/write", "/notifications", "/settings", "/moderation", "/moderation/log"],
    ...[`/edit/${article.id}`, `/people/${reader.handle}`, `/moderation/subjects/${hidden}`],
    `${pathOf(article)}?comment=${id}`,
  ];
  return {
    token: moderator.token,
    handle: moderator.handle,
    articlePath: pathOf(article),
    forVisitors,
    forMembers,
  };
});

async function faultsOf(page: Page, address: string) {
  await page.goto(address);
  await page.locator("h1").waitFor();
  if (
    address.includes("/articles/tides") &&
    (await page.locator("title[data-served]").count()) === 0
  )
    await page.locator(".katex, .hljs-keyword").nth(3).waitFor();
  const folded = page.locator("details:not([open]) > summary");
  for (const opener of [
    folded,
    button(page, "Reply"),
    button(page, "Report"),
    button(page, "Suspend"),
  ]) {
    if ((await opener.count()) > 0) await opener.first().click();
  }

  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run({ resultTypes: ['violations'] })",
  );
  const faults = violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html ?? ""}`);
  if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
    faults.push("too wide");
  if (!(await page.title()).endsWith("Freshet")) faults.push("no title");
  return faults.map((fault) => `${address}: ${fault}`);
}

test.for([
  { screen: "a wide, light screen", viewport: WIDE, colorScheme: "light" },
  { screen: "a dark phone", viewport: PHONE, colorScheme: "dark" },
] as const)(
  "every page is accessible on $screen",
  async ({ viewport, colorScheme }, { page, scene, site }) => {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    const faults = [];

    for (const path of scene.forVisitors) faults.push(...(await faultsOf(page, site + path)));
    await keepToken(page, site, scene.token);
    for (const path of scene.forMembers) faults.push(...(await faultsOf(page, site + path)));

    expect(faults).toEqual([]);
  },
);

test("the pages are accessible as the server sends them too", async ({ browser, scene, site }) => {
  const profile = await browser.newContext({ viewport: PHONE });
  onTestFinished(() => profile.close());
  await profile.route("**/assets/*.js", (route) => route.abort());
  const page = await profile.newPage();
  const faults = [];
  for (const path of [
    "/",
    "/about",
    "/tags/sea",
    "/nowhere",
    `/people/${scene.handle}`,
    scene.articlePath,
  ]) {
    faults.push(...(await faultsOf(page, site + path)));
  }
  expect(faults).toEqual([]);
});
