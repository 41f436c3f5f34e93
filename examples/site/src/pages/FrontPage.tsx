import { graphql, usePaginationFragment } from "react-relay";
import { loadPageQuery, usePageQuery } from "../api/pageQuery";
import { ArticleList } from "../components/ArticleList";
import { EndlessScroll } from "../components/EndlessScroll";
import { Heading } from "../components/Heading";
import { Sidebar } from "../components/Sidebar";
import type { FrontPage_query$key } from "./__generated__/FrontPage_query.graphql";
import type { FrontPageQuery } from "./__generated__/FrontPageQuery.graphql";

export function loadFrontPage() {
  return loadPageQuery<FrontPageQuery>(
    graphql`
      query FrontPageQuery {
        ...FrontPage_query
        ...Sidebar_query
      }
    `,
    {},
  );
}

export function FrontPage() {
  const [query] = usePageQuery<FrontPageQuery>();
  const { data, ...pagination } = usePaginationFragment(
    graphql`
      fragment FrontPage_query on Query
      @refetchable(queryName: "FrontPageNextQuery")
      @argumentDefinitions(first: { type: "Int", defaultValue: 10 }, after: { type: "String" }) {
        articles(first: $first, after: $after) @connection(key: "FrontPage_articles") {
          edges {
            node {
              id
              ...ArticleCard_article
            }
          }
        }
      }
    `,
    query as FrontPage_query$key,
  );

  return (
    <div className="columns">
      <section>
        <Heading>Latest</Heading>
        <ArticleList edges={data.articles.edges} />
        <EndlessScroll {...pagination} />
      </section>
      <Sidebar query={query} />
    </div>
  );
}
