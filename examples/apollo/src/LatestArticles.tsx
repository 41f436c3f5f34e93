import { useQuery, useSubscription } from "@apollo/client/react";
import { graphql } from "./__generated__";

// `relayStylePagination` merges `edges`; it would not merge `nodes`.
const LATEST_ARTICLES = graphql(`
  query LatestArticles($after: String) {
    articles(first: 5, after: $after) {
      edges {
        cursor
        node {
          id
          title
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

const ARTICLE_PUBLISHED = graphql(`
  subscription ArticlePublished {
    articlePublished {
      id
      title
    }
  }
`);

export function LatestArticles() {
  const { data, error, fetchMore } = useQuery(LATEST_ARTICLES);
  const published = useSubscription(ARTICLE_PUBLISHED).data?.articlePublished;
  if (error) return <p role="alert">{error.message}</p>;
  if (!data) return <p>Loading…</p>;

  const { edges, pageInfo } = data.articles;
  return (
    <>
      <p role="status">{published && `Just published: ${published.title}`}</p>
      <ol>
        {edges.map(({ node }) => (
          <li key={node.id}>{node.title}</li>
        ))}
      </ol>
      {pageInfo.hasNextPage && (
        <button onClick={() => void fetchMore({ variables: { after: pageInfo.endCursor } })}>
          More
        </button>
      )}
    </>
  );
}
