import { useDraft } from "./useDraft";

/**
 * A form over saved values. Only what was typed is kept and sent, so that saving one field does not undo
 * another tab's change to a second.
 */
export function useEdits<Name extends string>(name: string, saved: Record<Name, string>) {
  const draft = useDraft<Partial<Record<Name, string>>>(name, {});
  return {
    edits: draft.fields,
    send: (request: () => Promise<unknown>) => draft.send(request),
    bind: (field: Name) => ({
      value: draft.fields[field] ?? saved[field],
      onText: (text: string) =>
        draft.change({ [field]: text === saved[field] ? undefined : text } as Record<Name, string>),
    }),
  };
}

/** For an optional field of the API, which null clears. */
export const nullIfEmpty = (text: string | undefined) => (text === "" ? null : text);
