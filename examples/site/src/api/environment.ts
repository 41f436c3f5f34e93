import type { FormattedExecutionResult } from "graphql";
import {
  Environment,
  Network,
  Observable,
  type FetchFunction,
  type GraphQLResponse,
  type SubscribeFunction,
} from "relay-runtime";
import { credentials, endSession } from "./session";
import { socket } from "./socket";

const execute: FetchFunction = async ({ text: query }, variables) => {
  const response = await fetch("/graphql", {
    method: "POST",
    headers: { "content-type": "application/json", ...credentials },
    body: JSON.stringify({ query, variables }),
  });
  if (!response.headers.get("content-type")?.includes("json")) {
    throw new Error(`The server answered with status ${response.status}.`);
  }
  const result = (await response.json()) as FormattedExecutionResult;
  const error = result.errors?.[0];
  if (!error) return result as GraphQLResponse;

  // An expired or revoked token fails the whole request; a wrong password fails only its field.
  if (error.extensions?.code === "UNAUTHENTICATED" && !error.path) endSession();
  throw new Error(error.message);
};

const subscribe: SubscribeFunction = ({ text }, variables) =>
  Observable.create((sink) =>
    socket.subscribe(
      { query: text ?? "", variables },
      { ...sink, next: (result) => sink.next(result as GraphQLResponse) },
    ),
  );

export const environment = new Environment({ network: Network.create(execute, subscribe) });
