//! The same authors in the tables of another application, which Freshet serves with `--tables`.
//!
//! Most changes are then mutations of those tables. The rest are transactions of that application's, each with a call of
//! `/settle`. A question is put to the tables' schema, and its reply is given the form that the community's has.

use std::fs;
use std::sync::atomic::{AtomicU64, Ordering};

use freshet_testkit::{Database, Engine, Server, Site};
use parking_lot::Mutex;
use sea_orm::{ConnectionTrait, DatabaseConnection, DbErr, TransactionTrait};
use serde_json::{Value, json};
use tokio::sync::{RwLock, oneshot};

use super::application_mutations;
use super::cast::{AUTHORS, FANS, Member, silent_followers};
use super::change::Change;
use super::model::{Author, TAGS, article_id, text};
use super::question::{List, PAGE, Question, Subject};
use crate::support::error_code;

/// Each author has so many hidden articles that changing them all counts as changing the whole table.
const BALLAST: usize = 2_001;
const FIRST_BALLAST_ID: usize = 1_000_000_000;
/// One edit in this many does that.
const BULK_EDITS: u64 = 16;

/// One change in this many is the application's own, though a mutation could make it.
const OWN_CHANGES: u64 = 4;

const SCHEMA: &str = "
    CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, bio VARCHAR(40), role VARCHAR(20) NOT NULL,
        suspended BOOLEAN NOT NULL);
    CREATE TABLE follows (author_id INT NOT NULL, fan_id INT NOT NULL, PRIMARY KEY (author_id, fan_id));
    CREATE TABLE articles (id INT PRIMARY KEY, author_id INT NOT NULL, title VARCHAR(40) NOT NULL, body TEXT,
        tag VARCHAR(20) NOT NULL, published_at BIGINT NOT NULL, heat INT NOT NULL, repost_count INT NOT NULL, hidden INT);
    CREATE INDEX articles_shown ON articles (hidden);
    CREATE TABLE likes (fan_id INT NOT NULL, article_id INT NOT NULL, PRIMARY KEY (fan_id, article_id),
        FOREIGN KEY (article_id) REFERENCES articles (id) ON DELETE CASCADE);
    CREATE TABLE tokens (token VARCHAR(20) PRIMARY KEY, user_id INT NOT NULL);
    CREATE TABLE clubs (author_id INT PRIMARY KEY);
    CREATE TABLE notices (id INT PRIMARY KEY, club_id INT NOT NULL)";

pub const FLAG: &str = "--tables=application.toml";
const FILE: &str = include_str!("application.toml");
/// It makes each body too long to be kept with its row.
const PADDING: usize = 1100;

pub struct Application {
    /// Held for the length of a transaction. Whoever takes it to write stops the application.
    pub database: RwLock<DatabaseConnection>,
    /// By author, the last version that has committed, so that only `/settle` is repeated.
    committed: Mutex<[u64; AUTHORS]>,
    hold: Mutex<Option<Hold>>,
    /// How many changes mutations have made.
    pub mutations: AtomicU64,
    http: reqwest::Client,
}

/// Keeps the last author's next transaction open. It is told once that has written, and then commits when told.
type Hold = (oneshot::Sender<()>, oneshot::Receiver<()>);

impl Application {
    pub async fn install(site: &Site) -> Self {
        let fans = (0..FANS).map(Member::Fan);
        let users = (0..AUTHORS).map(Member::Author).chain(fans);
        let users =
            users.map(|it| format!("({}, '{}', NULL, 'MEMBER', FALSE)", it.number(), text(0)));
        let follows = (0..silent_followers(0)).map(|nth| format!("(1, {})", 1000 + nth));
        let ballast = (0..AUTHORS * BALLAST)
            .map(|nth| format!("({}, 0, '', '', '', 0, 0, 0, 1)", FIRST_BALLAST_ID + nth));
        let numbers = |members: Vec<Member>, row: fn(usize) -> String| {
            members.iter().map(|it| row(it.number())).collect()
        };
        let authors = Vec::from_iter((0..AUTHORS).map(Member::Author));
        let rows = [
            (
                "tokens",
                numbers((0..FANS).map(Member::Fan).chain(authors.clone()).collect(), |it| {
                    format!("('user-{it}', {it})")
                }),
            ),
            ("clubs", numbers(authors.clone(), |it| format!("({it})"))),
            ("notices", numbers(authors, |it| format!("({it}, {it})"))),
            ("users", Vec::from_iter(users)),
            ("follows", follows.collect()),
            ("articles", ballast.collect()),
        ];
        let inserts =
            rows.map(|(table, rows)| format!("INSERT INTO {table} VALUES {}", rows.join(", ")));
        site.database().execute(format!("{SCHEMA}; {}", inserts.join("; "))).await;

        fs::write(site.folder().join("application.toml"), FILE).expect("the file");
        Self {
            database: RwLock::new(site.database().connect().await),
            committed: Mutex::default(),
            hold: Mutex::default(),
            mutations: AtomicU64::default(),
            http: reqwest::Client::builder()
                .no_proxy()
                .pool_max_idle_per_host(0)
                .build()
                .expect("a client"),
        }
    }

    /// Gives what tells that the transaction has written, and what lets it commit.
    pub fn hold_next_commit(&self) -> (oneshot::Receiver<()>, oneshot::Sender<()>) {
        let ((written, has_written), (release, released)) =
            (oneshot::channel(), oneshot::channel());
        *self.hold.lock() = Some((written, released));
        (has_written, release)
    }

    /// Gives the reply that the community would have given.
    pub async fn make(
        &self,
        server: &Server,
        index: usize,
        change: Change,
        after: &Author,
    ) -> Result<Value, String> {
        let id = after.version * AUTHORS as u64 + index as u64;
        let answer =
            json!({ "data": { "createArticle": { "article": { "id": article_id(id) } } } });
        if let Some(mutation) = self.mutation(index, change, after, id).await {
            let author = server.client(format!("user-{}", Member::Author(index).number()));
            let reply = author
                .try_request(&mutation, json!({}))
                .await
                .map_err(|error| format!("{error:?}"))?;
            match error_code(&reply) {
                None => {
                    self.mutations.fetch_add(1, Ordering::Relaxed);
                    return Ok(answer);
                }
                code if code == application_mutations::excusable_refusal(change, after) => {}
                Some(_) => return Ok(reply),
            }
        }
        if self.committed.lock()[index] != after.version {
            self.commit(index, &statements(index, change, after, id))
                .await
                .map_err(|it| it.to_string())?;
            self.committed.lock()[index] = after.version;
        }
        let settled = self.http.post(server.url() + "/settle").send().await;
        settled
            .and_then(reqwest::Response::error_for_status)
            .map_err(|error| format!("{error:?}"))?;
        Ok(answer)
    }

    /// `None` if the application is to make the change itself.
    async fn mutation(
        &self,
        index: usize,
        change: Change,
        after: &Author,
        new_id: u64,
    ) -> Option<String> {
        // Whoever has stopped the application may be about to ask for a hold.
        drop(self.database.read().await);
        let is_held = index == AUTHORS - 1 && self.hold.lock().is_some();
        let is_own = is_held
            || self.committed.lock()[index] == after.version
            || after.version.is_multiple_of(OWN_CHANGES);
        application_mutations::of(index, change, after, new_id).filter(|_| !is_own)
    }

    async fn commit(&self, index: usize, statements: &[String]) -> Result<(), DbErr> {
        let database = self.database.read().await;
        // At MySQL's default, the authors' locks on gaps would deadlock.
        let transaction =
            database.begin_with_config(Some(sea_orm::IsolationLevel::ReadCommitted), None).await?;
        for statement in statements {
            transaction.execute_unprepared(statement).await?;
        }
        let hold = self.hold.lock().take_if(|_| index == AUTHORS - 1);
        if let Some((written, released)) = hold {
            let _ = written.send(());
            let _ = released.await;
        }
        transaction.commit().await
    }
}

/// As ten seconds without an instance would.
pub async fn let_the_heartbeat_run_out(database: &Database, engine: Engine) {
    if engine == Engine::Postgres {
        database
            .execute("SELECT setval(oid, 1) FROM pg_class WHERE relname LIKE 'freshet%heartbeat'")
            .await;
    }
}

pub fn body(version: u64) -> String {
    text(version) + &" ".repeat(PADDING)
}

/// They can be run twice. `new_id` is that of an article which the change makes.
fn statements(index: usize, change: Change, after: &Author, new_id: u64) -> Vec<String> {
    let user = Member::Author(index).number();
    let name = if after.is_suspended { Member::Author(index).handle() } else { text(after.named) };
    let of_user = format!(
        "UPDATE users SET name = '{name}', role = '{}', suspended = {} WHERE id = {user}",
        after.role(),
        after.is_suspended
    );
    let of_article = |id: &u64| {
        let article = &after.articles[id];
        format!(
            "UPDATE articles SET title = '{}', body = '{}', tag = '{}', published_at = {}, heat = {}, repost_count = {}, \
             hidden = {} WHERE id = {id}",
            text(article.edited),
            body(article.edited),
            TAGS[article.tag],
            article.published_at.unwrap_or(0),
            article.heat(),
            u8::from(article.reposted),
            if article.is_public() { "NULL" } else { "1" },
        )
    };
    let link =
        |table: &str, columns: [&str; 2], (one, other): (usize, u64), is_set: bool| {
            let ([first, second], mut statements) = (columns, Vec::new());
            statements
                .push(format!("DELETE FROM {table} WHERE {first} = {one} AND {second} = {other}"));
            statements.extend(is_set.then(|| {
                format!("INSERT INTO {table} ({first}, {second}) VALUES ({one}, {other})")
            }));
            statements
        };
    match change {
        Change::Rename | Change::ToggleRole | Change::RevokeKey => vec![of_user],
        Change::ToggleSuspension => {
            [of_user].into_iter().chain(after.articles.keys().map(of_article)).collect()
        }
        Change::ToggleFollow { fan } => link(
            "follows",
            ["fan_id", "author_id"],
            (Member::Fan(fan).number(), user as u64),
            after.followed_by[fan],
        ),
        Change::Create => vec![
            format!("DELETE FROM articles WHERE id = {new_id}"),
            format!(
                "INSERT INTO articles VALUES ({new_id}, {user}, '{}', '{}', '{}', 0, 0, 0, 1)",
                text(after.version),
                body(after.version),
                TAGS[0]
            ),
        ],
        Change::Delete { id } => vec![format!("DELETE FROM articles WHERE id = {id}")],
        Change::ToggleLike { id, fan } => {
            let like = link(
                "likes",
                ["fan_id", "article_id"],
                (Member::Fan(fan).number(), id),
                after.articles[&id].liked_by[fan],
            );
            [vec![of_article(&id)], like].concat()
        }
        Change::Edit { id, .. } if after.version.is_multiple_of(BULK_EDITS) => {
            let first = FIRST_BALLAST_ID + index * BALLAST;
            let bulk = format!(
                "UPDATE articles SET heat = heat + 1 WHERE id BETWEEN {first} AND {}",
                first + BALLAST - 1
            );
            vec![bulk, of_article(&id)]
        }
        Change::Edit { id, .. }
        | Change::Publish { id, .. }
        | Change::Unpublish { id }
        | Change::ToggleRepost { id }
        | Change::ToggleHiding { id } => vec![of_article(&id)],
    }
}

/// The tables have no feeds and no roles, so a question about those becomes one about their author or list.
pub fn answerable(question: Question) -> Question {
    let subject = match question.subject {
        Subject::Access { author, .. } => Subject::Author(author),
        Subject::List(List::FeedOf(_)) => Subject::List(List::Latest),
        subject => subject,
    };
    Question { subject, ..question }
}

pub async fn ask(server: &Server, question: Question) -> Result<Value, String> {
    let fan = question.fan.map_or(0, |fan| Member::Fan(fan).number());
    let page = |field: &str, arguments: &str| {
        format!(
            "page: {field}(first: {PAGE} {arguments}) {{ totalCount pageInfo {{ hasNextPage }} nodes {{ id title }} }}"
        )
    };
    let (newest, of_user) = ("orderBy: PUBLISHED_AT_DESC", |it: Member, page| {
        format!("it: user(rowId: {}) {{ {page} }}", it.number())
    });
    // Half of the questions ask for the same rows in a way that the file does not declare.
    let filtered = |filter: &str, order: &str| {
        page("articles", &format!("where: {{ {filter} }} {order}"))
            .replace("totalCount", "aggregate { count }")
    };
    let selection = match question.subject {
        Subject::List(list) if question.fan.is_some() => match list {
            List::Latest | List::FeedOf(_) => filtered("heat: { _gte: 0 }", newest),
            List::Trending => filtered("", "orderBy: HEAT_DESC, thenBy: [PUBLISHED_AT_DESC]"),
            List::Tagged(tag) => {
                filtered(&format!("tag: {{ _in: [{:?}, \"none\"] }}", TAGS[tag]), newest)
            }
            List::WrittenBy(author) => filtered(
                &format!("author: {{ rowId: {{ _eq: {} }} }}", Member::Author(author).number()),
                newest,
            ),
            List::LikedBy(fan) => {
                of_user(Member::Fan(fan), page("likedArticles", "orderBy: ROW_ID_ASC"))
            }
        },
        Subject::Article(id) => format!(
            "it: article(rowId: {id}) {{ title body tag repostCount likes {{ totalCount }} }} own: like(fanId: {fan}, articleId: {id}) {{ id }}"
        ),
        Subject::Author(index) | Subject::Access { author: index, .. } => {
            let user = Member::Author(index).number();
            // A follow is a membership of the author's club, so a fan learns of theirs by what they may read.
            let own = match question.fan.map(|fan| (fan + index) % 3) {
                None => format!("follow(authorId: {user}, fanId: {fan}) {{ id }}"),
                Some(0) => format!("notice(rowId: {user}) {{ id }}"),
                Some(1) => {
                    format!("notices(where: {{ rowId: {{ _eq: {user} }} }}) {{ totalCount }}")
                }
                Some(_) => format!("club(authorId: {user}) {{ id }}"),
            };
            format!(
                "it: user(rowId: {user}) {{ name role suspended articles {{ groups(by: [TAG]) {{ count }} }} followers {{ totalCount }} }} own: {own}"
            )
        }
        Subject::List(List::Latest | List::FeedOf(_)) => page("articles", newest),
        Subject::List(List::Trending) => page("articles", "orderBy: HEAT_PUBLISHED_AT_DESC"),
        Subject::List(List::Tagged(tag)) => {
            page("articles", &format!("{newest} tag: {:?}", TAGS[tag]))
        }
        Subject::List(List::WrittenBy(author)) => {
            of_user(Member::Author(author), page("articles", newest))
        }
        Subject::List(List::LikedBy(fan)) => of_user(Member::Fan(fan), page("likedArticles", "")),
    };
    let caller =
        question.fan.map_or_else(|| server.anonymous(), |_| server.client(format!("user-{fan}")));
    let reply = caller.try_request(&format!("{{ {selection} }}"), json!({})).await;
    let mut reply = reply.map_err(|error| format!("{error:?}"))?;
    if reply["errors"].is_null() {
        reply["data"] =
            json!({ "it": as_the_community_has_it(question.subject, reply["data"].take()) });
    }
    Ok(reply)
}

fn as_the_community_has_it(subject: Subject, data: Value) -> Value {
    let (mut it, is_own) = (
        data.get("it").unwrap_or(&data).clone(),
        !data["own"].is_null() && data["own"]["totalCount"] != 0,
    );
    let more = match subject {
        Subject::Article(_) if !it.is_null() => json!({
            "body": it["body"].as_str().map(str::trim_end),
            "tags": [{ "name": it["tag"] }],
            "likeCount": it["likes"]["totalCount"],
            "viewerHasLiked": is_own,
        }),
        Subject::Author(_) => json!({
            "articleCount": it["articles"]["groups"].as_array().map(|groups| {
                groups.iter().filter_map(|group| group["count"].as_u64()).sum::<u64>()
            }),
            "followerCount": it["followers"]["totalCount"],
            "viewerIsFollowing": is_own,
        }),
        _ if it["page"].get("aggregate").is_some() => {
            it["page"]["totalCount"] = it["page"]["aggregate"]["count"].clone();
            return it;
        }
        _ => return it,
    };
    for (field, value) in more.as_object().expect("an object") {
        it[field] = value.clone();
    }
    it
}
