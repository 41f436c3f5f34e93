import { graphql, useFragment } from "react-relay";
import { useApi } from "../api/Api";
import { Prose } from "../article/Prose";
import { Action } from "../forms/Action";
import { Disclosure } from "../forms/Disclosure";
import { HiddenNote } from "../moderation/HiddenNote";
import { HideButton } from "../moderation/HideButton";
import { ReportButton } from "../moderation/ReportButton";
import { UserName } from "../people/UserName";
import { useViewer } from "../session/viewer";
import { Day } from "../shell/Day";
import type { Comment_comment$key } from "./__generated__/Comment_comment.graphql";
import type { CommentDeleteMutation } from "./__generated__/CommentDeleteMutation.graphql";
import { CommentForm, draftName } from "./CommentForm";
import { useKeptCurrent } from "./KeptCurrent";

const deleteComment = graphql`
  mutation CommentDeleteMutation($id: ID!) {
    deleteComment(id: $id) {
      article {
        commentCount
      }
    }
  }
`;

interface Props {
  comment: Comment_comment$key;
  articleId: string;
  isOpenToReplies: boolean;
  onReplied?: (id: string) => void;
}

export function Comment({ articleId, isOpenToReplies, onReplied, ...props }: Props) {
  const api = useApi();
  const viewer = useViewer();
  const { id, author, bodyHtml, createdAt, hidden, hiddenBy, viewerCanDelete } = useFragment(
    graphql`
      fragment Comment_comment on Comment {
        id
        bodyHtml
        createdAt
        hidden
        hiddenBy
        viewerCanDelete
        author {
          id
          viewerIsBlocking
          ...UserName_user
        }
      }
    `,
    props.comment,
  );
  useKeptCurrent(id);
  if (!author) return <p className="muted">This comment was deleted.</p>;
  const isBlocked = author.viewerIsBlocking;

  const remove = () =>
    api.mutate<CommentDeleteMutation>(
      deleteComment,
      { id },
      { updater: (store) => void store.get(id)?.setValue(null, "author") },
    );

  return (
    <article className="comment" data-place={id}>
      {/* Others still read it, so it can still be deleted and reported. */}
      {isBlocked ? (
        <p className="muted">A comment by someone whom you have blocked.</p>
      ) : (
        <>
          <div className="row muted">
            <UserName user={author} />
            <Day of={createdAt} />
            <HiddenNote hiddenBy={hiddenBy} />
          </div>
          <Prose html={bodyHtml} />
        </>
      )}
      {viewer && (
        <div className="row muted">
          {isOpenToReplies && !hidden && !isBlocked && (
            <Disclosure label="Reply" draft={draftName(id)}>
              {(close, wasPressed) => (
                <CommentForm
                  articleId={articleId}
                  parentId={id}
                  autoFocus={wasPressed}
                  onSent={(reply) => {
                    close();
                    onReplied?.(reply);
                  }}
                />
              )}
            </Disclosure>
          )}
          {viewerCanDelete && (
            <Action className="quiet" onPress={remove} confirmation="Delete this comment for good?">
              Delete
            </Action>
          )}
          <HideButton id={id} hiddenBy={hiddenBy} />
          {author.id !== viewer.id && <ReportButton id={id} />}
        </div>
      )}
    </article>
  );
}
