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
}

export const inputOf = ({ title, body, tags, slug, coverUrl }: Manuscript) => ({
  title,
  body,
  tags: splitAtCommas(tags),
  coverUrl: nullIfEmpty(coverUrl),
  ...(slug.trim() && { slug: slug.trim() }),
});

interface Article {
  title: string;
  body: string;
  coverUrl?: string | null;
  tags: readonly { name: string }[];
}

export const manuscriptOf = ({ title, body, tags, coverUrl }: Article): Manuscript => ({
  title,
  body,
  tags: tags.map(({ name }) => name).join(", "),
  slug: "",
  coverUrl: coverUrl ?? "",
});

/** Whether two have the same text, apart from the tidying that the server does. */
export const isSameText = (one: Manuscript, other: Manuscript) => tidied(one) === tidied(other);

function tidied({ title, body, tags, coverUrl = "" }: Manuscript) {
  const names = splitAtCommas(tags).map((tag) => tag.toLowerCase().replace(/[\s-]+/g, "-"));
  return JSON.stringify([title.trim(), body, coverUrl, [...new Set(names)].sort()]);
}
