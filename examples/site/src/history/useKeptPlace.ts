// Scrolls each page to where it was left, or else to its `#` part or its top.
//
// A place is a row and its distance from the top of the screen. A count of pixels alone goes wrong once
// anything above it has another height: new rows, a closed panel, a picture that has yet to come.

import { useLayoutEffect, useRef } from "react";
import { useLocation } from "react-router";
import { entryOf } from "./entries";
import { elementOf } from "./useFocusOnArrival";

interface Place {
  scrolled: number;
  /** The `data-place` of the first row on screen. */
  row?: { name: string; top: number };
}

/** A linked comment may stand in its list too. */
const rows = () =>
  Array.from(document.querySelectorAll<HTMLElement>("[data-place]:not(#linked *)"));

export function useKeptPlace() {
  const location = useLocation();
  const isFirstPage = useRef(true);

  useLayoutEffect(() => {
    const key = `freshet:place:${entryOf(location)}`;
    let place = JSON.parse(sessionStorage.getItem(key) ?? "null") as Place | null;
    const left = place;
    history.scrollRestoration = "manual";

    // The reader may have begun to scroll the page that the server sent.
    if (!left && !isFirstPage.current) scrollTo(0, 0);
    isFirstPage.current = false;
    const hold = holdInView(() =>
      left ? returnTo(left) : elementOf(location.hash)?.scrollIntoView(),
    );

    const listening = new AbortController();
    function note() {
      if (!hold.isOn() || !left) place = currentPlace();
    }
    function save() {
      try {
        sessionStorage.setItem(key, JSON.stringify(place));
      } catch {
        // With no room for it, the page starts at its top.
      }
    }
    for (const event of ["scroll", "click", "popstate"]) {
      addEventListener(event, note, { signal: listening.signal });
    }
    addEventListener("pagehide", save, { signal: listening.signal });
    return () => {
      listening.abort();
      hold.release();
      save();
    };
  }, [location]);
}

/** Runs `scroll` now and whenever the page changes its size, until the reader does anything. */
function holdInView(scroll: () => void) {
  const holding = new AbortController();
  let held = { at: 0, height: 0 };
  function adjust() {
    scroll();
    held = { at: scrollY, height: document.body.scrollHeight };
  }
  // The browser scrolls by itself when the page grows above the screen.
  const hasReaderScrolled = () => scrollY !== held.at && document.body.scrollHeight === held.height;
  const observer = new ResizeObserver(adjust);
  function release() {
    observer.disconnect();
    holding.abort();
  }

  adjust();
  observer.observe(document.body);
  const { signal } = holding;
  for (const event of ["keydown", "pointerdown", "wheel"])
    addEventListener(event, release, { signal });
  addEventListener("scroll", () => hasReaderScrolled() && release(), { signal });
  return { release, isOn: () => !signal.aborted };
}

function currentPlace(): Place {
  const first = rows().find((row) => row.getBoundingClientRect().bottom > 0);
  const [name, top = Infinity] = [first?.dataset.place, first?.getBoundingClientRect().top];
  const isOnScreen = name && top < innerHeight && scrollY > 0;
  return { scrolled: scrollY, row: isOnScreen ? { name, top } : undefined };
}

/** While the row is missing, this goes as far as it can, which makes an endless list load more. */
function returnTo({ scrolled, row }: Place) {
  const found = rows().find((it) => it.dataset.place === row?.name);
  scrollTo(0, found && row ? scrollY + found.getBoundingClientRect().top - row.top : scrolled);
}
