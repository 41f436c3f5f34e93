// A writer's week, and an admin's.

import type { Page, Route } from "playwright-core";
import { expect, vi } from "vitest";
import { PASSWORD } from "./support/api";
import { keepToken } from "./support/browser";
import { adminTest, authorTest as test } from "./support/fixtures";
import { PATIENCE } from "./support/patience";
import { asFile, drawPicture } from "./support/pictures";
import {
  alertText,
  button,
  heading,
  launchSite,
  link,
  listedPaths,
  loseAnswer,
  pathOf,
} from "./support/site";

const body = (page: Page) => page.getByLabel("Body");
const statusOf = async (address: string) => (await fetch(address)).status;
const isLoaded = (page: Page, selector: string) =>
  page
    .locator(selector)
    .evaluateAll((all: HTMLImageElement[]) => all.map((it) => it.naturalWidth > 0));

test("a draft is saved, scheduled, taken back and published", async ({ author, page, site }) => {
  page.on("dialog", (dialog) => void dialog.accept());
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Emulation.setTimezoneOverride", { timezoneId: "America/New_York" });
  await page.goto(`${site}/write`);
  await page.getByLabel("Title").fill("Next week");
  await page.keyboard.press("Enter");
  await page.keyboard.type("Spring tides.");
  await page.getByLabel("Tags").press("Enter");
  await button(page, "Save as a draft").click();
  await page.getByText("This is a draft.").waitFor();
  const address = page.url();

  await page.getByLabel("Or later").fill("2001-01-01T09:00");
  await button(page, "Schedule").click();
  expect(await alertText(page)).toBe("Choose a time that is still to come.");
  await page.getByLabel("Or later").fill("2999-01-01T09:00");
  await button(page, "Schedule").click();
  await page.getByText("Scheduled for Jan 1, 2999, 9:00").waitFor();
  expect(await statusOf(address)).toBe(404);
  expect(await author.request("{ viewer { drafts { nodes { publishedAt } } } }")).toEqual({
    viewer: { drafts: { nodes: [{ publishedAt: "2999-01-01T14:00:00.000Z" }] } },
  });
  await page.locator("h1:focus").waitFor();

  await link(page, "Drafts").click();
  await link(page, "Next week").click();
  await button(page, "Cancel the schedule").click();
  await page.getByText("This is a draft.").waitFor();
  await button(page, "Publish now").click();
  await button(page, "Unpublish").waitFor();
  expect(await author.ownArticles()).toEqual([{ title: "Next week", body: "Spring tides." }]);

  await button(page, "Unpublish").click();
  await page.getByRole("button", { name: /^Publish as of/ }).click();
  await button(page, "Unpublish").waitFor();
  expect(await statusOf(address)).toBe(200);
});

test("Publish works after the answer to a saved draft was lost", async ({ author, page, site }) => {
  await loseAnswer(page, "createArticle");
  await page.goto(`${site}/write`);
  await page.getByLabel("Title").fill("Tides");
  await button(page, "Save as a draft").click();
  await link(page, "your drafts").waitFor();
  await button(page, "Publish").click();
  await expect.poll(() => author.ownArticles()).toEqual([{ title: "Tides", body: "" }]);
});

test("pictures are chosen, pasted and dropped, and a cover shows in the list", async ({
  author,
  page,
  site,
}) => {
  await page.goto(`${site}/write`);
  await body(page).fill("Before");
  await page
    .getByLabel("Add pictures")
    .setInputFiles([asFile(await drawPicture(page, 10)), asFile(await drawPicture(page, 60))]);
  for (const [index, kind] of ["paste", "drop"].entries()) {
    await expect
      .poll(async () => (await body(page).inputValue()).split("![](/media/"))
      .toHaveLength(3 + index);
    const bytes = [...(await drawPicture(page, 120 + index * 60))];
    await body(page).evaluate(
      (box, { kind, bytes }) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], "waves.jpg"));
        const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
        box.dispatchEvent(
          kind === "paste" ? new ClipboardEvent(kind, init) : new DragEvent(kind, init),
        );
      },
      { kind, bytes },
    );
  }
  await expect
    .poll(() => body(page).inputValue())
    .toMatch(/^Before\n\n(!\[\]\(\/media\/\S+\)\n\n){4}$/);

  // What is typed during an upload stays, and nothing is published without the picture.
  const held: Route[] = [];
  await page.route("**/media", (route) => void held.push(route));
  await page.getByLabel("Choose a cover").setInputFiles(asFile(await drawPicture(page, 240)));
  await page.getByLabel("Title").fill("Pictured");
  await button(page, "Publish").click();
  expect(await alertText(page)).toContain("A picture is still on its way");
  await (await vi.waitUntil(() => held[0], PATIENCE)).continue();
  await page.getByAltText("The cover").waitFor();
  await button(page, "Publish").click();

  await expect.poll(() => heading(page)).toBe("Pictured");
  await page.locator(".piece img").last().scrollIntoViewIfNeeded();
  await expect.poll(() => isLoaded(page, ".piece img")).toEqual([true, true, true, true, true]);
  await page.goto(`${site}/people/${author.handle}`);
  await expect.poll(() => isLoaded(page, ".story .cover[srcset]")).toEqual([true]);
});

test("the last cover that was chosen counts, and Undo takes a picture back", async ({
  author,
  page,
  site,
}) => {
  const held: Route[] = [];
  await page.route("**/media", (route) => void held.push(route), { times: 1 });
  await page.goto(`${site}/write`);
  const cover = page.getByLabel("Choose a cover");
  await cover.setInputFiles(asFile(await drawPicture(page, 10, 300)));
  await cover.setInputFiles(asFile(await drawPicture(page, 20, 600)));
  await (await vi.waitUntil(() => held[0], PATIENCE)).continue();
  expect(await page.getByAltText("The cover").getAttribute("src")).toContain("-600x400");

  await body(page).pressSequentially(author.handle);
  await page.getByLabel("Add pictures").setInputFiles(asFile(await drawPicture(page, 30)));
  await expect.poll(() => body(page).inputValue()).toContain("/media/");
  await body(page).press("Control+z");
  expect(author.handle).toContain(await body(page).inputValue());
});

test("an edit keeps a tag with a comma, and the excerpt follows the body until it is chosen", async ({
  author,
  page,
  site,
}) => {
  const article = await author.publish("Supper", "First words.", ["food, drink"]);
  async function edit(field: string, text: string) {
    await page.goto(`${site}/edit/${encodeURIComponent(article.id)}`);
    await page.getByLabel(field).fill(text);
    await button(page, "Save").click();
    await page.waitForURL(/articles/);
    const query = "query ($id: ID) { article(id: $id) { excerpt tags { name } } }";
    return (await author.request<{ article: object }>(query, { id: article.id })).article;
  }
  const tags = [{ name: "food,-drink" }];

  expect(await edit("Body", "Second words.")).toEqual({ excerpt: "Second words.", tags });
  expect(await edit("Excerpt", "Chosen.")).toEqual({ excerpt: "Chosen.", tags });
  expect(await edit("Body", "Third words.")).toEqual({ excerpt: "Chosen.", tags });
  expect(await edit("Excerpt", "")).toEqual({ excerpt: "Third words.", tags });
});

test("a member is not asked to write where only authors may", async ({
  author,
  deployment,
  page,
}) => {
  const { origin } = await launchSite(deployment, { flags: ["--publishing=authors"] });
  await keepToken(page, origin, author.token);
  await page.goto(`${origin}/write`);
  await page.getByText("Only authors may write articles here.").waitFor();
  expect(await link(page, "Write").count()).toBe(0);

  await deployment.command("user", "role", author.handle, "author");

  await link(page, "Write").waitFor();
  await body(page).waitFor();
});

test("a late picture joins what was typed meanwhile, and a bad one stops no other", async ({
  author,
  page,
  site,
}) => {
  const held: Route[] = [];
  await page.route("**/media", (route) => void held.push(route), { times: 1 });
  await page.goto(`${site}/write`);
  const picture = asFile(await drawPicture(page, 10));
  await body(page).fill("Before");
  await page.getByLabel("Add pictures").setInputFiles(picture);
  await link(page, "Drafts").click();
  await page.locator("h1:focus").waitFor();
  await page.goBack();
  await body(page).fill("Before and after");

  await (await vi.waitUntil(() => held[0], PATIENCE)).continue();
  await expect.poll(() => body(page).inputValue()).toMatch(/^Before and after\n\n!\[\]/);

  await page
    .getByLabel("Add pictures")
    .setInputFiles([{ ...asFile(Buffer.from("<svg/>")), name: "logo.svg" }, picture]);
  expect(await alertText(page)).toBe(
    "logo.svg: The picture must be a JPEG, PNG, GIF or WebP file.",
  );
  expect((await body(page).inputValue()).split("![](/media/")).toHaveLength(3);
  expect(await author.ownArticles()).toEqual([]);
});

test("an unsaved edit is no conflict with a change of the schedule", async ({
  article,
  author,
  page,
  site,
}) => {
  await page.goto(`${site}/edit/${article.id}`);
  await page.getByLabel("Title").fill("Mended");
  await author.mutate(`unpublishArticle(id: "${article.id}")`);

  await button(page, "Save").click();

  await expect.poll(() => heading(page)).toBe("Mended");
});

test("a file that is no picture is refused in words, and a picture becomes one's own", async ({
  article,
  page,
  site,
}) => {
  await page.goto(`${site}/settings`);
  await page.getByLabel("Choose a picture").setInputFiles(asFile(Buffer.from("<svg/>")));
  expect(await alertText(page)).toBe("The picture must be a JPEG, PNG, GIF or WebP file.");
  await page.getByLabel("Choose a picture").setInputFiles(asFile(await drawPicture(page, 300)));
  await page.getByAltText("The picture").waitFor();
  await button(page, "Save the profile").click();
  await page.getByText("Saved.").waitFor();
  await page.goto(site + pathOf(article));
  await expect.poll(() => isLoaded(page, "img.avatar")).toEqual([true]);
});

test("an article is bookmarked and reposted", async ({ api, author, page, site }) => {
  const [writer, follower] = [await api.signUp("Writer"), await api.signUp("Follower")];
  const article = await writer.publish("Ebb");
  await follower.mutate(`followUser(id: "${await author.userId()}")`);
  await page.goto(site + pathOf(article));
  await button(page, "Bookmark").click();
  await button(page, "Repost").click();
  await button(page, "Undo the repost").waitFor();
  expect(await follower.request("{ viewer { feed { totalCount } } }")).toEqual({
    viewer: { feed: { totalCount: 1 } },
  });

  await button(page, "Remove the bookmark").waitFor();
  await link(page, "Bookmarks").click();
  await expect.poll(() => listedPaths(page)).toEqual([pathOf(article)]);
  await link(page, "Ebb").click();
  await button(page, "Remove the bookmark").click();
  await button(page, "Bookmark").waitFor();
  await page.goBack();
  await page.getByText("Bookmark an article").waitFor();
});

test("an account is deleted, but only with its password", async ({ article, page, site }) => {
  page.on("dialog", (dialog) => void dialog.accept());
  await page.goto(`${site}/write`);
  await page.getByLabel("Title").fill("Last words");
  await link(page, "Settings").click();
  await page.getByLabel("Your password, to confirm").fill("not the password");
  await button(page, "Delete my account").click();
  expect(await alertText(page)).toContain("password");
  await page.getByLabel("Your password, to confirm").fill(PASSWORD);
  await button(page, "Delete my account").click();
  await page.getByText("Your account has been deleted.").waitFor();
  expect(await statusOf(site + pathOf(article))).toBe(404);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("Last words");
});

adminTest(
  "an admin writes a page, pins a post, gives a role and names the site",
  async ({ admin, api, page, site }) => {
    await page.goto(`${site}/drafts`);
    await link(page, "New standing page").click();
    await page.getByLabel("Title").fill("About us");
    await page.getByLabel("Address").fill("about");
    await button(page, "Publish").click();
    await page.waitForURL(`${site}/about`);

    const member = await api.signUp("Member");
    await page.goto(site + pathOf(await member.publish("Start here")));
    await button(page, "Pin to the front page").click();
    await button(page, "Unpin").waitFor();
    await link(page, "Member").click();
    await page.getByLabel("Role").selectOption("EDITOR");
    await button(page, "Set the role").click();
    await page.getByText("Saved.").waitFor();
    expect(await member.request("{ viewer { user { role } } }")).toEqual({
      viewer: { user: { role: "EDITOR" } },
    });

    await link(page, "Settings").click();
    await link(page, "The site’s").click();
    await page.getByLabel("Description").fill("On the sea.");
    await page.getByLabel("Name").fill("The Tide Table");
    await page.getByLabel("Menu").fill("About");
    await button(page, "Save the settings").click();
    expect(await alertText(page)).toContain("needs a label and an address");
    await page.getByLabel("Menu").fill("Who we are  /about\n");
    await button(page, "Save the settings").click();
    await link(page, "The Tide Table").click();

    await link(page.getByRole("region", { name: "Pinned" }), "Start here").waitFor();
    await page.getByText("On the sea.").waitFor();
    await link(page, "Who we are").click();
    await expect.poll(() => page.title()).toBe("About us · The Tide Table");
    expect(await admin.ownArticles()).toEqual([]);
  },
);
