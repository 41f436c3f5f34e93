import http from "node:http";
import { buffer } from "node:stream/consumers";
import zlib from "node:zlib";
import { decompress } from "fzstd";
import { HEADERS } from "./headers.js";

const DECODERS: Record<string, (body: Buffer) => Uint8Array> = {
  identity: (body) => body,
  gzip: zlib.gunzipSync,
  br: zlib.brotliDecompressSync,
  zstd: (body) => decompress(body),
};

/** A request's `viewer` is a place in the community's `accounts`. */
export interface Request {
  body: string;
  viewer?: number;
  write?: boolean;
}

export type Ask = <Data = unknown>(request: Request) => Promise<Data>;

/** Returns a function from a request to its `data`. Each call connects anew, to reach every worker. */
export function createClient(url: string, tokens: string[]): Ask {
  return async ({ body, viewer }) => {
    const headers: Record<string, string> = {
      ...HEADERS.browser,
      Connection: "close",
      "content-type": "application/json",
    };
    if (viewer !== undefined) headers.authorization = `Bearer ${tokens[viewer]}`;
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const options = {
        method: "POST",
        headers,
        agent: false,
        signal: AbortSignal.timeout(30_000),
      };
      http.request(url, options, resolve).on("error", reject).end(body);
    });
    const decode = DECODERS[response.headers["content-encoding"] ?? "identity"];
    const reply = new TextDecoder().decode(decode(await buffer(response)));
    const { data, errors } = response.statusCode === 200 ? JSON.parse(reply) : {};
    if (!data || errors)
      throw new Error(`status ${response.statusCode}: ${reply.slice(0, 500)}\nfor ${body}`);
    return data;
  };
}
