import { graphql, useLazyLoadQuery } from "react-relay";
import { Link } from "react-router";
import { endSession } from "../api/session";
import { useAction } from "../api/useAction";
import type { AccountMenuQuery } from "./__generated__/AccountMenuQuery.graphql";
import type { AccountMenuSignOutMutation } from "./__generated__/AccountMenuSignOutMutation.graphql";
import { Failure } from "./Failure";
import { UserName } from "./UserName";

export function AccountMenu() {
  const { viewer } = useLazyLoadQuery<AccountMenuQuery>(
    graphql`
      query AccountMenuQuery {
        viewer {
          user {
            ...UserName_user
          }
        }
      }
    `,
    {},
  );
  const signOut = useAction<AccountMenuSignOutMutation>(graphql`
    mutation AccountMenuSignOutMutation {
      signOut {
        success
      }
    }
  `);

  return (
    <div className="row">
      <Link to="/write" className="button primary">
        Write
      </Link>
      {viewer && <UserName user={viewer.user} />}
      <button
        className="quiet"
        onClick={() => signOut.run({ variables: {}, onCompleted: endSession })}
      >
        Sign out
      </button>
      <Failure message={signOut.failure} />
    </div>
  );
}
