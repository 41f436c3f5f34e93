// The lists of comments in Relay's store: an article's, newest first, and each thread's replies, oldest first.

import { ConnectionHandler, type RecordProxy, type RecordSourceProxy } from "relay-runtime";

type List = RecordProxy | null | undefined;

export const commentsOf = (store: RecordSourceProxy, articleId: string): List =>
  store.get(ConnectionHandler.getConnectionID(articleId, "Comments_comments"));

export const repliesOf = (store: RecordSourceProxy, threadId: string): List =>
  store.get(ConnectionHandler.getConnectionID(threadId, "Thread_replies"));

const edgesOf = (list: List) => list?.getLinkedRecords("edges") ?? [];

export const idsIn = (list: List) =>
  edgesOf(list).map((edge) => edge.getLinkedRecord("node").getDataID());

/**
 * Puts a comment in its place by time. Relay's `@prependNode` cannot do this, as the list depends on the
 * comment that arrives, and one that was missed arrives after later ones.
 */
export function insertComment(
  store: RecordSourceProxy,
  articleId: string,
  comment: RecordProxy<unknown>,
) {
  const parent = comment.getLinkedRecord("parent");
  const list = parent ? repliesOf(store, parent.getDataID()) : commentsOf(store, articleId);
  // A reply may belong to a thread that has not been loaded. And one's own comment arrives twice: in the
  // mutation's answer and from the subscription.
  if (!list || idsIn(list).includes(comment.getDataID())) return;

  const edges = edgesOf(list);
  const timeOf = (record?: RecordProxy<unknown> | null) => record?.getValue("createdAt") as string;
  const later = edges.filter(
    (edge) => timeOf(edge.getLinkedRecord("node")) > timeOf(comment),
  ).length;
  const edge = ConnectionHandler.createEdge(store, list, comment, "CommentEdge");
  list.setLinkedRecords(edges.toSpliced(parent ? edges.length - later : later, 0, edge), "edges");
}
