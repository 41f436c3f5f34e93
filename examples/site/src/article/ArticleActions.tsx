import { graphql, useFragment } from "react-relay";
import { Link, useNavigate } from "react-router";
import { useApi } from "../api/Api";
import { PinButton } from "../editor/PinButton";
import { UnpublishButton } from "../editor/Publishing";
import { Action } from "../forms/Action";
import { HideButton } from "../moderation/HideButton";
import { ReportButton } from "../moderation/ReportButton";
import { useViewer } from "../session/viewer";
import type { ArticleActions_article$key } from "./__generated__/ArticleActions_article.graphql";
import type { ArticleActionsCloseMutation } from "./__generated__/ArticleActionsCloseMutation.graphql";
import type { ArticleActionsDeleteMutation } from "./__generated__/ArticleActionsDeleteMutation.graphql";

const setCommentsClosed = graphql`
  mutation ArticleActionsCloseMutation($id: ID!, $closed: Boolean!) {
    setCommentsClosed(articleId: $id, closed: $closed) {
      article {
        commentsClosed
      }
    }
  }
`;
const deleteArticle = graphql`
  mutation ArticleActionsDeleteMutation($id: ID!) {
    deleteArticle(id: $id) {
      deletedId
    }
  }
`;

export function ArticleActions(props: { article: ArticleActions_article$key }) {
  const api = useApi();
  const viewer = useViewer();
  const navigate = useNavigate();
  const article = useFragment(
    graphql`
      fragment ArticleActions_article on Article {
        id
        kind
        status
        hiddenBy
        commentsClosed
        viewerCanEdit
        viewerCanDelete
        ...PinButton_article
        ...Publishing_article
        author {
          id
        }
      }
    `,
    props.article,
  );
  if (!viewer) return null;
  const { id, author, hiddenBy, commentsClosed, viewerCanEdit, viewerCanDelete } = article;
  const isPublished = article.status === "PUBLISHED";

  const toggleComments = () =>
    api.mutate<ArticleActionsCloseMutation>(setCommentsClosed, { id, closed: !commentsClosed });
  async function remove() {
    await api.mutate<ArticleActionsDeleteMutation>(deleteArticle, { id });
    await navigate("/", { replace: true });
  }

  return (
    <div className="row muted">
      {viewerCanEdit && <Link to={`/edit/${encodeURIComponent(id)}`}>Edit</Link>}
      <UnpublishButton article={article} />
      <PinButton article={article} />
      {viewerCanDelete && article.kind === "POST" && (
        <Action className="quiet" isOn={commentsClosed} onPress={toggleComments}>
          {commentsClosed ? "Open comments" : "Close comments"}
        </Action>
      )}
      {viewerCanDelete && (
        <Action className="quiet" onPress={remove} confirmation="Delete this article for good?">
          Delete
        </Action>
      )}
      {isPublished && <HideButton id={id} hiddenBy={hiddenBy} />}
      {isPublished && author.id !== viewer.id && <ReportButton id={id} />}
    </div>
  );
}
