import type { ReactNode } from "react";
import { graphql, useFragment } from "react-relay";
import { Link } from "react-router";
import { Byline } from "../article/Byline";
import { LikeButton } from "../article/LikeButton";
import { TagLinks } from "../article/TagLinks";
import { formatCount } from "../format";
import { Cover } from "../pictures/Cover";
import type { ArticleCard_article$key } from "./__generated__/ArticleCard_article.graphql";

interface Props {
  article: ArticleCard_article$key;
  /** The newest on the front page is its `lead`, and a `pinned` one stands above that. */
  weight?: "lead" | "pinned";
  /** In place of the excerpt. */
  children?: ReactNode;
}

const COVER_SIZES = {
  lead: "(width > 56rem) 46rem, 100vw",
  pinned: "(width > 40rem) 23rem, 100vw",
  usual: "(width > 40rem) 12rem, 6rem",
};

export function ArticleCard({ weight, ...props }: Props) {
  const article = useFragment(
    graphql`
      fragment ArticleCard_article on Article {
        id
        path
        title
        excerpt
        commentCount
        author {
          viewerIsBlocking
        }
        tags {
          ...TagLinks_tags
        }
        ...Byline_article
        ...Cover_article
        ...LikeButton_article
      }
    `,
    props.article,
  );
  if (article.author.viewerIsBlocking) {
    return <p className="card muted">An article by someone whom you have blocked.</p>;
  }

  return (
    <article
      className={`card story ${weight ?? ""}`}
      data-place={weight === "pinned" ? undefined : article.id}
    >
      <Cover article={article} sizes={COVER_SIZES[weight ?? "usual"]} loading="lazy" />
      {weight === "pinned" && <span className="kicker">Pinned</span>}
      <h2 dir="auto">
        <Link to={article.path}>{article.title}</Link>
      </h2>
      {props.children ?? <p dir="auto">{article.excerpt}</p>}
      <Byline article={article} />
      <footer className="row muted">
        <TagLinks tags={article.tags} />
        <span>{formatCount(article.commentCount, "comment")}</span>
        <LikeButton article={article} />
      </footer>
    </article>
  );
}
