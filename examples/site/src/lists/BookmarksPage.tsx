import { graphql } from "react-relay";
import { loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { Heading } from "../shell/Heading";
import type { BookmarksPageQuery } from "./__generated__/BookmarksPageQuery.graphql";
import { ArticleList } from "./ArticleList";
import { pageArguments, PageNumbers } from "./PageNumbers";

export const load = (visit: Visit) =>
  loadPage<BookmarksPageQuery>(
    visit,
    graphql`
      query BookmarksPageQuery($first: Int!, $skip: Int!) {
        viewer {
          bookmarks(first: $first, skip: $skip) {
            totalCount
            edges {
              node {
                id
                ...ArticleCard_article
              }
            }
          }
        }
      }
    `,
    pageArguments(visit),
  );

export default function BookmarksPage() {
  const [{ viewer }, { skip }] = usePageQuery<BookmarksPageQuery>();
  const { edges, totalCount = 0 } = viewer?.bookmarks ?? {};
  return (
    <>
      <Heading>Bookmarks</Heading>
      <ArticleList
        edges={edges}
        empty={totalCount === 0 && "Bookmark an article, and it will be here. Only you see them."}
      />
      <PageNumbers skip={skip} totalCount={totalCount} />
    </>
  );
}
