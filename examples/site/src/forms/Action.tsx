import { use, useState, type ComponentProps } from "react";
import { Alert } from "./Alert";
import { SteadyListContext, useIsSteady } from "./presses";
import { useTask } from "./useTask";

interface Props extends ComponentProps<"button"> {
  onPress: () => Promise<unknown>;
  /** A question to ask first. */
  confirmation?: string;
  /** For a button that toggles, the state that a press would reverse. */
  isOn?: boolean;
}

/** A button that sends something, and says so beside itself if that fails. */
export function Action({ onPress, confirmation, isOn, ...button }: Props) {
  const { run, isRunning, failure } = useTask();
  const isListSteady = use(SteadyListContext);
  const isReady = useIsSteady(isOn) && isListSteady && !isRunning;
  const [wasOn, setWasOn] = useState(isOn);

  function press() {
    if (!isReady || (confirmation && !confirm(confirmation))) return;
    setWasOn(isOn);
    run(onPress);
  }

  return (
    <>
      {/* Not `disabled`, which would drop the keyboard's focus. */}
      <button type="button" aria-disabled={!isReady} onClick={press} {...button} />
      {/* If it has toggled though its answer was lost, then trying again would undo it. */}
      <Alert>{isOn === wasOn ? failure : undefined}</Alert>
    </>
  );
}
