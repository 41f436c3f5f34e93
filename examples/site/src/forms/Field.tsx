import { useId, type InputHTMLAttributes } from "react";

interface Props extends InputHTMLAttributes<HTMLInputElement | HTMLTextAreaElement> {
  label: string;
  onText?: (text: string) => void;
  /** With this, the field takes several lines. */
  rows?: number;
  /** What is wrong with its value. */
  problem?: string;
}

export function Field({ label, onText, problem, ...control }: Props) {
  const Control = control.rows ? "textarea" : "input";
  const problemId = useId();
  const invalid = problem && { "aria-invalid": true, "aria-describedby": problemId };
  return (
    <>
      <label>
        <span>{label}</span>
        <Control onChange={(event) => onText?.(event.target.value)} {...invalid} {...control} />
      </label>
      {problem && (
        <span id={problemId} role="alert">
          {problem}
        </span>
      )}
    </>
  );
}
