import type { GraphQLFormattedError } from "graphql";
import { ApiError, Refusal } from "../api/ApiError";
import { credentials } from "../api/http";

/** The server's limit. It hangs up on more, and a browser then shows no answer. */
const MOST_MEGABYTES = 20;
const PATIENCE = 150_000;

/** For a file input's `accept`. With it, a phone converts its own format. */
export const PICTURE_TYPES = "image/jpeg,image/png,image/gif,image/webp";

interface Answer {
  url?: string;
  errors?: GraphQLFormattedError[];
}

let underWay = 0;

/** Gives the picture's address. Sending one twice makes one image, so a retry is safe. */
export async function upload(token: string | null, picture: File) {
  if (picture.size > MOST_MEGABYTES * 2 ** 20) {
    throw new Refusal(`The picture must have at most ${MOST_MEGABYTES} MB.`);
  }
  underWay += 1;
  const response = await fetch("/media", {
    method: "POST",
    headers: credentials(token),
    body: picture,
    signal: AbortSignal.timeout(PATIENCE),
  }).catch(() => null);
  const answer = (await response?.json().catch(() => null)) as Answer | null;
  underWay -= 1;
  // A proxy in front of the server may have a lower limit.
  if (!answer && response?.status === 413)
    throw new Refusal("The picture is too large for this site.");
  if (!answer?.url) throw new ApiError(answer?.errors?.[0]);
  return answer.url;
}

/** A form that was saved now would lack the picture. */
export function refuseWhileUploading() {
  if (underWay > 0) throw new Refusal("A picture is still on its way. Press again once it shows.");
}
