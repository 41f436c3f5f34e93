import { nullIfEmpty } from "../drafts/useEdits";
import { splitAtCommas } from "../format";

/** An article as it stands in the editor's fields. */
export interface Manuscript {
  title: string;
  body: string;
  tags: string;
  /** Empty to leave the address to the server. */
  slug: string;
  /** Empty for none. A draft that lacks it leaves the cover as it is. */
  coverUrl?: string;
  /** Empty for the start of the body. */
  excerpt?: string;
}

/** With the version and the text that it began from, which after a reload may not be the latest. */
export interface Revised extends Manuscript {
  version: number;
  base?: Manuscript;
}

export const inputOf = ({ title, body, tags, slug, coverUrl, excerpt }: Manuscript) => ({
  title,
  body,
  tags: splitAtCommas(tags),
  coverUrl: nullIfEmpty(coverUrl),
  excerpt: nullIfEmpty(excerpt),
  ...(slug.trim() && { slug: slug.trim() }),
});

/**
 * Leaves out what would change by being sent back: a tag with a comma would be split, and an excerpt
 * that follows the body would stop doing so.
 */
export function changesOf(mine: Revised, stored: Manuscript) {
  const { tags, excerpt, ...rest } = inputOf(mine);
  return {
    ...rest,
    ...(mine.tags !== stored.tags && { tags }),
    ...(hasNewExcerpt(mine) && { excerpt }),
  };
}

export const hasNewExcerpt = ({ excerpt, base }: Revised) => excerpt !== base?.excerpt;

interface Article {
  excerpt: string;
  title: string;
  body: string;
  coverUrl?: string | null;
  tags: readonly { name: string }[];
}

export const manuscriptOf = ({ title, body, tags, coverUrl, excerpt }: Article): Manuscript => ({
  title,
  body,
  tags: tags.map(({ name }) => name).join(", "),
  slug: "",
  coverUrl: coverUrl ?? "",
  excerpt,
});

/** Whether two have the same text, apart from the tidying that the server does. */
export const isSameText = (one: Manuscript, other: Manuscript) => tidied(one) === tidied(other);

function tidied({ title, body, tags, coverUrl = "" }: Manuscript) {
  const names = splitAtCommas(tags).map((tag) => tag.toLowerCase().replace(/[\s-]+/g, "-"));
  return JSON.stringify([title.trim(), body, coverUrl, [...new Set(names)].sort()]);
}
