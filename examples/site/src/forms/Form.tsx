import { useEffect, useRef, type ReactNode, type SubmitEvent } from "react";
import { refuseWhileUploading } from "../pictures/upload";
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
    run(async () => {
      refuseWhileUploading();
      await onSubmit();
    });
  }

  // Enter in a long form's first field would otherwise put its outcome out of sight.
  const outcome = useRef<HTMLDivElement>(null);
  const hasOutcome = failure !== undefined || (isDone && thanks !== undefined);
  useEffect(() => {
    if (hasOutcome) outcome.current?.scrollIntoView({ block: "nearest" });
  }, [hasOutcome]);

  return (
    <form className="stack" onSubmit={submit} onChange={clearDone}>
      {children}
      <div ref={outcome} className="row">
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
