//! Triggers that derive `article_tags` and `activities`, and delete what depends on a deleted row.
//!
//! Those two tables let a tag's list and a feed be read in order from one index. Deriving them in the
//! database keeps both right when `articles` is changed from `psql`.

use sea_orm_migration::{prelude::*, sea_orm::DbBackend};

#[derive(DeriveMigrationName)]
pub struct Migration;

struct Trigger {
    name: &'static str,
    /// Such as `AFTER INSERT ON articles`.
    event: &'static str,
    /// It runs only if one of these has changed. None: always.
    watched: &'static [&'static str],
    body: String,
}

const REMOVE_TAGS: &str = "DELETE FROM article_tags WHERE article_id = OLD.id;";
const REMOVE_ACTIVITIES: &str = "DELETE FROM activities WHERE article_id = OLD.id;";
const ADD_PUBLICATION: &str = "INSERT INTO activities
    SELECT NEW.id, 0, NEW.author_id, NEW.published_at FROM (SELECT 1) AS one WHERE NEW.published_at IS NOT NULL;";
const RESTORE_REPOSTS: &str = "INSERT INTO activities
    SELECT article_id, user_id, user_id, created_at FROM reposts WHERE article_id = NEW.id AND NEW.published_at IS NOT NULL;";
const ADD_REPOST: &str = "INSERT INTO activities
    SELECT id, NEW.user_id, NEW.user_id, NEW.created_at FROM articles WHERE id = NEW.article_id AND published_at IS NOT NULL;";
const REMOVE_REPOST: &str =
    "DELETE FROM activities WHERE article_id = OLD.article_id AND reposter_id = OLD.user_id;";

fn add_tags(backend: DbBackend) -> String {
    let names = match backend {
        DbBackend::Postgres => "json_array_elements_text(CAST(NEW.tags AS json)) AS names (value)",
        DbBackend::MySql => {
            "JSON_TABLE(NEW.tags, '$[*]' COLUMNS (value VARCHAR(64) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin PATH '$')) AS names"
        }
        _ => "json_each(NEW.tags) AS names",
    };
    format!(
        "INSERT INTO article_tags SELECT DISTINCT NEW.id, names.value, NEW.published_at FROM {names} WHERE NEW.published_at IS NOT NULL;"
    )
}

fn triggers(backend: DbBackend) -> Vec<Trigger> {
    let trigger = |name, event, watched, body: &[&str]| Trigger {
        name,
        event,
        watched,
        body: body.join("\n"),
    };
    let delete = |column: &str, tables: &[&str]| {
        tables
            .iter()
            .map(|table| format!("DELETE FROM {table} WHERE {column} = OLD.id;"))
            .collect::<String>()
    };
    let add_tags = add_tags(backend);
    vec![
        trigger("article_added", "AFTER INSERT ON articles", &[], &[&add_tags, ADD_PUBLICATION]),
        trigger(
            "article_retagged",
            "AFTER UPDATE ON articles",
            &["id", "published_at", "tags"],
            &[REMOVE_TAGS, &add_tags],
        ),
        trigger(
            "article_moved",
            "AFTER UPDATE ON articles",
            &["id", "published_at", "author_id"],
            &[REMOVE_ACTIVITIES, ADD_PUBLICATION, RESTORE_REPOSTS],
        ),
        trigger(
            "article_removed",
            "BEFORE DELETE ON articles",
            &[],
            &[
                REMOVE_TAGS,
                REMOVE_ACTIVITIES,
                &delete(
                    "article_id",
                    &["comments", "likes", "bookmarks", "reposts", "search_documents"],
                ),
            ],
        ),
        trigger("repost_added", "AFTER INSERT ON reposts", &[], &[ADD_REPOST]),
        trigger("repost_moved", "AFTER UPDATE ON reposts", &[], &[REMOVE_REPOST, ADD_REPOST]),
        trigger("repost_removed", "AFTER DELETE ON reposts", &[], &[REMOVE_REPOST]),
        trigger(
            "user_removed",
            "BEFORE DELETE ON users",
            &[],
            &[
                &delete("author_id", &["articles"]),
                &delete(
                    "user_id",
                    &["sessions", "likes", "bookmarks", "reposts", "follows", "idempotency_keys"],
                ),
                &delete("target_id", &["follows"]),
                "UPDATE comments SET author_id = NULL, body = '' WHERE author_id = OLD.id;",
            ],
        ),
    ]
}

impl Trigger {
    fn create(&self, backend: DbBackend) -> Vec<String> {
        let Self { name, event, watched, body } = self;
        let differs = |column: &&str| match backend {
            DbBackend::Postgres => format!("OLD.{column} IS DISTINCT FROM NEW.{column}"),
            DbBackend::MySql => format!("NOT (OLD.{column} <=> NEW.{column})"),
            _ => format!("OLD.{column} IS NOT NEW.{column}"),
        };
        let when = if watched.is_empty() {
            "TRUE".to_owned()
        } else {
            watched.iter().map(differs).collect::<Vec<_>>().join(" OR ")
        };
        let head = format!("CREATE TRIGGER {name} {event} FOR EACH ROW");
        match backend {
            DbBackend::Postgres => vec![
                format!(
                    "CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT
                     AS $body$ BEGIN {body} RETURN OLD; END $body$"
                ),
                format!("{head} WHEN ({when}) EXECUTE FUNCTION {name}()"),
            ],
            // An earlier attempt may have stopped halfway, for MySQL cannot roll these back.
            DbBackend::MySql => vec![format!("DROP TRIGGER IF EXISTS {name}"), format!("{head} BEGIN IF {when} THEN {body} END IF; END")],
            _ => vec![format!("{head} WHEN {when} BEGIN {body} END")],
        }
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let backend = manager.get_database_backend();
        for statement in triggers(backend).iter().flat_map(|trigger| trigger.create(backend)) {
            manager.get_connection().execute_unprepared(&statement).await?;
        }
        Ok(())
    }
}
