import { FILTERS } from "./postgraphile-filters.js";
import { serve as serveWith } from "./postgraphile.js";
import type { Setup } from "./store.js";

const AS_THE_CALLER: GraphileConfig.Preset = {
  grafast: {
    context({ node }) {
      const token = node?.req.headers.authorization?.slice("Bearer ".length);
      return { pgSettings: { role: "member", "caller.token": token } };
    },
  },
};

export const serve = (setup: Setup) => serveWith(setup, [...FILTERS, AS_THE_CALLER]);
