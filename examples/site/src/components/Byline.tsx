import { graphql, useFragment } from "react-relay";
import { formatDay } from "../format";
import type { Byline_article$key } from "./__generated__/Byline_article.graphql";
import { UserName } from "./UserName";

export function Byline(props: { article: Byline_article$key }) {
  const { author, publishedAt, readingMinutes } = useFragment(
    graphql`
      fragment Byline_article on Article {
        publishedAt
        readingMinutes
        author {
          ...UserName_user
        }
      }
    `,
    props.article,
  );
  return (
    <div className="row muted">
      <UserName user={author} />
      {publishedAt ? <time dateTime={publishedAt}>{formatDay(publishedAt)}</time> : "Draft"}
      <span>{readingMinutes} min read</span>
    </div>
  );
}
