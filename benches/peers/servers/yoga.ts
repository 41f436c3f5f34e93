import crypto from "node:crypto";
import { useGraphQlJit } from "@envelop/graphql-jit";
import { createInMemoryCache, useResponseCache } from "@graphql-yoga/plugin-response-cache";
import { createYoga } from "graphql-yoga";
import { createContext } from "./context.js";
import { jsonServer } from "./json-server.js";
import { schema } from "./schema.js";
import type { Setup } from "./store.js";

const authorization = (request: Request) => request.headers.get("authorization");

export function serve({ db, host, port }: Setup) {
  const yoga = createYoga({
    schema,
    context: ({ request }) => createContext(db, authorization(request)),
    cors: false,
    graphiql: false,
    landingPage: false,
    plugins: [
      useGraphQlJit(),
      useResponseCache({
        session: authorization,
        // The default of 1,000 responses would evict in every workload but `front`.
        cache: createInMemoryCache({ max: 100_000 }),
        // The default hashes through WebCrypto, which costs each hit a trip to the thread pool.
        buildResponseCacheKey: ({ documentString, operationName, variableValues, sessionId }) =>
          crypto.hash(
            "sha256",
            documentString + JSON.stringify([operationName, variableValues, sessionId]),
          ),
      }),
    ],
  });
  // Yoga takes a parsed body as it is, which spares each request a stream pipeline.
  jsonServer(yoga).listen(port, host);
}
