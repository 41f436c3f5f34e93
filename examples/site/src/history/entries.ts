// What belongs to one entry of the browser's history, so that Back finds a page as it was left.

import { useEffect, useState } from "react";
import { useLocation, type Location } from "react-router";
import { randomId } from "../drafts/randomId";

const entries = new WeakMap<Location, string>();
const kept = new Map<string, unknown>();

/** An id that outlasts a reload. The router's own key is the same for every page that is loaded afresh. */
export function entryOf(location: Location) {
  const state = history.state as { entry?: string } | null;
  const entry = entries.get(location) ?? state?.entry ?? randomId();
  if (!entries.has(location)) history.replaceState({ ...state, entry }, "");
  entries.set(location, entry);
  return entry;
}

/** Like `useState`, but on a return to this entry it starts as it was left. */
export function useEntryState<Value>(name: string, initial: Value) {
  const key = `${entryOf(useLocation())} ${name}`;
  const [value, setValue] = useState((kept.get(key) as Value | undefined) ?? initial);
  useEffect(() => void kept.set(key, value), [key, value]);
  return [value, setValue] as const;
}
