import { useState, type ReactNode } from "react";
import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { Prose } from "../article/Prose";
import type { DraftForm } from "../drafts/useDraft";
import { Action } from "../forms/Action";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import type { EditorPreviewQuery } from "./__generated__/EditorPreviewQuery.graphql";
import type { Manuscript } from "./manuscript";

const previewQuery = graphql`
  query EditorPreviewQuery($body: String!, $format: BodyFormat!) {
    preview(body: $body, bodyFormat: $format)
  }
`;

interface Props {
  draft: Pick<DraftForm<Manuscript>, "fields" | "bind" | "isChanged" | "discard">;
  isHtml?: boolean;
  currentSlug?: string;
  saveLabel: string;
  caution?: ReactNode;
  onSave: () => Promise<unknown>;
}

export function Editor({ draft, isHtml, currentSlug, saveLabel, caution, onSave }: Props) {
  const api = useApi();
  const [preview, setPreview] = useState<string | null>();
  // Saving leaves the page, so what was typed meanwhile would have nowhere to go.
  const [readOnly, setReadOnly] = useState(false);
  const field = (name: keyof Manuscript) => ({ ...draft.bind(name), readOnly, dir: "auto" });

  function save() {
    setReadOnly(true);
    return onSave().finally(() => setReadOnly(false));
  }

  async function showPreview() {
    const variables = { body: draft.fields.body, format: isHtml ? "HTML" : "MARKDOWN" } as const;
    setPreview((await api.query<EditorPreviewQuery>(previewQuery, variables)).preview);
  }

  function discard() {
    if (confirm("Discard what you have typed?")) draft.discard();
  }

  const otherButtons = (
    <>
      <Action onPress={showPreview}>Preview</Action>
      {draft.isChanged && !readOnly && (
        <button type="button" className="quiet" onClick={discard}>
          Discard
        </button>
      )}
    </>
  );
  return (
    <>
      <Form submitLabel={saveLabel} onSubmit={save} caution={caution} otherButtons={otherButtons}>
        <Field label="Title" required {...field("title")} />
        <Field label={`Body, in ${isHtml ? "HTML" : "Markdown"}`} rows={14} {...field("body")} />
        <Field label="Tags, with commas between" {...field("tags")} />
        <Field
          label="Address, if you want to choose it"
          placeholder={currentSlug}
          {...field("slug")}
        />
      </Form>
      {preview && (
        <section aria-label="Preview">
          <Prose html={preview} />
        </section>
      )}
    </>
  );
}
