import { readFileSync } from "node:fs";
import {
  buildClientSchema,
  buildSchema,
  getIntrospectionQuery,
  type IntrospectionQuery,
} from "graphql";
import type { Caller } from "./api";
import { inRepository } from "./paths";

export const readSchema = (path: string) => buildSchema(readFileSync(inRepository(path), "utf8"));

export const introspect = async (api: Caller) =>
  buildClientSchema(await api.request<IntrospectionQuery>(getIntrospectionQuery()));
