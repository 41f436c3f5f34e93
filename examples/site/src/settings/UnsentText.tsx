import { useState } from "react";
import { idleDrafts, remove } from "../drafts/storage";
import { Field } from "../forms/Field";
import { useViewer } from "../session/viewer";
import { Section } from "./Section";

/** By the first part of a draft's name. The forms of the settings show their own drafts. */
const LABELS: Record<string, string> = {
  "new-article": "An unpublished article",
  "new-page": "An unpublished page",
  article: "An unsaved edit",
  comment: "An unsent comment",
  report: "An unsent report",
  suspension: "An unsent suspension",
};

function listFor(owner: string | undefined) {
  return idleDrafts<object>(owner).flatMap(({ key, name, latest }) => {
    const label = LABELS[name.split(":")[0] ?? ""];
    const texts = Object.values(latest?.fields ?? {}).filter((it) => it && typeof it === "string");
    return label && texts.length > 0 ? [{ key, label, text: texts.join("\n\n") }] : [];
  });
}

/** Reaches the text whose form has gone, such as a reply to a comment that was then deleted. */
export function UnsentText() {
  const owner = useViewer()?.id;
  const [drafts, setDrafts] = useState(() => listFor(owner));
  if (drafts.length === 0) return null;

  function discard(key: string) {
    if (!confirm("Discard this text?")) return;
    remove(owner, key);
    setDrafts(listFor(owner));
  }

  return (
    <Section title="Unsent text">
      <p>This browser keeps what you typed until you send or discard it.</p>
      {drafts.map(({ key, label, text }) => (
        <div key={key}>
          <Field label={label} value={text} rows={3} dir="auto" readOnly />
          <button className="quiet" onClick={() => discard(key)}>
            Discard
          </button>
        </div>
      ))}
    </Section>
  );
}
