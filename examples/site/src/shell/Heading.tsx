import { useLocation } from "react-router";
import { useSite } from "./site";

interface Props {
  children: string;
  /** The page's address for search engines, if that is not simply its path. */
  canonical?: string | null;
}

/** A page's heading, which also names the browser's tab, and is where the keyboard skips to. */
export function Heading({ children, canonical }: Props) {
  const { pathname } = useLocation();
  const { name } = useSite();
  return (
    <>
      <title>{pathname === "/" ? name : `${children} · ${name}`}</title>
      <link rel="canonical" href={new URL(canonical ?? pathname, location.origin).href} />
      <h1 id="content" dir="auto">
        {children}
      </h1>
    </>
  );
}
