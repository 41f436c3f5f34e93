import { useMutation } from "@apollo/client/react";
import { useState, type SyntheticEvent } from "react";
import { graphql } from "./__generated__";
import { explain } from "./client";

const CREATE = graphql(`
  mutation Create($input: CreateIssueInput!) {
    createIssue(input: $input) {
      node {
        id
      }
    }
  }
`);

interface Props {
  projectId: number;
  /** Given what went wrong, or nothing. */
  onOutcome: (problem: string) => void;
}

export function NewIssue({ projectId, onOutcome }: Props) {
  const [create, { loading }] = useMutation(CREATE);
  const [title, setTitle] = useState("");

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    onOutcome("");
    create({ variables: { input: { projectId, title } } }).then(
      () => setTitle(""),
      (failure: unknown) => onOutcome(explain(failure)),
    );
  }

  return (
    <form onSubmit={submit}>
      <label>
        New issue{" "}
        <input
          required
          size={40}
          readOnly={loading}
          value={title}
          onChange={({ target }) => setTitle(target.value)}
        />
      </label>
      <button disabled={loading}>Add</button>
    </form>
  );
}
