//! What the forum holds. Each change is made here, and given as SQL for the database.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
};

use rand::{RngExt, rngs::StdRng};

pub const AUTHORS: RangeInclusive<i64> = 1..=3;
pub const POSTS: RangeInclusive<i64> = 1..=8;

pub const TABLES: [&str; 5] = [
    "CREATE TABLE authors (id BIGINT PRIMARY KEY, name TEXT NOT NULL)",
    "CREATE TABLE posts (id BIGINT PRIMARY KEY, name TEXT NOT NULL, author_id BIGINT NOT NULL, \
        reply_to BIGINT, is_draft BOOLEAN NOT NULL)",
    "CREATE INDEX posts_by_author ON posts (author_id, is_draft, id)",
    "CREATE TABLE details (id BIGINT PRIMARY KEY, views BIGINT NOT NULL, body TEXT NOT NULL)",
    "CREATE TABLE likes (user_id BIGINT, post_id BIGINT, PRIMARY KEY (user_id, post_id))",
];

#[derive(Clone, Default)]
pub struct Forum {
    pub authors: BTreeMap<i64, String>,
    pub posts: BTreeMap<i64, Post>,
    /// By post. They are rows of their own, so that `views` is a patch.
    pub details: BTreeMap<i64, Details>,
    /// Who likes which post.
    pub likes: BTreeSet<(i64, i64)>,
}

#[derive(Clone)]
pub struct Post {
    pub name: String,
    pub author_id: i64,
    pub reply_to: Option<i64>,
    /// Only its author sees it.
    pub is_draft: bool,
}

#[derive(Clone, Default)]
pub struct Details {
    pub views: i64,
    pub body: String,
}

impl Forum {
    pub fn populate(&mut self, random: &mut StdRng) -> Vec<String> {
        let mut statements = Vec::from_iter(AUTHORS.map(|id| self.rename(id, random)));
        statements.extend(POSTS.map(|id| self.rewrite(id, random)));
        statements
    }

    /// Most changes are those that a kept response survives.
    pub fn change(&mut self, random: &mut StdRng) -> String {
        let (user, post) = (random.random_range(AUTHORS), random.random_range(POSTS));
        match random.random_range(0..10) {
            0..4 => self.view(post, random),
            4..7 => self.toggle_like(user, post),
            7 => self.rename(user, random),
            8 => self.rewrite(post, random),
            _ => {
                self.posts.remove(&post);
                format!("DELETE FROM posts WHERE id = {post}")
            }
        }
    }

    fn rename(&mut self, id: i64, random: &mut StdRng) -> String {
        let name = text(random);
        self.authors.insert(id, name.clone());
        format!(
            "INSERT INTO authors VALUES ({id}, '{name}') ON CONFLICT DO UPDATE SET name = '{name}'"
        )
    }

    fn rewrite(&mut self, id: i64, random: &mut StdRng) -> String {
        let (name, author_id) = (text(random), random.random_range(AUTHORS));
        let reply_to = random.random_bool(0.6).then(|| random.random_range(POSTS));
        let is_draft = random.random_bool(0.2);
        let parent = reply_to.map_or("NULL".into(), |id| id.to_string());
        let values = format!("'{name}', {author_id}, {parent}, {is_draft}");
        self.posts.insert(id, Post { name, author_id, reply_to, is_draft });
        format!(
            "INSERT INTO posts VALUES ({id}, {values}) \
            ON CONFLICT DO UPDATE SET (name, author_id, reply_to, is_draft) = ({values})"
        )
    }

    /// The number of digits varies, so that a patch moves all that follows it, holes too.
    fn view(&mut self, id: i64, random: &mut StdRng) -> String {
        let (views, body) =
            (random.random_range(0..100_000) >> random.random_range(0..16), text(random));
        let values = format!("{views}, '{body}'");
        self.details.insert(id, Details { views, body });
        format!(
            "INSERT INTO details VALUES ({id}, {values}) \
            ON CONFLICT DO UPDATE SET (views, body) = ({values})"
        )
    }

    fn toggle_like(&mut self, user: i64, post: i64) -> String {
        if self.likes.remove(&(user, post)) {
            return format!("DELETE FROM likes WHERE user_id = {user} AND post_id = {post}");
        }
        self.likes.insert((user, post));
        format!("INSERT INTO likes VALUES ({user}, {post})")
    }
}

/// It has characters that JSON escapes, and some of several bytes.
fn text(random: &mut StdRng) -> String {
    let characters = ['a', 'b', '"', '\\', '\n', 'é', '🌊'];
    let length = random.random_range(0..6);
    (0..length).map(|_| characters[random.random_range(0..characters.len())]).collect()
}
