import { useState, type SubmitEvent } from "react";
import { fetchQuery, graphql, useRelayEnvironment } from "react-relay";
import type { EditorPreviewQuery } from "./__generated__/EditorPreviewQuery.graphql";
import { Failure } from "./Failure";
import { Prose } from "./Prose";

const previewQuery = graphql`
  query EditorPreviewQuery($body: String!) {
    preview(body: $body)
  }
`;

interface Manuscript {
  title: string;
  body: string;
  tags: string[];
}

interface Props {
  initial: Manuscript;
  saveLabel: string;
  onSave: (manuscript: Manuscript) => void;
  isPending: boolean;
  failure: string | undefined;
}

export function Editor({ initial, saveLabel, onSave, isPending, failure }: Props) {
  const environment = useRelayEnvironment();
  const [title, setTitle] = useState(initial.title);
  const [body, setBody] = useState(initial.body);
  const [tags, setTags] = useState(initial.tags.join(", "));
  const [preview, setPreview] = useState<{ html?: string | null; failure?: string }>({});

  // Not a suspending query: its failure would reach the error boundary and lose what was written.
  function showPreview() {
    fetchQuery<EditorPreviewQuery>(environment, previewQuery, { body }).subscribe({
      next: (data) => setPreview({ html: data.preview }),
      error: (error: Error) => setPreview({ failure: error.message }),
    });
  }

  function save(event: SubmitEvent) {
    event.preventDefault();
    onSave({
      title,
      body,
      tags: tags
        .split(",")
        .map((tag) => tag.trim())
        .filter(Boolean),
    });
  }

  return (
    <form className="stack" onSubmit={save}>
      <label>
        Title
        <input value={title} onChange={(event) => setTitle(event.target.value)} required />
      </label>
      <label>
        Body, in Markdown
        <textarea value={body} onChange={(event) => setBody(event.target.value)} rows={14} />
      </label>
      <label>
        Tags, with commas between
        <input value={tags} onChange={(event) => setTags(event.target.value)} />
      </label>
      <div className="row">
        <button className="primary" disabled={isPending}>
          {saveLabel}
        </button>
        <button type="button" onClick={showPreview}>
          Preview
        </button>
        <Failure message={failure ?? preview.failure} />
      </div>
      {preview.html && <Prose html={preview.html} />}
    </form>
  );
}
