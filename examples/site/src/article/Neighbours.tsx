import { graphql, useFragment } from "react-relay";
import { Link } from "react-router";
import type { Neighbours_article$key } from "./__generated__/Neighbours_article.graphql";

export function Neighbours(props: { article: Neighbours_article$key }) {
  const { older, newer } = useFragment(
    graphql`
      fragment Neighbours_article on Article {
        older {
          path
          title
        }
        newer {
          path
          title
        }
      }
    `,
    props.article,
  );
  return (
    <nav aria-label="Older and newer" className="neighbours">
      {older && (
        <Link to={older.path} rel="prev">
          <span className="muted">Older</span> {older.title}
        </Link>
      )}
      {newer && (
        <Link to={newer.path} rel="next">
          <span className="muted">Newer</span> {newer.title}
        </Link>
      )}
    </nav>
  );
}
