import { Link, useMatch, useNavigate } from "react-router";
import { useApi } from "../api/Api";
import { useDraft } from "../drafts/useDraft";
import { profilePath } from "../paths";
import { useViewer } from "../session/viewer";
import { RefusedPage } from "../shell/ErrorPages";
import { Heading } from "../shell/Heading";
import { Editor } from "./Editor";
import type { Manuscript } from "./manuscript";
import { create } from "./saving";

const BLANK: Manuscript = { title: "", body: "", tags: "", slug: "", coverUrl: "", excerpt: "" };

export default function NewArticlePage() {
  const api = useApi();
  const viewer = useViewer();
  const navigate = useNavigate();
  const isPage = useMatch("/write/page") !== null;
  const draft = useDraft(isPage ? "new-page" : "new-article", BLANK);
  if (!viewer?.canWriteArticles)
    return <RefusedPage>Only authors may write articles here.</RefusedPage>;
  if (isPage && !viewer.isEditor)
    return <RefusedPage>Only editors may write standing pages.</RefusedPage>;

  async function save(isDraft: boolean) {
    const { result } = await draft.send(({ fields, idempotencyKey }) =>
      create(api, fields, { kind: isPage ? "PAGE" : "POST", draft: isDraft, idempotencyKey }),
    );
    await navigate(result.path);
  }

  const caution = draft.isInDoubt && (
    <>
      An earlier try got no answer, but may have arrived. Look for it on{" "}
      <Link to={profilePath(viewer.handle)}>your page</Link> and among{" "}
      <Link to="/drafts">your drafts</Link>, as changed text or the other button makes a new
      article.
    </>
  );

  return (
    <>
      <Heading>{isPage ? "New page" : "New article"}</Heading>
      <Editor
        draft={draft}
        isPage={isPage}
        saveLabel="Publish"
        caution={caution}
        onSave={() => save(false)}
        onSaveDraft={() => save(true)}
      />
    </>
  );
}
