import type { CodegenConfig } from "@graphql-codegen/cli";

export default {
  schema: "schema.graphql",
  documents: "src/*.tsx",
  generates: {
    "src/__generated__/": {
      preset: "client",
      presetConfig: { fragmentMasking: false },
      config: { defaultScalarType: "string", enumsAsTypes: true, useTypeImports: true },
    },
  },
} satisfies CodegenConfig;
