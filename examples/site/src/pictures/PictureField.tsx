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
  const take = ([file]: File[]) => file && task.run(async () => onText(await upload(token, file)));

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
