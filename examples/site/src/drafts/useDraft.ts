import { useLayoutEffect, useState } from "react";
import { isConflict, isInDoubt, isNotFound } from "../api/ApiError";
import { useViewer } from "../session/viewer";
import { NO_DRAFT, OpenDraft } from "./OpenDraft";
import { draftFor, versionOf, type Draft, type Version } from "./storage";

export type DraftForm<Fields> = ReturnType<typeof useDraft<Fields & object>>;

/** `unanswered` is what the form sent before and heard nothing of. */
type Request<Fields, Result> = (version: Version<Fields>, unanswered: Fields[]) => Promise<Result>;

/** The fields of a form, kept at each keystroke. Never put a password in one. */
export function useDraft<Fields extends object>(name: string, initial: Fields) {
  const open = OpenDraft.of<Fields>({ owner: useViewer()?.id, name });
  const [{ latest, unanswered }, setDraft] = useState<Draft<Fields>>(NO_DRAFT);
  useLayoutEffect(() => open.show(setDraft), [open]);
  const fields = latest?.fields ?? initial;

  const versionIfChanged = (next: Fields) =>
    JSON.stringify(next) === JSON.stringify(initial) ? undefined : versionOf(next);
  // It starts from what is there by then, since an upload calls it long after the render.
  const edit = (changesTo: (present: Fields) => Partial<Fields>) =>
    open.update((draft) => {
      const present = draft.latest?.fields ?? initial;
      return { ...draft, latest: versionIfChanged({ ...present, ...changesTo(present) }) };
    });
  const change = (changes: Partial<Fields>) => edit(() => changes);

  return {
    fields,
    isChanged: latest !== undefined,
    /** Whether something that this form sent may have arrived without an answer. */
    isInDoubt: latest !== undefined && unanswered.length > 0,
    change,
    append: (field: keyof Fields, text: string) =>
      edit((present) => ({ [field]: String(present[field]) + text }) as Partial<Fields>),
    discard: () => open.update(() => NO_DRAFT),

    /** The props that tie a `Field` to one of the fields. */
    bind: (field: keyof Fields) => ({
      value: String(fields[field] ?? ""),
      onText: (text: string) => change({ [field]: text } as Partial<Fields>),
    }),

    /**
     * Sends the fields, and then empties the form. If more was typed meanwhile, what `rest` makes of
     * the form stays.
     */
    async send<Result>(request: Request<Fields, Result>, rest = (typed: Fields) => typed) {
      const result = await deliver(open, latest ?? versionOf(fields), request);
      open.update(({ latest: { fields: typed } = { fields } }) =>
        isSame(typed, fields) ? NO_DRAFT : { ...NO_DRAFT, latest: versionIfChanged(rest(typed)) },
      );
      return { result, isAllSent: !open.current.latest };
    },
  };
}

/** Whether a form that is not on screen yet will open with unsent text. */
export function useHasDraft(name: string) {
  const form = { owner: useViewer()?.id, name };
  return useState(() => Boolean(OpenDraft.of(form).current.latest ?? draftFor(form)))[0];
}

/** Repeats an unanswered request that had the same text, and otherwise makes a new one. */
async function deliver<Fields, Result>(
  open: OpenDraft<Fields>,
  version: Version<Fields>,
  request: Request<Fields, Result>,
): Promise<Result> {
  const { unanswered } = open.current;
  const earlier = unanswered.find(({ fields }) => isSame(fields, version.fields));
  const others = unanswered.filter((other) => other !== earlier);
  const note = (unanswered: Version<Fields>[]) =>
    open.update((draft) => ({ ...draft, unanswered }));

  // Noted first, as the tab may be closed while it waits.
  note([earlier ?? version, ...others]);
  try {
    return await request(
      earlier ?? version,
      unanswered.map(({ fields }) => fields),
    );
  } catch (error) {
    if ((earlier && isNotFound(error)) || isConflict(error, "idempotencyKey")) {
      // What the key made has since been deleted, or is something else. It would never work again.
      const spent = (earlier ?? version).idempotencyKey;
      const renewed = versionOf(version.fields);
      open.update(({ latest }) => ({
        latest: latest?.idempotencyKey === spent ? renewed : latest,
        unanswered: others,
      }));
      return deliver(open, renewed, request);
    }
    if (!earlier && !isInDoubt(error)) note(others);
    throw error;
  }
}

/** A stray space or line break at the end makes no new text. */
function isSame(one: unknown, other: unknown) {
  const trim = (_: string, value: unknown) => (typeof value === "string" ? value.trimEnd() : value);
  return JSON.stringify(one, trim) === JSON.stringify(other, trim);
}
