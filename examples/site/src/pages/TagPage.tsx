import { graphql, usePaginationFragment } from "react-relay";
import type { LoaderFunctionArgs } from "react-router";
import { loadPageQuery, usePageQuery } from "../api/pageQuery";
import { ArticleList } from "../components/ArticleList";
import { EndlessScroll } from "../components/EndlessScroll";
import { Heading } from "../components/Heading";
import type { TagPage_tag$key } from "./__generated__/TagPage_tag.graphql";
import type { TagPageQuery } from "./__generated__/TagPageQuery.graphql";
import { NotFoundPage } from "./ErrorPages";

export function loadTagPage({ params }: LoaderFunctionArgs) {
  return loadPageQuery<TagPageQuery>(
    graphql`
      query TagPageQuery($name: String!) {
        tag(name: $name) {
          ...TagPage_tag
        }
      }
    `,
    { name: params.name ?? "" },
  );
}

export function TagPage() {
  const [{ tag }, { name }] = usePageQuery<TagPageQuery>();
  const { data, ...pagination } = usePaginationFragment(
    graphql`
      fragment TagPage_tag on Tag
      @refetchable(queryName: "TagPageNextQuery")
      @argumentDefinitions(first: { type: "Int", defaultValue: 10 }, after: { type: "String" }) {
        articles(first: $first, after: $after) @connection(key: "TagPage_articles") {
          edges {
            node {
              id
              ...ArticleCard_article
            }
          }
        }
      }
    `,
    tag as TagPage_tag$key | null,
  );
  if (!data) return <NotFoundPage />;

  return (
    <>
      <Heading>{`Tagged “${name}”`}</Heading>
      <ArticleList edges={data.articles.edges} />
      <EndlessScroll {...pagination} />
    </>
  );
}
