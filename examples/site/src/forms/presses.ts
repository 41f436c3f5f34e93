// A press does one thing, and only the thing that the reader saw. Without the guards here:
//
// 1. The first click of a double click resolves a report.
// 2. The live list moves the next report's button under the pointer.
// 3. The second click resolves that one too.

import { createContext, useEffect, useState } from "react";

/** Milliseconds that a reader needs to notice that a button has moved or changed its meaning. */
const REACTION_TIME = 500;

/** Makes a double click on any button, and a held Enter, count as one press. */
export function ignoreRepeatedPresses() {
  function ignore(event: Event, controls: string) {
    if (!(event.target instanceof Element && event.target.closest(controls))) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("click", (event) => event.detail > 1 && ignore(event, "button"), true);
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && ignore(event, "button, input"),
    true,
  );
}

/** False for a moment after each change of `value`. */
export function useIsSteady(value: string | boolean | undefined) {
  const [noticed, setNoticed] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setNoticed(value), REACTION_TIME);
    return () => clearTimeout(timer);
  }, [value]);
  return noticed === value;
}

/** False inside a `LiveList` whose rows have just moved. */
export const SteadyListContext = createContext(true);
