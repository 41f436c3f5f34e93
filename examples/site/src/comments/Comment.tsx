import { graphql, useFragment } from "react-relay";
import { Prose } from "../components/Prose";
import { UserName } from "../components/UserName";
import { formatDay } from "../format";
import type { Comment_comment$key } from "./__generated__/Comment_comment.graphql";

export function Comment(props: { comment: Comment_comment$key }) {
  const { author, bodyHtml, createdAt } = useFragment(
    graphql`
      fragment Comment_comment on Comment {
        bodyHtml
        createdAt
        author {
          ...UserName_user
        }
      }
    `,
    props.comment,
  );
  if (!author) return <p className="muted">This comment was deleted.</p>;

  return (
    <article>
      <div className="row muted">
        <UserName user={author} />
        <time dateTime={createdAt}>{formatDay(createdAt)}</time>
      </div>
      <Prose html={bodyHtml} />
    </article>
  );
}
