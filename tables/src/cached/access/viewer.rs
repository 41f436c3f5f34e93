//! Who is calling.

use std::sync::Arc;

use freshet_cache::guest::Key;
use serde_json::{Map, Value};

use crate::model::Model;

/// All that the rules can know of a caller with a token. Those who agree in it see the same.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Viewer(Arc<Facts>);

#[derive(PartialEq, Eq, Hash)]
struct Facts {
    /// One for each claim that the model uses.
    claims: Box<[Option<Value>]>,
    /// That of the viewer's row. `None` without a `[viewer]`.
    key: Option<Key>,
    /// One for each of the viewer's columns that the model uses, as a client would see it.
    columns: Box<[Option<String>]>,
}

impl Viewer {
    /// Unless a claim has that very name, `a.b` is `b` inside `a`.
    pub fn with_claims(model: &Model, all: &Map<String, Value>) -> Self {
        let nested = |name: &str| {
            let mut path = name.split('.');
            let outermost = all.get(path.next()?)?;
            path.try_fold(outermost, |value, name| value.get(name))
        };
        let claims =
            model.uses.claims.iter().map(|name| all.get(name).or_else(|| nested(name)).cloned());
        Self(Arc::new(Facts { claims: claims.collect(), key: None, columns: Box::default() }))
    }

    pub fn with_row(&self, key: Key, columns: Box<[Option<String>]>) -> Self {
        Self(Arc::new(Facts { claims: self.0.claims.clone(), key: Some(key), columns }))
    }

    pub(super) fn claim(&self, place: usize) -> Option<&Value> {
        self.0.claims.get(place)?.as_ref()
    }

    /// `None` unless the claim is a string, a number or a Boolean.
    pub fn claim_text(&self, place: usize) -> Option<String> {
        text_of(self.claim(place)?)
    }

    pub fn key(&self) -> Option<&Key> {
        self.0.key.as_ref()
    }

    pub fn column(&self, place: usize) -> Option<&str> {
        self.0.columns.get(place)?.as_deref()
    }

    /// About what it holds on the heap.
    pub(super) fn bytes(&self) -> usize {
        let claims =
            self.0.claims.iter().flatten().map(|it| size_of::<Value>() + it.to_string().len());
        let columns = self.0.columns.iter().flatten().map(|it| size_of::<String>() + it.len());
        2 * size_of::<Facts>() + claims.chain(columns).sum::<usize>()
    }
}

/// That of a string, a number or a Boolean.
pub(super) fn text_of(claim: &Value) -> Option<String> {
    match claim {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(claim.to_string()),
        _ => None,
    }
}
