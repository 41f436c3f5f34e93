import { randomBytes } from "node:crypto";
import type { FormattedExecutionResult } from "graphql";

export const PASSWORD = "freshet-demo";

export interface Article {
  id: string;
  slug: string;
}

/** Calls the API directly, to arrange what a test needs and to learn what a page should show. */
export class Caller {
  constructor(
    readonly origin: string,
    readonly token?: string,
    readonly handle = "",
  ) {}

  async request<Data>(query: string, variables: Record<string, unknown> = {}): Promise<Data> {
    const response = await fetch(`${this.origin}/graphql`, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        ...(this.token && { authorization: `Bearer ${this.token}` }),
      },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = (await response.json()) as FormattedExecutionResult<Data>;
    if (errors || !data) throw new Error(`${query} failed with ${JSON.stringify(errors)}`);
    return data;
  }

  /** The articles of a field of `Query`, such as `articles(first: 5)`. */
  async list(field: string) {
    const { list } = await this.request<{ list: { nodes: Article[] } }>(
      `{ list: ${field} { nodes { id slug } } }`,
    );
    return list.nodes;
  }

  async signUp(name: string) {
    const handle = `${name.toLowerCase()}_${randomBytes(4).toString("hex")}`;
    const { signUp } = await this.request<{ signUp: { token: string } }>(
      "mutation ($input: SignUpInput!) { signUp(input: $input) { token } }",
      { input: { handle, name, password: PASSWORD } },
    );
    return new Caller(this.origin, signUp.token, handle);
  }

  async signOut() {
    await this.request("mutation { signOut { success } }");
  }

  async publish(title: string, body = "Some words.", tags: string[] = []) {
    const { createArticle } = await this.request<{ createArticle: { article: Article } }>(
      "mutation ($input: CreateArticleInput!) { createArticle(input: $input) { article { id slug } } }",
      { input: { title, body, tags, draft: false } },
    );
    return createArticle.article;
  }

  async edit({ id }: Article, changes: { title?: string; slug?: string; coverUrl?: string }) {
    await this.request(
      "mutation ($input: UpdateArticleInput!) { updateArticle(input: $input) { article { id } } }",
      { input: { id, ...changes } },
    );
  }

  /** Runs one field for its effect. */
  async mutate(field: string) {
    await this.request(`mutation { ${field} { __typename } }`);
  }

  async upload(picture: Buffer) {
    const headers = { authorization: `Bearer ${this.token ?? ""}` };
    const answer = await fetch(`${this.origin}/media`, {
      method: "POST",
      headers,
      body: new Uint8Array(picture),
    });
    return ((await answer.json()) as { url: string }).url;
  }

  async ownArticles() {
    const { viewer } = await this.request<{
      viewer: { user: { articles: { nodes: { title: string; body: string }[] } } };
    }>("{ viewer { user { articles { nodes { title body } } } } }");
    return viewer.user.articles.nodes;
  }

  async commentsOn({ id }: Article) {
    const { article } = await this.request<{
      article: { comments: { nodes: { body: string }[] } };
    }>("query ($id: ID) { article(id: $id) { comments { nodes { body } } } }", { id });
    return article.comments.nodes.map(({ body }) => body);
  }

  async delete({ id }: Article) {
    await this.request("mutation ($id: ID!) { deleteArticle(id: $id) { deletedId } }", { id });
  }

  async deleteComment(id: string) {
    await this.request("mutation ($id: ID!) { deleteComment(id: $id) { deletedId } }", { id });
  }

  async report(id: string, reason: string) {
    await this.request(
      "mutation ($id: ID!, $reason: String!) { report(id: $id, reason: $reason) { success } }",
      { id, reason },
    );
  }

  async openReports() {
    const { reports } = await this.request<{
      reports: { nodes: { id: string; reason: string }[] };
    }>("{ reports { nodes { id reason } } }");
    return reports.nodes;
  }

  async resolve(id: string) {
    await this.request("mutation ($id: ID!) { resolveReport(id: $id) { success } }", { id });
  }

  async userId() {
    const { viewer } = await this.request<{ viewer: { user: { id: string } } }>(
      "{ viewer { user { id } } }",
    );
    return viewer.user.id;
  }

  async comment({ id: articleId }: Article, body: string, parentId?: string) {
    const { addComment } = await this.request<{ addComment: { comment: { id: string } } }>(
      "mutation ($input: AddCommentInput!) { addComment(input: $input) { comment { id } } }",
      { input: { articleId, body, parentId } },
    );
    return addComment.comment.id;
  }
}
