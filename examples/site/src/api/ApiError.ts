// The one place where what went wrong is put into a reader's words.

import type { GraphQLFormattedError } from "graphql";
import { formatCount } from "../format";

const OUR_FAULT = "Something went wrong on our side. Try again in a moment.";

const LACKING_ROLE = /^it takes the role (\w+) to/;

/** What the site's forms call the API's fields, where that differs. */
const LABELS: Record<string, string> = {
  body: "text",
  code: "link or code",
  currentPassword: "current password",
  email: "email address",
  at: "time of publication",
  id: "subject",
  image: "picture",
  label: "label of a link",
  url: "address of a link",
  newPassword: "new password",
  query: "search",
  slug: "address",
  until: "end of the suspension",
};

interface Extensions {
  code?: string;
  field?: string;
  retryAfter?: number;
  mayHaveCommitted?: boolean;
}

export class ApiError extends Error {
  readonly code: string | undefined;
  readonly field: string | undefined;
  /** Whether a mutation that failed in this way may have taken effect all the same. */
  readonly isInDoubt: boolean;
  readonly isTokenRefused: boolean;

  /** Without `error`, no answer came. */
  constructor(error?: GraphQLFormattedError) {
    const extensions: Extensions = error?.extensions ?? {};
    super(
      error
        ? describe(error.message, extensions)
        : "The site did not answer. Check your connection, and try again.",
    );
    this.code = extensions.code;
    this.field = extensions.field;
    this.isInDoubt = !extensions.code || extensions.mayHaveCommitted === true;
    // A bad token fails the whole request, while a wrong password fails only its field.
    this.isTokenRefused = extensions.code === "UNAUTHENTICATED" && !error?.path;
  }
}

/** The site itself declines a press, and its message says why. */
export class Refusal extends Error {}

export const sentenceFor = (error: unknown) =>
  error instanceof ApiError || error instanceof Refusal
    ? error.message
    : "That did not work. Try again in a moment.";

export const isInDoubt = (error: unknown) => error instanceof ApiError && error.isInDoubt;

/** Whether the same request would fail again. */
export const isFinal = (error: unknown) =>
  error instanceof ApiError && ["BAD_USER_INPUT", "FORBIDDEN"].includes(error.code ?? "");

export const isNotFound = (error: unknown) =>
  error instanceof ApiError && error.code === "NOT_FOUND";

export const isConflict = (error: unknown, field: string) =>
  error instanceof ApiError && error.code === "CONFLICT" && error.field === field;

function describe(message: string, { code, field, retryAfter = 60 }: Extensions) {
  switch (code) {
    case "BAD_USER_INPUT":
    case "CONFLICT":
      // Such a message is the field's name, and then what is wrong with it.
      return field ? `The ${LABELS[field] ?? field} ${message.replace(/^`.*?` /, "")}.` : OUR_FAULT;
    case "FORBIDDEN":
    case "UNAUTHENTICATED":
      return asSentence(
        message.replace(LACKING_ROLE, (_, role: string) => `only ${role.toLowerCase()}s may`),
      );
    case "NOT_FOUND":
      return "That is no longer there. It may have been deleted or hidden.";
    case "RATE_LIMITED":
      return `That was too much in a short time. Try again in ${formatWait(retryAfter)}.`;
    case "QUERY_TOO_COMPLEX":
      return "That is more than the site can take at once.";
    default:
      return OUR_FAULT;
  }
}

/** The flag that some such messages end with means nothing to a reader. */
function asSentence(message: string) {
  const words = message.replace(/ under `--.*/, "").replaceAll("`", "");
  return `${words.charAt(0).toUpperCase()}${words.slice(1)}.`;
}

const formatWait = (seconds: number) =>
  seconds > 3600
    ? formatCount(Math.ceil(seconds / 3600), "hour")
    : formatCount(Math.ceil(seconds / 60), "minute");
