import { graphql, usePaginationFragment } from "react-relay";
import { Link } from "react-router";
import { loadScrolledPage, usePageQuery, type Visit } from "../api/pageQuery";
import { Heading } from "../shell/Heading";
import type { FeedPage_viewer$key } from "./__generated__/FeedPage_viewer.graphql";
import type { FeedPageQuery } from "./__generated__/FeedPageQuery.graphql";
import { ArticleCard } from "./ArticleCard";
import { EndlessScroll } from "./EndlessScroll";

export function load(visit: Visit) {
  return loadScrolledPage<FeedPageQuery>(
    visit,
    graphql`
      query FeedPageQuery {
        viewer {
          ...FeedPage_viewer
        }
      }
    `,
    {},
  );
}

export default function FeedPage() {
  const [{ viewer }] = usePageQuery<FeedPageQuery>();
  const { data, ...pagination } = usePaginationFragment(
    graphql`
      fragment FeedPage_viewer on Viewer
      @refetchable(queryName: "FeedPageNextQuery")
      @argumentDefinitions(first: { type: "Int", defaultValue: 10 }, after: { type: "String" }) {
        feed(first: $first, after: $after) @connection(key: "FeedPage_feed") {
          edges {
            node {
              id
              repostedBy {
                name
              }
              article {
                ...ArticleCard_article
              }
            }
          }
        }
      }
    `,
    viewer as FeedPage_viewer$key | null,
  );
  const edges = data?.feed?.edges ?? [];

  return (
    <>
      <Heading>Your feed</Heading>
      {edges.map(({ node: { id, repostedBy, article } }) => (
        <div key={id}>
          {repostedBy && <p className="repost muted">↻ {repostedBy.name} reposted</p>}
          <ArticleCard article={article} />
        </div>
      ))}
      {edges.length > 0 ? (
        <EndlessScroll length={edges.length} {...pagination} />
      ) : (
        <p className="notice">
          Follow an author, and what they publish or repost will be here. See{" "}
          <Link to="/trending">who is being read</Link>.
        </p>
      )}
    </>
  );
}
