//! The users of the checked site.

use std::fs;

use freshet_testkit::Site;
use serde_json::{Value, json};

pub const AUTHORS: usize = 5;
pub const FANS: usize = 2;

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
}

impl Member {
    fn all() -> impl Iterator<Item = Self> {
        let (authors, fans) = ((0..AUTHORS).map(Self::Author), (0..FANS).map(Self::Fan));
        authors.chain(fans).chain([Self::Curator])
    }

    pub fn id(self) -> String {
        format!("User:{}", self.number())
    }

    /// The key of the member's row. Members are numbered from 1 in the order of [`Self::all`].
    pub fn number(self) -> usize {
        match self {
            Self::Author(index) => 1 + index,
            Self::Fan(index) => 1 + AUTHORS + index,
            Self::Curator => 1 + AUTHORS + FANS,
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

        let handles: Vec<_> = Member::all().map(|member| handle(member.number())).collect();
        let mut command = vec!["token"];
        command.extend(handles.iter().map(String::as_str));
        Self(site.stdout(&command).await.lines().map(str::to_owned).collect())
    }

    pub fn token(&self, member: Member) -> &str {
        &self.0[member.number() - 1]
    }
}

fn records() -> Vec<Value> {
    let members = Member::all().count();
    let everyone = 1..=members + PUSHED_FOLLOWERS;
    let crowd = everyone.clone().skip(members).map(|user| follow(user, Member::Author(0)));
    let fans = (0..FANS).map(|fan| follow(Member::Fan(fan).number(), Member::Curator));
    everyone.map(user).chain(crowd).chain(fans).collect()
}

fn user(id: usize) -> Value {
    let name = super::model::text(0);
    json!({ "type": "user", "id": id, "handle": handle(id), "name": name, "createdAt": LONG_AGO })
}

fn follow(user: usize, target: Member) -> Value {
    json!({ "type": "follow", "user": user, "target": target.number(), "createdAt": LONG_AGO })
}

fn handle(id: usize) -> String {
    format!("user_{id}")
}
