import { graphql } from "react-relay";
import { Form, Link, useSearchParams } from "react-router";
import type { Visit } from "../api/pageQuery";
import { splitAtCommas, startOfDay } from "../format";
import { Field } from "../forms/Field";
import type { FiltersAuthorQuery } from "./__generated__/FiltersAuthorQuery.graphql";

/** The API's limit. */
const MOST_TAGS = 5;
/** By their names in the address. */
const FILTERS = { tags: "Tagged", author: "By", from: "From", to: "To" };

const tagsIn = (search: URLSearchParams) => splitAtCommas(search.get("tags") ?? "");

export const hasTooManyTags = (search: URLSearchParams) => tagsIn(search).length > MOST_TAGS;

const authorQuery = graphql`
  query FiltersAuthorQuery($handle: String!) {
    user(handle: $handle) {
      id
    }
  }
`;

/** The `ArticleFilter` that the address asks for. */
export async function filterOf({ api, search }: Visit) {
  const handle = search.get("author")?.trim().replace(/^@/, "");
  const found = handle && (await api.query<FiltersAuthorQuery>(authorQuery, { handle }));
  return {
    tags: tagsIn(search).slice(0, MOST_TAGS),
    // An id that names nobody gives an empty page.
    authorId: found ? (found.user?.id ?? "nobody") : null,
    publishedFrom: startOfDay(search.get("from") ?? ""),
    publishedBefore: startOfDay(search.get("to") ?? "", 1),
  };
}

export function Filters() {
  const [search] = useSearchParams();
  const field = (name: string) => ({ name, defaultValue: search.get(name) ?? "" });
  const shown = [...Object.keys(FILTERS), "order"].map((name) => search.get(name));
  const words = [...search].filter(([name]) => name === "q" || name === "partial");
  const problem = hasTooManyTags(search)
    ? `Give at most ${MOST_TAGS} tags. The rest were ignored.`
    : undefined;

  return (
    // With the key, the fields follow the address on Back.
    <Form key={JSON.stringify(shown)} className="stack filters">
      {words.map(([name, value]) => (
        <input key={name} type="hidden" name={name} value={value} />
      ))}
      <Field label="Tags, with commas between" problem={problem} {...field("tags")} />
      <Field label="Author's handle" {...field("author")} />
      <Field label="From" type="date" {...field("from")} />
      <Field label="To" type="date" {...field("to")} />
      <label>
        <span>Order</span>
        <select {...field("order")}>
          <option value="">Best match first</option>
          <option value="newest">Newest first</option>
        </select>
      </label>
      <button className="primary">Apply</button>
    </Form>
  );
}

/** Says what narrows the results, since on a phone the form is folded. */
export function ActiveFilters() {
  const [search] = useSearchParams();
  const active = Object.entries(FILTERS).filter(([name]) => search.get(name)?.trim());
  if (active.length === 0) return null;

  const cleared = new URLSearchParams([...search].filter(([name]) => !(name in FILTERS)));
  return (
    <div className="row chips">
      {active.map(([name, label]) => (
        <span key={name} className="chip">
          {label} {search.get(name)}
        </span>
      ))}
      <Link className="link" to={`?${cleared.toString()}`}>
        Clear the filters
      </Link>
    </div>
  );
}
