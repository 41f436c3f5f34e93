import { useState } from "react";
import { graphql, usePaginationFragment } from "react-relay";
import { isSignedIn } from "../api/session";
import type { Thread_comment$key } from "./__generated__/Thread_comment.graphql";
import { Comment } from "./Comment";
import { CommentForm } from "./CommentForm";

export function Thread(props: { articleId: string; comment: Thread_comment$key }) {
  const [isReplying, setReplying] = useState(false);
  const {
    data: comment,
    hasPrevious,
    isLoadingPrevious,
    loadPrevious,
  } = usePaginationFragment(
    graphql`
      fragment Thread_comment on Comment
      @refetchable(queryName: "ThreadEarlierQuery")
      @argumentDefinitions(last: { type: "Int", defaultValue: 3 }, before: { type: "String" }) {
        id
        ...Comment_comment
        replies(last: $last, before: $before) @connection(key: "Thread_replies") {
          edges {
            node {
              id
              ...Comment_comment
            }
          }
        }
      }
    `,
    props.comment,
  );

  return (
    <div>
      <Comment comment={comment} />
      <div className="replies">
        {hasPrevious && (
          <button className="quiet" disabled={isLoadingPrevious} onClick={() => loadPrevious(10)}>
            Earlier replies
          </button>
        )}
        {comment.replies.edges.map(({ node }) => (
          <Comment key={node.id} comment={node} />
        ))}
        {isReplying ? (
          <CommentForm
            articleId={props.articleId}
            parentId={comment.id}
            onSent={() => setReplying(false)}
          />
        ) : (
          isSignedIn && (
            <button className="quiet" onClick={() => setReplying(true)}>
              Reply
            </button>
          )
        )}
      </div>
    </div>
  );
}
