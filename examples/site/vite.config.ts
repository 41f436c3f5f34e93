import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import relay from "vite-plugin-relay";

const freshetUrl = process.env.FRESHET_URL ?? "http://127.0.0.1:4000";

export default defineConfig({
  plugins: [relay, react()],
  // React, its router and Relay come to more than the default limit.
  build: { chunkSizeWarningLimit: 700 },
  // The site and the API share an origin, as they do under `freshet serve --site`.
  server: { proxy: { "/graphql": { target: freshetUrl, ws: true }, "/media": freshetUrl } },
});
