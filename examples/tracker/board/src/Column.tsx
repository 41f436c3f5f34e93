import { useMutation, useQuery } from "@apollo/client/react";
import { graphql } from "./__generated__";
import type { IssueWhere } from "./__generated__/graphql";
import { explain } from "./client";

export const STATUSES = ["backlog", "open", "review", "done"];

const ISSUES = graphql(`
  query Issues($projectId: Int!, $where: IssueWhere!) @live {
    project(rowId: $projectId) {
      issues(where: $where, orderBy: UPDATED_AT_DESC, first: 20) {
        totalCount
        nodes {
          id
          title
          assignee {
            name
          }
        }
      }
    }
  }
`);

// With `if`, a move from a board that is behind does not undo someone else's.
const MOVE = graphql(`
  mutation Move($id: ID!, $from: String!, $to: String!) {
    updateIssue(id: $id, set: { status: $to }, if: { status: { _eq: $from } }) {
      node {
        id
      }
    }
  }
`);

interface Props {
  projectId: number;
  status: string;
  filter: IssueWhere;
  /** Given what went wrong, or nothing. */
  onOutcome: (problem: string) => void;
}

export function Column({ projectId, status, filter, onOutcome }: Props) {
  const where = { ...filter, status: { _eq: status } };
  const { data, previousData, error } = useQuery(ISSUES, { variables: { projectId, where } });
  const [mutate] = useMutation(MOVE);
  const issues = (data ?? previousData)?.project?.issues;

  function move(id: string, to: string) {
    onOutcome("");
    mutate({ variables: { id, from: status, to } }).catch((failure: unknown) =>
      onOutcome(explain(failure)),
    );
  }

  return (
    <section aria-label={status}>
      <h2>
        {status} <small>{issues?.totalCount}</small>
      </h2>
      {error && <p role="alert">{error.message}</p>}
      <ul>
        {issues?.nodes.map(({ id, title, assignee }) => (
          <li key={id}>
            <strong>{title}</strong>
            <span>{assignee?.name ?? "Unassigned"}</span>
            <select
              aria-label={`Status of ${title}`}
              value={status}
              onChange={({ target }) => move(id, target.value)}
            >
              {STATUSES.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </li>
        ))}
      </ul>
    </section>
  );
}
