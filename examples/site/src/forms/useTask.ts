import { useState } from "react";
import { sentenceFor } from "../api/ApiError";

type Status = { is: "idle" | "running" | "done" } | { is: "failed"; sentence: string };

export type Task = ReturnType<typeof useTask>;

/** Runs what a press asks for, one at a time, and keeps how it went. */
export function useTask() {
  const [status, setStatus] = useState<Status>({ is: "idle" });

  function run(task: () => Promise<unknown>) {
    if (status.is === "running") return;
    setStatus({ is: "running" });
    task().then(
      () => setStatus({ is: "done" }),
      (error: unknown) => setStatus({ is: "failed", sentence: sentenceFor(error) }),
    );
  }

  return {
    run,
    /** Takes back the news of a success, which would not be true of what is typed next. */
    clearDone: () => setStatus((last) => (last.is === "done" ? { is: "idle" } : last)),
    isRunning: status.is === "running",
    isDone: status.is === "done",
    failure: status.is === "failed" ? status.sentence : undefined,
  };
}
