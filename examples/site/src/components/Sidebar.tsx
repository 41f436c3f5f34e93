import { graphql, useFragment } from "react-relay";
import { Link } from "react-router";
import { formatCount } from "../format";
import type { Sidebar_query$key } from "./__generated__/Sidebar_query.graphql";
import { TagLinks } from "./TagLinks";

export function Sidebar(props: { query: Sidebar_query$key }) {
  const { trending, tags } = useFragment(
    graphql`
      fragment Sidebar_query on Query {
        trending(period: YEAR, first: 5) {
          nodes {
            id
            slug
            title
            likeCount
            author {
              name
            }
          }
        }
        tags(first: 14) {
          nodes {
            ...TagLinks_tags
          }
        }
      }
    `,
    props.query,
  );
  return (
    <aside>
      <h3>Trending this year</h3>
      <ol className="ranking">
        {trending?.nodes.map(({ id, slug, title, likeCount, author }) => (
          <li key={id}>
            <Link to={`/articles/${slug}`}>{title}</Link>
            <div className="muted">
              {author.name} · {formatCount(likeCount, "like")}
            </div>
          </li>
        ))}
      </ol>
      <h3>Popular tags</h3>
      <TagLinks tags={tags.nodes} />
    </aside>
  );
}
