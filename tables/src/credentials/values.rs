//! Recognises hashes of passwords, keys and random tokens by their looks.

use std::{ops::RangeInclusive, sync::LazyLock};

use regex::{Regex, RegexSet};
use sea_orm::prelude::Uuid;

use super::names::{Purpose, is_setting_for_credential};

/// From Devise's tokens to 128 bytes in hex.
const TOKEN_LENGTHS: RangeInclusive<usize> = 20..=256;
/// That of a UUID. The other ids that libraries generate are shorter.
const LONGEST_IDENTIFIER: usize = 36;

/// Each is of a whole value, so that an article about keys is none.
const HASHES: [&str; 5] = [
    // The modular crypt format, as of bcrypt, Argon2, phpass and WordPress.
    r"^\$[a-zA-Z0-9-]{1,16}\$\S{20,}$",
    // Django and Werkzeug.
    r"^(pbkdf2|argon2|bcrypt|scrypt|crypt|sha\d+|md5)\w*[$:]\S*\$\S{16,}$",
    // LDAP and Spring.
    r"^\{\w{3,16}\}\S{20,}$",
    // PostgreSQL and MySQL.
    r"^(SCRAM-SHA-\S{20,}|\*[0-9A-F]{40})$",
    // ASP.NET Identity.
    r"^AQAAAA[A-Za-z0-9+/=]{60,}$",
];
const KEYS: [&str; 4] = [
    r"^(Bearer )?eyJ[\w-]{8,}\.[\w.-]{16,}$",
    r"^\s*-----BEGIN [A-Z ]*PRIVATE KEY",
    r"^([sr]k[_-]|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|AIza)[\w-]*[0-9][\w-]{12,}$",
    // An address with a password in it.
    r"^[a-z][a-z0-9+]*://[^/:@\s]*:[^/@\s]+@\S+$",
];

/// Says what is wrong with a column that has these values, in words that follow its name.
pub fn recognise(texts: &[String], purpose: Purpose) -> Option<&'static str> {
    static HASH: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(HASHES).expect("patterns"));
    static KEY: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(KEYS).expect("patterns"));
    let is_token = |text: &&String| match purpose {
        Purpose::Reference => false,
        Purpose::Identifier => text.len() > LONGEST_IDENTIFIER && looks_random(text),
        Purpose::Key => looks_random(text) || Uuid::try_parse(text).is_ok(),
        Purpose::Unknown => {
            looks_random(text) && Uuid::try_parse(text).map_or(true, |_| !text.contains('-'))
        }
    };
    Some(match texts {
        [] if purpose == Purpose::Key => "may be a credential, and has no values to judge by",
        [] => return None,
        _ if texts.iter().any(|it| HASH.is_match(it)) => "holds hashes of passwords",
        _ if texts.iter().any(|it| KEY.is_match(it)) => "holds keys",
        _ if texts.iter().any(|it| has_credential_member(it)) => "holds credentials among its data",
        _ if texts.iter().filter(is_token).count() * 3 >= texts.len() => "holds random tokens",
        _ => return None,
    })
}

/// Random text turns between digits, small letters and capitals at every second or third character, and
/// `some_name_2` or `OrderLineCreated` much more rarely. Without digits it turns less, but has about as
/// many capitals as small letters.
fn looks_random(text: &str) -> bool {
    let is_of_token = |c: u8| c.is_ascii_alphanumeric() || b"+/=_-|".contains(&c);
    let is_turn = |pair: &&[u8]| match (pair[0], pair[1]) {
        (b'a'..=b'z', b'A'..=b'Z') => true,
        (b'0'..=b'9', letter) | (letter, b'0'..=b'9') => letter.is_ascii_alphabetic(),
        _ => false,
    };
    if !TOKEN_LENGTHS.contains(&text.len()) || !text.bytes().all(is_of_token) {
        return false;
    }
    let turns = text.as_bytes().windows(2).filter(is_turn).count();
    let is_common = |is: fn(&u8) -> bool| text.bytes().filter(is).count() * 10 >= text.len() * 3;
    let is_evenly_cased = is_common(u8::is_ascii_uppercase) && is_common(u8::is_ascii_lowercase);
    turns * 9 >= text.len() * if is_evenly_cased { 1 } else { 2 }
}

/// In JSON, or in what PHP has serialised.
fn has_credential_member(text: &str) -> bool {
    static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""([\w.-]{1,64})"(?:\s*:\s*|;s:\d+:)"[^"]"#).expect("a pattern")
    });
    let is_data = text.trim_start().starts_with(['{', '[']) || text.starts_with("a:");
    is_data && MEMBER.captures_iter(text).any(|member| is_setting_for_credential(&member[1]))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::{Purpose::*, recognise};

    #[test]
    fn a_few_random_tokens_of_any_usual_alphabet_are_recognised() {
        let (mut random, small) = (ChaCha8Rng::seed_from_u64(1), "abcdefghijklmnopqrstuvwxyz");
        let capital = small.to_uppercase();
        for (alphabet, length) in [
            ("0123456789abcdef".to_owned(), 32),
            (format!("{small}0123456789"), 32),
            (format!("{capital}234567"), 32),
            (format!("{small}{capital}"), 24),
            (format!("{small}{capital}0123456789-_"), 20),
        ] {
            let mut token = || -> String {
                let mut pick = || alphabet.as_bytes()[random.random_range(0..alphabet.len())];
                (0..length).map(|_| char::from(pick())).collect()
            };
            let tokens: Vec<_> = (0..12).map(|_| token()).collect();

            assert_eq!(recognise(&tokens, Unknown), Some("holds random tokens"), "{alphabet}");
            assert_eq!(recognise(&tokens, Identifier), None, "{alphabet}");
        }
    }

    #[test]
    fn one_hash_or_key_is_enough() {
        let rest = "a".repeat(40);
        for (text, expected) in [
            (format!("$2y$10${rest}"), "holds hashes of passwords"),
            (format!("$P$B{rest}"), "holds hashes of passwords"),
            (format!("$argon2id$v=19$m=19456,t=2,p=1$salt${rest}"), "holds hashes of passwords"),
            (format!("pbkdf2_sha256$870000$salt${rest}"), "holds hashes of passwords"),
            (format!("scrypt:32768:8:1$salt${rest}"), "holds hashes of passwords"),
            (format!("eyJhbGciOiJIUzI1NiJ9.{rest}.{rest}"), "holds keys"),
            ("postgres://shop:sesame@db/shop".to_owned(), "holds keys"),
            (r#"{"smtp": {"apiKey": "k"}}"#.to_owned(), "holds credentials among its data"),
            (r#"a:1:{s:8:"password";s:1:"k";}"#.to_owned(), "holds credentials among its data"),
        ] {
            let texts = ["plain", "words", "mostly", &text].map(str::to_owned);
            assert_eq!(recognise(&texts, Unknown), Some(expected), "{text}");
        }
    }

    #[test]
    fn ordinary_text_is_not() {
        for text in [
            "OrderLineItemWasCreated",
            "ten-reasons-to-brew-in-2024-part-2",
            "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
            "uploads/a8f3e2b1c9d0e1f2a3b4c5d6.jpg",
            "https://example.com:8080/@ada",
            "$5 for one, $9 for two of them",
            r#"Send {"password": "yours"} to sign in."#,
            r#"{"max_tokens": 100, "token": ""}"#,
        ] {
            assert_eq!(recognise(&[text.to_owned()], Unknown), None, "{text}");
        }
    }
}
