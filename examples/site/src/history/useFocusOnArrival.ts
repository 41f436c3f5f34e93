import { useEffect, useRef } from "react";
import { NavigationType, useLocation, useNavigationType } from "react-router";

/** By entry of the browser's history, the link that the reader left by. */
const exits = new Map<string, { href: string; index: number }>();

const linksTo = (href: string) =>
  Array.from(document.querySelectorAll("a")).filter((link) => link.href === href);

/**
 * Puts the keyboard's focus where a page load would: on the link that was followed after Back, on
 * the target of a `#` link, and otherwise at the heading of a new page or of new results.
 */
export function useFocusOnArrival() {
  const { key, pathname, search, hash } = useLocation();
  const isReturn = useNavigationType() === NavigationType.Pop;
  const address = pathname + search;
  const lastAddress = useRef(address);

  useEffect(() => {
    const isNewPage = address !== lastAddress.current;
    lastAddress.current = address;
    const exit = isReturn && exits.get(key);
    const isTyping = document.activeElement?.matches("[type=search]");

    if (exit) focus(linksTo(exit.href)[exit.index]);
    else if (hash) focus(elementOf(hash));
    else if (isNewPage && !isTyping) focus(document.querySelector("h1"));

    function noteExit({ target }: MouseEvent) {
      const link = (target as Element).closest("a");
      if (link) exits.set(key, { href: link.href, index: linksTo(link.href).indexOf(link) });
    }
    addEventListener("click", noteExit, { capture: true });
    return () => removeEventListener("click", noteExit, { capture: true });
  }, [key, address, hash, isReturn]);
}

/** For a change at the top of the page, whose button goes away with it. */
export function returnToTop() {
  scrollTo(0, 0);
  focus(document.querySelector("h1"));
}

export function elementOf(hash: string) {
  // Unlike `decodeURIComponent`, this does not throw on a stray `%`.
  const id = new URLSearchParams(`id=${hash.slice(1)}`).get("id") ?? "";
  // A link that was made to an imported post lacks the prefix that the server gives each id.
  return document.getElementById(id) ?? document.getElementById(`user-content-${id}`);
}

function focus(element: HTMLElement | null | undefined) {
  if (element && element.tabIndex < 0) element.tabIndex = -1;
  element?.focus({ preventScroll: true });
}
