import { useState } from "react";
import { graphql } from "react-relay";
import { useNavigate } from "react-router";
import { useApi } from "../api/Api";
import { isConflict } from "../api/ApiError";
import { loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { useDraft } from "../drafts/useDraft";
import { NotFoundPage } from "../shell/ErrorPages";
import { Heading } from "../shell/Heading";
import type { EditArticlePageQuery } from "./__generated__/EditArticlePageQuery.graphql";
import { Conflict } from "./Conflict";
import { Editor } from "./Editor";
import {
  changesOf,
  hasNewExcerpt,
  isSameText,
  manuscriptOf,
  type Manuscript,
  type Revised,
} from "./manuscript";
import { update } from "./saving";

const pageQuery = graphql`
  query EditArticlePageQuery($id: ID!) {
    article(id: $id) {
      id
      slug
      path
      kind
      coverUrl
      excerpt
      version
      title
      body
      bodyFormat
      viewerCanEdit
      tags {
        name
      }
    }
  }
`;

type Article = NonNullable<EditArticlePageQuery["response"]["article"]>;

export const load = (visit: Visit) =>
  loadPage<EditArticlePageQuery>(visit, pageQuery, { id: visit.params.id ?? "" });

export default function EditArticlePage() {
  const [{ article }] = usePageQuery<EditArticlePageQuery>();
  return article?.viewerCanEdit ? <Revision article={article} /> : <NotFoundPage />;
}

function Revision({ article }: { article: Article }) {
  const { id } = article;
  const api = useApi();
  const navigate = useNavigate();
  const start: Revised = {
    ...manuscriptOf(article),
    version: article.version,
    base: manuscriptOf(article),
  };
  const draft = useDraft(`article:${id}`, start);
  const [isInConflict, setInConflict] = useState(false);
  const mine = draft.fields;

  async function saveOver(version: number, unanswered: Manuscript[]) {
    try {
      return await update(api, id, changesOf(mine, start), version);
    } catch (error) {
      if (!isConflict(error, "expectedVersion")) throw error;
      const { article: latest } = await api.query<EditArticlePageQuery>(pageQuery, { id });
      if (!latest) throw error;
      const isLatest = (manuscript: Manuscript) => isSameText(manuscript, manuscriptOf(latest));
      const hasSlug = ["", latest.slug].includes(mine.slug.trim());
      const hasExcerpt = !hasNewExcerpt(mine) || mine.excerpt === latest.excerpt;
      if (isLatest(mine) && hasSlug && hasExcerpt) return latest;
      // Publishing makes a version with the same text. Or the later edit is this draft's own, whose answer was lost.
      if (!unanswered.concat(mine.base ?? []).some(isLatest)) throw error;
      return update(api, id, changesOf(mine, manuscriptOf(latest)), latest.version);
    }
  }

  async function save(version: number) {
    try {
      const { result } = await draft.send((_, unanswered) => saveOver(version, unanswered));
      await navigate(result.path);
    } catch (error) {
      if (!isConflict(error, "expectedVersion")) throw error;
      setInConflict(true);
    }
  }

  function takeTheirs() {
    draft.discard();
    setInConflict(false);
  }

  return (
    <div className="stack">
      <Heading>{article.kind === "PAGE" ? "Edit page" : "Edit article"}</Heading>
      <Editor
        draft={draft}
        isHtml={article.bodyFormat === "HTML"}
        isPage={article.kind === "PAGE"}
        currentSlug={article.slug}
        saveLabel="Save"
        onSave={() => save(mine.version)}
      />
      {isInConflict && (
        <Conflict
          theirs={manuscriptOf(article)}
          onKeepMine={() => save(article.version)}
          onTakeTheirs={takeTheirs}
        />
      )}
    </div>
  );
}
