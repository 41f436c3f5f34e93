// Keeps unsent text under its writer's id, so that it outlasts a reload, a sign-out and the browser,
// and whoever signs in next does not see it.
//
// Invariant: a tab writes only under its own keys, and takes another's draft only if that is on no
// screen. So no tab overwrites, discards or sends what is being typed in another.

import { randomId } from "./randomId";
import { closedAmong, THIS_TAB } from "./tabs";

/** One wording of a draft. Sending it twice makes one thing, and any other wording makes another. */
export interface Version<Fields> {
  fields: Fields;
  idempotencyKey: string;
}

export interface Draft<Fields> {
  /** Absent while the form is as it began. */
  latest?: Version<Fields>;
  /** Sent without an answer, so the server may or may not have acted on each. */
  unanswered: Version<Fields>[];
}

interface Entry<Fields> extends Draft<Fields> {
  isOnScreen: boolean;
  savedAt: number;
}

export interface Form {
  /** The user's id. Visitors cannot be told apart, so their text ends with the tab. */
  owner: string | undefined;
  name: string;
}

export const versionOf = <Fields>(fields: Fields) => ({ fields, idempotencyKey: randomId() });

const prefixOf = (owner = "visitor") => `freshet:kept:${owner}:`;
const storageOf = (owner?: string) => (owner ? localStorage : sessionStorage);
export const keyOf = ({ owner, name }: Form, tab = THIS_TAB) => `${prefixOf(owner)}${name}@${tab}`;
/** Where a tab notes, for after a reload, which of a form's drafts it wrote. */
const bookmarkOf = ({ owner = "visitor", name }: Form) => `freshet:last-draft:${owner}:${name}`;

let closedTabs = new Set<string>();

/** The browser answers this only in its own time, so a page asks before it is drawn. */
export async function noteClosedTabs() {
  const keys = [localStorage, sessionStorage].flatMap((storage) => Object.keys(storage));
  closedTabs = await closedAmong(keys.flatMap((key) => key.split("@").slice(1)));
}

/** A user's drafts that no open tab is showing, the newest first. */
export function idleDrafts<Fields>(owner: string | undefined, name = "") {
  const prefix = prefixOf(owner);
  return Object.keys(storageOf(owner))
    .filter((key) => key.startsWith(prefix + name))
    .flatMap((key) => {
      const [name = "", tab = ""] = key.slice(prefix.length).split("@");
      const entry = read<Fields>(owner, key);
      const isIdle = entry && (!entry.isOnScreen || closedTabs.has(tab));
      return isIdle ? [{ ...entry, key, name }] : [];
    })
    .sort((one, other) => other.savedAt - one.savedAt);
}

/** The draft that a form should open with: this tab's own, or else the newest that is idle. */
export function draftFor<Fields>(form: Form) {
  const idle = idleDrafts<Fields>(form.owner, form.name).filter(({ name }) => name === form.name);
  const lastKey = sessionStorage.getItem(bookmarkOf(form));
  return idle.find(({ key }) => key === lastKey) ?? idle[0];
}

export function read<Fields>(owner: string | undefined, key: string): Entry<Fields> | undefined {
  const stored = JSON.parse(storageOf(owner).getItem(key) ?? "null") as object | null;
  if (!stored) return undefined;
  if ("latest" in stored) return stored as Entry<Fields>;
  // Earlier releases stored the bare fields.
  return { latest: versionOf(stored as Fields), unanswered: [], isOnScreen: false, savedAt: 0 };
}

/** Gives false if the browser has no room for it. */
export function write<Fields>(form: Form, draft: Draft<Fields>, isOnScreen: boolean) {
  const { latest, unanswered } = draft;
  const entry: Entry<Fields> = { latest, unanswered, isOnScreen, savedAt: Date.now() };
  try {
    if (latest) {
      storageOf(form.owner).setItem(keyOf(form), JSON.stringify(entry));
      sessionStorage.setItem(bookmarkOf(form), keyOf(form));
    } else remove(form.owner, keyOf(form));
    return true;
  } catch {
    return false;
  }
}

export const remove = (owner: string | undefined, key: string) => storageOf(owner).removeItem(key);

export function clearTextOf(owner: string | undefined) {
  for (const key of Object.keys(storageOf(owner))) {
    if (key.startsWith(prefixOf(owner))) remove(owner, key);
  }
}

export const clearVisitorsText = () => clearTextOf(undefined);
