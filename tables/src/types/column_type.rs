//! How one type of column is read, and what it can be used for.

use freshet_cache::{
    guest::Part,
    query::{ColumnCodec, Equality, Sorting},
};

use super::{
    binlog_encoding::BinlogEncoding, field_type::FieldType, key_format::KeyFormat,
    notation::Notation, scalar::Scalar, storage::Storage,
};

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnType {
    pub scalar: Scalar,
    pub is_list: bool,
    /// The column can hold what its scalar cannot.
    pub may_not_fit: bool,
    /// SQL that gives the text for `scalar`, with `{}` for the column.
    pub shown: String,
    pub codec: ColumnCodec,
    pub is_ordered: bool,
    /// SQL that goes around both sides of a client's comparison, if the column's own values do not compare.
    pub compared: Option<&'static str>,
    /// An enum's values.
    pub labels: Vec<String>,
    /// `None` if it can be no key or filter.
    pub form: Option<KeyFormat>,
    pub notation: Notation,
    pub stored: BinlogEncoding,
    pub storage: Storage,
}

impl ColumnType {
    /// One that can be shown, and nothing more.
    pub fn shown_as(scalar: Scalar, shown: &str) -> Self {
        let codec = ColumnCodec {
            read: shown.to_owned(),
            bound: "{}".to_owned(),
            matched: None,
            is_integer: false,
            compared: None,
            sorting: Sorting::Unknown,
            has_nulls_last: false,
            equality: Equality::Exact,
        };
        Self {
            scalar,
            is_list: false,
            may_not_fit: scalar == Scalar::Json,
            shown: shown.to_owned(),
            codec,
            is_ordered: false,
            compared: None,
            labels: Vec::new(),
            form: None,
            notation: Notation::of(scalar),
            stored: BinlogEncoding::Unknown,
            storage: Storage::default(),
        }
    }

    /// For a column that is gone. It may be named wherever a column may, and the database then refuses that.
    pub fn lost(FieldType { scalar, is_list, .. }: FieldType) -> Self {
        Self { is_list, ..Self::shown_as(scalar, "{}").keyed(KeyFormat::Text, "{}") }
    }

    /// It can order a list. `bound` turns its text back into a value.
    pub fn ordered(mut self, bound: &str) -> Self {
        (self.is_ordered, self.codec.bound) = (true, bound.to_owned());
        self
    }

    /// It can be a key or a filter too.
    pub fn keyed(self, form: KeyFormat, bound: &str) -> Self {
        Self { form: Some(form), ..self.ordered(bound) }
    }

    /// For a type whose shown text is not its one form.
    pub fn read_as(mut self, read: &str) -> Self {
        self.codec.read = read.to_owned();
        self
    }

    pub fn read_as_integer(mut self, read: &str) -> Self {
        self.codec.is_integer = true;
        self.read_as(read).keeping_order(true)
    }

    pub fn keeping_order(self, keeps_order: bool) -> Self {
        self.sorted_as(if keeps_order { Sorting::Plain } else { Sorting::Unknown })
    }

    pub fn sorted_as(mut self, sorting: Sorting) -> Self {
        self.codec.sorting = sorting;
        self
    }

    pub fn loose(mut self, is_loose: bool) -> Self {
        if is_loose {
            self.codec.equality = Equality::Loose;
        }
        self
    }

    pub fn uncertain(self) -> Self {
        Self { may_not_fit: true, ..self }
    }

    pub fn written_in(self, notation: Notation) -> Self {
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

    /// Whether the database equates some texts that differ.
    pub fn is_loose(&self) -> bool {
        self.codec.equality == Equality::Loose
    }

    /// Whether it holds text that can be searched, and not an enum's labels or the text of some other type.
    pub fn is_text(&self) -> bool {
        self.scalar == Scalar::String
            && self.labels.is_empty()
            && matches!(self.form, Some(KeyFormat::Text | KeyFormat::Trimmed))
    }

    pub fn is_number(&self) -> bool {
        matches!(self.scalar, Scalar::Int | Scalar::BigInt | Scalar::Decimal | Scalar::Float)
    }

    /// Whether every database has `MIN` and `MAX` for it.
    pub fn has_extremes(&self) -> bool {
        use Scalar::{Date, DateTime, LocalDateTime, Time};
        self.is_number()
            || self.is_text()
            || matches!(self.scalar, Date | Time | LocalDateTime | DateTime)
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
        match (part, self.codec.is_integer) {
            (Part::Text(text), true) => text.parse().ok().map(Part::Integer),
            (Part::Integer(number), false) => Some(Part::Text(number.to_string())),
            (part, _) => Some(part),
        }
    }
}

impl FieldType {
    /// A field whose value may not fit is nullable, so that its error is its own.
    pub fn showing(column: &ColumnType, is_nullable: bool, scalar: Scalar) -> Self {
        let holds_any = matches!(scalar, Scalar::String | Scalar::Decimal) && !column.is_list;
        let may_not_fit = !holds_any && (column.may_not_fit || scalar != column.scalar);
        Self { scalar, is_list: column.is_list, is_nullable: is_nullable || may_not_fit }
    }
}
