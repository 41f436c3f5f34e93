import { accessSync, constants } from "node:fs";
import { delimiter, join, resolve } from "node:path";

/** The absolute form of a path that is relative to the repository's root. */
export const inRepository = (path: string) => resolve(import.meta.dirname, "../../..", path);

export function findProgram(name: string) {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const program = folders.map((folder) => join(folder, name)).find(isExecutable);
  if (!program) throw new Error(`${name} is not on PATH; scripts/test-clients installs it`);
  return program;
}

function isExecutable(path: string) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
