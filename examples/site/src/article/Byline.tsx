import { graphql, useFragment } from "react-relay";
import { UserName } from "../people/UserName";
import { Day } from "../shell/Day";
import type { Byline_article$key } from "./__generated__/Byline_article.graphql";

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
    <div className="row muted byline">
      <UserName user={author} />
      {publishedAt ? <Day of={publishedAt} /> : "Draft"}
      <span>{readingMinutes} min read</span>
    </div>
  );
}
