import { graphql, useFragment } from "react-relay";
import { isSignedIn } from "../api/session";
import { useAction } from "../api/useAction";
import { formatCount } from "../format";
import type { LikeButton_article$key } from "./__generated__/LikeButton_article.graphql";
import type { LikeButtonLikeMutation } from "./__generated__/LikeButtonLikeMutation.graphql";
import { Failure } from "./Failure";

// Both name their payload `result`, so that one type and one optimistic response serve for either.
const like = graphql`
  mutation LikeButtonLikeMutation($id: ID!) @raw_response_type {
    result: likeArticle(id: $id) {
      article {
        ...LikeButton_article
      }
    }
  }
`;
const unlike = graphql`
  mutation LikeButtonUnlikeMutation($id: ID!) {
    result: unlikeArticle(id: $id) {
      article {
        ...LikeButton_article
      }
    }
  }
`;

export function LikeButton(props: { article: LikeButton_article$key }) {
  const { id, likeCount, viewerHasLiked } = useFragment(
    graphql`
      fragment LikeButton_article on Article {
        id
        likeCount
        viewerHasLiked
      }
    `,
    props.article,
  );
  const { run, isPending, failure } = useAction<LikeButtonLikeMutation>(
    viewerHasLiked ? unlike : like,
  );

  function toggle() {
    const article = {
      id,
      likeCount: likeCount + (viewerHasLiked ? -1 : 1),
      viewerHasLiked: !viewerHasLiked,
    };
    run({ variables: { id }, optimisticResponse: { result: { article } } });
  }

  return (
    <>
      <button
        className="like"
        aria-label={formatCount(likeCount, "like")}
        aria-pressed={viewerHasLiked}
        title={isSignedIn ? undefined : "Sign in to like this"}
        disabled={!isSignedIn || isPending}
        onClick={toggle}
      >
        {viewerHasLiked ? "♥" : "♡"} {likeCount}
      </button>
      <Failure message={failure} />
    </>
  );
}
