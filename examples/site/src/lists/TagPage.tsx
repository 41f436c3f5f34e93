import { graphql, usePaginationFragment } from "react-relay";
import { Link } from "react-router";
import { loadScrolledPage, usePageQuery, type Visit } from "../api/pageQuery";
import { formatCount } from "../format";
import { tagPath } from "../paths";
import { NotFoundPage } from "../shell/ErrorPages";
import { Heading } from "../shell/Heading";
import type { TagPage_tag$key } from "./__generated__/TagPage_tag.graphql";
import type { TagPageQuery } from "./__generated__/TagPageQuery.graphql";
import { ArticleList } from "./ArticleList";
import { EndlessScroll } from "./EndlessScroll";

export function load(visit: Visit) {
  return loadScrolledPage<TagPageQuery>(
    visit,
    graphql`
      query TagPageQuery($name: String!) {
        tag(name: $name) {
          ...TagPage_tag
        }
      }
    `,
    { name: visit.params.name ?? "" },
  );
}

export default function TagPage() {
  const [{ tag }] = usePageQuery<TagPageQuery>();
  const { data, ...pagination } = usePaginationFragment(
    graphql`
      fragment TagPage_tag on Tag
      @refetchable(queryName: "TagPageNextQuery")
      @argumentDefinitions(first: { type: "Int", defaultValue: 10 }, after: { type: "String" }) {
        name
        articleCount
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
      <div className="banner">
        <Heading canonical={tagPath(data.name)}>{`Tagged “${data.name}”`}</Heading>
        <div className="row muted">
          <span>{formatCount(data.articleCount, "article")}</span>
          <Link className="link" to={`/trending?tag=${encodeURIComponent(data.name)}`}>
            Trending in this tag
          </Link>
          <a className="link" href={`${tagPath(data.name)}/feed.xml`}>
            Its Atom feed
          </a>
        </div>
      </div>
      <ArticleList edges={data.articles.edges} empty="No article has this tag now.">
        <EndlessScroll length={data.articles.edges.length} {...pagination} />
      </ArticleList>
    </>
  );
}
