import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

/** Passes TCP on to a loopback origin, as one user's own network would. */
export async function startRelay(target: string) {
  const open = new Set<Socket>();
  const state = { isCut: false, losesAnswers: false };
  const server = createServer((near) => {
    if (state.isCut) return near.destroy();
    const far = connect(Number(new URL(target).port), "127.0.0.1");
    near.pipe(far);
    far.on("data", (bytes) => state.losesAnswers || near.write(bytes));
    for (const [one, other] of [
      [near, far],
      [far, near],
    ] as const) {
      open.add(one);
      one.on("error", () => other.destroy());
      one.on("close", () => open.delete(one) && other.destroy());
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  function cut() {
    state.isCut = true;
    for (const socket of open) socket.destroy();
  }

  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    cut,
    loseAnswers: () => (state.losesAnswers = true),
    restore: () => Object.assign(state, { isCut: false, losesAnswers: false }),
    async stop() {
      cut();
      await once(server.close(), "close");
    },
  };
}
