import { Link, useNavigate } from "react-router";
import { useApi } from "../api/Api";
import { useDraft } from "../drafts/useDraft";
import { articlePath, profilePath } from "../paths";
import { useViewer } from "../session/viewer";
import { Heading } from "../shell/Heading";
import { Editor } from "./Editor";
import type { Manuscript } from "./manuscript";
import { publish } from "./saving";

export default function NewArticlePage() {
  const api = useApi();
  const viewer = useViewer();
  const navigate = useNavigate();
  const draft = useDraft<Manuscript>("new-article", { title: "", body: "", tags: "", slug: "" });

  async function save() {
    const { result } = await draft.send(({ fields, idempotencyKey }) =>
      publish(api, fields, idempotencyKey),
    );
    await navigate(articlePath(result.slug));
  }

  const caution = viewer && draft.isInDoubt && (
    <>
      An earlier try got no answer, but may have been published. Look for it on{" "}
      <Link to={profilePath(viewer.handle)}>your page</Link>, as changed text makes a new article.
    </>
  );
  return (
    <>
      <Heading>New article</Heading>
      <Editor draft={draft} saveLabel="Publish" caution={caution} onSave={save} />
    </>
  );
}
