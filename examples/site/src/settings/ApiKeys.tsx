import { useState } from "react";
import { graphql, useFragment } from "react-relay";
import { useApi } from "../api/Api";
import { Refusal } from "../api/ApiError";
import { useDraft } from "../drafts/useDraft";
import { Action } from "../forms/Action";
import { Checkbox } from "../forms/Checkbox";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import { Day } from "../shell/Day";
import type { ApiKeys_viewer$key } from "./__generated__/ApiKeys_viewer.graphql";
import type { ApiKeysCreateMutation } from "./__generated__/ApiKeysCreateMutation.graphql";
import type { ApiKeysQuery } from "./__generated__/ApiKeysQuery.graphql";
import type { ApiKeysRevokeMutation } from "./__generated__/ApiKeysRevokeMutation.graphql";
import { Section } from "./Section";

const keysQuery = graphql`
  query ApiKeysQuery {
    viewer {
      apiKeys {
        name
      }
      ...ApiKeys_viewer
    }
  }
`;
const createApiKey = graphql`
  mutation ApiKeysCreateMutation($input: CreateApiKeyInput!) {
    created: createApiKey(input: $input) {
      token
    }
  }
`;
const revokeApiKey = graphql`
  mutation ApiKeysRevokeMutation($id: ID!) {
    revokeApiKey(id: $id) {
      success
    }
  }
`;

export function ApiKeys(props: { viewer: ApiKeys_viewer$key }) {
  const api = useApi();
  const { apiKeys } = useFragment(
    graphql`
      fragment ApiKeys_viewer on Viewer {
        apiKeys {
          id
          name
          readOnly
          createdAt
        }
      }
    `,
    props.viewer,
  );
  const draft = useDraft("api-key", { name: "", readOnly: true });
  const [token, setToken] = useState<string>();

  const refresh = async () => (await api.query<ApiKeysQuery>(keysQuery, {})).viewer?.apiKeys ?? [];

  const revoke = (id: string) =>
    api.mutate<ApiKeysRevokeMutation>(revokeApiKey, { id }).finally(refresh);

  async function create() {
    const input = { ...draft.fields, name: draft.fields.name.trim() };
    // A key cannot be shown twice, so its name is what keeps a second press from making another.
    if ((await refresh()).some(({ name }) => name === input.name)) {
      throw new Refusal(
        `You have a key called “${input.name}”. If you never saw it, revoke it and press again. Otherwise choose another name.`,
      );
    }
    const { result } = await draft.send(() =>
      api.mutate<ApiKeysCreateMutation>(createApiKey, { input }),
    );
    setToken(result.created.token);
    await refresh();
  }

  return (
    <Section title="API keys">
      <p>A key lets a program act as you.</p>
      <ul className="plain">
        {apiKeys.map(({ id, name, readOnly, createdAt }) => (
          <li key={id} className="row">
            <strong>{name}</strong>
            <span className="muted">
              {readOnly ? "Reads" : "Reads and writes"}, since <Day of={createdAt} />
            </span>
            <Action className="quiet" onPress={() => revoke(id)} confirmation={`Revoke “${name}”?`}>
              Revoke
            </Action>
          </li>
        ))}
      </ul>
      {token && (
        <Field
          key={token}
          label="Copy the new key now. It is not shown again."
          value={token}
          readOnly
          autoFocus
        />
      )}
      <Form submitLabel="Make a key" onSubmit={create}>
        <Field label="What it is for" required {...draft.bind("name")} />
        <Checkbox
          checked={draft.fields.readOnly}
          onChange={(readOnly) => draft.change({ readOnly })}
        >
          It may only read
        </Checkbox>
      </Form>
    </Section>
  );
}
