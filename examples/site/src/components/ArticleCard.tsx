import { graphql, useFragment } from "react-relay";
import { Link } from "react-router";
import { formatCount } from "../format";
import type { ArticleCard_article$key } from "./__generated__/ArticleCard_article.graphql";
import { Byline } from "./Byline";
import { LikeButton } from "./LikeButton";
import { TagLinks } from "./TagLinks";

export function ArticleCard(props: { article: ArticleCard_article$key }) {
  const article = useFragment(
    graphql`
      fragment ArticleCard_article on Article {
        slug
        title
        excerpt
        commentCount
        tags {
          ...TagLinks_tags
        }
        ...Byline_article
        ...LikeButton_article
      }
    `,
    props.article,
  );
  return (
    <article className="card">
      <Byline article={article} />
      <h2>
        <Link to={`/articles/${article.slug}`}>{article.title}</Link>
      </h2>
      <p>{article.excerpt}</p>
      <footer className="row muted">
        <TagLinks tags={article.tags} />
        <span>{formatCount(article.commentCount, "comment")}</span>
        <LikeButton article={article} />
      </footer>
    </article>
  );
}
