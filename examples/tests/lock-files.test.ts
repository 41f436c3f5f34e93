import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { inRepository } from "./support/paths";
import { run } from "./support/processes";

const FOLDERS = ["examples", "graphiql", "benches/peers"];

// npm 11 installs a lock file that breaks the range of an optional peer, and npm 10 refuses it.
// `npm ls` finds that in either. An entry under `overrides` in package.json mends it.
test.for(FOLDERS)("the lock file of %s meets every range", async (folder) => {
  const listing = run("npm", ["ls", "--all", "--package-lock-only"], { cwd: inRepository(folder) });

  await expect(listing).resolves.toBeDefined();
});

// An address would tie every install to the mirror of whoever last ran npm.
test.for(FOLDERS)("the lock file of %s names no registry", async (folder) => {
  const lock = await readFile(inRepository(`${folder}/package-lock.json`), "utf8");

  expect(lock.match(/"resolved": "\w+:.*/g)).toBeNull();
});
