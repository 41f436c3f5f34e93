/** Random documents over the fields of `model.ts`, valid unless they are given a mistake. */

/** Selections of `Query` that break one rule of validation each. */
export const MISTAKES = [
  "missing",
  "articles",
  "__typename { id }",
  "...Missing",
  "... on Missing { __typename }",
  "... on Article { id }",
  "__typename @missing",
  "__typename @skip",
  "__typename @skip(if: true) @skip(if: false)",
  "__typename @deprecated",
  "__typename @include(if: $missing)",
  "articles(missing: 1) { totalCount }",
  'articles(first: "1") { totalCount }',
  "articles(first: 1, first: 2) { totalCount }",
  "node { id }",
  "node(id: null) { id }",
  'node(id: "User:1") { handle }',
  "m: __typename m: articles { totalCount }",
  "m: articles(first: 1) { totalCount } m: articles(first: 2) { totalCount }",
  'm: user(id: "User:1") { n: id } m: user(id: "User:1") { n: handle }',
  "__typename } fragment Unused on Query { __typename",
  "...Loop } fragment Loop on Query { ...Loop",
  "__typename } { __typename",
];

const VARIABLES = { $flag: "Boolean!", $unset: "Boolean! = true", $size: "Int" };
const DIRECTIVES = [
  "@skip(if: $flag)",
  "@include(if: $flag)",
  "@include(if: $unset)",
  "@skip(if: false)",
];

const pages = (field: string, node: string) =>
  ["first: 2", "last: 1", "first: $size", "first: 101"].map(
    (it) => `${field}(${it})=${node}Connection`,
  );

/** Each type's fields, with the type of an object after `=`. A size of 101, or no id, fails. */
const FIELDS: Record<string, string[]> = {
  Query: [
    ...pages("articles", "Article"),
    ...[7, 42, 9999].map((id) => `article(id: "Article:${id}")=Article`),
    "article=Article",
    'user(id: "User:2")=User',
    'node(id: "Comment:3")=Node',
    'nodes(ids: ["Article:5", "User:1", "Comment:9999", "Comment:8", "Article:5"])=Node',
  ],
  Node: ["id"],
  Article: [
    "id",
    "title",
    "likeCount",
    "viewerHasLiked",
    "author=User",
    "tags=Tag",
    ...pages("comments", "Comment"),
  ],
  User: ["id", "handle", "viewerIsFollowing", ...pages("articles", "Article")],
  Tag: ["id", "name", ...pages("articles", "Article")],
  Comment: [
    "id",
    "body",
    "author=User",
    "parent=Comment",
    "article=Article",
    ...pages("replies", "Comment"),
  ],
  PageInfo: ["hasNextPage", "hasPreviousPage"],
};
for (const node of ["Article", "Comment"]) {
  FIELDS[`${node}Connection`] = [
    "totalCount",
    "pageInfo=PageInfo",
    `nodes=${node}`,
    `edges=${node}Edge`,
  ];
  FIELDS[`${node}Edge`] = [`node=${node}`];
}

export class Documents {
  private fragments: { on: string; text: string }[] = [];

  constructor(private state: number) {}

  next(mistake = "") {
    this.fragments = [];
    const selections = `{ ${this.selections("Query", 5)} ${mistake} }`;
    const text = [selections, ...this.fragments.map((it) => it.text)].join("\n");
    const used = Object.entries(VARIABLES).filter(([name]) => text.includes(name));
    const declared = used.map((variable) => variable.join(": ")).join(", ");
    const variables = { flag: this.pick([true, false]), size: this.pick([0, 3, -1, null]) };
    return { query: declared ? `query (${declared}) ${text}` : text, variables };
  }

  private selections(on: string, depth: number): string {
    return Array.from({ length: this.pick([1, 2, 3]) }, () => this.selection(on, depth)).join(" ");
  }

  private selection(on: string, depth: number) {
    const directive = this.pick([this.pick(DIRECTIVES), "", "", ""]);
    const kind =
      depth > 0 && this.pick(["inline", "named", ...Array<string>(on === "Node" ? 1 : 6)]);
    if (kind) {
      const wider = FIELDS[on]?.includes("id") ? "Node" : on;
      const type = this.pick(on === "Node" ? ["Article", "Comment", "User"] : [on, on, wider]);
      return kind === "named"
        ? `...${this.fragment(type, depth - 1)} ${directive}`
        : `... on ${type} ${directive} { ${this.selections(type, depth - 1)} }`;
    }
    const fields = ["__typename", ...(FIELDS[on] ?? [])];
    const chosen = this.pick(fields.filter((it) => depth > 0 || !it.includes("=")));
    const [field = "", type] = chosen.split("=");
    // An alias stands for one field with its arguments, so fields that share a key can always merge.
    const isAliased = type !== undefined || this.pick([true, false, false]);
    const alias = isAliased ? `${on}${fields.indexOf(chosen)}:` : "";
    return `${alias} ${field} ${directive} ${type ? `{ ${this.selections(type, depth - 1)} }` : ""}`;
  }

  /** Only finished fragments are spread again, so none spreads itself. */
  private fragment(on: string, depth: number) {
    const earlier = this.fragments.findLastIndex((it) => it.on === on);
    if (earlier >= 0 && this.pick([true, false])) return `F${earlier}`;
    const selections = this.selections(on, depth);
    const name = `F${this.fragments.length}`;
    this.fragments.push({ on, text: `fragment ${name} on ${on} { ${selections} }` });
    return name;
  }

  private pick<T>(choices: T[]) {
    this.state = (this.state * 48271) % 2147483647;
    return choices[this.state % choices.length] as T;
  }
}
