import { draftFor, keyOf, read, remove, write, type Draft, type Form } from "./storage";

export const NO_DRAFT: Draft<never> = { unanswered: [] };

const opened = new Map<string, OpenDraft<unknown>>();

/**
 * This tab's draft of one form. It outlives the component that shows it, since an answer may arrive
 * after the page has been left.
 */
export class OpenDraft<Fields> {
  readonly #form: Form;
  readonly #watchers = new Set<(draft: Draft<Fields>) => void>();
  #draft: Draft<Fields> = NO_DRAFT;
  #isStored = true;

  static of<Fields>(form: Form) {
    if (!opened.has(keyOf(form))) opened.set(keyOf(form), new OpenDraft(form));
    return opened.get(keyOf(form)) as OpenDraft<Fields>;
  }

  static {
    // A tab that took this one for closed has taken its draft. Each then keeps a copy.
    addEventListener("storage", ({ key }) => {
      const taken = opened.get(key ?? "");
      if (taken && taken.#watchers.size > 0) taken.#store();
    });
    addEventListener("beforeunload", (event) => {
      if ([...opened.values()].some((draft) => !draft.#isStored)) event.preventDefault();
    });
  }

  private constructor(form: Form) {
    this.#form = form;
  }

  /** Off screen, another tab may have taken the draft, so the storage has the last word. */
  get current(): Draft<Fields> {
    if (this.#watchers.size > 0 || !this.#isStored) return this.#draft;
    return read<Fields>(this.#form.owner, keyOf(this.#form)) ?? NO_DRAFT;
  }

  update(change: (draft: Draft<Fields>) => Draft<Fields>) {
    this.#draft = change(this.current);
    this.#store();
    for (const watcher of this.#watchers) watcher(this.#draft);
  }

  /** Gives `watcher` the draft and each change, and keeps other tabs from it, until it is stopped. */
  show(watcher: (draft: Draft<Fields>) => void) {
    const own = this.current;
    const found = own.latest ? undefined : draftFor<Fields>(this.#form);
    this.#watchers.add(watcher);
    this.update(() => found ?? own);
    if (found && this.#isStored) remove(this.#form.owner, found.key);

    return () => {
      this.#watchers.delete(watcher);
      this.#store();
    };
  }

  #store() {
    this.#isStored = write(this.#form, this.#draft, this.#watchers.size > 0);
  }
}
