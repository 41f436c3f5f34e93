import { useMemo } from "react";
import { graphql, usePaginationFragment, useSubscription } from "react-relay";
import { useApi } from "../api/Api";
import { useReconnection } from "../api/live";
import { formatCount } from "../format";
import { LiveList } from "../forms/LiveList";
import { MoreButton } from "../lists/MoreButton";
import { SignInLink } from "../session/RequireSession";
import { useViewer } from "../session/viewer";
import type { Comments_article$key } from "./__generated__/Comments_article.graphql";
import type { CommentsSubscription } from "./__generated__/CommentsSubscription.graphql";
import { catchUp } from "./catchUp";
import { CommentForm } from "./CommentForm";
import { KeptCurrent } from "./KeptCurrent";
import { insertComment } from "./lists";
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
  const api = useApi();
  const viewer = useViewer();
  const {
    data: article,
    hasNext,
    isLoadingNext,
    loadNext,
  } = usePaginationFragment(
    graphql`
      fragment Comments_article on Article
      @refetchable(queryName: "CommentsOlderQuery")
      @argumentDefinitions(first: { type: "Int", defaultValue: 10 }, after: { type: "String" }) {
        id
        status
        commentCount
        commentsClosed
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
  const threads = article.comments.edges.map(({ node }) => node.id);
  useReconnection(() => catchUp(api, article.id, threads));

  if (article.status !== "PUBLISHED") return null;

  return (
    <section id="comments" className="comments stack" aria-label="Comments">
      <h2>{formatCount(article.commentCount, "comment")}</h2>
      {article.commentsClosed && <p className="muted">Comments are closed.</p>}
      {viewer && <CommentForm articleId={article.id} isClosed={article.commentsClosed} />}
      {!viewer && !article.commentsClosed && (
        <p>
          <SignInLink>Sign in to comment</SignInLink>
        </p>
      )}
      <LiveList rows={article.commentCount} className="stack">
        <KeptCurrent>
          {article.comments.edges.map(({ node }) => (
            <Thread
              key={node.id}
              comment={node}
              articleId={article.id}
              isOpenToReplies={!article.commentsClosed}
            />
          ))}
        </KeptCurrent>
      </LiveList>
      {hasNext && (
        <MoreButton
          list="comments"
          length={threads.length}
          loadMore={loadNext}
          isLoading={isLoadingNext}
        >
          Older comments
        </MoreButton>
      )}
    </section>
  );
}
