import { resolve } from "node:path";

/** A file beside the sources, as seen from the compiled code in `dist`. */
export const inPackage = (path: string) => resolve(import.meta.dirname, "..", path);
