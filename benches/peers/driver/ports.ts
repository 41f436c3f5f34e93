import net from "node:net";

const listen = (port: number) =>
  new Promise<net.Server | null>((resolve) => {
    const server = net.createServer().on("error", () => resolve(null));
    server.listen(port, "127.0.0.1", () => resolve(server.unref()));
  });

/** Finds four free ports and holds the first until exit, so that concurrent runs never share a block. */
export async function claimPorts() {
  for (let base = 7300; base < 7400; base += 4) {
    if (!(await listen(base))) continue;
    const ports = { postgres: base + 1, redis: base + 2, http: base + 3 };
    const probes = await Promise.all(Object.values(ports).map(listen));
    for (const probe of probes) probe?.close();
    if (probes.every(Boolean)) return ports;
  }
  throw new Error("no four free ports in 7300-7399");
}
