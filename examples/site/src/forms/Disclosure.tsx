import { useRef, useState, type ReactNode } from "react";
import { useHasDraft } from "../drafts/useDraft";

interface Props {
  label: string;
  /** The name of the form's draft. While that has text, the form starts open. */
  draft: string;
  children: (close: () => void, wasPressed: boolean) => ReactNode;
}

/** A button that shows and hides a form. */
export function Disclosure({ label, draft, children }: Props) {
  const [state, setState] = useState(useHasDraft(draft) ? "restored" : "closed");
  const button = useRef<HTMLButtonElement>(null);
  const isOpen = state !== "closed";

  function close() {
    setState("closed");
    button.current?.focus();
  }

  return (
    <>
      <button
        ref={button}
        className="quiet"
        aria-expanded={isOpen}
        onClick={() => setState(isOpen ? "closed" : "pressed")}
      >
        {label}
      </button>
      {/* eslint-disable-next-line react-hooks/refs -- `close` is for handlers, and not called here. */}
      {isOpen && <div className="disclosed">{children(close, state === "pressed")}</div>}
    </>
  );
}
