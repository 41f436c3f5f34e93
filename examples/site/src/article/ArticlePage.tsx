import { graphql } from "react-relay";
import { replace } from "react-router";
import { useLive } from "../api/live";
import { loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { Comments } from "../comments/Comments";
import { HiddenNote } from "../moderation/HiddenNote";
import { articlePath } from "../paths";
import { FollowButton } from "../people/FollowButton";
import { NotFoundPage } from "../shell/ErrorPages";
import { Heading } from "../shell/Heading";
import type { ArticlePageQuery } from "./__generated__/ArticlePageQuery.graphql";
import { ArticleActions } from "./ArticleActions";
import { Byline } from "./Byline";
import { Contents } from "./Contents";
import { LikeButton } from "./LikeButton";
import { Neighbours } from "./Neighbours";
import { Prose } from "./Prose";
import { TagLinks } from "./TagLinks";

const pageQuery = graphql`
  query ArticlePageQuery($slug: String!) {
    article(slug: $slug) {
      id
      slug
      title
      excerpt
      bodyHtml
      canonicalUrl
      hiddenBy
      author {
        ...FollowButton_user
      }
      tags {
        ...TagLinks_tags
      }
      ...ArticleActions_article
      ...Byline_article
      ...Comments_article
      ...Contents_article
      ...LikeButton_article
      ...Neighbours_article
    }
  }
`;

// Not the text, which should stand still while it is being read.
const liveParts = graphql`
  query ArticlePageLiveQuery($id: ID) @live {
    article(id: $id) {
      commentCount
      author {
        ...FollowButton_user
      }
      ...ArticleActions_article
      ...LikeButton_article
    }
  }
`;

export async function load(visit: Visit) {
  const slug = visit.params["*"] ?? "";
  const page = await loadPage<ArticlePageQuery>(visit, pageQuery, { slug });
  const currentSlug = page.data.article?.slug ?? slug;
  // A loader is not given the `#` part, so it is kept only for a reader who came from outside.
  const hash = location.pathname === articlePath(slug) ? location.hash : "";
  return currentSlug === slug ? page : replace(articlePath(currentSlug) + hash);
}

export default function ArticlePage() {
  const [{ article }] = usePageQuery<ArticlePageQuery>();
  useLive(liveParts, { id: article?.id ?? "" });
  if (!article) return <NotFoundPage />;

  return (
    <>
      <meta name="description" content={article.excerpt} />
      <article className="stack">
        <Heading canonical={article.canonicalUrl}>{article.title}</Heading>
        <HiddenNote hiddenBy={article.hiddenBy} className="panel" />
        <div className="row">
          <Byline article={article} />
          <FollowButton user={article.author} />
        </div>
        <Contents article={article} />
        <Prose html={article.bodyHtml} />
        <footer className="row">
          <TagLinks tags={article.tags} />
          <LikeButton article={article} />
        </footer>
        <ArticleActions article={article} />
      </article>
      <Neighbours article={article} />
      <Comments article={article} />
    </>
  );
}
