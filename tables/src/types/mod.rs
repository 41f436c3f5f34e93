//! How each type of column is read, shown and used as a key.
//!
//! Every value leaves the database as text, which must not depend on any setting of the database or the
//! role. `notation` reads that text, `scalar` turns it into JSON, and `key_format` into a key. `operand` reads what a client
//! compares a column with, and `storage` what it writes. Each database's own module says which `column_type` each of its types is.

mod binlog_encoding;
mod column_type;
mod field_type;
mod key_format;
mod notation;
mod operand;
mod operator;
mod scalar;
mod storage;

pub use binlog_encoding::BinlogEncoding;
pub use column_type::ColumnType;
pub use field_type::FieldType;
pub use key_format::KeyFormat;
pub use notation::Notation;
pub use operator::Operator;
pub use scalar::Scalar;
pub use storage::{Capacity, Storage};
