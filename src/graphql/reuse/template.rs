//! JSON with holes for the viewer's flags.

use std::sync::Arc;

use async_graphql::{ServerError, Value};
use bytes::Bytes;
use freshet_cache::Loader;
use parking_lot::Mutex;
use serde::Serialize;

use super::Flag;
use crate::{error::Result, graphql::Api};

const FALSE: &[u8] = b"false";

/// The JSON that a viewer gets if all their flags are false, and where those flags are.
pub struct Template {
    json: Bytes,
    holes: Box<[(usize, Flag)]>,
}

/// What a resolver can put in the response in place of a value.
pub enum Piece {
    Flag(Flag),
    Part(Arc<Template>),
}

/// The pieces of one response. In async-graphql's result each is a `Binary` that holds its index, a
/// kind of value that this schema does not otherwise have.
#[derive(Default)]
pub struct Assembly(Mutex<Vec<Piece>>);

impl Assembly {
    pub fn defer(&self, piece: Piece) -> Value {
        let mut pieces = self.0.lock();
        pieces.push(piece);
        Value::Binary(Bytes::copy_from_slice(&(pieces.len() - 1).to_ne_bytes()))
    }

    fn index(deferred: &[u8]) -> usize {
        deferred.first_chunk().map_or(0, |index| usize::from_ne_bytes(*index))
    }
}

impl Template {
    pub fn of_value(value: &Value, assembly: &Assembly) -> Self {
        let pieces = assembly.0.lock();
        let mut writer = Writer::new(&pieces);
        writer.value(value);
        writer.finish()
    }

    /// A whole response. It has no `data` if the request was refused before it ran.
    pub fn of_response(
        data: Option<&Value>,
        errors: &[ServerError],
        assembly: Option<&Assembly>,
    ) -> Self {
        let pieces = assembly.map(|assembly| assembly.0.lock());
        let mut writer = Writer::new(pieces.as_deref().map_or(&[], Vec::as_slice));
        writer.json.push(b'{');
        if let Some(data) = data {
            writer.json.extend_from_slice(b"\"data\":");
            writer.value(data);
        }
        if !errors.is_empty() {
            writer.json.extend_from_slice(if data.is_some() {
                b",\"errors\":"
            } else {
                b"\"errors\":"
            });
            writer.serialise(errors);
        }
        writer.json.push(b'}');
        writer.finish()
    }

    pub fn size(&self) -> usize {
        self.json.len() + size_of_val(&*self.holes)
    }

    pub fn for_anonymous(&self) -> Bytes {
        self.json.clone()
    }

    /// Copies nothing unless one of the viewer's flags is true.
    pub async fn fill(&self, api: &Api, loader: &Loader, viewer_id: Option<i64>) -> Result<Bytes> {
        let Some(viewer_id) = viewer_id.filter(|_| !self.holes.is_empty()) else {
            return Ok(self.for_anonymous());
        };
        let answers =
            Flag::answer_all(self.holes.iter().map(|(_, flag)| *flag), api, loader, viewer_id)
                .await?;
        if !answers.contains(&true) {
            return Ok(self.for_anonymous());
        }
        let (mut json, mut copied) = (Vec::with_capacity(self.json.len()), 0);
        for ((offset, _), _) in self.holes.iter().zip(answers).filter(|(_, answer)| *answer) {
            json.extend_from_slice(&self.json[copied..*offset]);
            json.extend_from_slice(b"true");
            copied = offset + FALSE.len();
        }
        json.extend_from_slice(&self.json[copied..]);
        Ok(json.into())
    }
}

struct Writer<'a> {
    pieces: &'a [Piece],
    json: Vec<u8>,
    holes: Vec<(usize, Flag)>,
}

impl<'a> Writer<'a> {
    fn new(pieces: &'a [Piece]) -> Self {
        Self { pieces, json: Vec::with_capacity(1024), holes: Vec::new() }
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::List(items) => self.sequence(*b"[]", items, Self::value),
            Value::Object(fields) => self.sequence(*b"{}", fields, |writer, (name, value)| {
                // A GraphQL name has nothing to escape.
                writer.json.push(b'"');
                writer.json.extend_from_slice(name.as_bytes());
                writer.json.extend_from_slice(b"\":");
                writer.value(value);
            }),
            Value::Binary(index) => match &self.pieces[Assembly::index(index)] {
                Piece::Flag(flag) => {
                    self.holes.push((self.json.len(), *flag));
                    self.json.extend_from_slice(FALSE);
                }
                Piece::Part(part) => {
                    self.holes.extend(
                        part.holes.iter().map(|(offset, flag)| (self.json.len() + offset, *flag)),
                    );
                    self.json.extend_from_slice(&part.json);
                }
            },
            scalar => self.serialise(scalar),
        }
    }

    fn sequence<T>(
        &mut self,
        [open, close]: [u8; 2],
        items: impl IntoIterator<Item = T>,
        write: impl Fn(&mut Self, T),
    ) {
        self.json.push(open);
        for (at, item) in items.into_iter().enumerate() {
            if at > 0 {
                self.json.push(b',');
            }
            write(self, item);
        }
        self.json.push(close);
    }

    fn serialise(&mut self, value: &(impl Serialize + ?Sized)) {
        serde_json::to_writer(&mut self.json, value)
            .expect("scalars and errors are JSON, and a vector takes any write");
    }

    /// Gives back spare capacity, since a memo counts only the length.
    fn finish(self) -> Template {
        Template { json: self.json.into_boxed_slice().into(), holes: self.holes.into() }
    }
}
