import { graphql, useFragment } from "react-relay";
import { Link } from "react-router";
import { TagLinks } from "../article/TagLinks";
import { formatCount } from "../format";
import { useSite } from "../shell/site";
import type { Sidebar_query$key } from "./__generated__/Sidebar_query.graphql";

export function Sidebar(props: { query: Sidebar_query$key }) {
  const { pages } = useSite();
  const { trending, tags } = useFragment(
    graphql`
      fragment Sidebar_query on Query {
        trending(period: PAST_MONTH, first: 5) {
          nodes {
            id
            path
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
    <>
      <h2>Past 30 days</h2>
      {trending?.nodes.length === 0 && <p className="muted">Nothing new was published.</p>}
      <ol className="ranking">
        {trending?.nodes.map(({ id, path, title, likeCount, author }) => (
          <li key={id}>
            <Link to={path}>{title}</Link>
            <div className="muted">
              {author.name} · {formatCount(likeCount, "like")}
            </div>
          </li>
        ))}
      </ol>
      <h2>Tags</h2>
      <TagLinks tags={tags.nodes} />
      {/* The footer has them too, but comes after an endless list. */}
      {pages.length > 0 && <h2>Pages</h2>}
      <div className="row">
        {pages.map(({ path, title }) => (
          <Link key={path} className="link" to={path}>
            {title}
          </Link>
        ))}
      </div>
    </>
  );
}
