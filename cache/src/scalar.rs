//! The column values that keys and positions are made of.

use chrono::{DateTime, NaiveDate, NaiveDateTime, Utc};
use rust_decimal::Decimal;
use sea_orm::{ColumnType, Value};
use smallvec::SmallVec;
use uuid::Uuid;

/// Those of a key or a position, which mostly need no allocation.
pub type Values = SmallVec<[Scalar; 3]>;

/// The type of a column. The numbers are stored in cursors, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Int = 1,
    Text = 2,
    Uuid = 3,
    Bool = 4,
    Decimal = 5,
    Double = 6,
    Date = 7,
    DateTime = 8,
    Instant = 9,
}

/// A value as the cache has read it.
#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    /// No value.
    Null,
    /// Any integer that 64 bits hold.
    Int(i64),
    /// Text. On SQLite, days and times come as the text that it keeps.
    Text(String),
    /// A UUID.
    Uuid(Uuid),
    /// True or false.
    Bool(bool),
    /// A decimal number.
    Decimal(Decimal),
    /// A binary fraction.
    Double(f64),
    /// A day.
    Date(NaiveDate),
    /// A day and a time in no zone.
    DateTime(NaiveDateTime),
    /// A moment.
    Instant(DateTime<Utc>),
}

impl Kind {
    /// `None` for a type that has no order which Redis and every database share.
    pub(crate) fn of(column: &ColumnType) -> Option<Self> {
        use ColumnType as T;
        Some(match column {
            T::TinyInteger | T::SmallInteger | T::Integer | T::BigInteger => Self::Int,
            T::TinyUnsigned | T::SmallUnsigned | T::Unsigned => Self::Int,
            T::Char(_) | T::String(_) | T::Text | T::Enum { .. } => Self::Text,
            T::Uuid => Self::Uuid,
            T::Boolean => Self::Bool,
            T::Decimal(_) => Self::Decimal,
            T::Double => Self::Double,
            T::Date => Self::Date,
            T::DateTime | T::Timestamp => Self::DateTime,
            T::TimestampWithTimeZone => Self::Instant,
            _ => return None,
        })
    }
}

impl Scalar {
    pub(crate) fn kind(&self) -> Option<Kind> {
        Some(match self {
            Self::Null => return None,
            Self::Int(_) => Kind::Int,
            Self::Text(_) => Kind::Text,
            Self::Uuid(_) => Kind::Uuid,
            Self::Bool(_) => Kind::Bool,
            Self::Decimal(_) => Kind::Decimal,
            Self::Double(_) => Kind::Double,
            Self::Date(_) => Kind::Date,
            Self::DateTime(_) => Kind::DateTime,
            Self::Instant(_) => Kind::Instant,
        })
    }

    /// `None` for null, and for a type that is no key's.
    pub(crate) fn of(value: &Value) -> Option<Self> {
        Some(match value {
            Value::SmallInt(number) => Self::Int((*number)?.into()),
            Value::Int(number) => Self::Int((*number)?.into()),
            Value::Unsigned(number) => Self::Int((*number)?.into()),
            Value::BigInt(number) => Self::Int((*number)?),
            Value::String(text) => Self::Text(text.clone()?),
            Value::Uuid(id) => Self::Uuid((*id)?),
            Value::Bool(flag) => Self::Bool((*flag)?),
            _ => return None,
        })
    }

    /// Reads a key's value as a source of changes gives it.
    pub(crate) fn from_logged(value: &serde_json::Value, kind: Kind) -> Option<Self> {
        match kind {
            _ if value.is_null() => Some(Self::Null),
            Kind::Int => value.as_i64().or_else(|| value.as_str()?.parse().ok()).map(Self::Int),
            Kind::Text => value.as_str().map(|text| Self::Text(text.to_owned())),
            Kind::Uuid => value.as_str()?.parse().ok().map(Self::Uuid),
            Kind::Bool => value.as_i64().map(|flag| Self::Bool(flag != 0)),
            _ => None,
        }
    }

    pub(crate) fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::BigInt(None),
            Self::Int(value) => (*value).into(),
            Self::Text(value) => value.clone().into(),
            Self::Uuid(value) => (*value).into(),
            Self::Bool(value) => (*value).into(),
            Self::Decimal(value) => (*value).into(),
            Self::Double(value) => (*value).into(),
            Self::Date(value) => (*value).into(),
            Self::DateTime(value) => (*value).into(),
            Self::Instant(value) => (*value).into(),
        }
    }
}
