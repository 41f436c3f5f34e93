import http from "node:http";
import { postgraphile } from "postgraphile";
import { makePgService } from "postgraphile/adaptors/pg";
import { grafserv } from "postgraphile/grafserv/node";
import { PostGraphileAmberPreset } from "postgraphile/presets/amber";
import { compressing } from "./compression.js";
import { openPool } from "./database.js";
import type { Setup } from "./store.js";

export async function serve(
  { databaseUrl, host, port }: Setup,
  presets: GraphileConfig.Preset[] = [],
) {
  // Without `pgSettings` a request needs no transaction, and statements stay prepared.
  const instance = postgraphile({
    extends: [PostGraphileAmberPreset, ...presets],
    pgServices: [makePgService({ pool: openPool(databaseUrl), pubsub: false })],
    grafserv: { graphiql: false, websockets: false, watch: false },
  });
  const service = instance.createServ(grafserv);
  await service.ready();
  const handle = service.createHandler();
  http
    .createServer(
      compressing((request, response) =>
        request.url === "/health/ready" ? response.end() : handle(request, response),
      ),
    )
    .listen(port, host);
}
