//! Finds the rows that an update or a delete is of, locks them, and only then tests them.
//!
//! Invariant: a rule that has passed holds until the transaction ends. The target is locked for update, and each row
//! that grants the right for share. Without the first lock:
//!
//! 1. A write finds its row in tenant 1, which the caller may change.
//! 2. The application moves the row to tenant 2, and commits.
//! 3. The write changes tenant 2's row.
//!
//! Without the others:
//!
//! 1. A write finds that the caller is a member.
//! 2. An admin revokes that membership, and is told that it is done.
//! 3. The write commits.
//!
//! With them, step 2 waits for the write, or the write waits for step 2 and is refused. A row that is absent cannot be
//! locked, so an operation whose rules rest on one is serializable too.

use freshet_cache::query::Predicate;
use freshet_graphql::Code;
use freshet_host::{Error, Result};

use super::{
    plan::Target,
    refusal::{about, forbidden, invalid, not_found},
    row::Row,
    statements::{Question, TableWriter},
};
use crate::{
    file::Verb,
    model::{Section, rules::Rule},
    structure::Lock,
};

/// One section's rights to the rows that are there.
pub struct Rights {
    verb: Verb,
    /// What `readable` passes, and the file does not hide.
    visible: Predicate,
    readable: Predicate,
    allowed: Predicate,
}

impl TableWriter<'_> {
    pub async fn rights(&self, section: &Section) -> Result<Rights> {
        let readable = self.session.demand(&Rule::Readable(self.place), &[]).await?;
        let visible = Predicate::all(self.config.shown.predicates().chain([readable.clone()]));
        Ok(Rights {
            verb: section.verb,
            visible,
            readable,
            allowed: self.session.demand(&section.rules.before, &[]).await?,
        })
    }

    /// The rows that a client has named, all of which it may change.
    pub async fn take(&self, section: &Section, target: &Target) -> Result<Vec<Row>> {
        let rights = self.rights(section).await?;
        match target {
            Target::One { key, guard } => {
                let is_it = self.has_keys(std::slice::from_ref(key));
                let row =
                    self.take_one(&rights, is_it, vec![self.session.narrow(guard).await?]).await?;
                let (row, passes) = row.ok_or_else(|| not_found("id", self.config))?;
                match passes[..] {
                    [true] => Ok(vec![row]),
                    _ => Err(about(Code::Conflict, "if", "does not hold for the row as it is now")),
                }
            }
            Target::Many { filter, at_most } => {
                self.take_many(&rights, self.session.narrow(filter).await?, *at_most).await
            }
        }
    }

    /// The row that `is_it` names, if the caller may read one, with whether it passes each of the `guards`. It fails if they
    /// may not change it.
    pub async fn take_one(
        &self,
        rights: &Rights,
        is_it: Predicate,
        guards: Vec<Predicate>,
    ) -> Result<Option<(Row, Vec<bool>)>> {
        // Nobody gets to lock a row that they cannot see.
        let rows =
            self.lock(&Predicate::all([is_it, rights.visible.clone()]), rights.lock()).await?;
        let mut readable = self.judge(rights, rows, guards).await?.into_iter();
        readable.next().map(|(row, allowed, passes)| allowed.map(|()| (row, passes))).transpose()
    }

    /// The search locks nothing, since MySQL would lock each row that it looks at.
    async fn take_many(
        &self,
        rights: &Rights,
        filter: Predicate,
        at_most: usize,
    ) -> Result<Vec<Row>> {
        let mut keys = self
            .find(&Predicate::all([filter.clone(), rights.visible.clone()]), at_most + 1)
            .await?;
        if keys.len() > at_most {
            return Err(invalid(
                "atMost",
                format!("is {at_most}, and more rows than that pass `where`"),
            ));
        }
        keys.sort();
        let shown = Predicate::all(self.config.shown.predicates());
        let judged = self
            .judge(rights, self.lock_keys(&keys, &shown, rights.lock()).await?, vec![filter])
            .await?;
        let still_wanted = judged.into_iter().filter(|(_, _, passes)| passes[0]);
        still_wanted.map(|(row, allowed, _)| allowed.map(|()| row)).collect()
    }

    /// Of locked rows, those that the caller may read, each with whether they may change it and which `filters` it passes.
    async fn judge(
        &self,
        rights: &Rights,
        rows: Vec<Row>,
        filters: Vec<Predicate>,
    ) -> Result<Vec<(Row, Result<(), Error>, Vec<bool>)>> {
        let rules = [&rights.readable, &rights.allowed].map(|it| Question::Rule(it.clone()));
        let questions =
            Vec::from_iter(rules.into_iter().chain(filters.into_iter().map(Question::Filter)));
        let answers = self.test(&rows, &[], &questions).await?;
        let judged = |(row, answers): (Row, Vec<bool>)| {
            let allowed =
                if answers[1] { Ok(()) } else { Err(forbidden(rights.verb, self.config)) };
            answers[0].then(|| (row, allowed, answers[2..].to_vec()))
        };
        Ok(rows.into_iter().zip(answers).filter_map(judged).collect())
    }
}

impl Rights {
    fn lock(&self) -> Lock {
        if self.verb == Verb::Delete { Lock::Delete } else { Lock::Update }
    }
}
