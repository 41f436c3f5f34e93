import { useState, type KeyboardEvent, type ReactNode } from "react";
import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { Prose } from "../article/Prose";
import type { DraftForm } from "../drafts/useDraft";
import { Action } from "../forms/Action";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import { PictureField } from "../pictures/PictureField";
import { refuseWhileUploading } from "../pictures/upload";
import type { EditorPreviewQuery } from "./__generated__/EditorPreviewQuery.graphql";
import { BodyField } from "./BodyField";
import type { Manuscript } from "./manuscript";

const previewQuery = graphql`
  query EditorPreviewQuery($body: String!, $format: BodyFormat!) {
    preview(body: $body, bodyFormat: $format)
  }
`;

interface Props {
  draft: Pick<DraftForm<Manuscript>, "fields" | "bind" | "append" | "isChanged" | "discard">;
  isHtml?: boolean;
  isPage: boolean;
  currentSlug?: string;
  saveLabel: string;
  caution?: ReactNode;
  onSave: () => Promise<unknown>;
  onSaveDraft?: () => Promise<unknown>;
}

export function Editor(props: Props) {
  const { draft, isHtml, isPage, currentSlug, saveLabel, caution, onSave, onSaveDraft } = props;
  const api = useApi();
  const [preview, setPreview] = useState<string | null>();
  // Saving leaves the page, so what was typed meanwhile would have nowhere to go.
  const [readOnly, setReadOnly] = useState(false);
  const field = (name: keyof Manuscript) => ({
    ...draft.bind(name),
    readOnly,
    dir: "auto",
    onKeyDown: ignoreEnter,
  });

  async function save(how: () => Promise<unknown>) {
    if (readOnly) return;
    refuseWhileUploading();
    setReadOnly(true);
    await how().finally(() => setReadOnly(false));
  }

  async function showPreview() {
    const variables = { body: draft.fields.body, format: isHtml ? "HTML" : "MARKDOWN" } as const;
    setPreview((await api.query<EditorPreviewQuery>(previewQuery, variables)).preview);
  }

  function discard() {
    if (!confirm("Discard what you have typed?")) return;
    draft.discard();
    setPreview(null);
  }

  const otherButtons = (
    <>
      {onSaveDraft && <Action onPress={() => save(onSaveDraft)}>Save as a draft</Action>}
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
      <Form
        submitLabel={saveLabel}
        onSubmit={() => save(onSave)}
        caution={caution}
        otherButtons={otherButtons}
      >
        <Field label="Title" className="title" required {...field("title")} />
        <BodyField
          isHtml={isHtml}
          readOnly={readOnly}
          onAppend={(text) => draft.append("body", text)}
          {...draft.bind("body")}
        />
        <PictureField noun="cover" {...draft.bind("coverUrl")} />
        <Field
          label="Excerpt, or empty to take the opening words"
          maxLength={1000}
          {...field("excerpt")}
        />
        {!isPage && <Field label="Tags, with commas between" {...field("tags")} />}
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

/** A browser would take Enter in a one-line field for a press of Publish. From the title it leads on to the body. */
function ignoreEnter(event: KeyboardEvent<HTMLInputElement>) {
  if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
  event.preventDefault();
  if (event.currentTarget.matches(".title"))
    event.currentTarget.form?.querySelector("textarea")?.focus();
}
