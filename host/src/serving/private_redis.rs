//! A Redis of the server's own, for when no `--redis-url` is given.

use std::{path::Path, process::Stdio, time::Duration};

use anyhow::{Context, Result, bail};
use freshet_cache::Redis;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, ChildStdin, Command},
    task::JoinHandle,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

/// The shell becomes Redis, after leaving behind a process that waits for our end of its input to
/// close. The kernel closes that however we end, so Redis does not outlive even a `SIGKILL`.
const SCRIPT: &str = r#"folder=$1; shift; exec 3<&0
    (read -r _ <&3; kill $$; rm -rf "$folder") >/dev/null 2>&1 & exec "$@" 2>&1"#;
const SETTINGS: [&str; 8] =
    ["--port", "0", "--save", "", "--maxmemory", "256mb", "--maxmemory-policy", "allkeys-lru"];
const PATIENCE: Duration = Duration::from_secs(10);

pub struct PrivateRedis {
    input: Option<ChildStdin>,
    stopping: CancellationToken,
    reporter: JoinHandle<()>,
}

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
        let mut child = spawn(&program, &folder, &socket)
            .context("cannot start a private Redis; give --redis-url")?;
        let (input, mut ended) = (child.stdin.take(), Box::pin(account_of_end(child)));

        let redis = Redis::open(&format!("redis+unix://{}", socket.display()))?;
        let answering = async {
            while redis.connect().await.is_err() {
                sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::select! {
            end = &mut ended => bail!("the private Redis {end}; mend that, or give --redis-url"),
            answered = timeout(PATIENCE, answering) => {
                answered.ok().context("the private Redis does not answer; give --redis-url")?
            }
        }
        let stopping = CancellationToken::new();
        let expected = stopping.clone();
        let reporter = tokio::spawn(async move {
            let end = ended.await;
            if !expected.is_cancelled() {
                tracing::error!(
                    "the private Redis {end}; restart this server to have a cache again"
                );
            }
        });
        Ok(Some((Self { input, stopping, reporter }, redis)))
    }

    pub async fn stop(self) {
        self.stopping.cancel();
        drop(self.input);
        let _ = timeout(Duration::from_secs(2), self.reporter).await;
    }
}

fn spawn(program: &Path, folder: &Path, socket: &Path) -> std::io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", SCRIPT, "sh"])
        .args([folder, program])
        .args(SETTINGS)
        .arg("--unixsocket")
        .arg(socket)
        // Since 7.2, Redis exits if the environment names a locale that is not installed.
        .env("LC_ALL", "C")
        .current_dir(folder)
        // In a group of its own it is spared Ctrl-C, and so still has the last views when we ask.
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
}

/// Waits for the end of Redis, and describes it.
async fn account_of_end(mut child: Child) -> String {
    let mut last_words = String::new();
    if let Some(output) = child.stdout.take() {
        let mut lines = BufReader::new(output).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            last_words = line;
        }
    }
    let status = child.wait().await.map_or_else(|error| error.to_string(), |it| it.to_string());
    format!("has ended ({status}) after saying {last_words:?}")
}
