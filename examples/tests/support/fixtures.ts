import { expect, test as base } from "vitest";
import { Caller } from "./api";
import { keepToken, launchBrowser, newProfile } from "./browser";
import { startDeployment } from "./deployment";
import { launchSite } from "./site";

/** Each file gets a deployment of its own, and only the fixtures that its tests name are started. */
export const test = base
  // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
  .extend("deployment", { scope: "file" }, async ({}, { onCleanup }) => {
    const deployment = await startDeployment(300);
    onCleanup(deployment.stop);
    return deployment;
  })
  .extend("api", { scope: "file" }, async ({ deployment }) => new Caller(await deployment.serve()))
  // It is a second instance, so each page also shows that what `api` writes is fresh there.
  .extend(
    "site",
    { scope: "file" },
    async ({ deployment }) => (await launchSite(deployment)).origin,
  )
  // eslint-disable-next-line no-empty-pattern -- As above.
  .extend("browser", { scope: "file" }, async ({}, { onCleanup }) => {
    const browser = await launchBrowser();
    onCleanup(() => browser.close());
    return browser;
  })
  .extend("page", async ({ browser }, { onCleanup }) => {
    const profile = await newProfile(browser);
    const uncaught: Error[] = [];
    profile.on("weberror", (webError) => uncaught.push(webError.error()));
    onCleanup(async () => {
      await profile.close();
      expect(uncaught).toEqual([]);
    });
    return profile.newPage();
  });

/** For tests in which `page` is signed in as the author of `article`. */
export const authorTest = test
  .extend("author", async ({ api, page, site }) => {
    const author = await api.signUp("Author");
    await keepToken(page, site, author.token);
    return author;
  })
  .extend("article", ({ author }) => author.publish("Tides"));

/** For tests in which `page` is signed in as an admin. */
export const adminTest = test.extend("admin", async ({ api, deployment, page, site }) => {
  const admin = await api.signUp("Admin");
  await deployment.command("user", "role", admin.handle, "admin");
  await keepToken(page, site, admin.token);
  return admin;
});
