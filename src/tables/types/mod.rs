//! How each type of column is read, shown and used as a key.
//!
//! Every value leaves the database as text, which must not depend on any setting of the database or the
//! role. `notation` reads that text, `scalar` turns it into JSON, and `form` into a key. `stored` makes the same key
//! of a value in MySQL's binary log. There is a module for each database's types.

mod field_type;
mod form;
pub mod mysql;
mod notation;
pub mod postgres;
mod scalar;
pub mod sqlite;
mod stored;

use freshet_cache::runtime::{Equality, Part, Spelling};

pub use field_type::FieldType;
use form::Form;
use notation::Notation;
pub use scalar::Scalar;
pub use stored::Stored;

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnType {
    pub scalar: Scalar,
    pub is_list: bool,
    /// The column can hold what its scalar cannot.
    pub may_not_fit: bool,
    /// SQL that gives the text for `scalar`, with `{}` for the column.
    pub shown: String,
    pub spelling: Spelling,
    pub is_ordered: bool,
    /// An enum's values.
    pub labels: Vec<String>,
    /// `None` if it can be no key or filter.
    form: Option<Form>,
    notation: Notation,
    pub stored: Stored,
}

impl ColumnType {
    /// One that can be shown, and nothing more.
    fn shown_as(scalar: Scalar, shown: &str) -> Self {
        let spelling = Spelling {
            read: shown.to_owned(),
            bound: "{}".to_owned(),
            matched: None,
            is_integer: false,
            keeps_order: false,
            equality: Equality::Exact,
        };
        Self {
            scalar,
            is_list: false,
            may_not_fit: scalar == Scalar::Json,
            shown: shown.to_owned(),
            spelling,
            is_ordered: false,
            labels: Vec::new(),
            form: None,
            notation: Notation::of(scalar),
            stored: Stored::Unknown,
        }
    }

    /// For a column that is gone. It may be named wherever a column may, and the database then refuses that.
    pub fn lost(FieldType { scalar, is_list, .. }: FieldType) -> Self {
        Self { is_list, ..Self::shown_as(scalar, "{}").keyed(Form::Text, "{}") }
    }

    /// It can order a list. `bound` turns its text back into a value.
    fn ordered(mut self, bound: &str) -> Self {
        (self.is_ordered, self.spelling.bound) = (true, bound.to_owned());
        self
    }

    /// It can be a key or a filter too.
    fn keyed(self, form: Form, bound: &str) -> Self {
        Self { form: Some(form), ..self.ordered(bound) }
    }

    /// For a type whose shown text is not its one form.
    fn read_as(mut self, read: &str) -> Self {
        self.spelling.read = read.to_owned();
        self
    }

    fn read_as_integer(mut self, read: &str) -> Self {
        self.spelling.is_integer = true;
        self.read_as(read).keeping_order(true)
    }

    fn keeping_order(mut self, keeps_order: bool) -> Self {
        self.spelling.keeps_order = keeps_order;
        self
    }

    fn loose(mut self, is_loose: bool) -> Self {
        if is_loose {
            self.spelling.equality = Equality::Loose;
        }
        self
    }

    fn uncertain(self) -> Self {
        Self { may_not_fit: true, ..self }
    }

    fn written_in(self, notation: Notation) -> Self {
        Self { notation, ..self }
    }

    /// A value, or an item of an array, as a client sees and sends it. `text` is what `shown` has given.
    /// `None` if that is no value of this type.
    pub fn public_text(&self, text: String) -> Option<String> {
        self.notation.public_text(text)
    }

    pub fn is_key(&self) -> bool {
        self.form.is_some()
    }

    /// The key for a value as a client sees it. `None` if the column cannot hold that, which matters: a
    /// value that the database refuses would fail the statement that it shares with other requests.
    pub fn part(&self, text: &str) -> Option<Part> {
        self.adopt(Part::Text(self.form?.canonical(text, &self.labels)?))
    }

    /// A [`part`](Self::part) for an argument. The error says what the argument should have been.
    pub fn part_for_argument(&self, text: &str) -> Result<Option<Part>, &'static str> {
        match self.part(text) {
            None => self.form.and_then(|it| it.expected_in_place_of(text)).map_or(Ok(None), Err),
            part => Ok(part),
        }
    }

    /// A [`part`](Self::part) for a token's claim. To its issuer, `7` and `007` are different users.
    pub fn part_for_claim(&self, text: &str) -> Option<Part> {
        self.part(text).filter(|_| self.form.is_some_and(|it| it.is_usual_spelling(text)))
    }

    /// The key for the same value in a column that refers to this one.
    pub fn adopt(&self, part: Part) -> Option<Part> {
        match (part, self.spelling.is_integer) {
            (Part::Text(text), true) => text.parse().ok().map(Part::Integer),
            (Part::Integer(number), false) => Some(Part::Text(number.to_string())),
            (part, _) => Some(part),
        }
    }
}
