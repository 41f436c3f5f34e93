//! Finds the viewer that a token leads to. That is a cached query like any other, so a revocation ends it.
//!
//! A token is only ever a value in a filter. The cache keeps a result under a SHA-256 of its query, and never the query.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use freshet_cache::{
    Loader, Memo,
    guest::Part,
    query::{Predicate, Query, Scalar},
};
use freshet_host::{Error, Result, jwt::Verifier};
use jiff::{Timestamp, civil, tz::TimeZone};
use sha2::{Digest, Sha256};

use super::{binding::bind, viewer::Viewer};
use crate::{
    model::{
        Model,
        rules::{SignIn, Tokens},
    },
    structure::Column,
    types,
};

pub const REFUSED: Error =
    Error::Unauthenticated("the token is unknown or expired, or its user may not sign in");
const LONGEST_TOKEN: usize = 4096;
const HOLDERS_KEPT: usize = 50_000;
/// A larger number is of milliseconds. As seconds it would be past the year 5000.
const MOST_SECONDS: i64 = 100_000_000_000;

type TokenDigest = [u8; 32];

pub struct SignIns {
    model: &'static Model,
    verifier: Option<Arc<Verifier>>,
    sessions: Memo<TokenDigest, Session>,
    /// Whose each token was last. It is only a hint, which lets the query keep to one user. That is then not run again when
    /// others sign in or out.
    holders: quick_cache::sync::Cache<TokenDigest, Part>,
}

#[derive(Clone)]
struct Session {
    viewer: Viewer,
    expires: Timestamp,
}

impl SignIns {
    pub fn new(model: &'static Model, verifier: Option<Arc<Verifier>>, bytes: usize) -> Self {
        Self {
            model,
            verifier,
            sessions: Memo::new(bytes),
            holders: quick_cache::sync::Cache::new(HOLDERS_KEPT),
        }
    }

    pub async fn viewer(&self, loader: &Loader, token: &[u8]) -> Result<Viewer> {
        let (model, sign_in) = (self.model, self.model.sign_in.as_ref());
        let tokens = sign_in.and_then(|it| it.tokens.as_ref());
        // A JWT starts with `{"` in Base64.
        let verifier = self
            .verifier
            .as_ref()
            .filter(|_| tokens.is_none() || token.starts_with(b"eyJ") && token.contains(&b'.'));
        let claimant = match verifier {
            Some(verifier) => Some(Viewer::with_claims(model, verifier.verify(token).await?.all())),
            None => None,
        };
        let Some(sign_in) = sign_in else {
            return claimant.ok_or(Error::Unauthenticated("this API takes no token"));
        };

        let digest = Sha256::digest(token).into();
        let session = match self.sessions.get(loader, &digest) {
            Some(session) => session,
            None => {
                let recording = loader.recording();
                let session = match (claimant, tokens) {
                    (Some(claimant), _) => {
                        Box::pin(self.by_claim(&recording, sign_in, &claimant)).await?
                    }
                    (None, Some(tokens)) => {
                        Box::pin(self.by_token(&recording, tokens, token, digest)).await?
                    }
                    (None, None) => None,
                };
                let session = session.ok_or(REFUSED)?;
                self.sessions.keep(&recording, digest, session.clone(), session.viewer.bytes());
                session
            }
        };
        if session.expires > Timestamp::now() { Ok(session.viewer) } else { Err(REFUSED) }
    }

    async fn by_claim(
        &self,
        loader: &Loader,
        sign_in: &SignIn,
        claimant: &Viewer,
    ) -> Result<Option<Session>> {
        let named = sign_in.claim.and_then(|(place, column)| {
            Some((column, column.ty.part_for_claim(&claimant.claim_text(place)?)?))
        });
        let Some((column, value)) = named else { return Ok(None) };
        let viewer = find_viewer(self.model, loader, claimant, column, value).await?;
        Ok(viewer.map(|viewer| Session { viewer, expires: Timestamp::MAX }))
    }

    async fn by_token(
        &self,
        loader: &Loader,
        tokens: &Tokens,
        token: &[u8],
        digest: TokenDigest,
    ) -> Result<Option<Session>> {
        let Some(stored) = stored_form(tokens, token, digest) else { return Ok(None) };
        let Tokens { table, user, .. } = *tokens;
        let (holder_column, expiry) =
            (table.exact_column(user), tokens.expires.map(|it| table.shown_column(it).desc()));
        let is_it = Predicate::all(
            [table.exact_column(tokens.column).equals(stored)]
                .into_iter()
                .chain(tokens.shown.predicates()),
        );
        let query = Query::new([holder_column.asc()]).order_by(expiry).filter(is_it).indexed();
        let held_by = async |holder: Part| {
            let rows = loader
                .first_values(query.clone().filter(holder_column.equals(holder.clone())), 1)
                .await?;
            Ok::<_, Error>(rows.into_iter().next().map(|row| (holder, row)))
        };

        let mut found = None;
        if let Some(holder) = self.holders.get(&digest) {
            found = held_by(holder).await?;
        }
        if found.is_none() {
            // The search is left out of the session's reads, for it is only a hint too.
            let rows = loader.unrecorded().first_values(query.clone(), 1).await?;
            let Some(holder) = rows.concat().pop().and_then(Part::of) else { return Ok(None) };
            self.holders.insert(digest, holder.clone());
            found = held_by(holder).await?;
        }
        let Some((holder, row)) = found else { return Ok(None) };
        let expires = tokens
            .expires
            .zip(row.first())
            .map_or(Some(Timestamp::MAX), |(column, value)| moment(column, value));
        let Some((expires, key)) = expires.zip(tokens.user_key.ty.adopt(holder)) else {
            return Ok(None);
        };
        let nobody = Viewer::with_claims(self.model, &serde_json::Map::new());
        let viewer = find_viewer(self.model, loader, &nobody, tokens.user_key, key).await?;
        Ok(viewer.map(|viewer| Session { viewer, expires }))
    }
}

/// The viewer who has `value` in a unique column, if they may sign in. They get the claims of `claimant`.
pub async fn find_viewer(
    model: &Model,
    loader: &Loader,
    claimant: &Viewer,
    column: &'static Column,
    value: Part,
) -> Result<Option<Viewer>> {
    let Some(SignIn { table, shown, filter, .. }) = &model.sign_in else { return Ok(None) };
    let (used, may_sign_in) =
        (&model.uses.viewer_columns, bind(model, loader, Some(claimant), filter).await?);
    let query = Query::new(table.key().into_iter().map(|it| table.declared_column(it).asc()))
        .order_by(used.iter().map(|it| table.shown_column(it).asc()))
        .filter(table.exact_column(column).equals(value))
        .filter(Predicate::all(shown.predicates().chain([may_sign_in])));
    let Some(mut values) = loader.first_values(query.indexed(), 1).await?.pop() else {
        return Ok(None);
    };
    let key = values.split_off(used.len()).into_iter().map(Part::of).collect::<Option<_>>();
    let columns = used.iter().zip(&values).map(|(column, value)| public_text(column, value));
    Ok(key.map(|key| claimant.with_row(key, columns.collect())))
}

/// `None` if the column cannot hold it.
fn stored_form(
    Tokens { column, is_hashed, .. }: &Tokens,
    token: &[u8],
    digest: TokenDigest,
) -> Option<Part> {
    let token = str::from_utf8(token).ok().filter(|it| (1..=LONGEST_TOKEN).contains(&it.len()))?;
    column.ty.part_for_claim(&match is_hashed {
        true if column.ty.scalar == types::Scalar::Base64 => BASE64_STANDARD.encode(digest),
        true => hex::encode(digest),
        false => token.to_owned(),
    })
}

fn public_text(column: &Column, value: &Scalar) -> Option<String> {
    if let Scalar::Text(text) = value { column.ty.public_text(text.clone()) } else { None }
}

/// Null is never, and a time with no zone is in UTC. `None` if it is no time.
fn moment(column: &Column, value: &Scalar) -> Option<Timestamp> {
    if *value == Scalar::Null {
        return Some(Timestamp::MAX);
    }
    let text = public_text(column, value)?;
    match text.parse::<i64>() {
        Ok(seconds @ ..=MOST_SECONDS) => Timestamp::from_second(seconds).ok(),
        Ok(milliseconds) => Timestamp::from_millisecond(milliseconds).ok(),
        // The last day that a database can hold is past the last moment that the clock can.
        Err(_) if text == "infinity" || text.starts_with("9999-") => Some(Timestamp::MAX),
        Err(_) => text
            .parse()
            .ok()
            .or_else(|| TimeZone::UTC.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok()),
    }
}
