import { ApolloServer, HeaderMap } from "@apollo/server";
import * as disabled from "@apollo/server/plugin/disabled";
import { createContext, type Context } from "./context.js";
import { jsonServer } from "./json-server.js";
import { schema } from "./schema.js";
import type { Setup } from "./store.js";

// Plain node:http, because Express or the standalone server would add middleware to every request.
export async function serve({ db, host, port }: Setup) {
  const apollo = new ApolloServer<Context>({
    schema,
    stopOnTerminationSignals: false,
    plugins: [
      disabled.ApolloServerPluginCacheControlDisabled(),
      disabled.ApolloServerPluginInlineTraceDisabled(),
      disabled.ApolloServerPluginLandingPageDisabled(),
      disabled.ApolloServerPluginSchemaReportingDisabled(),
      disabled.ApolloServerPluginUsageReportingDisabled(),
    ],
  });
  await apollo.start();

  jsonServer(async ({ method = "POST", headers, body }, response) => {
    const result = await apollo.executeHTTPGraphQLRequest({
      httpGraphQLRequest: {
        method,
        headers: new HeaderMap(Object.entries(headers) as [string, string][]),
        search: "",
        body,
      },
      context: () => createContext(db, headers.authorization),
    });
    response.statusCode = result.status ?? 200;
    response
      .setHeaders(result.headers)
      .end(result.body.kind === "complete" ? result.body.string : "");
  }).listen(port, host);
}
