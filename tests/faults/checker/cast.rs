//! The users of the checked site.

use std::fs;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use freshet_testkit::Site;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub const AUTHORS: usize = 5;
pub const FANS: usize = 2;
/// How many API keys each author starts with. They are revoked in order.
pub const KEYS: usize = 500;

/// A publication is pushed to this many of its author's followers. The first author has as many
/// before any fan arrives, so the fans' feeds merge that author's articles as they are read.
const PUSHED_FOLLOWERS: usize = 1_000;

const LONG_AGO: &str = "2016-01-01T00:00:00Z";

/// Someone who signs in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Member {
    Author(usize),
    /// Likes articles, follows authors and reads.
    Fan(usize),
    /// Reposts articles. Every fan follows the curator.
    Curator,
    /// Hides articles, suspends authors and sets their roles.
    Admin,
    /// An author, through one of their keys.
    Program {
        author: usize,
        key: usize,
    },
}

impl Member {
    fn all() -> impl Iterator<Item = Self> {
        let (authors, fans) = ((0..AUTHORS).map(Self::Author), (0..FANS).map(Self::Fan));
        authors.chain(fans).chain([Self::Curator, Self::Admin])
    }

    pub fn id(self) -> String {
        format!("User:{}", self.number())
    }

    pub fn handle(self) -> String {
        handle(self.number())
    }

    /// The key of the member's row. Members are numbered from 1 in the order of [`Self::all`].
    pub fn number(self) -> usize {
        match self {
            Self::Author(index) | Self::Program { author: index, .. } => 1 + index,
            Self::Fan(index) => 1 + AUTHORS + index,
            Self::Curator => 1 + AUTHORS + FANS,
            Self::Admin => 2 + AUTHORS + FANS,
        }
    }
}

/// How many users follow `author` apart from the fans.
pub fn silent_followers(author: usize) -> usize {
    if author == 0 { PUSHED_FOLLOWERS } else { 0 }
}

/// The members' tokens.
pub struct Cast(Vec<String>);

impl Cast {
    /// Imports everyone into an empty site.
    pub async fn import(site: &Site) -> Self {
        let lines: Vec<_> = records().iter().map(Value::to_string).collect();
        fs::write(site.folder().join("cast.jsonl"), lines.join("\n")).expect("an import file");
        site.stdout(&["import", "cast.jsonl"]).await;

        let handles: Vec<_> = Member::all().map(Member::handle).collect();
        let mut command = vec!["token"];
        command.extend(handles.iter().map(String::as_str));
        Self(site.stdout(&command).await.lines().map(str::to_owned).collect())
    }

    pub fn token(&self, member: Member) -> String {
        match member {
            Member::Program { author, key } => key_token(author, key),
            _ => self.0[member.number() - 1].clone(),
        }
    }
}

pub fn key_number(author: usize, key: usize) -> usize {
    1 + author * KEYS + key
}

fn key_token(author: usize, key: usize) -> String {
    format!("frk_{}", key_number(author, key))
}

fn records() -> Vec<Value> {
    let members = Member::all().count();
    let everyone = 1..=members + PUSHED_FOLLOWERS;
    let crowd = everyone.clone().skip(members).map(|user| follow(user, Member::Author(0)));
    let fans = (0..FANS).map(|fan| follow(Member::Fan(fan).number(), Member::Curator));
    let keys = (0..AUTHORS).flat_map(|author| (0..KEYS).map(move |key| api_key(author, key)));
    everyone.map(user).chain(crowd).chain(fans).chain(keys).collect()
}

fn user(id: usize) -> Value {
    let name = super::model::text(0);
    let role = if id == Member::Admin.number() { "ADMIN" } else { "MEMBER" };
    json!({
        "type": "user", "id": id, "handle": handle(id), "name": name, "role": role,
        "createdAt": LONG_AGO,
    })
}

fn api_key(author: usize, key: usize) -> Value {
    let hash = BASE64_URL_SAFE_NO_PAD.encode(&Sha256::digest(key_token(author, key))[..16]);
    json!({
        "type": "apiKey", "id": key_number(author, key), "user": Member::Author(author).number(),
        "name": "Key", "tokenHash": hash, "createdAt": LONG_AGO,
    })
}

fn follow(user: usize, target: Member) -> Value {
    json!({ "type": "follow", "user": user, "target": target.number(), "createdAt": LONG_AGO })
}

fn handle(id: usize) -> String {
    format!("user_{id}")
}
