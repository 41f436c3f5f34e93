import { join } from "node:path";
import type { Locator, Page, Route } from "playwright-core";
import { preview, type InlineConfig } from "vite";
import { vi } from "vitest";
import { PASSWORD, type Article } from "./api";
import { freePort, type Deployment, type InstanceOptions } from "./deployment";
import { inRepository } from "./paths";
import { PATIENCE } from "./patience";
import { run } from "./processes";

/** Serves a built app on a free port. */
export async function host(config: InlineConfig) {
  const server = await preview({
    ...config,
    configFile: false,
    preview: { ...config.preview, host: "127.0.0.1", port: 0 },
  });
  return {
    origin: new URL(server.resolvedUrls?.local[0] ?? "").origin,
    stop: () => server.close(),
  };
}

const SITE = inRepository("examples/site");

/** Builds the example site with other settings than `npm test` does. */
export async function buildSite(outDir: string, settings: Record<string, string>) {
  const env = { ...process.env, NODE_ENV: "production", ...settings };
  await run("vite", ["build", "--outDir", outDir], { cwd: SITE, env });
}

/** Starts an instance that serves a build of the example site. */
export async function launchSite(
  deployment: Deployment,
  { port, flags = [], ...options }: InstanceOptions = {},
  build = join(SITE, "dist"),
) {
  port ??= String(await freePort());
  const hasUrl = flags.some((flag) => flag.startsWith("--site-url"));
  const url = hasUrl ? [] : [`--site-url=http://127.0.0.1:${port}`];
  return deployment.launch({ ...options, port, flags: [`--site=${build}`, ...url, ...flags] });
}

export const button = (page: Page | Locator, name: string) =>
  page.getByRole("button", { name, exact: true });

export const link = (page: Page | Locator, name: string) =>
  page.getByRole("link", { name, exact: true });

export const heading = (page: Page) =>
  page.getByRole("heading", { level: 1 }).first().textContent();

export const alertText = (page: Page) => page.getByRole("alert").textContent();

/** Fills in the sign-in page, which must be on screen or on its way. */
export async function signIn(page: Page, handle: string, password = PASSWORD) {
  await page.getByRole("heading", { name: "Sign in", exact: true }).waitFor();
  await page.getByLabel("Handle").fill(handle);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

/** Has `handle` deal with the next request that calls `field`. */
export async function intercept(
  page: Page,
  field: string,
  handle: (route: Route) => Promise<void>,
) {
  let isPending = true;
  await page.route("**/graphql", (route) => {
    if (!isPending || !route.request().postData()?.includes(`${field}(`)) return route.fallback();
    isPending = false;
    return handle(route);
  });
}

/** The server will act on the next call of `field`, but the page will not hear of it. */
export const loseAnswer = (page: Page, field: string) =>
  intercept(page, field, (route) => route.fetch().then(() => route.abort()));

/** Returns once the page has sent the next call of `field`, which goes on when it is told to. */
export async function holdRequest(page: Page, field: string, press: () => Promise<void>) {
  const held: Route[] = [];
  await intercept(page, field, (route) => Promise.resolve(void held.push(route)));
  await press();
  return vi.waitUntil(() => held[0], PATIENCE);
}

export const pathOf = ({ slug }: Article) => `/articles/${slug}`;

/** The paths of the articles that a page lists, in order. */
export const listedPaths = (page: Page) =>
  page
    .locator("article h2 a")
    .evaluateAll((links) => links.map((link) => link.getAttribute("href")));

export const scrollToEnd = (page: Page) =>
  page.evaluate(() => scrollTo(0, document.body.scrollHeight));

export const commentTexts = (page: Page) =>
  page.getByRole("region", { name: "Comments" }).locator("article .prose p").allTextContents();
