//! Checks of a declaration, each of which passes or says what to correct.

use crate::{Key, query::Column};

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

pub(crate) fn check_key<'a, K: Key>(
    role: &str,
    columns: impl IntoIterator<Item = &'a Column>,
) -> Result<(), String> {
    let columns: Vec<_> = columns.into_iter().collect();
    ensure(columns.iter().map(|column| column.kind).eq(K::kinds().into_iter().map(Some)), || {
        let names: Vec<_> = columns.iter().map(ToString::to_string).collect();
        format!(
            "its {role} type `{}` does not match the columns [{}]; give it one integer, String, Uuid or bool for each",
            std::any::type_name::<K>(),
            names.join(", ")
        )
    })
}
