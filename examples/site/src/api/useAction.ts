import { useState } from "react";
import { useMutation, type UseMutationConfig } from "react-relay";
import type { GraphQLTaggedNode, MutationParameters } from "relay-runtime";

/** `useMutation` that also keeps the message of the last failure, for showing beside the control. */
export function useAction<Mutation extends MutationParameters>(mutation: GraphQLTaggedNode) {
  const [commit, isPending] = useMutation<Mutation>(mutation);
  const [failure, setFailure] = useState<string>();

  function run(config: UseMutationConfig<Mutation>) {
    setFailure(undefined);
    commit({ ...config, onError: (error) => setFailure(error.message) });
  }

  return { run, isPending, failure };
}
