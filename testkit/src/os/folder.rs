//! Temporary folders.

use std::path::Path;

use tempfile::TempDir;

use super::watchdog::Watchdog;

/// A server that is still dying can write into its folder, so one attempt is not enough.
const REMOVE: &str = r#"for _ in 1 2 3 4 5; do sleep 1; rm -rf -- "$1" && break; done"#;

/// A folder that is removed when it is dropped or the test process ends.
#[derive(Debug)]
pub(crate) struct Folder {
    directory: TempDir,
    _watchdog: Watchdog,
}

impl Folder {
    pub(crate) fn new() -> Self {
        let directory = TempDir::with_prefix("freshet-test-").expect("a temporary folder");
        Self { _watchdog: Watchdog::arm(REMOVE, directory.path()), directory }
    }

    pub(crate) fn path(&self) -> &Path {
        self.directory.path()
    }
}
