import { graphql } from "react-relay";
import { Link, type LoaderFunctionArgs } from "react-router";
import { isSignedIn } from "../api/session";
import { loadPageQuery, usePageQuery } from "../api/pageQuery";
import { Comments } from "../comments/Comments";
import { Byline } from "../components/Byline";
import { FollowButton } from "../components/FollowButton";
import { Heading } from "../components/Heading";
import { LikeButton } from "../components/LikeButton";
import { Prose } from "../components/Prose";
import { TagLinks } from "../components/TagLinks";
import type { ArticlePageQuery } from "./__generated__/ArticlePageQuery.graphql";
import { NotFoundPage } from "./ErrorPages";

export function loadArticlePage({ params }: LoaderFunctionArgs) {
  return loadPageQuery<ArticlePageQuery>(
    graphql`
      query ArticlePageQuery($slug: String!) {
        article(slug: $slug) {
          title
          bodyHtml
          viewerCanEdit
          author {
            ...FollowButton_user
          }
          tags {
            ...TagLinks_tags
          }
          ...Byline_article
          ...LikeButton_article
          ...Comments_article
        }
      }
    `,
    { slug: params.slug ?? "" },
  );
}

export function ArticlePage() {
  const [{ article }] = usePageQuery<ArticlePageQuery>();
  if (!article) return <NotFoundPage />;

  return (
    <>
      <article className="stack">
        <Heading>{article.title}</Heading>
        <div className="row">
          <Byline article={article} />
          {article.viewerCanEdit ? (
            <Link to="edit" className="button">
              Edit
            </Link>
          ) : (
            isSignedIn && <FollowButton user={article.author} />
          )}
        </div>
        <Prose html={article.bodyHtml} />
        <footer className="row">
          <TagLinks tags={article.tags} />
          <LikeButton article={article} />
        </footer>
      </article>
      <Comments article={article} />
    </>
  );
}
