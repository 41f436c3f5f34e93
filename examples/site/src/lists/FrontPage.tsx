import { graphql, usePaginationFragment } from "react-relay";
import { Link } from "react-router";
import { loadScrolledPage, usePageQuery, type Visit } from "../api/pageQuery";
import { Columns } from "../shell/Columns";
import { Heading } from "../shell/Heading";
import { useSite } from "../shell/site";
import type { FrontPage_query$key } from "./__generated__/FrontPage_query.graphql";
import type { FrontPageQuery } from "./__generated__/FrontPageQuery.graphql";
import { ArticleCard } from "./ArticleCard";
import { ArticleList } from "./ArticleList";
import { EndlessScroll } from "./EndlessScroll";
import { Sidebar } from "./Sidebar";

export function load(visit: Visit) {
  return loadScrolledPage<FrontPageQuery>(
    visit,
    graphql`
      query FrontPageQuery {
        ...FrontPage_query
        ...Sidebar_query
        pinnedArticles(first: 6) {
          nodes {
            id
            ...ArticleCard_article
          }
        }
      }
    `,
    {},
  );
}

export default function FrontPage() {
  const { name, description } = useSite();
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

  const { edges } = data.articles;
  const pinned = query.pinnedArticles.nodes;

  return (
    <>
      {description && (
        <div className="banner">
          <meta name="description" content={description} />
          <strong dir="auto">{name}</strong>
          <p dir="auto">{description}</p>
        </div>
      )}
      <Columns
        heading={<Heading>Latest</Heading>}
        sideLabel="Popular"
        side={<Sidebar query={query} />}
      >
        {pinned.length > 0 && (
          <section aria-label="Pinned" className="pins">
            {pinned.map((article) => (
              <ArticleCard key={article.id} article={article} weight="pinned" />
            ))}
          </section>
        )}
        <ArticleList
          edges={edges}
          hasLead
          empty={
            <>
              Nothing has been published yet. <Link to="/write">Write the first article</Link>.
            </>
          }
        >
          <EndlessScroll length={edges.length} {...pagination} />
        </ArticleList>
      </Columns>
    </>
  );
}
