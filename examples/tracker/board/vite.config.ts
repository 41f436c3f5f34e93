import { defineConfig } from "vite";

const freshetUrl = process.env.FRESHET_URL ?? "http://127.0.0.1:4000";

// The page and the API share an origin, as they would behind one reverse proxy.
export default defineConfig({
  server: { proxy: { "/graphql": { target: freshetUrl, ws: true } } },
});
