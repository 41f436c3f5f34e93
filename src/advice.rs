//! Writes flags as they would be typed, for the messages that advise a command.

use std::{env, sync::LazyLock};

use heck::ToShoutySnakeCase;
use regex::Regex;

/// With a space in front. A password is never repeated: its variable stands for it, or else a word.
pub fn flag(name: &str, value: &str) -> String {
    static PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(://[^:/@]*:).+(@)|(password=)[^&]+").expect("a pattern")
    });
    let variable = format!("FRESHET_{}", name.to_shouty_snake_case());
    let without_password = PASSWORD.replace_all(value, "${1}${3}PASSWORD${2}");
    if without_password != value && env::var(&variable).is_ok_and(|it| it == value) {
        return format!(" --{name} \"${variable}\"");
    }
    // No argument can hold a NUL, which is all that cannot be quoted.
    format!(" --{name} {}", shlex::try_quote(&without_password).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_flag_can_be_pasted_and_shows_no_password() {
        for (value, expected) in [
            ("postgres://db/shop", " --url postgres://db/shop"),
            ("my shop.db", " --url 'my shop.db'"),
            ("mysql://ada:p@ss@db:3306/shop", " --url mysql://ada:PASSWORD@db:3306/shop"),
            (
                "postgres://db/shop?password=x&user=ada",
                " --url 'postgres://db/shop?password=PASSWORD&user=ada'",
            ),
        ] {
            assert_eq!(super::flag("url", value), expected);
        }
    }
}
