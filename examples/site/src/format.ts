const days = new Intl.DateTimeFormat("en", { dateStyle: "medium" });
const months = new Intl.DateTimeFormat("en", { year: "numeric", month: "long", timeZone: "UTC" });

export const formatDay = (dateTime: string) => days.format(new Date(dateTime));

export const formatMonth = (month: string) => months.format(new Date(month));

export const formatCount = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
