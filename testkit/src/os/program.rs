//! Finding the servers' programs.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The program that `variable` names, if it is set.
pub(crate) fn chosen_by(variable: &str) -> Option<PathBuf> {
    let name = env::var_os(variable).filter(|name| !name.is_empty())?;
    let program = which::which(&name)
        .unwrap_or_else(|_| panic!("{variable} names {name:?}, which is not a program"));
    Some(program)
}

/// Finds `name` on `PATH` or where Debian keeps servers, or else asks for `package`.
pub(crate) fn find(name: &str, package: &str) -> PathBuf {
    find_from(name, &format!("`apt install {package}`"))
}

/// The same for a program that Debian lacks. `source` says how to get it.
pub(crate) fn find_from(name: &str, source: &str) -> PathBuf {
    which::which(name)
        .ok()
        .or_else(|| server_folders().map(|folder| folder.join(name)).find(|path| path.is_file()))
        .unwrap_or_else(|| panic!("the tests need `{name}` on PATH: install it, as by {source}"))
}

/// Like [`find`], but prefers the copy that was installed with `companion`.
pub(crate) fn find_beside(companion: &Path, name: &str, package: &str) -> PathBuf {
    fs::canonicalize(companion)
        .ok()
        .map(|path| path.with_file_name(name))
        .filter(|path| path.is_file())
        .unwrap_or_else(|| find(name, package))
}

fn server_folders() -> impl Iterator<Item = PathBuf> {
    let newest_postgres = fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .filter_map(|entry| Some(entry.ok()?.path().join("bin")))
        .filter(|folder| folder.join("postgres").is_file())
        .max();
    newest_postgres.into_iter().chain(["/usr/sbin".into()])
}
