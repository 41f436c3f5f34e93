// The whole API is declared, but only the fields and arguments that the benchmark uses are resolved.
import fs from "node:fs";
import { GraphQLError, buildSchema, assertObjectType } from "graphql";
import { excerpt } from "./excerpt.js";
import { inPackage } from "../paths.js";
import type { Context } from "./context.js";
import type { Key, Kind, List, Row, Write } from "./store.js";

/** The arguments of all the fields together. */
interface Arguments {
  id: string;
  name: string;
  handle: string;
  first?: number;
  skip?: number;
  input: { id: string; articleId: string; title: string; body: string; tags: string[] };
}

type Resolver = (parent: Row, args: Arguments, context: Context) => unknown;

const numberOf = (id: string) => Number(id.slice(id.indexOf(":") + 1));
const cursorOf = (entry?: string) => (entry === undefined ? null : btoa(entry));

function connection(
  list: List,
  kind: Kind,
  ownerOf: (parent: Row) => Key | null,
  toNode: (row: Row | null, entry: string) => unknown = (row) => row,
): Resolver {
  return async (parent, { first = 20, skip = 0 }, { store }) => {
    const { total, entries } = await store.page(list, ownerOf(parent), first, skip);
    // A page is a batch already, so a loader would only add a promise per row.
    const rows =
      entries.length > 0
        ? await store.rows(
            kind,
            entries.map((entry) => parseInt(entry)),
          )
        : [];
    return {
      edges: entries.map((entry, i) => ({ cursor: cursorOf(entry), node: toNode(rows[i], entry) })),
      pageInfo: {
        hasNextPage: skip + first < total,
        hasPreviousPage: skip > 0 && total > 0,
        startCursor: cursorOf(entries[0]),
        endCursor: cursorOf(entries.at(-1)),
      },
      totalCount: total,
    };
  };
}

function feedItem(article: Row | null, entry: string) {
  const [, at, reposterId] = entry.split(" ").map(Number);
  return { id: entry, article, at: new Date(at).toISOString(), reposterId };
}

function write({ store, viewerId }: Context, name: Write, ...values: unknown[]) {
  if (!viewerId)
    throw new GraphQLError("Sign in first.", { extensions: { code: "UNAUTHENTICATED" } });
  return store.write(name, [viewerId, ...values]);
}

async function changeArticle(context: Context, name: Write, id: string, ...values: unknown[]) {
  await write(context, name, numberOf(id), ...values);
  return { article: await context.load("article", numberOf(id)) };
}

const author: Resolver = (row, _, { load }) => load("user", row.authorId);

const resolvers: Record<string, Record<string, Resolver>> = {
  Query: {
    viewer: (_, __, { viewerId }) => (viewerId ? { id: viewerId } : null),
    article: (_, { id }, { load }) => load("article", numberOf(id)),
    tag: (_, { name }, { load }) => load("tag", name),
    async user(_, { handle }, { load }) {
      const found = await load("handle", handle.toLowerCase());
      return found && load("user", found.userId);
    },
    articles: connection("newest", "article", () => null),
  },
  Viewer: {
    feed: connection("feed", "article", (viewer) => viewer.id, feedItem),
  },
  FeedItem: {
    repostedBy: ({ reposterId }, _, { load }) => (reposterId ? load("user", reposterId) : null),
  },
  User: {
    id: (user) => `User:${user.id}`,
    articles: connection("byAuthor", "article", (user) => user.id),
  },
  Tag: {
    id: (tag) => `Tag:${tag.name}`,
    articles: connection("byTag", "article", (tag) => tag.name),
  },
  Article: {
    id: (article) => `Article:${article.id}`,
    author,
    body: (article, _, { load }) => load("body", article.id).then((row) => row?.body),
    tags: (article) => article.tags.map((name) => ({ name })),
    viewerHasLiked: (article, _, { viewerId, load }) =>
      viewerId
        ? load("likes", viewerId).then((row) => row?.articleIds.includes(article.id))
        : false,
    comments: connection("comments", "comment", (article) => article.id),
  },
  Comment: {
    id: (comment) => `Comment:${comment.id}`,
    author,
    article: (comment, _, { load }) => load("article", comment.articleId),
  },
  Mutation: {
    likeArticle: (_, { id }, context) => changeArticle(context, "like", id),
    unlikeArticle: (_, { id }, context) => changeArticle(context, "unlike", id),
    updateArticle: (_, { input }, context) =>
      changeArticle(context, "retitle", input.id, input.title),
    async createArticle(_, { input: { tags, title, body } }, context) {
      const id = await write(context, "publish", tags, title, excerpt(body), body);
      return { article: id && (await context.load("article", id)) };
    },
    async addComment(_, { input }, context) {
      const id = await write(context, "comment", numberOf(input.articleId), input.body);
      return { comment: id && (await context.load("comment", id)) };
    },
  },
};

export const schema = buildSchema(fs.readFileSync(inPackage("../../schema.graphql"), "utf8"));
for (const [type, fields] of Object.entries(resolvers)) {
  for (const [field, resolve] of Object.entries(fields))
    assertObjectType(schema.getType(type)).getFields()[field].resolve = resolve;
}
