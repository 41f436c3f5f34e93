import { useRef, type ClipboardEvent, type DragEvent } from "react";
import { useApi } from "../api/Api";
import { Refusal, sentenceFor } from "../api/ApiError";
import { Field } from "../forms/Field";
import { useTask } from "../forms/useTask";
import { PictureInput } from "../pictures/PictureInput";
import { upload } from "../pictures/upload";

interface Props {
  isHtml?: boolean;
  value: string;
  readOnly: boolean;
  onText: (text: string) => void;
  onAppend: (text: string) => void;
}

/** An article's text. A picture that is chosen, pasted or dropped goes in where the cursor is. */
export function BodyField({ isHtml, onAppend, ...field }: Props) {
  const { token } = useApi();
  const task = useTask();
  const container = useRef<HTMLDivElement>(null);
  const waiting = useRef<File[]>([]);

  function place(url: string) {
    const picture = isHtml ? `<img src="${url}" alt="">` : `![](${url})`;
    // The writer goes on meanwhile, and may even have left this box and opened the draft in a new one.
    const box = container.current?.querySelector("textarea");
    if (!box) {
      onAppend(`\n\n${picture}\n\n`);
      return;
    }
    const gap = /(^|\n)$/.test(box.value.slice(0, box.selectionEnd)) ? "" : "\n\n";
    const text = `${gap}${picture}\n\n`;
    if (container.current?.contains(document.activeElement)) {
      box.focus();
      box.selectionStart = box.selectionEnd;
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- Nothing else lets Undo go on working.
      if (document.execCommand("insertText", false, text)) return;
    }
    box.setRangeText(text, box.selectionEnd, box.selectionEnd, "end");
    field.onText(box.value);
  }

  async function insertWaiting() {
    const failures = [];
    for (let file; (file = waiting.current.shift());) {
      try {
        place(await upload(token, file));
      } catch (error) {
        failures.push(`${file.name}: ${sentenceFor(error)}`);
      }
    }
    if (failures.length > 0) throw new Refusal(failures.join(" "));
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
