import { useState } from "react";
import { graphql, useFragment } from "react-relay";
import type { Cover_article$key } from "./__generated__/Cover_article.graphql";

interface Props {
  article: Cover_article$key;
  /** How wide it is drawn, as for `<img>`. */
  sizes: string;
  loading?: "lazy";
}

export function Cover({ article, ...image }: Props) {
  const { coverUrl, coverSrcset } = useFragment(
    graphql`
      fragment Cover_article on Article {
        coverUrl
        coverSrcset
      }
    `,
    article,
  );
  // One on an old blog's host may be gone, and would leave a hole.
  const [missing, setMissing] = useState<string>();
  if (!coverUrl || coverUrl === missing) return null;
  return (
    <img
      className="cover"
      alt=""
      {...image}
      srcSet={coverSrcset ?? undefined}
      src={coverUrl}
      onError={() => setMissing(coverUrl)}
    />
  );
}
