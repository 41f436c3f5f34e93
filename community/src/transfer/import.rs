//! Loads records in one transaction: all of them, or none.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, bail};
use foldhash::HashMap;
use freshet_cache::{sql, sql::Sql};
use freshet_entity::once_numbered_article;
use freshet_host::{Database, Progress, Resumable};
use indicatif::ProgressBar;
use sea_orm::{
    ActiveValue::Set, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, SqlErr,
    TransactionTrait, Value,
};
use tokio::{sync::mpsc, task::spawn_blocking};

use super::{
    deferred::Deferred,
    images,
    record::{Record, TYPES},
    rows,
    rows::TABLES,
    spool::{Spool, SpooledRecord, Spools},
};
use crate::{
    articles::{PendingChanges, changes, slugs},
    audit, calendar,
    calendar::Calendar,
    comments, declarations, dialect,
    follows::PUSHED_FOLLOWERS,
    images::ImageStore,
    moderation, notifications, search_index,
    search_index::Document,
    text::stemming::Language,
};

const ROWS_PER_BATCH: usize = 1000;
/// With its search terms, a batch stays well under MySQL's 16 MiB for one statement.
const BYTES_PER_BATCH: usize = 1 << 20;

struct Line {
    number: u64,
    row: Vec<Value>,
    references: Vec<(&'static str, &'static str, i64)>,
    article: Option<ArticleParts>,
}

/// What an article has in other tables.
struct ArticleParts {
    id: i64,
    document: Document,
    former_slugs: BTreeSet<String>,
    was_once_numbered: bool,
}

/// Loads all the records, or none. Other instances show them one lease later.
pub async fn import(
    db: &Database,
    store: &ImageStore,
    spools: &Spools,
    progress: &ProgressBar,
) -> Result<()> {
    progress.set_length(spools.records());
    let Spools(spools) = spools;
    let tx = db.begin().await?;
    let deferred = Deferred::begin(&tx).await?;
    match load_and_commit(tx, deferred, store, spools, progress).await {
        // Only a load that checks each row can name the line.
        Err(error) if is_missing_reference(&error) => {
            load_and_commit(db.begin().await?, Deferred::default(), store, spools, progress)
                .await?;
        }
        outcome => outcome?,
    }
    // The records are in, and an instance would do this too.
    if let Err(error) = place_changes(db).await {
        tracing::warn!(%error, "the articles will be in `articleChanges` once an instance runs");
    }
    Ok(())
}

async fn place_changes(db: &Database) -> Result<()> {
    while PendingChanges.step(db).await? == Progress::Unfinished {}
    Ok(())
}

fn is_missing_reference(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref().and_then(DbErr::sql_err);
    matches!(cause, Some(SqlErr::ForeignKeyConstraintViolation(_)))
}

async fn load_and_commit(
    tx: DatabaseTransaction,
    deferred: Deferred,
    store: &ImageStore,
    spools: &[Spool],
    progress: &ProgressBar,
) -> Result<()> {
    progress.set_position(0);
    let (files, rows): (Vec<_>, Vec<_>) = spools.iter().partition(|it| TYPES[it.index] == "image");
    for spool in rows {
        let (table, _) = TABLES[spool.index];
        progress.set_message(table);
        load(&tx, spool, progress).await?;
    }
    progress.set_message("indexing");
    deferred.restore_indexes_and_keys(&tx).await?;
    progress.set_message("images");
    for spool in files {
        images::load(&tx, store, spool, progress).await?;
    }
    progress.set_message("counting");
    let with_ids = TABLES.iter().filter(|(_, columns)| columns.starts_with("id,"));
    let with_ids = Vec::from_iter(with_ids.map(|(table, _)| *table));
    for statement in dialect::of(&tx).after_loading(&with_ids, &rows::filled_tables()) {
        tx.execute_unprepared(&statement).await?;
    }
    check_threads(&tx, spools.iter().filter(|spool| TYPES[spool.index] == "comment")).await?;
    audit::compute_counts(&tx).await?;
    comments::unlist_imported(&tx).await?;
    notifications::withhold_imported(&tx).await?;
    moderation::request_after_import(&tx).await?;
    slugs::avoid_hiding_any(&tx).await?;
    deferred.restore_logging(&tx).await?;
    declarations::catalog(&Calendar::default()).reset(&tx).await?;
    Ok(tx.commit().await?)
}

/// One thread prepares the next batch while the database takes this one.
async fn load(tx: &DatabaseTransaction, spool: &Spool, progress: &ProgressBar) -> Result<()> {
    let (sender, mut batches) = mpsc::channel(2);
    let (records, language) = (spool.read()?, search_index::language(tx).await?);
    let preparing = spawn_blocking(move || prepare(records, language, &sender));
    while let Some(batch) = batches.recv().await {
        if let Err(error) = insert(tx, spool.index, &batch).await {
            return Err(blame(tx, spool.index, &batch).await?.unwrap_or_else(|| error.into()));
        }
        progress.inc(batch.len() as u64);
    }
    preparing.await?
}

fn prepare(
    records: impl Iterator<Item = Result<SpooledRecord>>,
    language: Language,
    batches: &mpsc::Sender<Vec<Line>>,
) -> Result<()> {
    let (now, mut followers) = (calendar::now(), HashMap::<i64, i32>::default());
    let (mut batch, mut bytes, mut records) = (Vec::new(), 0, records.peekable());
    while let Some(SpooledRecord { line: number, bytes: length, record }) =
        records.next().transpose()?
    {
        let article = match &record {
            Record::Article(it) => Some(ArticleParts {
                id: it.id.0,
                document: Document::new(language, &it.title, &it.body, it.body_format),
                former_slugs: it.checked_former_slugs()?,
                was_once_numbered: it.was_once_numbered(),
            }),
            _ => None,
        };
        bytes += length + article.as_ref().map_or(0, |it| it.document.size());
        let is_pushed = |target| {
            *followers
                .entry(target)
                .and_modify(|count| *count = count.saturating_add(1))
                .or_insert(1)
                <= PUSHED_FOLLOWERS
        };
        batch.push(Line {
            number,
            references: record.references(),
            row: record.into_row(now, is_pushed)?,
            article,
        });
        if batch.len() == ROWS_PER_BATCH || bytes >= BYTES_PER_BATCH || records.peek().is_none() {
            batches
                .blocking_send(std::mem::take(&mut batch))
                .map_err(|_| anyhow!("the import has stopped"))?;
            bytes = 0;
        }
    }
    Ok(())
}

/// Uses a savepoint, so that after a refusal the transaction can go on to find the line.
async fn insert(tx: &DatabaseTransaction, index: usize, lines: &[Line]) -> Result<(), DbErr> {
    let (table, columns) = TABLES[index];
    let rows = Sql::join(lines.iter().map(|line| Sql::tuple(line.row.iter().cloned())), ", ");
    let savepoint = tx.begin().await?;
    sql!("INSERT INTO {table} ({columns}) VALUES " {rows}).execute(&savepoint).await?;
    let articles: Vec<_> = lines.iter().flat_map(|line| &line.article).collect();
    if !articles.is_empty() {
        insert_parts(&savepoint, &articles).await?;
    }
    savepoint.commit().await
}

async fn insert_parts(tx: &DatabaseTransaction, articles: &[&ArticleParts]) -> Result<(), DbErr> {
    search_index::insert(tx, articles.iter().map(|it| (it.id, &it.document))).await?;
    let former: Vec<_> = articles
        .iter()
        .flat_map(|it| it.former_slugs.iter().map(|slug| sql!("(" {slug} ", " {it.id} ")")))
        .collect();
    for rows in former.chunks(ROWS_PER_BATCH) {
        let rows = Sql::join(rows, ", ");
        sql!("INSERT INTO former_slugs (slug, article_id) VALUES " {rows}).execute(tx).await?;
    }
    let numbered = articles.iter().filter(|it| it.was_once_numbered);
    let numbered = numbered.map(|it| once_numbered_article::ActiveModel { article_id: Set(it.id) });
    once_numbered_article::Entity::insert_many(numbered).exec_without_returning(tx).await?;
    changes::note_imported(tx, articles.iter().map(|it| it.id).collect()).await
}

/// Inserts a refused batch line by line, and explains the first that fails.
async fn blame(
    tx: &DatabaseTransaction,
    index: usize,
    batch: &[Line],
) -> Result<Option<anyhow::Error>> {
    for line in batch {
        for (field, table, id) in &line.references {
            if sql!("SELECT 1 FROM {table} WHERE id = " {*id}).rows(tx).await?.is_empty() {
                let problem = format!("`{field}` is {id}, which is missing from the {table}");
                return Ok(Some(anyhow!("line {}: {problem}", line.number)));
            }
        }
        let Err(error) = insert(tx, index, std::slice::from_ref(line)).await else { continue };
        let problem = match (error.sql_err(), TYPES[index]) {
            (Some(SqlErr::UniqueConstraintViolation(_)), "user") => {
                "it is a duplicate: another user has this id, handle, email or outside id"
                    .to_owned()
            }
            (Some(SqlErr::UniqueConstraintViolation(_)), "article") => {
                "it is a duplicate: another article has this id, slug or former slug".to_owned()
            }
            (Some(SqlErr::UniqueConstraintViolation(_)), kind) => {
                format!("it is a duplicate: this {kind} is in the file or the database already")
            }
            _ => error.to_string(),
        };
        return Ok(Some(anyhow!("line {}: {problem}", line.number)));
    }
    Ok(None)
}

/// A reply may come before its parent, so threads are checked once all comments are in.
async fn check_threads(
    tx: &DatabaseTransaction,
    spools: impl Iterator<Item = &Spool>,
) -> Result<()> {
    let faults = [
        (
            "c.parent_id IS NOT NULL AND NOT EXISTS (SELECT 1 FROM comments p \
             WHERE p.id = c.parent_id AND p.article_id = c.article_id AND p.parent_id IS NULL)",
            "`parent` is missing, or is not a top-level comment of the same article",
        ),
        (
            "c.reply_to_id <> COALESCE(c.parent_id, 0) AND NOT EXISTS (SELECT 1 FROM comments p \
             WHERE p.id = c.reply_to_id AND p.parent_id = c.parent_id)",
            "`replyTo` is missing, or is not in the same thread",
        ),
    ];
    for spool in spools.filter(|spool| spool.records > 0) {
        for (condition, problem) in faults {
            let faulty = sql!("SELECT id FROM comments c WHERE {condition} LIMIT 1000");
            let ids = faulty.all::<i64>(tx).await?;
            for record in spool.read()?.take_while(|_| !ids.is_empty()) {
                if let SpooledRecord { line: number, record: Record::Comment(comment), .. } =
                    record?
                    && ids.contains(&comment.id.0)
                {
                    bail!("line {number}: {problem}");
                }
            }
        }
    }
    Ok(())
}
