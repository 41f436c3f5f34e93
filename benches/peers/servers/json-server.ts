import http from "node:http";
import { compressing } from "./compression.js";

type Handler = (
  request: http.IncomingMessage & { body: unknown },
  response: http.ServerResponse,
) => unknown;

/** A bare node:http server that parses `request.body` before it calls `handle`. */
export const jsonServer = (handle: Handler) =>
  http.createServer(
    compressing((request, response) => {
      if (request.url === "/health/ready") return response.end();
      let body = "";
      request
        .setEncoding("utf8")
        .on("data", (chunk) => (body += chunk))
        .on("end", async () => {
          try {
            await handle(Object.assign(request, { body: JSON.parse(body) as unknown }), response);
          } catch (error) {
            response.writeHead(400).end(String(error));
          }
        });
    }),
  );
