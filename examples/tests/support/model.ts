/** A community in memory, as objects that graphql-js can resolve with its default resolver. */

interface Row {
  type: string;
  id: number;
  author: number | null;
  article: number;
  parent: number | null;
  user: number;
  tags: string[];
  publishedAt: string | null;
  createdAt: string;
  title?: string;
  handle?: string;
  body?: string;
}

function connection<T>(all: T[], present: (item: T) => unknown) {
  return ({ first, last }: { first?: number | null; last?: number }) => {
    const size = last ?? first ?? 20;
    if (size < 0 || size > 100) throw new Error("the size is out of range");
    const start = last === undefined ? 0 : Math.max(all.length - size, 0);
    const nodes = all.slice(start, start + size).map(present);
    const pageInfo = { hasPreviousPage: start > 0, hasNextPage: start + size < all.length };
    return { totalCount: all.length, nodes, edges: nodes.map((node) => ({ node })), pageInfo };
  };
}

export function rootOf(exported: string) {
  const rows = exported
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as Row);
  const all = (type: string, time: (row: Row) => string | null) =>
    rows
      .filter((row) => row.type === type && time(row))
      .sort((a, b) => Date.parse(time(a) ?? "") - Date.parse(time(b) ?? "") || a.id - b.id);
  const articles = all("article", (row) => row.publishedAt)
    .filter((row) => Date.parse(row.publishedAt ?? "") < Date.now())
    .reverse();
  const comments = all("comment", (row) => row.createdAt);
  const users = all("user", (row) => row.createdAt);
  const likes = all("like", (row) => row.createdAt);

  const node = (__typename: string, id: number | string) => ({
    __typename,
    id: `${__typename}:${id}`,
  });
  const find = (among: Row[], id: number | null, present: (row: Row) => unknown) =>
    among.filter((row) => row.id === id).map(present)[0];
  const where = (among: Row[], test: (row: Row) => boolean, present: (row: Row) => unknown) =>
    connection(among.filter(test), present);

  const user = ({ id, handle }: Row) => ({
    ...node("User", id),
    handle,
    viewerIsFollowing: false,
    articles: where(articles, (row) => row.author === id, article),
  });
  const tag = (name: string) => ({
    ...node("Tag", name),
    name,
    articles: where(articles, (row) => row.tags.includes(name), article),
  });
  const article = ({ id, title, author, tags }: Row) => ({
    ...node("Article", id),
    title,
    viewerHasLiked: false,
    likeCount: () => likes.filter((row) => row.article === id).length,
    author: () => find(users, author, user),
    tags: () => tags.map(tag),
    comments: where(comments, (row) => row.article === id && row.parent === null, comment),
  });
  const comment = ({ id, body, author, parent, article: articleId }: Row) => ({
    ...node("Comment", id),
    body,
    author: () => find(users, author, user),
    parent: () => find(comments, parent, comment),
    article: () => find(articles, articleId, article),
    replies: where(comments, (row) => row.parent === id, comment),
  });

  function lookUp({ id }: { id?: string }) {
    if (id === undefined) throw new Error("an id is needed");
    const [type, number] = [id.split(":")[0], Number(id.split(":")[1])];
    if (type === "User") return find(users, number, user);
    return type === "Article" ? find(articles, number, article) : find(comments, number, comment);
  }
  return {
    articles: connection(articles, article),
    article: lookUp,
    user: lookUp,
    node: lookUp,
    nodes: ({ ids }: { ids: string[] }) => ids.map((id) => lookUp({ id })),
  };
}
