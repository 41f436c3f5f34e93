export function Failure({ message }: { message: string | undefined }) {
  return message && <span role="alert">{message}</span>;
}
