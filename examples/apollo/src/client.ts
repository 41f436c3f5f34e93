import { ApolloClient, ApolloLink, HttpLink, InMemoryCache } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { relayStylePagination } from "@apollo/client/utilities";
import { OperationTypeNode } from "graphql";
import { createClient as createSocket } from "graphql-ws";

export function createClient(url: string, token: string | null) {
  const credentials: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};

  // A hash is short enough for GET, which lets the browser revalidate by ETag.
  const http = new PersistedQueryLink({ sha256, useGETForHashedQueries: true }).concat(
    new HttpLink({ uri: url, headers: credentials }),
  );
  const socket = new GraphQLWsLink(
    createSocket({ url: url.replace(/^http/, "ws"), connectionParams: credentials }),
  );

  return new ApolloClient({
    link: ApolloLink.split(
      ({ operationType }) => operationType === OperationTypeNode.SUBSCRIPTION,
      socket,
      http,
    ),
    cache: new InMemoryCache({
      typePolicies: {
        // Without `skip` in the key, numbered pages would overwrite one another.
        Query: { fields: { articles: relayStylePagination(["skip"]) } },
      },
    }),
  });
}

async function sha256(query: string) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(query));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}
