//! How a binary log holds a column's values. Only MySQL has one.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BinlogEncoding {
    /// A negative number may come as the positive one that has the same bits.
    Signed {
        bits: u32,
    },
    /// The log need not say that it is, so it may come as a negative number of this many bits.
    Unsigned {
        bits: u32,
        is_padded: bool,
    },
    /// The log has 1900 for the year 0.
    Year,
    Decimal,
    Utf8,
    /// In a character set that agrees with ASCII.
    Ascii,
    /// The log leaves out the zeros that fill it to this width.
    Bytes {
        width: usize,
    },
    Uuid,
    Date,
    DateTime,
    Timestamp,
    Unknown,
}
