//! Commits all the fields of an operation, or none, and waits until every instance shows that.

use freshet_cache::guest::Key;
use freshet_graphql::{Backend, JointWrite, Writing};
use freshet_host::{Database, Error, LockKey, Result, Tx};

use super::{journal::Journal, locks::Locks, plan::Write, row::Row, session::Session};
use crate::{
    cached::access::{Tables, Viewer, WritePath},
    model::{Model, TableConfig},
};

/// An upsert that has met another's insert finds that row the next time.
const TRIES_AFTER_A_RACE: usize = 2;

/// The rows that one field has written.
pub struct Written {
    pub keys: Vec<Key>,
    /// The same, as a client sees each value.
    pub key_texts: Vec<Vec<String>>,
}

struct Operation<'a> {
    model: &'static Model,
    db: &'a Database,
    viewer: Option<&'a Viewer>,
    writes: &'a [Write],
    locks: Locks,
    journal: Journal,
}

impl JointWrite<Tables> for Write {
    type Payload = Written;

    async fn commit(
        cx: &Writing<Tables>,
        viewer: Option<&Viewer>,
        writes: Vec<Self>,
    ) -> Result<Vec<Written>, (usize, Error)> {
        let (WritePath { db, cache, rate }, model) =
            (&cx.backend().writes, cx.backend().declared().model);
        for at in 0..writes.len() {
            let admitted = match viewer.and_then(Viewer::key) {
                Some(key) => cx.admit("write", format!("{key:?}"), *rate).await,
                None => cx.admit_client("write", *rate).await,
            };
            admitted.map_err(|refusal| (at, refusal.into()))?;
        }
        let operation = Operation {
            model,
            db,
            viewer,
            writes: &writes,
            locks: Locks::of(model, &writes),
            journal: Journal::default(),
        };
        let outcome = operation.run().await;
        // After a failure too: it may have committed all the same, or have met a write that has not settled yet.
        cache.settle().await;
        match outcome {
            Ok(written) => Ok(written),
            Err(failure) => Err(operation.journal.explain(model, db.pool(), failure).await),
        }
    }
}

impl Operation<'_> {
    async fn run(&self) -> Result<Vec<Written>> {
        let lock = self.writes.first().map_or(LockKey::None, |it| it.lock_key(self.model));
        let is_serializable = self.writes.iter().any(|it| it.needs_serializable(self.model));
        let mut tries_left = TRIES_AFTER_A_RACE;
        loop {
            let outcome = match is_serializable {
                true => self.db.serializable(lock, |tx| self.once(tx)).await,
                false => self.db.transaction(lock, |tx| self.once(tx)).await,
            };
            match outcome {
                Err(failure)
                    if failure.is_duplicate()
                        && self.journal.may_have_raced()
                        && tries_left > 0 =>
                {
                    tries_left -= 1
                }
                outcome => return outcome,
            }
        }
    }

    async fn once(&self, tx: Tx) -> Result<Vec<Written>> {
        self.journal.start_anew();
        let mut session =
            Session::new(self.model, self.db, tx, &self.journal, &self.locks, self.viewer);
        session.confirm_viewer().await?;
        let mut written = Vec::new();
        for (at, Write { place, change }) in self.writes.iter().enumerate() {
            self.journal.turn_to(Some(at));
            written.push(Written::of(
                &self.model.tables[*place],
                session.table(*place).make(change).await?,
            ));
        }
        self.journal.turn_to(None);
        Ok(written)
    }
}

impl Written {
    fn of(config: &TableConfig, rows: Vec<Row>) -> Self {
        let columns = config.table.key();
        let texts = |row: &Row| {
            columns.iter().map(|it| row.text(it).unwrap_or_default().to_owned()).collect()
        };
        Self {
            key_texts: rows.iter().map(texts).collect(),
            keys: rows.into_iter().map(|row| row.key).collect(),
        }
    }
}
