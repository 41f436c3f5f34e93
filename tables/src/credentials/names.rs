//! What the names of tables and columns say of their contents. Each pattern is matched in snake case.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    names::words,
    structure::{Column, Table},
    types::Scalar,
};

pub struct Pattern(LazyLock<Regex>);

macro_rules! pattern {
    ($($alternative:literal),+) => {
        Pattern(LazyLock::new(|| Regex::new(&[$($alternative),+].join("|")).expect("a pattern")))
    };
}

static CREDENTIAL_TABLE: Pattern = pattern!(
    "(token|session|credential|secret|password|passkey|nonce|(api|access|private|signing)_?key)s?(_|$)",
    r"(^|_)(oauth\d?|t?otps?|mfa|2fa|two_factor|webauthn|jwks|magic_links?|verifications?)(_|$)"
);
static SETTINGS_TABLE: Pattern = pattern!(
    "(settings?|options?|config|configs|configurations?|meta|preferences?|variables?)(_|$)"
);

static CREDENTIAL_TEXT: Pattern = pattern!(
    "passw(or)?d|passphrase|passcode|credential|encrypted|(secret|token)s?(_|$)",
    "(api|private|access|session|signing|activation|auth|licen[cs]e|reset|encryption|master|stream)_?keys?(_|$)",
    "(^|_)(pwd|pw|salt|t?otp|jwt|cookies?|bearer|dsn|sess|ssn|cvv|cvc|card_number)(_|$)",
    "(^|_)(pass|pass_hash|pin|session_?(id|data)|security_stamp|connection_string|webhook_url)$",
    "(^|_)(recovery|backup|reset|auth|authorization|verification|confirmation|activation|access|invite)_codes?(_|$)",
    "^code_(challenge|verifier)$"
);
/// Fewer, since `max_tokens` and `session_id` are harmless as integers.
static CREDENTIAL_NUMBER: Pattern = pattern!(
    "(^|_)(password|passcode|pin|t?otp|ssn|cvv|cvc|card_number|secret|token)$",
    "(^|_)(recovery|backup|reset|auth|verification|confirmation|activation|access)_code$"
);

pub static KEY: Pattern = pattern!("^(key|hash|digest|nonce)$");
static IDENTIFIER: Pattern = pattern!("(^|_)(ids?|[ugc]?uid|guid|ulid|oid|ref|by|slug|sku)$");
static CHECKSUM: Pattern = pattern!(
    r"(^|_)(sha\d*|md5|checksum|etag|commit|revision|fingerprint|blurhash|(content|file|image)_hash)(_|$)"
);
static NAME: Pattern = pattern!("(^|_)(key|name|var)$");
static VALUE: Pattern = pattern!("(^|_)(value|val)$");

impl Pattern {
    fn fits(&self, name: &str) -> bool {
        self.0.is_match(&words(name))
    }
}

/// A table of nothing but numbers, such as a conference's `session_speakers`, is not.
pub fn is_of_credentials(table: &Table) -> bool {
    CREDENTIAL_TABLE.fits(&table.name) && table.columns.iter().any(Column::holds_text)
}

pub fn is_of_settings(table: &Table) -> bool {
    SETTINGS_TABLE.fits(&table.name)
}

pub fn is_credential(column: &Column) -> bool {
    match column.ty.scalar {
        Scalar::Int | Scalar::BigInt | Scalar::Decimal => CREDENTIAL_NUMBER.fits(&column.name),
        _ => column.holds_text() && CREDENTIAL_TEXT.fits(&column.name),
    }
}

/// For the name of a setting, or of a member in JSON. Prose, which has spaces, is neither.
pub fn is_setting_for_credential(name: &str) -> bool {
    !name.contains(' ') && CREDENTIAL_TEXT.fits(name)
}

/// The two columns of a table that keeps named values, as WordPress's `wp_usermeta` does.
pub fn name_and_value(table: &Table) -> Option<(&Column, &Column)> {
    let find =
        |name: &Pattern| table.columns.iter().find(|it| it.holds_text() && name.fits(&it.name));
    find(&NAME).zip(find(&VALUE))
}

pub fn purpose(table: &Table, column: &Column) -> Purpose {
    match &column.name {
        name if table.refers_by(column) || CHECKSUM.fits(name) => Purpose::Reference,
        name if KEY.fits(name) => Purpose::Key,
        name if IDENTIFIER.fits(name) => Purpose::Identifier,
        _ => Purpose::Unknown,
    }
}

/// What a column's name and keys say that it is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// A foreign key or a checksum, which may well look random.
    Reference,
    /// It may look random too, but is short.
    Identifier,
    /// Called just `key` or the like, which only its values can explain.
    Key,
    Unknown,
}
