import { graphql, usePaginationFragment } from "react-relay";
import { useSearchParams } from "react-router";
import { loadScrolledPage, usePageQuery, type Visit } from "../api/pageQuery";
import { TagLinks } from "../article/TagLinks";
import { formatCount } from "../format";
import { ArticleCard } from "../lists/ArticleCard";
import { EndlessScroll } from "../lists/EndlessScroll";
import { UserName } from "../people/UserName";
import { Columns } from "../shell/Columns";
import { Heading } from "../shell/Heading";
import type { SearchPage_query$key } from "./__generated__/SearchPage_query.graphql";
import type { SearchPageQuery } from "./__generated__/SearchPageQuery.graphql";
import { ActiveFilters, filterOf, Filters, hasTooManyTags } from "./Filters";

/** The API stops counting here. */
const MOST_RESULTS = 1000;

export async function load(visit: Visit) {
  const words = visit.search.get("q") ?? "";
  return loadScrolledPage<SearchPageQuery>(
    visit,
    graphql`
      query SearchPageQuery(
        $words: String!
        $prefix: Boolean!
        $filter: ArticleFilter!
        $order: SearchOrder!
        $suggests: Boolean!
      ) {
        ...SearchPage_query
        tags(prefix: $words, first: 5) @include(if: $suggests) {
          nodes {
            ...TagLinks_tags
          }
        }
        users(prefix: $words, first: 3) @include(if: $suggests) {
          nodes {
            id
            ...UserName_user
          }
        }
      }
    `,
    {
      words,
      prefix: visit.search.has("partial"),
      filter: await filterOf(visit),
      order: visit.search.get("order") === "newest" ? "NEWEST" : "RELEVANCE",
      suggests: /^.{1,30}$/u.test(words.trim()),
    },
  );
}

export default function SearchPage() {
  const [search] = useSearchParams();
  const [query, variables] = usePageQuery<SearchPageQuery>();
  const { data, ...pagination } = usePaginationFragment(
    graphql`
      fragment SearchPage_query on Query
      @refetchable(queryName: "SearchPageNextQuery")
      @argumentDefinitions(first: { type: "Int", defaultValue: 10 }, after: { type: "String" }) {
        search(
          query: $words
          prefix: $prefix
          filter: $filter
          order: $order
          first: $first
          after: $after
        ) @connection(key: "SearchPage_search") {
          totalCount
          edges {
            node {
              id
              snippet(query: $words)
              ...ArticleCard_article
            }
          }
        }
      }
    `,
    query as SearchPage_query$key,
  );
  const words = variables.words.trim();
  const { edges = [], totalCount = 0 } = data.search ?? {};
  const count = formatCount(totalCount, "result").replace(
    " ",
    totalCount < MOST_RESULTS ? " " : "+ ",
  );

  const heading = (
    <div role="status">
      <meta name="robots" content="noindex" />
      <Heading>{words ? `${count} for “${words}”` : "Search"}</Heading>
    </div>
  );
  return (
    <Columns
      heading={heading}
      sideLabel="Filters"
      side={<Filters />}
      startsOpen={hasTooManyTags(search)}
    >
      <ActiveFilters />
      <div className="row">
        {query.users?.nodes.map((user) => (
          <UserName key={user.id} user={user} />
        ))}
        <TagLinks tags={query.tags?.nodes ?? []} />
      </div>
      {edges.map(({ node }) => (
        <ArticleCard key={node.id} article={node}>
          {/* The server has escaped a snippet's text, and added only `<mark>`. */}
          <p dir="auto" dangerouslySetInnerHTML={{ __html: node.snippet }} />
        </ArticleCard>
      ))}
      {edges.length > 0 ? (
        <EndlessScroll key={JSON.stringify(variables)} length={edges.length} {...pagination} />
      ) : (
        <p className="notice">
          {words
            ? "No article has all of those words. Try fewer words, or fewer filters."
            : "Type some words in the box above."}
        </p>
      )}
    </Columns>
  );
}
