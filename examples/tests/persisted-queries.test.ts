import { createHash } from "node:crypto";
import { ApolloClient, gql, HttpLink, InMemoryCache } from "@apollo/client";
import { PersistedQueryLink } from "@apollo/client/link/persisted-queries";
import { Client, fetchExchange } from "@urql/core";
import { persistedExchange } from "@urql/exchange-persisted";
import { expect } from "vitest";
import { test } from "./support/fixtures";

const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

const clients = {
  Apollo(uri: string, fetch: typeof globalThis.fetch) {
    const link = new PersistedQueryLink({ sha256 }).concat(new HttpLink({ uri, fetch }));
    const client = new ApolloClient({ link, cache: new InMemoryCache() });
    return (query: string) => client.query({ query: gql(query), fetchPolicy: "no-cache" });
  },
  urql(url: string, fetch: typeof globalThis.fetch) {
    const client = new Client({ url, fetch, exchanges: [persistedExchange(), fetchExchange] });
    return (query: string) => client.query(query, {}).toPromise();
  },
};

test.for(Object.entries(clients))(
  "%s registers a query that the server does not know, and then sends its hash alone",
  async ([name, connect], { api }) => {
    const statuses: number[] = [];
    const ask = connect(`${api.origin}/graphql`, async (...request) => {
      const response = await fetch(...request);
      statuses.push(response.status);
      return response;
    });
    const query = `query ${name} { articles { totalCount } }`;

    for (const result of [await ask(query), await ask(query)]) {
      expect(result.data).toHaveProperty("articles.totalCount", 300);
    }

    expect(statuses).toEqual([404, 200, 200]);
  },
);
