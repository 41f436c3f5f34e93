import { useRef } from "react";
import { useApi } from "../api/Api";
import { useTask } from "../forms/useTask";
import { PictureInput } from "./PictureInput";
import { upload } from "./upload";

interface Props {
  /** Such as "cover". */
  noun: string;
  /** Its address, or empty for none. */
  value: string;
  onText: (address: string) => void;
}

/** A form's field for one picture. */
export function PictureField({ noun, value, onText }: Props) {
  const { token } = useApi();
  const task = useTask();
  const chosen = useRef<File>(undefined);

  /** Another may be chosen while it is on its way, and then that one counts. */
  async function send(file: File): Promise<void> {
    const sending = upload(token, file);
    await Promise.allSettled([sending]);
    if (chosen.current && chosen.current !== file) await send(chosen.current);
    else onText(await sending);
  }

  function take([file]: File[]) {
    if (!file) return;
    chosen.current = file;
    task.run(() => send(file));
  }

  return (
    <div className="row">
      {value && <img className="chosen" src={value} alt={`The ${noun}`} />}
      <PictureInput label={`Choose a ${noun}`} task={task} onFiles={take} />
      {value && (
        <button type="button" className="quiet" onClick={() => onText("")}>
          Remove the {noun}
        </button>
      )}
    </div>
  );
}
