import { expect, onTestFinished } from "vitest";
import { freePort } from "./support/deployment";
import { test } from "./support/fixtures";
import { inRepository } from "./support/paths";
import { startServer } from "./support/processes";
import { listedPaths } from "./support/site";

test("scripts/example serves a seeded site until it is stopped", async ({ page }) => {
  const { announced: site, stop } = await startServer(
    inRepository("scripts/example"),
    ["--port", String(await freePort())],
    /(?<=serving at )http\S+/,
  );
  onTestFinished(() => stop());

  await page.goto(site);
  await expect.poll(() => listedPaths(page)).toHaveLength(10);
  await page.locator("article h2 a").first().click();
  await page.getByRole("region", { name: "Comments" }).waitFor();
  await page.close();

  await stop();
  await expect(fetch(site)).rejects.toThrow("fetch failed");
});
