//! Counts a newcomer's texts, and the links in each.

use freshet_entity::user::{Column, Entity};
use freshet_host::{Error, Result, Switch, Tx};
use sea_orm::{ColumnTrait, ExprTrait};

use crate::{
    access::{Caller, Policy, Right},
    app::add_to,
    calendar,
    calendar::{DAY, Millis},
    text::body,
};

#[derive(Clone, Copy)]
pub enum TextKind {
    Article,
    Comment,
}

/// What a newcomer may write of one kind.
struct Allowance {
    plural: &'static str,
    counter: Column,
    texts: i32,
    links_in_each: usize,
}

impl TextKind {
    fn allowance(self) -> Allowance {
        let (plural, counter, texts, links_in_each) = match self {
            Self::Article => ("articles", Column::FirstDayArticles, 3, 5),
            Self::Comment => ("comments", Column::FirstDayComments, 10, 2),
        };
        Allowance { plural, counter, texts, links_in_each }
    }
}

/// How much longer the limits hold for the caller, if they do.
fn time_left(policy: &Policy, caller: &Caller) -> Option<Millis> {
    let is_limited =
        policy.newcomer_limits == Switch::On && !caller.role.has(Right::SkipNewcomerLimits);
    Some(caller.joined_at.saturating_add(DAY) - calendar::now())
        .filter(|left| is_limited && *left > 0)
}

/// Counts a text in the transaction that adds it, so that racing ones cannot pass together.
pub async fn count(tx: &Tx, policy: &Policy, caller: &Caller, kind: TextKind) -> Result<()> {
    let Some(left) = time_left(policy, caller) else { return Ok(()) };
    let Allowance { plural, counter, texts, .. } = kind.allowance();
    if add_to::<Entity>(tx, counter, 1, Column::Id.eq(caller.user_id).and(counter.lt(texts)))
        .await?
        > 0
    {
        return Ok(());
    }
    let message = format!("a new account may write {texts} {plural} on its first day");
    let seconds = left.unsigned_abs().div_ceil(1000);
    Err(Error::rate_limited(message, seconds))
}

pub async fn check_links(
    policy: &Policy,
    caller: &Caller,
    kind: TextKind,
    text: &str,
) -> Result<()> {
    if time_left(policy, caller).is_none() {
        return Ok(());
    }
    let (text, most) = (text.to_owned(), kind.allowance().links_in_each);
    let counting = tokio::task::spawn_blocking(move || body::outward_links(&text));
    if counting.await.map_err(|_| Error::BUSY)? > most {
        let problem = format!("may have {most} links to other sites on an account's first day");
        return Err(Error::invalid("body", problem));
    }
    Ok(())
}
