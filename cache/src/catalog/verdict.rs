//! Checks of a declaration, each of which passes or says what to correct.

pub(super) fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}

pub(super) fn check_name(name: &str) -> Result<(), String> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    ensure(name.len() <= 30 && name.split('_').all(is_word), || {
        "use a name of up to 30 of a-z, 0-9 and single underscores".into()
    })
}
