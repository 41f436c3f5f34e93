import type { Page } from "playwright-core";
import { preview, type InlineConfig } from "vite";
import type { Article } from "./api";
import { inRepository } from "./paths";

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

/** Serves the example site, as built by `npm test`, in front of one instance. */
export const hostSite = (instance: string) =>
  host({
    root: inRepository("examples/site"),
    preview: { proxy: { "/graphql": { target: instance, ws: true } } },
  });

export const pathOf = ({ slug }: Article) => `/articles/${slug}`;

/** The paths of the articles that a page lists, in order. */
export const listedPaths = (page: Page) =>
  page
    .locator("article h2 a")
    .evaluateAll((links) => links.map((link) => link.getAttribute("href")));

export const scrollToEnd = (page: Page) =>
  page.evaluate(() => scrollTo(0, document.body.scrollHeight));

export const commentTexts = (page: Page) =>
  page.getByRole("region", { name: "Comments" }).locator("article p").allTextContents();
