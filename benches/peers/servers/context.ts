import DataLoader from "dataloader";
import type { Key, Kind, Row, Store } from "./store.js";

export type Context = Awaited<ReturnType<typeof createContext>>;

/** What the resolvers of one request share: the store, its loaders and the caller. */
export async function createContext(store: Store, authorization?: string | null) {
  const loaders: Partial<Record<Kind, DataLoader<Key, Row | null>>> = {};
  const loader = (kind: Kind) =>
    (loaders[kind] ??= new DataLoader((ids) => store.rows(kind, ids as Key[])));
  const [token] = authorization
    ? await store.rows("token", [authorization.slice("Bearer ".length)])
    : [];
  return { store, viewerId: token?.userId, load: (kind: Kind, id: Key) => loader(kind).load(id) };
}
