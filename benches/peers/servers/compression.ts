import zlib from "node:zlib";
import compression from "compression";
import type http from "node:http";

type Middleware = (
  request: http.IncomingMessage,
  response: http.ServerResponse,
  next: () => void,
) => void;

// The libraries' own levels are slower, and would flatter Freshet.
export const GZIP = { level: zlib.constants.Z_BEST_SPEED };
export const BROTLI = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } };

// Its types name Express, and it needs only node:http.
const middleware = compression({ ...GZIP, brotli: BROTLI }) as unknown as Middleware;

/** Compresses as Express's users do, and costs a request that asks for none nothing. */
export const compressing =
  (handle: http.RequestListener): http.RequestListener =>
  (request, response) =>
    request.headers["accept-encoding"]
      ? middleware(request, response, () => handle(request, response))
      : handle(request, response);
