import { graphql, useFragment } from "react-relay";
import { useApi } from "../api/Api";
import { Action } from "../forms/Action";
import { useViewer } from "../session/viewer";
import type { Reactions_article$key } from "./__generated__/Reactions_article.graphql";
import type { ReactionsBookmarkMutation } from "./__generated__/ReactionsBookmarkMutation.graphql";
import type { ReactionsRepostMutation } from "./__generated__/ReactionsRepostMutation.graphql";
import { LikeButton } from "./LikeButton";

const setBookmarked = graphql`
  mutation ReactionsBookmarkMutation($id: ID!, $wanted: Boolean!) {
    bookmarkArticle(id: $id) @include(if: $wanted) {
      article {
        ...Reactions_article
      }
    }
    unbookmarkArticle(id: $id) @skip(if: $wanted) {
      article {
        ...Reactions_article
      }
    }
  }
`;

const setReposted = graphql`
  mutation ReactionsRepostMutation($id: ID!, $wanted: Boolean!) {
    repostArticle(id: $id) @include(if: $wanted) {
      article {
        ...Reactions_article
      }
    }
    unrepostArticle(id: $id) @skip(if: $wanted) {
      article {
        ...Reactions_article
      }
    }
  }
`;

export function Reactions(props: { article: Reactions_article$key }) {
  const api = useApi();
  const viewer = useViewer();
  const article = useFragment(
    graphql`
      fragment Reactions_article on Article {
        id
        status
        viewerHasBookmarked
        viewerHasReposted
        author {
          id
        }
        ...LikeButton_article
      }
    `,
    props.article,
  );
  const { id, viewerHasBookmarked: isBookmarked, viewerHasReposted: isReposted } = article;
  if (article.status !== "PUBLISHED") return null;

  const bookmark = () =>
    api.mutate<ReactionsBookmarkMutation>(setBookmarked, { id, wanted: !isBookmarked });
  const repost = () =>
    api.mutate<ReactionsRepostMutation>(setReposted, { id, wanted: !isReposted });
  return (
    <>
      <LikeButton article={article} />
      {viewer && (
        <Action className="quiet" isOn={isBookmarked} onPress={bookmark}>
          {isBookmarked ? "Remove the bookmark" : "Bookmark"}
        </Action>
      )}
      {viewer && viewer.id !== article.author.id && (
        <Action className="quiet" isOn={isReposted} onPress={repost}>
          {isReposted ? "Undo the repost" : "Repost"}
        </Action>
      )}
    </>
  );
}
