import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";
import { vi } from "vitest";
import { findProgram } from "./paths";
import { PATIENCE } from "./patience";

export const launchBrowser = () => chromium.launch({ executablePath: findProgram("chromium") });

export const WIDE = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 844 };

/**
 * Takes the server's rendering off each page before it shows, so that a test cannot act on it in the
 * moment before the script draws its own. `site-serving.test.ts` leaves it there.
 */
export const WITHOUT_SERVED_PAGE = `new MutationObserver(() => {
  for (const element of document.querySelectorAll("[data-served]")) element.remove();
}).observe(document, { childList: true, subtree: true })`;

/** A browser profile of its own, from which no request leaves this machine. */
export async function newProfile(browser: Browser, options: BrowserContextOptions = {}) {
  const profile = await browser.newContext({ viewport: WIDE, ...options });
  profile.setDefaultTimeout(PATIENCE);
  await profile.addInitScript(WITHOUT_SERVED_PAGE);
  await profile.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  return profile;
}

/** Makes the pages that `page` loads from `origin` start with this token. */
export async function keepToken(page: Page, origin: string, token = "") {
  // Storage can be reached only from a page of its origin, and a blank one sends no requests.
  await page.route(origin, (route) => route.fulfill({ contentType: "text/html" }), { times: 1 });
  await page.goto(origin);
  await page.evaluate((value) => localStorage.setItem("freshet:token", value), token);
}

/**
 * The protocol does not acknowledge a subscription, so the only proof that one has begun is an
 * event. This causes events until the page shows one.
 */
export async function untilSubscribed(
  causeEvent: () => Promise<unknown>,
  isShown: () => Promise<boolean>,
) {
  await vi.waitUntil(() => causeEvent().then(isShown), { timeout: PATIENCE, interval: 200 });
}
