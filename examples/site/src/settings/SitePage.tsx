import { graphql } from "react-relay";
import { useApi } from "../api/Api";
import { Refusal } from "../api/ApiError";
import { nullIfEmpty, useEdits } from "../drafts/useEdits";
import { Field } from "../forms/Field";
import { Form } from "../forms/Form";
import { PictureField } from "../pictures/PictureField";
import { useViewer } from "../session/viewer";
import { RefusedPage } from "../shell/ErrorPages";
import { Heading } from "../shell/Heading";
import { useSite } from "../shell/site";
import type { SitePageMutation } from "./__generated__/SitePageMutation.graphql";
import { SettingsTabs } from "./SettingsTabs";

// The layout's query is live, so the page shows the change without being told.
const updateSite = graphql`
  mutation SitePageMutation($input: UpdateSiteInput!) {
    updateSite(input: $input) {
      __typename
    }
  }
`;

export default function SitePage() {
  const api = useApi();
  const { name, description, logoUrl, language, menu } = useSite();
  const { edits, bind, send } = useEdits("site", {
    name,
    description: description ?? "",
    logoUrl: logoUrl ?? "",
    language,
    menu: menu.map(({ label, url }) => `${label} ${url}`).join("\n"),
  });
  if (!useViewer()?.isAdmin)
    return <RefusedPage>Only admins may change the site’s settings.</RefusedPage>;

  function save() {
    const input = {
      ...edits,
      description: nullIfEmpty(edits.description),
      logoUrl: nullIfEmpty(edits.logoUrl),
      menu: edits.menu
        ?.split("\n")
        .filter((line) => line.trim())
        .map(linkOf),
    };
    return send(() => api.mutate<SitePageMutation>(updateSite, { input }));
  }

  return (
    <div className="stack">
      <Heading>Site settings</Heading>
      <SettingsTabs />
      <Form submitLabel="Save the settings" onSubmit={save} thanks="Saved.">
        <Field label="Name" required dir="auto" {...bind("name")} />
        <Field label="Description" rows={2} dir="auto" {...bind("description")} />
        <PictureField noun="logo" {...bind("logoUrl")} />
        <Field label="Language, such as en or pt-BR" required {...bind("language")} />
        <Field
          label="Menu: on each line a label, and then its address"
          rows={4}
          placeholder="About us /about"
          {...bind("menu")}
        />
      </Form>
      <p className="muted">To give someone a role, open their page.</p>
    </div>
  );
}

function linkOf(line: string) {
  const [, label, url] = /^(.*\S)\s+(\S+)$/.exec(line.trim()) ?? [];
  if (!label || !url)
    throw new Refusal(`“${line.trim()}” needs a label and an address, as in “About us /about”.`);
  return { label, url };
}
