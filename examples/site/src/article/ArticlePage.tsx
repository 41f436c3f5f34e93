import { graphql } from "react-relay";
import { useLocation } from "react-router";
import { useLive } from "../api/live";
import { forward, loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { Comments } from "../comments/Comments";
import { LinkedComment } from "../comments/LinkedComment";
import { Publishing } from "../editor/Publishing";
import { HiddenNote } from "../moderation/HiddenNote";
import { encodeEachPart } from "../paths";
import { FollowButton } from "../people/FollowButton";
import { Cover } from "../pictures/Cover";
import { NotFoundPage } from "../shell/ErrorPages";
import { Heading } from "../shell/Heading";
import type { ArticlePageQuery } from "./__generated__/ArticlePageQuery.graphql";
import { ArticleActions } from "./ArticleActions";
import { Byline } from "./Byline";
import { Contents } from "./Contents";
import { Neighbours } from "./Neighbours";
import { Prose } from "./Prose";
import { Reactions } from "./Reactions";
import { TagLinks } from "./TagLinks";

const pageQuery = graphql`
  query ArticlePageQuery($slug: String!, $comment: ID!) {
    article(slug: $slug) {
      id
      path
      kind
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
      ...Cover_article
      ...Neighbours_article
      ...Publishing_article
      ...Reactions_article
    }
    linked: node(id: $comment) {
      ...LinkedComment_comment @alias(as: "asComment")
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
      ...Publishing_article
      ...Reactions_article
    }
  }
`;

/** It serves both `/articles/SLUG` and a standing page's `/SLUG`. */
export async function load(visit: Visit) {
  const variables = { slug: visit.params["*"] ?? "", comment: visit.search.get("comment") ?? "" };
  const page = await loadPage<ArticlePageQuery>(visit, pageQuery, variables);
  const { article } = page.data;
  if (!article || !isFoundAt(visit.path, article)) return page;
  const folder = visit.path.startsWith("/articles/") ? "/articles/" : "/";
  if (article.path === folder + encodeEachPart(variables.slug)) return page;
  return forward(visit, article.path);
}

/** A post is found by the number at the end of any slug, which would make an article of `/2019`. */
const isFoundAt = (path: string, { kind }: { kind: string }) =>
  kind === "PAGE" || path.startsWith("/articles/");

export default function ArticlePage() {
  const [{ article, linked }] = usePageQuery<ArticlePageQuery>();
  const { pathname } = useLocation();
  useLive(liveParts, { id: article?.id ?? "" });
  if (!article || !isFoundAt(pathname, article)) return <NotFoundPage />;
  const isPost = article.kind === "POST";

  return (
    <>
      <meta name="description" content={article.excerpt} />
      <article className="stack piece">
        <Publishing article={article} />
        <Heading canonical={article.canonicalUrl}>{article.title}</Heading>
        <HiddenNote hiddenBy={article.hiddenBy} className="panel" />
        {isPost && (
          <div className="row">
            <Byline article={article} />
            <FollowButton user={article.author} />
          </div>
        )}
        <Cover article={article} sizes="(width > 56rem) 56rem, 100vw" />
        <Contents article={article} />
        <Prose html={article.bodyHtml} />
        {isPost && (
          <footer className="row">
            <TagLinks tags={article.tags} />
            <Reactions article={article} />
          </footer>
        )}
        <ArticleActions article={article} />
      </article>
      {isPost && (
        <>
          <Neighbours article={article} />
          {linked?.asComment && <LinkedComment comment={linked.asComment} articleId={article.id} />}
          <Comments article={article} />
        </>
      )}
    </>
  );
}
