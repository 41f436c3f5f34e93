import { graphql, useFragment } from "react-relay";
import { useApi } from "../api/Api";
import { formatCount } from "../format";
import { Action } from "../forms/Action";
import { useViewer } from "../session/viewer";
import type { LikeButton_article$key } from "./__generated__/LikeButton_article.graphql";
import type { LikeButtonMutation } from "./__generated__/LikeButtonMutation.graphql";

const setLiked = graphql`
  mutation LikeButtonMutation($id: ID!, $liked: Boolean!) {
    likeArticle(id: $id) @include(if: $liked) {
      article {
        ...LikeButton_article
      }
    }
    unlikeArticle(id: $id) @skip(if: $liked) {
      article {
        ...LikeButton_article
      }
    }
  }
`;

export function LikeButton(props: { article: LikeButton_article$key }) {
  const api = useApi();
  const viewer = useViewer();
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
  const label = formatCount(likeCount, "like");
  if (!viewer) return <span className="muted">{label}</span>;

  const liked = !viewerHasLiked;
  const toggle = () =>
    api.mutate<LikeButtonMutation>(
      setLiked,
      { id, liked },
      {
        optimisticUpdater: (store) =>
          void store
            .get(id)
            ?.setValue(liked, "viewerHasLiked")
            .setValue(likeCount + (liked ? 1 : -1), "likeCount"),
      },
    );

  return (
    <Action
      className="like"
      aria-label={label}
      aria-pressed={viewerHasLiked}
      isOn={viewerHasLiked}
      onPress={toggle}
    >
      <span aria-hidden>{viewerHasLiked ? "♥" : "♡"}</span> {likeCount}
    </Action>
  );
}
