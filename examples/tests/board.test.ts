import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { newProfile } from "./support/browser";
import { FRESHET } from "./support/deployment";
import { test as base } from "./support/fixtures";
import { inRepository } from "./support/paths";
import { run, startServer } from "./support/processes";
import { startRelay } from "./support/relay";
import { host } from "./support/site";

const test = base.extend("board", { scope: "file" }, async ({ deployment }, { onCleanup }) => {
  const [root, outDir] = [inRepository("examples/tracker/board"), join(deployment.folder, "board")];
  const script = [
    `FRESHET_BINARY=${FRESHET}`,
    inRepository("scripts/tracker"),
    "--listen=127.0.0.1:0",
  ];
  const tracker = await startServer("env", script, /http:\/\/127\.0\.0\.1:\d+/);
  await run("vite", ["build", root, "--outDir", outDir]);
  const proxy = { "/graphql": { target: tracker.announced, ws: true } };
  const page = await host({ root, build: { outDir }, preview: { proxy }, logLevel: "silent" });
  onCleanup(async () => {
    await page.stop();
    await tracker.stop();
  });
  const [database = ""] = /\S+tracker\.db/.exec(tracker.output()) ?? [];
  const sql = async (text: string) =>
    (await run("sqlite3", ["-cmd", ".timeout 5000", database, text])).stdout.trim();
  return { origin: page.origin, sql };
});

/** By its whole name, since the name of each card's control has the title in it. */
const control = (page: Page, role: "textbox" | "searchbox" | "combobox", name: string) =>
  page.getByRole(role, { name, exact: true });

async function signIn(page: Page, origin: string, token: string) {
  await page.goto(origin);
  await control(page, "textbox", "Token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
}

async function add(page: Page, title: string) {
  await control(page, "textbox", "New issue").fill(title);
  await page.getByRole("button", { name: "Add" }).click();
}

const column = (page: Page, status: string) => page.getByRole("region", { name: status });
const card = (page: Page, status: string, title: string) =>
  column(page, status).getByText(title, { exact: true });
const move = (page: Page, title: string, to: string) =>
  control(page, "combobox", `Status of ${title}`).selectOption(to);

test("two people see each other's changes, through a cut in one's network", async ({
  board,
  browser,
  page: ada,
}) => {
  const [network, ben] = [
    await startRelay(board.origin),
    await (await newProfile(browser)).newPage(),
  ];
  onTestFinished(() => network.stop());
  await signIn(ada, board.origin, "token-1");
  await signIn(ben, network.origin, "token-5");

  await add(ada, "<b>Tides</b>");
  await card(ben, "backlog", "<b>Tides</b>").waitFor();
  await move(ben, "<b>Tides</b>", "open");
  await card(ada, "open", "<b>Tides</b>").waitFor();

  network.cut();
  await ben.getByRole("status").waitFor();
  await move(ada, "<b>Tides</b>", "done");
  await add(ben, "Currents");
  await ben.getByRole("alert").waitFor();
  network.restore();
  await card(ben, "done", "<b>Tides</b>").waitFor();
  expect(await ben.getByRole("status").count()).toBe(0);

  // His text is still in the box. This time it arrives, and its answer is lost.
  network.loseAnswers();
  await ben.getByRole("button", { name: "Add" }).click();
  await card(ada, "backlog", "Currents").waitFor();
  network.cut();
  await ben.getByText("No answer came").waitFor();
  network.restore();
  await card(ben, "backlog", "Currents").waitFor();
  expect(await board.sql("SELECT reporter_id FROM issue WHERE title = 'Currents'")).toBe("5");
});

test("a move from a board that is behind does not undo another's", async ({ board, page }) => {
  let isBehind = false;
  await page.routeWebSocket("**/graphql", (socket) => {
    socket.connectToServer().onMessage((message) => isBehind || socket.send(message));
  });
  await signIn(page, board.origin, "token-2");
  await add(page, "Storms");
  await card(page, "backlog", "Storms").waitFor();
  isBehind = true;
  await board.sql("UPDATE issue SET status = 'done' WHERE title = 'Storms'");

  await move(page, "Storms", "open");

  await page.getByText("Someone else has just moved").waitFor();
  expect(await board.sql("SELECT status FROM issue WHERE title = 'Storms'")).toBe("done");
});

test("the filters count as SQL does, and a revoked token signs out", async ({ board, page }) => {
  await signIn(page, board.origin, "token-6");
  const projects = control(page, "combobox", "Project").getByRole("option");
  await expect.poll(() => projects.allTextContents()).toEqual(["Web", "Mobile", "API"]);

  await control(page, "combobox", "Project").selectOption("Mobile");
  await column(page, "done").getByRole("listitem").first().waitFor();
  await control(page, "searchbox", "Search").fill("TIMEOUT");
  for (const [assignee, test] of [
    ["Nobody", "assignee_id IS NULL"],
    ["Me", "assignee_id = 6"],
    ["Anyone", "TRUE"],
  ] as const) {
    await control(page, "combobox", "Assignee").selectOption(assignee);
    const count = await board.sql(
      `SELECT COUNT(*) FROM issue WHERE project_id = 2 AND status = 'done' AND title LIKE '%timeout%' AND ${test}`,
    );
    await expect
      .poll(() => column(page, "done").getByRole("heading").textContent())
      .toBe(`done ${count}`);
  }

  await board.sql("DELETE FROM api_token WHERE person_id = 6");
  await page.getByText("has been revoked").waitFor();
});
