import { formatDay, formatMoment } from "../format";

export function Day({ of }: { of: string }) {
  return <time dateTime={of}>{formatDay(of)}</time>;
}

export function Moment({ of }: { of: string }) {
  return <time dateTime={of}>{formatMoment(of)}</time>;
}
