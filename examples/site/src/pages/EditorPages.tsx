import { useState } from "react";
import { graphql } from "react-relay";
import { useNavigate, type LoaderFunctionArgs } from "react-router";
import { useAction } from "../api/useAction";
import { loadPageQuery, usePageQuery } from "../api/pageQuery";
import { Editor } from "../components/Editor";
import { Heading } from "../components/Heading";
import type { EditorPagesCreateMutation } from "./__generated__/EditorPagesCreateMutation.graphql";
import type { EditorPagesQuery } from "./__generated__/EditorPagesQuery.graphql";
import type { EditorPagesUpdateMutation } from "./__generated__/EditorPagesUpdateMutation.graphql";
import { NotFoundPage } from "./ErrorPages";

export function NewArticlePage() {
  const showSaved = useShowSaved();
  // Pressing Publish again after a lost answer must not make a second article.
  const [idempotencyKey] = useState(() => crypto.randomUUID());
  const { run, ...status } = useAction<EditorPagesCreateMutation>(graphql`
    mutation EditorPagesCreateMutation($input: CreateArticleInput!) {
      saved: createArticle(input: $input) {
        article {
          slug
        }
      }
    }
  `);

  return (
    <>
      <Heading>New article</Heading>
      <Editor
        initial={{ title: "", body: "", tags: [] }}
        saveLabel="Publish"
        onSave={(manuscript) =>
          run({
            variables: { input: { ...manuscript, draft: false, idempotencyKey } },
            onCompleted: showSaved,
          })
        }
        {...status}
      />
    </>
  );
}

export function loadEditArticlePage({ params }: LoaderFunctionArgs) {
  return loadPageQuery<EditorPagesQuery>(
    graphql`
      query EditorPagesQuery($slug: String!) {
        article(slug: $slug) {
          id
          version
          title
          body
          viewerCanEdit
          tags {
            name
          }
        }
      }
    `,
    { slug: params.slug ?? "" },
  );
}

export function EditArticlePage() {
  const showSaved = useShowSaved();
  const [{ article }] = usePageQuery<EditorPagesQuery>();
  const { run, ...status } = useAction<EditorPagesUpdateMutation>(graphql`
    mutation EditorPagesUpdateMutation($input: UpdateArticleInput!) {
      saved: updateArticle(input: $input) {
        article {
          slug
        }
      }
    }
  `);
  if (!article?.viewerCanEdit) return <NotFoundPage />;

  // With the version, the server refuses to overwrite an edit made in another window.
  const { id, version: expectedVersion, title, body, tags } = article;
  return (
    <>
      <Heading>Edit article</Heading>
      <Editor
        initial={{ title, body, tags: tags.map((tag) => tag.name) }}
        saveLabel="Save"
        onSave={(manuscript) =>
          run({
            variables: { input: { ...manuscript, id, expectedVersion } },
            onCompleted: showSaved,
          })
        }
        {...status}
      />
    </>
  );
}

function useShowSaved() {
  const navigate = useNavigate();
  return ({ saved }: EditorPagesCreateMutation["response"]) => {
    if (saved) void navigate(`/articles/${saved.article.slug}`);
  };
}
