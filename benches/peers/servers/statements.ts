/** Each takes an array of keys and returns rows whose `id` is the key. */
export const rows = {
  token: 'SELECT token AS id, user_id AS "userId" FROM tokens WHERE token = ANY($1)',
  handle: 'SELECT handle AS id, id AS "userId" FROM users WHERE handle = ANY($1)',
  user: `SELECT id, handle, name, article_count AS "articleCount", follower_count AS "followerCount"
         FROM users WHERE id = ANY($1)`,
  tag: 'SELECT name AS id, name, article_count AS "articleCount" FROM tags WHERE name = ANY($1)',
  article: `SELECT id, author_id AS "authorId", title, excerpt, tags, ${iso("published_at")} AS "publishedAt",
                   like_count AS "likeCount", comment_count AS "commentCount"
            FROM articles WHERE id = ANY($1)`,
  body: "SELECT id, body FROM articles WHERE id = ANY($1)",
  comment: `SELECT id, article_id AS "articleId", author_id AS "authorId", body,
                   ${iso("created_at")} AS "createdAt", reply_count AS "replyCount"
            FROM comments WHERE id = ANY($1)`,
  likes: `SELECT id, to_json(ARRAY(SELECT article_id FROM likes WHERE user_id = id)) AS "articleIds"
          FROM unnest($1::int[]) AS id`,
};

/** Each takes a limit, an offset and, except `newest`, the list's owner. */
export const lists = {
  newest: page("SELECT article_count FROM site", "SELECT id, published_at, 0 FROM articles"),
  byAuthor: page(
    "SELECT article_count FROM users WHERE id = $3",
    "SELECT id, published_at, 0 FROM articles WHERE author_id = $3",
  ),
  byTag: page(
    "SELECT article_count FROM tags WHERE name = $3",
    "SELECT article_id, published_at, 0 FROM article_tags WHERE tag = $3",
  ),
  comments: page(
    "SELECT thread_count FROM articles WHERE id = $3",
    "SELECT id, created_at, 0 FROM comments WHERE article_id = $3 AND parent_id IS NULL",
    "ASC",
  ),
  feed: page(
    `SELECT coalesce(sum(article_count + repost_count), 0)::int
     FROM follows JOIN users ON id = target_id WHERE user_id = $3`,
    `SELECT id, published_at, 0 FROM follows JOIN articles ON author_id = target_id WHERE user_id = $3
     UNION ALL
     SELECT article_id, created_at, r.user_id FROM follows f JOIN reposts r ON r.user_id = target_id
     WHERE f.user_id = $3`,
  ),
};

/** One statement each, so that a row and its counters share a transaction and a round trip. */
export const writes = {
  like: `WITH added AS (INSERT INTO likes VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING article_id)
         UPDATE articles SET like_count = like_count + 1 FROM added WHERE id = article_id RETURNING id`,
  unlike: `WITH removed AS (DELETE FROM likes WHERE user_id = $1 AND article_id = $2 RETURNING article_id)
           UPDATE articles SET like_count = like_count - 1 FROM removed WHERE id = article_id RETURNING id`,
  retitle: "UPDATE articles SET title = $3 WHERE author_id = $1 AND id = $2 RETURNING id",
  comment: `WITH counted AS (
              UPDATE articles SET comment_count = comment_count + 1, thread_count = thread_count + 1 WHERE id = $2
            )
            INSERT INTO comments (author_id, article_id, body) VALUES ($1, $2, $3) RETURNING id`,
  publish: `WITH article AS (
              INSERT INTO articles (author_id, tags, title, excerpt, body)
              VALUES ($1, to_jsonb($2::text[]), $3, $4, $5) RETURNING id, published_at
            ), tagged AS (
              INSERT INTO article_tags SELECT unnest($2), published_at, id FROM article
            ), tag_counts AS (
              INSERT INTO tags SELECT unnest($2), 1 ORDER BY 1
              ON CONFLICT (name) DO UPDATE SET article_count = tags.article_count + 1
            ), author_count AS (
              UPDATE users SET article_count = article_count + 1 WHERE id = $1
            ), site_count AS (
              UPDATE site SET article_count = article_count + 1
            )
            SELECT id FROM article`,
};

export const followers = "SELECT user_id AS id FROM follows WHERE target_id = $1";

function iso(column: string) {
  return `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}

/** An entry is "id milliseconds reposter", where 0 is no reposter. */
function page(total: string, items: string, direction = "DESC") {
  return `SELECT (${total}) AS total, to_json(ARRAY(
            SELECT concat_ws(' ', id, (date_part('epoch', at) * 1000)::bigint, reposter)
            FROM (
              SELECT * FROM (${items}) items (id, at, reposter)
              ORDER BY at ${direction}, id ${direction} LIMIT $1 OFFSET $2
            ) page
          )) AS entries`;
}
