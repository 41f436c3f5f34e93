import katex from "katex";
import "katex/dist/katex.min.css";

/** In ems, so that a formula in a comment cannot cover the page. */
const LARGEST_SIZE = 20;

export function typeset(formulas: NodeListOf<HTMLElement>) {
  for (const formula of formulas) {
    katex.render(formula.textContent, formula, {
      displayMode: formula.dataset.mathStyle === "display",
      maxSize: LARGEST_SIZE,
      strict: false,
      throwOnError: false,
      errorColor: "currentColor",
    });
    // One that is wider than its line scrolls, and must then be in reach of the keyboard.
    if (formula.scrollWidth > formula.clientWidth + 2) formula.tabIndex = 0;
  }
}
