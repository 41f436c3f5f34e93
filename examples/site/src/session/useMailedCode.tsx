import { useState } from "react";
import { useSearchParams } from "react-router";
import { Field } from "../forms/Field";

/** The code of the link that was followed, or else a field for the one that the mail also has. */
export function useMailedCode() {
  const linked = useSearchParams()[0].get("code");
  const [typed, setTyped] = useState("");
  const field = !linked && (
    <Field
      label="Code from the mail"
      autoComplete="one-time-code"
      required
      value={typed}
      onText={setTyped}
    />
  );
  return { code: linked || typed, field };
}
