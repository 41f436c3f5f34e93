import { createContext, use } from "react";

export interface Site {
  name: string;
  description?: string | null;
  logoUrl?: string | null;
  language: string;
  menu: readonly { label: string; url: string }[];
  pages: readonly { path: string; title: string }[];
}

/** The default serves while the real settings cannot be loaded. */
export const SiteContext = createContext<Site>({
  name: "Freshet",
  language: document.documentElement.lang,
  menu: [],
  pages: [],
});

export const useSite = () => use(SiteContext);
