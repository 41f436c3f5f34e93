import { PgAggregatesPreset } from "@graphile/pg-aggregates";
import { PostGraphileConnectionFilterPreset } from "postgraphile-plugin-connection-filter";
import { serve as serveWith } from "./postgraphile.js";
import type { Setup } from "./store.js";

// By default it offers only the columns that lead an index.
const ANY_COLUMN: GraphileConfig.Preset = {
  disablePlugins: ["PgIndexBehaviorsPlugin"],
  schema: { connectionFilterRelations: true },
};

export const FILTERS = [PostGraphileConnectionFilterPreset, PgAggregatesPreset, ANY_COLUMN];

export const serve = (setup: Setup) => serveWith(setup, FILTERS);
