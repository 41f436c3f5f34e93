//! A Redis of the server's own, for when no `--redis-url` is given.

use std::{process::Stdio, time::Duration};

use anyhow::{Context, Result};
use freshet_cache::Redis;
use tokio::process::{Child, Command};

/// The shell becomes Redis, after leaving behind a process that waits for our end of its input to
/// close. The kernel closes that however we end, so Redis does not outlive even a `SIGKILL`.
const SCRIPT: &str =
    r#"folder=$1; shift; exec 3<&0; (read -r _ <&3; kill $$; rm -rf "$folder") & exec "$@""#;
const SETTINGS: [&str; 8] =
    ["--port", "0", "--save", "", "--maxmemory", "256mb", "--maxmemory-policy", "allkeys-lru"];

pub struct PrivateRedis(Child);

impl PrivateRedis {
    /// `None` if no such program is installed.
    pub async fn start() -> Result<Option<(Self, Redis)>> {
        let Some(program) =
            ["redis-server", "valkey-server"].into_iter().find_map(|name| which::which(name).ok())
        else {
            return Ok(None);
        };
        let folder = tempfile::Builder::new()
            .prefix("freshet-")
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .tempdir()?
            .keep();
        let socket = folder.join("redis.sock");
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", SCRIPT, "sh"])
            .arg(&folder)
            .arg(program)
            .args(SETTINGS)
            .arg("--unixsocket")
            .arg(&socket);
        // In a group of its own it is spared Ctrl-C, and so still has the last views when we ask.
        command
            .current_dir(&folder)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let child = command.spawn().context("cannot start a private Redis; give --redis-url")?;

        let redis = Redis::open(&format!("redis+unix://{}", socket.display()))?;
        for _ in 0..200 {
            if redis.connect().await.is_ok() {
                break;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(Some((Self(child), redis)))
    }

    pub async fn stop(mut self) {
        // Waiting closes its input first.
        let _ = tokio::time::timeout(Duration::from_secs(2), self.0.wait()).await;
    }
}
