import { graphql, usePaginationFragment } from "react-relay";
import type { LoaderFunctionArgs } from "react-router";
import { loadPageQuery, searchParameter, usePageQuery } from "../api/pageQuery";
import { ArticleList } from "../components/ArticleList";
import { EndlessScroll } from "../components/EndlessScroll";
import { Heading } from "../components/Heading";
import { formatCount } from "../format";
import type { SearchPage_query$key } from "./__generated__/SearchPage_query.graphql";
import type { SearchPageQuery } from "./__generated__/SearchPageQuery.graphql";

export function loadSearchPage({ request }: LoaderFunctionArgs) {
  return loadPageQuery<SearchPageQuery>(
    graphql`
      query SearchPageQuery($words: String!) {
        ...SearchPage_query
      }
    `,
    { words: searchParameter(request, "q") },
  );
}

export function SearchPage() {
  const [query, { words }] = usePageQuery<SearchPageQuery>();
  const { data, ...pagination } = usePaginationFragment(
    graphql`
      fragment SearchPage_query on Query
      @refetchable(queryName: "SearchPageNextQuery")
      @argumentDefinitions(first: { type: "Int", defaultValue: 10 }, after: { type: "String" }) {
        search(query: $words, first: $first, after: $after) @connection(key: "SearchPage_search") {
          totalCount
          edges {
            node {
              id
              ...ArticleCard_article
            }
          }
        }
      }
    `,
    query as SearchPage_query$key,
  );

  return (
    <>
      <Heading>{`${formatCount(data.search?.totalCount ?? 0, "result")} for “${words}”`}</Heading>
      <ArticleList edges={data.search?.edges} />
      <EndlessScroll {...pagination} />
    </>
  );
}
