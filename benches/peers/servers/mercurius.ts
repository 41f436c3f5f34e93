import compress from "@fastify/compress";
import fastify from "fastify";
import { mercurius } from "mercurius";
import { BROTLI, GZIP } from "./compression.js";
import { createContext } from "./context.js";
import { redisCache } from "./redis-cache.js";
import { schema } from "./schema.js";
import type { Setup } from "./store.js";

export async function serve({ db, redisUrl, host, port }: Setup) {
  const store = redisCache(db, redisUrl);
  const server = fastify();
  // It applies only to the routes that come after it has loaded.
  await server.register(compress, { zlibOptions: GZIP, brotliOptions: BROTLI });
  await server
    .register(mercurius, {
      schema,
      jit: 1,
      context: (request) => createContext(store, request.headers.authorization),
    })
    .get("/health/ready", async () => "")
    .listen({ host, port });
}
