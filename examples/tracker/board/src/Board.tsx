import { useQuery, useReactiveVar } from "@apollo/client/react";
import { useDeferredValue, useState } from "react";
import { graphql } from "./__generated__";
import type { IssueWhere } from "./__generated__/graphql";
import { isOffline } from "./client";
import { Column, STATUSES } from "./Column";
import { NewIssue } from "./NewIssue";

const HOME = graphql(`
  query Home @live {
    viewer {
      rowId
      name
    }
    projects(first: 100) {
      nodes {
        rowId
        name
      }
    }
  }
`);

export function Board({ onSignOut }: { onSignOut: () => void }) {
  const { data, error } = useQuery(HOME);
  const [chosen, setChosen] = useState<number>();
  const [text, setText] = useState("");
  const [assignee, setAssignee] = useState("Anyone");
  const [problem, setProblem] = useState("");
  const [searched, offline] = [useDeferredValue(text), useReactiveVar(isOffline)];

  // In SQLite a key may be too large for an `Int`, and is then null.
  const projects = (data?.projects?.nodes ?? []).flatMap(({ rowId, name }) =>
    rowId === null ? [] : { rowId, name },
  );
  const project = projects.find((it) => it.rowId === chosen) ?? projects[0];
  const assignees: Record<string, IssueWhere["assigneeId"]> = {
    Anyone: undefined,
    Me: { _eq: data?.viewer?.rowId },
    Nobody: { _isNull: true },
  };
  const filter = {
    title: searched ? { _icontains: searched } : undefined,
    assigneeId: assignees[assignee],
  };

  return (
    <main>
      <header>
        <h1>Board</h1>
        <label>
          Project{" "}
          <select value={project?.rowId} onChange={({ target }) => setChosen(Number(target.value))}>
            {projects.map(({ rowId, name }) => (
              <option key={rowId} value={rowId}>
                {name}
              </option>
            ))}
          </select>
        </label>
        <label>
          Assignee{" "}
          <select value={assignee} onChange={({ target }) => setAssignee(target.value)}>
            {Object.keys(assignees).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <label>
          Search{" "}
          <input
            type="search"
            maxLength={200}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
        </label>
        <button onClick={onSignOut}>Sign out {data?.viewer?.name}</button>
      </header>
      {offline && <p role="status">Offline. The board will catch up by itself.</p>}
      {(error ?? problem) && <p role="alert">{error?.message ?? problem}</p>}
      {data && !project && <p>You are in no project.</p>}
      {project && (
        <>
          <NewIssue projectId={project.rowId} onOutcome={setProblem} />
          <div className="columns" key={project.rowId}>
            {STATUSES.map((status) => (
              <Column
                key={status}
                projectId={project.rowId}
                status={status}
                filter={filter}
                onOutcome={setProblem}
              />
            ))}
          </div>
        </>
      )}
    </main>
  );
}
