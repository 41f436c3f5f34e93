//! Content to import, for tests that need much of it or need its times to be exact.

use freshet_testkit::Site;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

/// JSON Lines under construction.
#[derive(Default)]
pub struct Content(Vec<Value>);

/// An instant that many hours into 2016.
pub fn hour(hours: i64) -> String {
    let start: Timestamp = "2016-01-01T00:00:00Z".parse().expect("an instant");
    (start + SignedDuration::from_hours(hours)).to_string()
}

impl Content {
    /// Users 1 to `count`, whose handles are `user1` and so on.
    pub fn with_users(count: i64) -> Self {
        let user = |id| {
            let handle = format!("user{id}");
            json!({
                "type": "user", "id": id, "handle": handle, "name": handle, "createdAt": hour(0),
            })
        };
        Self((1..=count).map(user).collect())
    }

    /// Adds an article, or with no time a draft, and returns its record for further fields.
    pub fn article(&mut self, id: i64, author: i64, published_at: Option<&str>) -> &mut Value {
        self.0.push(json!({
            "type": "article", "id": id, "author": author, "title": format!("Article {id}"),
            "body": "Barley and water.", "publishedAt": published_at,
        }));
        self.0.last_mut().expect("the record just added")
    }

    pub fn comment(&mut self, id: i64, article: i64, author: i64, parent: Option<i64>, at: &str) {
        self.0.push(json!({
            "type": "comment", "id": id, "article": article, "author": author, "parent": parent,
            "body": "Cheers.", "createdAt": at,
        }));
    }

    /// `kind` is `like`, `bookmark` or `repost`.
    pub fn reaction(&mut self, kind: &str, user: i64, article: i64, at: &str) {
        self.0.push(json!({ "type": kind, "user": user, "article": article, "createdAt": at }));
    }

    pub fn follow(&mut self, user: i64, target: i64, at: &str) {
        self.0.push(json!({ "type": "follow", "user": user, "target": target, "createdAt": at }));
    }

    pub async fn import(self, site: &Site) {
        let lines: String = self.0.iter().map(|record| format!("{record}\n")).collect();
        std::fs::write(site.folder().join("content.jsonl"), lines).expect("a writable folder");
        site.stdout(&["import", "content.jsonl"]).await;
    }
}
