//! The changes of [`application`](super::application), as mutations that their author sends.

use serde_json::json;

use super::application::body;
use super::cast::Member;
use super::change::Change;
use super::model::{Author, TAGS, text};

/// `None` for a change that only the application can make, since its rows are hidden. `new_id` is that of an article which the
/// change makes.
pub fn of(index: usize, change: Change, after: &Author, new_id: u64) -> Option<String> {
    let user = Member::Author(index).number();
    let name = if after.is_suspended { Member::Author(index).handle() } else { text(after.named) };
    let of_user = format!(
        r#"updateUser(id: "User:{user}", set: {{ name: "{name}", role: "{}", suspended: {} }})"#,
        after.role(),
        after.is_suspended
    );
    let of_article = |id: u64, nested: &str| {
        let article = &after.articles[&id];
        format!(
            r#"updateArticle(id: "Article:{id}", set: {{
                title: "{}", body: "{}", tag: "{}", publishedAt: "{}", heat: {}, repostCount: {}, hidden: {}, {nested} }})"#,
            text(article.edited),
            body(article.edited),
            TAGS[article.tag],
            article.published_at.unwrap_or(0),
            article.heat(),
            u8::from(article.reposted),
            json!((!article.is_public()).then_some(1)),
        )
    };
    let fields = match change {
        Change::Rename | Change::ToggleRole | Change::RevokeKey => vec![of_user],
        Change::ToggleSuspension if after.is_suspended => {
            vec![
                of_user,
                format!(
                    "updateArticles(where: {{ author: {{ rowId: {{ _eq: {user} }} }} }}, set: {{ hidden: 1 }}, atMost: 9)"
                ),
            ]
        }
        Change::ToggleSuspension => return None,
        Change::ToggleFollow { fan } => {
            vec![match (Member::Fan(fan).number(), after.followed_by[fan]) {
                (fan, true) => format!("createFollow(input: {{ fanId: {fan} }})"),
                (fan, false) => format!(r#"deleteFollow(id: "Follow:{user}:{fan}")"#),
            }]
        }
        Change::Create => {
            let (title, body) = (text(after.version), body(after.version));
            vec![format!(
                r#"createArticle(input: {{ rowId: {new_id}, title: "{title}", body: "{body}", tag: "{}" }})"#,
                TAGS[0]
            )]
        }
        Change::Delete { id } => vec![format!(r#"deleteArticle(id: "Article:{id}")"#)],
        Change::ToggleLike { id, fan } => {
            let verb = if after.articles[&id].liked_by[fan] { "add" } else { "remove" };
            vec![of_article(
                id,
                &format!(r#"fans: {{ {verb}: "User:{}" }}"#, Member::Fan(fan).number()),
            )]
        }
        Change::Edit { id, .. } if !after.articles[&id].is_public() => return None,
        Change::Edit { id, .. }
        | Change::Publish { id, .. }
        | Change::Unpublish { id }
        | Change::ToggleRepost { id }
        | Change::ToggleHiding { id } => vec![of_article(id, "")],
    };
    Some(format!(
        "mutation {{ {} }}",
        String::from_iter(fields.iter().map(|it| format!("{it} {{ __typename }} ")))
    ))
}

/// The code with which a change may rightly be refused: its article is hidden, or it has been sent before and has committed.
pub fn excusable_refusal(change: Change, after: &Author) -> Option<&'static str> {
    match change {
        Change::Create => Some("CONFLICT"),
        Change::ToggleFollow { fan } => {
            Some(if after.followed_by[fan] { "CONFLICT" } else { "NOT_FOUND" })
        }
        Change::Delete { .. }
        | Change::Publish { .. }
        | Change::Unpublish { .. }
        | Change::ToggleHiding { .. } => Some("NOT_FOUND"),
        _ => None,
    }
}
