import { graphql, useFragment } from "react-relay";
import { useNavigate } from "react-router";
import { commentPath } from "../paths";
import type { LinkedComment_comment$key } from "./__generated__/LinkedComment_comment.graphql";
import { Comment } from "./Comment";
import { KeptCurrent } from "./KeptCurrent";

interface Props {
  comment: LinkedComment_comment$key;
  articleId: string;
}

/** The comment that the address names, under the one that it answers. */
export function LinkedComment({ articleId, ...props }: Props) {
  const navigate = useNavigate();
  const comment = useFragment(
    graphql`
      fragment LinkedComment_comment on Comment {
        ...Comment_comment
        replyTo {
          ...Comment_comment
        }
        article {
          id
          path
          commentsClosed
        }
      }
    `,
    props.comment,
  );
  if (comment.article.id !== articleId) return null;
  const shared = {
    articleId,
    isOpenToReplies: !comment.article.commentsClosed,
    // Its thread may not be in the list below, and the reply would then show nowhere.
    onReplied: (id: string) => void navigate(commentPath(comment.article, id)),
  };

  return (
    <section id="linked" aria-label="The linked comment" className="comments linked stack">
      <h2>From the comments</h2>
      <KeptCurrent>
        {comment.replyTo && <Comment comment={comment.replyTo} {...shared} />}
        <div className="panel">
          <Comment comment={comment} {...shared} />
        </div>
      </KeptCurrent>
    </section>
  );
}
