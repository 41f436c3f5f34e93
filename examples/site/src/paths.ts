// An article says its own `path`, since that depends on the routes that the server knows.

export const encodeEachPart = (path: string) => path.split("/").map(encodeURIComponent).join("/");

/** A comment may be far down a long list, so the page shows the one that is linked to above it. */
export const commentPath = (article: { path: string }, id: string) =>
  `${article.path}?comment=${encodeURIComponent(id)}#linked`;

export const tagPath = (name: string) => `/tags/${encodeURIComponent(name)}`;

export const profilePath = (handle: string) => `/people/${handle}`;
