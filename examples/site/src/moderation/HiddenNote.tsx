interface Props {
  hiddenBy: readonly string[];
  className?: string;
}

/** Says why readers do not see an article or a comment, and so for how long. */
export function HiddenNote({ hiddenBy, className }: Props) {
  if (hiddenBy.length === 0) return null;
  return <strong className={className}>{explain(hiddenBy)}</strong>;
}

function explain(causes: readonly string[]) {
  if (!causes.includes("SUSPENSION")) return "A moderator has hidden this from readers.";
  return causes.includes("MODERATOR")
    ? "A moderator has hidden this from readers, and it stays so after its author's suspension."
    : "This is hidden from readers only while its author is suspended.";
}
