//! How a column that has no entity travels between SQL and the cache.

/// How a column of any type travels as an integer or as text. Each template is SQL, with `{}` for its operand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ColumnCodec {
    /// Gives a value's one form, whatever the session's settings. Changes are reported in it too.
    pub read: String,
    /// Turns that form back into what the column compares with.
    pub bound: String,
    /// Does that for a test of equality, if `bound` would go wrong there after a migration.
    pub matched: Option<String>,
    /// Goes around the column in a [`Test`](super::Test), if its values do not compare as they are stored.
    pub compared: Option<String>,
    /// Whether the form is an integer, and not text.
    pub is_integer: bool,
    /// How the forms relate to the database's order.
    pub sorting: Sorting,
    /// Whether the database puts null after every value in an ascending order.
    pub has_nulls_last: bool,
    /// What it takes to be equal.
    pub equality: Equality,
}

/// How a column's forms relate to the order that the database gives its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sorting {
    /// They are in that order, as integers or as bytes.
    Plain,
    /// They are days or times in ISO 8601, perhaps `BC` or infinite.
    Time,
    /// They are decimals with no needless zero, perhaps infinite or `NaN`.
    Decimal,
    /// They are binary fractions, which only the database orders.
    Float,
    /// Only the database knows, as with text in a collation.
    Unknown,
}

/// How a column is compared with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Equality {
    /// Equal values have one form.
    Exact,
    /// The database equates different forms, such as `a` and `A`, and so shall its queries.
    Loose,
    /// The database equates different forms, and its queries must not.
    Strict,
}

impl ColumnCodec {
    /// Fills in an operand.
    pub fn apply(template: &str, operand: &str) -> String {
        template.replace("{}", operand)
    }
}
