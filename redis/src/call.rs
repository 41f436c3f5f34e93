//! One command or script, ready to be sent.

use redis::{Cmd, Script, ToRedisArgs};

/// A command whose keys all have one hash tag.
pub struct Call {
    pub(crate) command: Cmd,
    pub(crate) first_key: Vec<u8>,
    pub(crate) script: Option<&'static str>,
}

impl Call {
    /// Starts a command whose first arguments are `keys`.
    pub fn command(name: &str, keys: &[impl AsRef<[u8]>]) -> Self {
        Self::with_keys(redis::cmd(name), keys, None)
    }

    /// Starts a call of a Lua script, which is loaded if the server lacks it. `hashed` is `source`.
    pub fn script(source: &'static str, hashed: &Script, keys: &[impl AsRef<[u8]>]) -> Self {
        let mut command = redis::cmd("EVALSHA");
        command.arg(hashed.get_hash()).arg(keys.len());
        Self::with_keys(command, keys, Some(source))
    }

    fn with_keys(
        mut command: Cmd,
        keys: &[impl AsRef<[u8]>],
        script: Option<&'static str>,
    ) -> Self {
        for key in keys {
            command.arg(key.as_ref());
        }
        Self {
            command,
            first_key: keys.first().map(|key| key.as_ref().to_vec()).unwrap_or_default(),
            script,
        }
    }

    /// Appends an argument.
    #[must_use]
    pub fn arg(mut self, value: impl ToRedisArgs) -> Self {
        self.command.arg(value);
        self
    }
}

/// Starts a [`Call`] of the Lua script in a file, named relative to the calling source file.
#[macro_export]
macro_rules! script {
    ($file:literal, $keys:expr) => {{
        const SOURCE: &str = include_str!($file);
        static HASHED: ::std::sync::LazyLock<::redis::Script> =
            ::std::sync::LazyLock::new(|| ::redis::Script::new(SOURCE));
        $crate::Call::script(SOURCE, &HASHED, $keys)
    }};
}
