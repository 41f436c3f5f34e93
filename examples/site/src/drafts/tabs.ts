// Tells which tabs are open. Each holds a lock, which the browser takes back even after a crash.

import { randomId } from "./randomId";

/** A reload or a duplicate of a tab is another tab. */
export const THIS_TAB = randomId();

// A page that is served without HTTPS has no locks, and so takes every other tab for closed.
const { locks } = navigator as Partial<Navigator>;

export async function closedAmong(tabs: string[]) {
  const { held = [] } = (await locks?.query()) ?? {};
  return new Set(tabs.filter((tab) => !held.some(({ name }) => name === tab)));
}

function holdLock() {
  const left = new Promise((resolve) => addEventListener("pagehide", resolve, { once: true }));
  void locks?.request(THIS_TAB, () => left);
}

holdLock();
addEventListener("pageshow", ({ persisted }) => persisted && holdLock());
