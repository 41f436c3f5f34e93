import type { ReactNode, SubmitEvent } from "react";
import { Alert } from "./Alert";
import { useTask } from "./useTask";

interface Props {
  onSubmit: () => Promise<unknown>;
  submitLabel: string;
  /** What to say once it has worked. */
  thanks?: string;
  /** What to know before pressing again. */
  caution?: ReactNode;
  otherButtons?: ReactNode;
  children?: ReactNode;
}

export function Form({ onSubmit, submitLabel, thanks, caution, otherButtons, children }: Props) {
  const { run, clearDone, isRunning, isDone, failure } = useTask();

  function submit(event: SubmitEvent) {
    event.preventDefault();
    run(onSubmit);
  }

  return (
    <form className="stack" onSubmit={submit} onChange={clearDone}>
      {children}
      <div className="row">
        <button className="primary" aria-disabled={isRunning}>
          {submitLabel}
        </button>
        {otherButtons}
        <Alert>{failure}</Alert>
        {thanks && <span role="status">{isDone && thanks}</span>}
      </div>
      {caution && !isRunning && <p className="panel">{caution}</p>}
    </form>
  );
}
