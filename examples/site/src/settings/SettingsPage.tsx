import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { loadPage, usePageQuery, type Visit } from "../api/pageQuery";
import { Heading } from "../shell/Heading";
import type { SettingsPageQuery } from "./__generated__/SettingsPageQuery.graphql";
import { ApiKeys } from "./ApiKeys";
import { BlockedUsers } from "./BlockedUsers";
import { Departure } from "./Departure";
import { EmailForm } from "./EmailForm";
import { PasswordForm } from "./PasswordForm";
import { ProfileForm } from "./ProfileForm";
import { SettingsTabs } from "./SettingsTabs";
import { UnsentText } from "./UnsentText";

export const load = (visit: Visit) =>
  loadPage<SettingsPageQuery>(
    visit,
    graphql`
      query SettingsPageQuery {
        viewer {
          email
          user {
            ...ProfileForm_user
          }
          ...ApiKeys_viewer
          ...BlockedUsers_viewer
        }
      }
    `,
    {},
  );

export default function SettingsPage() {
  const [{ viewer }] = usePageQuery<SettingsPageQuery>();
  // A provider's token is a JWT, which has dots. Its users have no password here.
  const hasPassword = !useApi().token?.includes(".");
  if (!viewer) return null;

  return (
    <div className="stack settings">
      <Heading>Settings</Heading>
      <SettingsTabs />
      <ProfileForm user={viewer.user} />
      <EmailForm current={viewer.email} hasPassword={hasPassword} />
      {hasPassword && <PasswordForm />}
      <ApiKeys viewer={viewer} />
      <BlockedUsers viewer={viewer} />
      <UnsentText />
      <Departure hasPassword={hasPassword} />
    </div>
  );
}
