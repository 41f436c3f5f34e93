import { Alert } from "../forms/Alert";
import type { Task } from "../forms/useTask";
import { PICTURE_TYPES } from "./upload";

interface Props {
  label: string;
  multiple?: boolean;
  /** The upload that `onFiles` starts. */
  task: Task;
  onFiles: (files: File[]) => void;
}

/** A button that chooses pictures, with news of their upload beside it. */
export function PictureInput({ label, multiple, task, onFiles }: Props) {
  function choose(input: HTMLInputElement) {
    onFiles(Array.from(input.files ?? []));
    // Or choosing the same file again, after a failure, would be no change.
    input.value = "";
  }

  return (
    <>
      <label className="button file">
        {label}
        <input
          type="file"
          accept={PICTURE_TYPES}
          multiple={multiple}
          onChange={(event) => choose(event.target)}
        />
      </label>
      {task.isRunning && (
        <span role="status" className="muted">
          Uploading…
        </span>
      )}
      <Alert>{task.failure}</Alert>
    </>
  );
}
