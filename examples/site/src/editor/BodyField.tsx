import { useRef, type ClipboardEvent, type DragEvent } from "react";
import { useApi } from "../api/Api";
import { Field } from "../forms/Field";
import { useTask } from "../forms/useTask";
import { PictureInput } from "../pictures/PictureInput";
import { upload } from "../pictures/upload";

interface Props {
  isHtml?: boolean;
  value: string;
  readOnly: boolean;
  onText: (text: string) => void;
}

/** An article's text. A picture that is chosen, pasted or dropped goes in where the cursor is. */
export function BodyField({ isHtml, ...field }: Props) {
  const { token } = useApi();
  const task = useTask();
  const container = useRef<HTMLDivElement>(null);
  const waiting = useRef<File[]>([]);

  async function insertWaiting() {
    // The writer goes on typing meanwhile, so the text is taken from the box once a picture is there.
    const box = container.current?.querySelector("textarea") as HTMLTextAreaElement;
    try {
      for (let file; (file = waiting.current.shift());) {
        const url = await upload(token, file);
        const picture = isHtml ? `<img src="${url}" alt="">` : `![](${url})`;
        const gap = /(^|\n)$/.test(box.value.slice(0, box.selectionEnd)) ? "" : "\n\n";
        box.setRangeText(`${gap}${picture}\n\n`, box.selectionEnd, box.selectionEnd, "end");
        field.onText(box.value);
      }
    } finally {
      waiting.current = [];
    }
  }

  function insert(files: File[]) {
    waiting.current.push(...files);
    task.run(insertWaiting);
  }

  function take(event: ClipboardEvent | DragEvent, { files }: DataTransfer) {
    if (files.length === 0) return;
    event.preventDefault();
    insert(Array.from(files));
  }

  // A word processor also puts a picture of the copied text on the clipboard.
  const paste = (event: ClipboardEvent) =>
    event.clipboardData.types.includes("text/rtf") || take(event, event.clipboardData);

  return (
    <div ref={container} className="stack">
      <Field
        label={`Body, in ${isHtml ? "HTML" : "Markdown"}`}
        rows={14}
        dir="auto"
        onPaste={paste}
        onDrop={(event) => take(event, event.dataTransfer)}
        {...field}
      />
      <div className="row">
        <PictureInput label="Add pictures" multiple task={task} onFiles={insert} />
        <span className="muted">
          Or paste or drop them. Describe each {isHtml ? "in its alt" : "between its brackets"}.
        </span>
      </div>
    </div>
  );
}
