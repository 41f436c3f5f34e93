import { ConnectionHandler, type RecordProxy, type RecordSourceProxy } from "relay-runtime";

/**
 * Puts a new comment at the top of its article's list, or a new reply at the end of its thread.
 * Relay's `@prependNode` cannot do this, as the list depends on the comment that arrives.
 */
export function insertComment(
  store: RecordSourceProxy,
  articleId: string,
  comment: RecordProxy<unknown>,
) {
  const parent = comment.getLinkedRecord("parent");
  const list = parent
    ? ConnectionHandler.getConnection(parent, "Thread_replies")
    : store.get(ConnectionHandler.getConnectionID(articleId, "Comments_comments"));
  // A reply may belong to a thread that has not been loaded.
  if (!list) return;

  // One's own comment arrives twice: in the mutation's answer and from the subscription.
  const isListed = list
    .getLinkedRecords("edges")
    .some((edge) => edge.getLinkedRecord("node").getDataID() === comment.getDataID());
  if (isListed) return;

  const edge = ConnectionHandler.createEdge(store, list, comment, "CommentEdge");
  if (parent) ConnectionHandler.insertEdgeAfter(list, edge);
  else ConnectionHandler.insertEdgeBefore(list, edge);
}
