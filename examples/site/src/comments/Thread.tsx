import { graphql, usePaginationFragment } from "react-relay";
import { MoreButton } from "../lists/MoreButton";
import type { Thread_comment$key } from "./__generated__/Thread_comment.graphql";
import { Comment } from "./Comment";

interface Props {
  comment: Thread_comment$key;
  articleId: string;
  isOpenToReplies: boolean;
}

export function Thread({ articleId, isOpenToReplies, ...props }: Props) {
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

  const shared = { articleId, isOpenToReplies };
  return (
    <div>
      <Comment comment={comment} {...shared} />
      <div className="replies">
        {hasPrevious && (
          <MoreButton
            list={comment.id}
            length={comment.replies.edges.length}
            loadMore={loadPrevious}
            isLoading={isLoadingPrevious}
          >
            Earlier replies
          </MoreButton>
        )}
        {comment.replies.edges.map(({ node }) => (
          <Comment key={node.id} comment={node} {...shared} />
        ))}
      </div>
    </div>
  );
}
