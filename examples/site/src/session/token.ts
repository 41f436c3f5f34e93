// The token is in localStorage, which all tabs share. So they sign in and out together.

import { clearVisitorsText } from "../drafts/storage";

const STORAGE_KEY = "freshet:token";
const CHANGE = "storage";
let lastEnding: "chosen" | "refused" | undefined;

export const keptToken = () => localStorage.getItem(STORAGE_KEY);

/** Whether this tab was signed out without being asked. */
export const wasTokenRefused = () => lastEnding === "refused" && !keptToken();

export function startSession(token: string, destination: string) {
  lastEnding = undefined;
  clearVisitorsText();
  localStorage.setItem(STORAGE_KEY, token);
  history.replaceState(null, "", destination);
  announce();
}

export function forgetToken(token: string | null, ending: "chosen" | "refused") {
  // A late refusal of an old token must not sign out whoever has signed in since.
  if (!token || token !== keptToken()) return;
  lastEnding = ending;
  localStorage.removeItem(STORAGE_KEY);
  announce();
}

export function onSessionChange(listener: () => void) {
  const listening = new AbortController();
  // A page that the browser has kept for Back hears of nothing until it is shown again.
  for (const event of [CHANGE, "pageshow"]) {
    addEventListener(event, listener, { signal: listening.signal });
  }
  return () => listening.abort();
}

// The browser sends this event to every tab but the one that made the change.
const announce = () => dispatchEvent(new Event(CHANGE));
