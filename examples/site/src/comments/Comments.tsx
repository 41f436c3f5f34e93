import { startTransition, useMemo } from "react";
import { graphql, usePaginationFragment, useSubscription } from "react-relay";
import { isSignedIn } from "../api/session";
import { useReconnection } from "../api/socket";
import { SignInLink } from "../components/RequireSession";
import { formatCount } from "../format";
import type { Comments_article$key } from "./__generated__/Comments_article.graphql";
import type { CommentsSubscription } from "./__generated__/CommentsSubscription.graphql";
import { CommentForm } from "./CommentForm";
import { insertComment } from "./insertComment";
import { Thread } from "./Thread";

const subscription = graphql`
  subscription CommentsSubscription($articleId: ID!) {
    commentAdded(articleId: $articleId) {
      ...Thread_comment
      parent {
        id
      }
      article {
        commentCount
      }
    }
  }
`;

export function Comments(props: { article: Comments_article$key }) {
  const {
    data: article,
    hasNext,
    isLoadingNext,
    loadNext,
    refetch,
  } = usePaginationFragment(
    graphql`
      fragment Comments_article on Article
      @refetchable(queryName: "CommentsOlderQuery")
      @argumentDefinitions(first: { type: "Int", defaultValue: 10 }, after: { type: "String" }) {
        id
        commentCount
        comments(order: NEWEST, first: $first, after: $after)
          @connection(key: "Comments_comments", filters: []) {
          edges {
            node {
              id
              ...Thread_comment
            }
          }
        }
      }
    `,
    props.article,
  );

  useSubscription<CommentsSubscription>(
    useMemo(
      () => ({
        subscription,
        variables: { articleId: article.id },
        updater: (store) => insertComment(store, article.id, store.getRootField("commentAdded")),
      }),
      [article.id],
    ),
  );
  useReconnection(() => startTransition(() => void refetch({}, { fetchPolicy: "network-only" })));

  return (
    <section className="comments stack" aria-label="Comments">
      <h2>{formatCount(article.commentCount, "comment")}</h2>
      {isSignedIn ? (
        <CommentForm articleId={article.id} />
      ) : (
        <p>
          <SignInLink>Sign in to comment</SignInLink>
        </p>
      )}
      {article.comments.edges.map(({ node }) => (
        <Thread key={node.id} articleId={article.id} comment={node} />
      ))}
      {hasNext && (
        <button disabled={isLoadingNext} onClick={() => loadNext(10)}>
          Older comments
        </button>
      )}
    </section>
  );
}
