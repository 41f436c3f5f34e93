import type { ReactNode } from "react";
import { useEntryState } from "../history/entries";

interface Props {
  heading: ReactNode;
  sideLabel: string;
  side: ReactNode;
  /** On a narrow screen too, where the sidebar otherwise starts folded. */
  startsOpen?: boolean;
  children: ReactNode;
}

/**
 * A page with a sidebar. For the keyboard that comes first, as nobody could reach it behind an endless
 * list, and the heading leads straight to the content.
 */
export function Columns({ heading, sideLabel, side, startsOpen, children }: Props) {
  const isWide = matchMedia("(width > 56rem)").matches;
  const [isOpen, setOpen] = useEntryState("sidebar", isWide || startsOpen === true);
  return (
    <div className="columns">
      <details
        className="side"
        open={isOpen}
        onToggle={(event) => setOpen(event.currentTarget.open)}
      >
        <summary>{sideLabel}</summary>
        {side}
      </details>
      <div className="head">{heading}</div>
      <div>{children}</div>
    </div>
  );
}
