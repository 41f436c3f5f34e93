// Shows what an entry of the log is about, with a way to undo the act.

import { graphql } from "react-relay";
import { forward, loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { Comment } from "../comments/Comment";
import { profilePath } from "../paths";
import { NotFoundPage } from "../shell/ErrorPages";
import { Heading } from "../shell/Heading";
import type { SubjectPageQuery } from "./__generated__/SubjectPageQuery.graphql";

export async function load(visit: Visit) {
  const page = await loadPage<SubjectPageQuery>(
    visit,
    graphql`
      query SubjectPageQuery($id: ID!) {
        node(id: $id) {
          ... on Article @alias(as: "asArticle") {
            path
          }
          ... on User @alias(as: "asUser") {
            handle
          }
          ... on Comment @alias(as: "asComment") {
            article {
              id
              title
            }
            ...Comment_comment
          }
        }
      }
    `,
    { id: visit.params.id ?? "" },
  );
  const { asArticle, asUser } = page.data.node ?? {};
  if (asArticle) return forward(visit, asArticle.path);
  return asUser ? forward(visit, profilePath(asUser.handle)) : page;
}

/** A hidden comment is in no list, so it needs a page of its own. */
export default function SubjectPage() {
  const comment = usePageQuery<SubjectPageQuery>()[0].node?.asComment;
  if (!comment) return <NotFoundPage />;
  return (
    <>
      <Heading>{`A comment on “${comment.article.title}”`}</Heading>
      <Comment comment={comment} articleId={comment.article.id} isOpenToReplies={false} />
    </>
  );
}
