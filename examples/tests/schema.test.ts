import {
  buildSchema,
  findBreakingChanges,
  isInputObjectType,
  isInterfaceType,
  isObjectType,
  lexicographicSortSchema,
  printSchema,
  validateSchema,
  type GraphQLSchema,
} from "graphql";
import { expect } from "vitest";
import { test } from "./support/fixtures";
import { introspect, readSchema } from "./support/schema";

const schema = readSchema("schema.graphql");

test("schema.graphql is valid", () => {
  expect(validateSchema(schema)).toEqual([]);
});

test("schema.graphql breaks no client of the released schema", () => {
  expect(findBreakingChanges(readSchema("examples/tests/released-schema.graphql"), schema)).toEqual(
    [],
  );
});

test("introspection and schema.graphql describe one API", async ({ api }) => {
  const print = (source: GraphQLSchema) => printSchema(lexicographicSortSchema(source));

  expect(print(await introspect(api))).toBe(print(schema));
});

test("every type, field and argument has a description", () => {
  expect(undescribed(schema)).toEqual([]);
});

test("a missing description is found wherever it is", () => {
  const bare = buildSchema("type Query { find(by: Filter): Int } input Filter { word: String }");

  expect(undescribed(bare)).toEqual([
    "Query",
    "Query.find",
    "Query.find(by:)",
    "Filter",
    "Filter.word",
  ]);
});

function undescribed(schema: GraphQLSchema) {
  return [...elements(schema)]
    .filter(([, { description }]) => !description?.trim())
    .map(([name]) => name);
}

function* elements(schema: GraphQLSchema): Generator<[string, { description?: string | null }]> {
  for (const type of Object.values(schema.getTypeMap())) {
    if (type.name.startsWith("__")) continue;
    yield [type.name, type];
    if (isInputObjectType(type)) {
      for (const field of Object.values(type.getFields()))
        yield [`${type.name}.${field.name}`, field];
    } else if (isObjectType(type) || isInterfaceType(type)) {
      for (const field of Object.values(type.getFields())) {
        yield [`${type.name}.${field.name}`, field];
        for (const argument of field.args)
          yield [`${type.name}.${field.name}(${argument.name}:)`, argument];
      }
    }
  }
}
