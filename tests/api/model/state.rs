//! A community in plain collections, and the schema's rules for changing it.
//!
//! Nothing is counted or sorted here. Times are in the API's format, so they compare as text.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;

use super::change::{Change, Reaction};
use crate::support::text;

#[derive(Default)]
pub struct State {
    pub users: BTreeMap<i64, User>,
    pub articles: BTreeMap<i64, Article>,
    pub comments: BTreeMap<i64, Comment>,
    /// Oldest first, as are `follows`.
    pub reactions: Vec<Reacted>,
    /// The follower, and whom they follow.
    pub follows: Vec<(i64, i64)>,
    pub keys: BTreeMap<i64, Key>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Role {
    #[default]
    Member,
    Moderator,
    Editor,
    Admin,
}

pub struct Key {
    pub user: i64,
    pub token: String,
    pub is_revoked: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Hidden {
    pub by_moderator: bool,
    pub by_suspension: bool,
}

#[derive(Default)]
pub struct User {
    pub handle: String,
    pub name: String,
    pub token: String,
    pub role: Role,
    pub is_suspended: bool,
    pub is_content_hidden: bool,
}

pub struct Article {
    pub author: i64,
    pub title: &'static str,
    pub tags: Vec<&'static str>,
    /// In the future for a scheduled article.
    pub published_at: Option<String>,
    pub updated_at: String,
    pub version: i64,
    pub hidden: Hidden,
}

pub struct Comment {
    pub article: i64,
    /// `None` once deleted.
    pub author: Option<i64>,
    pub parent: Option<i64>,
    pub reply_to: Option<i64>,
    pub body: &'static str,
    pub hidden: Hidden,
}

pub struct Reacted {
    pub kind: Reaction,
    pub user: i64,
    pub article: i64,
    pub at: String,
}

impl Role {
    pub fn name(self) -> String {
        format!("{self:?}").to_uppercase()
    }
}

impl Hidden {
    pub fn at_all(self) -> bool {
        self.by_moderator || self.by_suspension
    }
}

impl Comment {
    /// Neither deleted nor hidden.
    pub fn shows(&self) -> bool {
        self.author.is_some() && !self.hidden.at_all()
    }
}

impl Article {
    pub fn is_published(&self) -> bool {
        self.is_dated() && !self.hidden.at_all()
    }

    /// Published, but perhaps hidden.
    pub fn is_dated(&self) -> bool {
        self.published_at.as_ref().is_some_and(|at| at.as_str() < super::change::FUTURE)
    }
}

impl State {
    pub fn is_published(&self, article: i64) -> bool {
        self.articles.get(&article).is_some_and(Article::is_published)
    }

    pub fn may_delete_article(&self, user: i64, article: i64) -> bool {
        self.articles[&article].author == user || self.users[&user].role >= Role::Moderator
    }

    pub fn may_delete_comment(&self, user: i64, comment: &Comment) -> bool {
        comment
            .author
            .is_some_and(|it| it == user || self.may_delete_article(user, comment.article))
    }

    /// The error code that `actor` must get for `change`, if any.
    pub fn refusal(&self, actor: i64, change: &Change) -> Option<&'static str> {
        let role = self.users.get(&actor).map_or(Role::Member, |it| it.role);
        let moderates = role >= Role::Moderator;
        let article = |id| {
            self.articles.get(id).filter(|it| {
                it.is_published()
                    || it.author == actor
                    || role >= Role::Editor
                    || it.is_dated() && moderates
            })
        };
        let comment = |id| {
            self.comments.get(id).filter(|it| match moderates {
                true => it.author.is_some() && self.articles[&it.article].is_dated(),
                false => it.shows() && self.is_published(it.article),
            })
        };
        let may_edit = |it: &Article| it.author == actor || role >= Role::Editor;
        let is_allowed = match change {
            _ if self.users.get(&actor).is_some_and(|it| it.is_suspended) => {
                return Some("UNAUTHENTICATED");
            }
            Change::Hide { .. } | Change::HideComment { .. } if !moderates => Some(false),
            Change::Hide { id, .. } => self.articles[id].is_dated().then_some(true),
            Change::HideComment { id, .. } => comment(id).map(|_| true),
            Change::Suspend { target, .. } | Change::Reinstate { target } => {
                Some(moderates && self.users[target].role < role)
            }
            Change::SetRole { .. } => Some(role == Role::Admin),
            Change::CreateKey
            | Change::RevokeKey { .. }
            | Change::SignUp { .. }
            | Change::DeleteAccount
            | Change::Rename { .. }
            | Change::Create { .. } => Some(true),
            Change::Edit { id, .. } => article(id).map(may_edit),
            Change::Publish { id, .. } | Change::Unpublish { id } => {
                article(id).map(|it| may_edit(it) && !it.hidden.at_all())
            }
            Change::Delete { id } => article(id).map(|_| self.may_delete_article(actor, *id)),
            Change::Comment { article, reply_to, .. } => {
                let can_answer = reply_to.as_ref().is_none_or(|id| self.comments[id].shows());
                (self.is_published(*article) && can_answer).then_some(true)
            }
            Change::EditComment { id, .. } => comment(id).map(|it| it.author == Some(actor)),
            Change::DeleteComment { id } => {
                comment(id).map(|it| self.may_delete_comment(actor, it))
            }
            Change::React { article, .. } => self.is_published(*article).then_some(true),
            Change::Follow { target, wanted } if *wanted && *target == actor => {
                return Some("BAD_USER_INPUT");
            }
            Change::Follow { .. } => Some(true),
        };
        is_allowed.map_or(Some("NOT_FOUND"), |is_allowed| (!is_allowed).then_some("FORBIDDEN"))
    }

    /// Applies an allowed change. Only what the server alone can know comes from its `payload`: new
    /// ids, tokens, and the present time.
    pub fn apply(&mut self, actor: i64, change: Change, payload: &Value) {
        let time = |field| payload["article"][field].as_str().map(str::to_owned);
        let updated_at = time("updatedAt").unwrap_or_default();
        match change {
            Change::SignUp { handle } => {
                let token = text(&payload["token"]).to_owned();
                let user = User { name: handle.clone(), handle, token, ..User::default() };
                self.users.insert(number(&payload["viewer"]["user"]), user);
            }
            Change::DeleteAccount => self.delete_user(actor),
            Change::Rename { name } => self.users.get_mut(&actor).unwrap().name = name.to_owned(),
            Change::Create { title, tags, draft } => {
                let published_at = time("publishedAt").filter(|_| !draft);
                let new = Article {
                    author: actor,
                    title,
                    tags,
                    published_at,
                    updated_at,
                    version: 1,
                    hidden: Hidden::default(),
                };
                self.articles.insert(number(&payload["article"]), new);
            }
            Change::Edit { id, title, tags } => {
                let article = self.revise(id, updated_at);
                (article.title, article.tags) = (title, tags);
            }
            Change::Publish { id, at: None } if self.is_published(id) => {}
            Change::Publish { id, at } => {
                self.move_to(id, at.map(str::to_owned).or(time("publishedAt")), updated_at);
            }
            Change::Unpublish { id } => self.move_to(id, None, updated_at),
            Change::Delete { id } => self.delete_article(id),
            Change::Comment { article, reply_to, body } => {
                let parent = reply_to.map(|id| self.comments[&id].parent.unwrap_or(id));
                let new = Comment {
                    article,
                    author: Some(actor),
                    parent,
                    reply_to,
                    body,
                    hidden: Hidden::default(),
                };
                self.comments.insert(number(&payload["comment"]), new);
            }
            Change::EditComment { id, body } => self.comments.get_mut(&id).unwrap().body = body,
            Change::DeleteComment { id } => self.delete_comments(|key, _| key == id),
            Change::React { kind, article, wanted } => {
                let is_it = |it: &Reacted| (it.kind, it.user, it.article) == (kind, actor, article);
                if !wanted {
                    self.reactions.retain(|it| !is_it(it));
                } else if !self.reactions.iter().any(is_it) {
                    // The server's time was a little earlier, but no other change lies between.
                    let at = format!("{:.3}", Timestamp::now());
                    self.reactions.push(Reacted { kind, user: actor, article, at });
                }
            }
            Change::Follow { target, wanted } => {
                if !wanted {
                    self.follows.retain(|it| *it != (actor, target));
                } else if !self.follows.contains(&(actor, target)) {
                    self.follows.push((actor, target));
                }
            }
            Change::Hide { id, wanted } => {
                self.articles.get_mut(&id).unwrap().hidden.by_moderator = wanted
            }
            Change::HideComment { id, wanted } => {
                self.comments.get_mut(&id).unwrap().hidden.by_moderator = wanted
            }
            Change::Suspend { target, hides_content } => self.suspend(target, true, hides_content),
            Change::Reinstate { target } => self.suspend(target, false, false),
            Change::SetRole { target, role } => self.users.get_mut(&target).unwrap().role = role,
            Change::CreateKey => {
                let key = Key {
                    user: actor,
                    token: text(&payload["token"]).to_owned(),
                    is_revoked: false,
                };
                self.keys.insert(number(&payload["apiKey"]), key);
            }
            Change::RevokeKey { id } => self.keys.get_mut(&id).unwrap().is_revoked = true,
        }
        self.hide_for_suspensions();
    }

    fn suspend(&mut self, id: i64, is_suspended: bool, is_content_hidden: bool) {
        let user = self.users.get_mut(&id).unwrap();
        (user.is_suspended, user.is_content_hidden) = (is_suspended, is_content_hidden);
    }

    fn hide_for_suspensions(&mut self) {
        for article in self.articles.values_mut() {
            article.hidden.by_suspension =
                article.is_dated() && self.users[&article.author].is_content_hidden;
        }
        for comment in self.comments.values_mut() {
            comment.hidden.by_suspension =
                comment.author.is_some_and(|id| self.users[&id].is_content_hidden);
        }
    }

    fn revise(&mut self, id: i64, updated_at: String) -> &mut Article {
        let article = self.articles.get_mut(&id).unwrap();
        article.version += 1;
        article.updated_at = updated_at;
        article
    }

    fn move_to(&mut self, id: i64, published_at: Option<String>, updated_at: String) {
        if self.articles[&id].published_at != published_at {
            self.revise(id, updated_at).published_at = published_at;
        }
    }

    fn delete_article(&mut self, id: i64) {
        self.articles.remove(&id);
        self.comments.retain(|_, it| it.article != id);
        self.reactions.retain(|it| it.article != id);
    }

    fn delete_comments(&mut self, is_doomed: impl Fn(i64, &Comment) -> bool) {
        for (_, comment) in self.comments.iter_mut().filter(|(id, it)| is_doomed(**id, it)) {
            (comment.author, comment.body) = (None, "");
        }
        let living = self.comments.values().filter(|it| it.author.is_some());
        let answered: Vec<_> = living.filter_map(|it| it.parent).collect();
        self.comments.retain(|id, it| it.author.is_some() || answered.contains(id));
    }

    fn delete_user(&mut self, id: i64) {
        while let Some((&article, _)) = self.articles.iter().find(|(_, it)| it.author == id) {
            self.delete_article(article);
        }
        self.delete_comments(|_, it| it.author == Some(id));
        self.reactions.retain(|it| it.user != id);
        self.follows.retain(|&(user, target)| user != id && target != id);
        self.keys.values_mut().filter(|it| it.user == id).for_each(|it| it.is_revoked = true);
        self.users.remove(&id);
    }
}

/// The number in a node's id.
fn number(node: &Value) -> i64 {
    let (_, digits) = text(&node["id"]).split_once(':').expect("a type and a number");
    digits.parse().expect("a number")
}
