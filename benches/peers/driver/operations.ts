const PERSON = "id handle name";
const FACTS = `publishedAt likeCount commentCount viewerHasLiked tags { name } author { ${PERSON} }`;
const CARD = `id title excerpt ${FACTS}`;
const page = (node: string) =>
  `edges { cursor node { ${node} } } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } totalCount`;

const documents = {
  front: `query Front { articles(first: 20) { ${page(CARD)} } }`,
  // Cursors differ between servers, so only numbered pages can be the same request everywhere.
  frontPage: `query FrontPage($skip: Int!) { articles(first: 20, skip: $skip) { ${page(CARD)} } }`,
  tag: `query Tag($name: String!) { tag(name: $name) { name articleCount articles(first: 20) { ${page(CARD)} } } }`,
  author: `query Author($handle: String!) {
    user(handle: $handle) { ${PERSON} articleCount followerCount articles(first: 20) { ${page(CARD)} } }
  }`,
  article: `query Article($id: ID!) {
    article(id: $id) {
      id title body ${FACTS}
      comments(first: 10) { ${page(`id body createdAt replyCount author { ${PERSON} }`)} }
    }
  }`,
  feed: `query Feed { viewer { feed(first: 20) { ${page(`at repostedBy { ${PERSON} } article { ${CARD} }`)} } } }`,

  like: "mutation Like($id: ID!) { likeArticle(id: $id) { article { id likeCount viewerHasLiked } } }",
  unlike:
    "mutation Unlike($id: ID!) { unlikeArticle(id: $id) { article { id likeCount viewerHasLiked } } }",
  comment: `mutation Comment($input: AddCommentInput!) {
    addComment(input: $input) { comment { id createdAt article { id commentCount } } }
  }`,
  publish:
    "mutation Publish($input: CreateArticleInput!) { createArticle(input: $input) { article { id title } } }",
  edit: "mutation Edit($input: UpdateArticleInput!) { updateArticle(input: $input) { article { id title } } }",
};

export type Operation = keyof typeof documents;

export const requestBody = (name: Operation, variables?: object) =>
  JSON.stringify({ query: documents[name].replace(/\s+/g, " "), variables });

// graphql-jit rejects an input object that leaves a required field to its default.
export const newArticle = (title: string, body: string, tags: string[]) => ({
  input: { title, body, tags, draft: false },
});
