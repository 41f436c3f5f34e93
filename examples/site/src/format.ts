// Dates are in the server's zone and not the reader's, or a month's list would show other months.
const timeZone = import.meta.env.VITE_TIME_ZONE || "UTC";

const days = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeZone });
// An appointment is in the reader's own zone, as its field is, and says so.
const moments = new Intl.DateTimeFormat("en", {
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
});
const months = new Intl.DateTimeFormat("en", { year: "numeric", month: "long", timeZone: "UTC" });
const offsets = new Intl.DateTimeFormat("en", { timeZoneName: "longOffset", timeZone });

export const formatDay = (dateTime: string) => days.format(new Date(dateTime));

export const formatMoment = (dateTime: string) => moments.format(new Date(dateTime));

export const formatMonth = (month: string) => months.format(new Date(month));

export const formatCount = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** When a day such as 2016-01-31, or one some days after it, begins. Null if it is not a day. */
export function startOfDay(day: string, daysLater = 0) {
  const date = new Date(day);
  if (!/^[12]\d{3}-\d\d-\d\d$/.test(day) || Number.isNaN(date.getTime())) return null;
  date.setUTCDate(date.getUTCDate() + daysLater);
  return date.toISOString().replace("Z", offsets.format(date).split("GMT")[1] || "Z");
}

export const splitAtCommas = (text: string) =>
  text
    .split(/[,，、]/)
    .map((part) => part.trim())
    .filter(Boolean);
