import { Action } from "../forms/Action";
import { Alert } from "../forms/Alert";
import { Field } from "../forms/Field";
import type { Manuscript } from "./manuscript";

interface Props {
  theirs: Manuscript;
  onKeepMine: () => Promise<unknown>;
  onTakeTheirs: () => void;
}

export function Conflict({ theirs, onKeepMine, onTakeTheirs }: Props) {
  return (
    <section aria-label="The other version" className="panel stack">
      <Alert>
        This article was changed elsewhere while you were editing, so yours has not been saved. Here
        is the other version. You can copy from it before you choose.
      </Alert>
      <Field label="The other title" value={theirs.title} readOnly autoFocus />
      <Field label="The other text" value={theirs.body} rows={8} readOnly />
      <Field label="The other tags" value={theirs.tags} readOnly />
      {theirs.coverUrl && <img className="chosen" src={theirs.coverUrl} alt="The other cover" />}
      <div className="row">
        <Action onPress={onKeepMine}>Save mine over it</Action>
        <button onClick={onTakeTheirs}>Drop mine and edit this one</button>
      </div>
    </section>
  );
}
