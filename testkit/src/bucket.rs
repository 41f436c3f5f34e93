//! A real S3 server.

use std::{fs, process::Command};

use serde_json::json;

use crate::os::{Folder, Port, Process, program};

const NAME: &str = "images";
const KEY_ID: &str = "freshet";
const SECRET: &str = "a secret that only tests use";

/// An empty bucket on a SeaweedFS that one test has to itself, and that checks each request's signature.
#[derive(Debug)]
pub struct Bucket {
    process: Process,
    /// For HTTP and for gRPC, of its master, its volumes, its files and its S3 gateway.
    ports: [[Port; 2]; 4],
    _folder: Folder,
}

impl Bucket {
    /// Returns once it takes files.
    pub async fn start() -> Self {
        let (folder, ports) = (Folder::new(), [(); 4].map(|()| [Port::reserve(), Port::reserve()]));
        let identity = json!({
            "name": KEY_ID,
            "credentials": [{ "accessKey": KEY_ID, "secretKey": SECRET }],
            "actions": ["Admin"],
        });
        fs::write(folder.path().join("s3.json"), json!({ "identities": [identity] }).to_string())
            .expect("a configuration file");

        let mut command =
            Command::new(program::find_from("weed", "`micromamba install seaweedfs`"));
        command.current_dir(folder.path()).args([
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-master.electionTimeout=1s",
            "-master.telemetry=false",
            "-master.volumeSizeLimitMB=64",
            "-volume.max=30",
            "-filer.localSocket=filer.sock",
            "-s3",
            "-s3.config=s3.json",
            "-s3.localSocket=s3.sock",
            "-s3.port.iceberg=0",
        ]);
        for (part, [http, grpc]) in ["master", "volume", "filer", "s3"].iter().zip(&ports) {
            command.args([format!("-{part}.port={http}"), format!("-{part}.port.grpc={grpc}")]);
        }
        let bucket = Self { process: Process::spawn(&mut command), ports, _folder: folder };
        bucket.process.wait_for("take a file", || bucket.probe()).await;
        bucket
    }

    /// Such as `s3://images`.
    pub fn url(&self) -> String {
        format!("s3://{NAME}")
    }

    /// The variables that lead a client to it.
    pub fn variables(&self) -> [(&'static str, String); 4] {
        [
            ("AWS_ENDPOINT", format!("http://127.0.0.1:{}", self.ports[3][0])),
            ("AWS_ALLOW_HTTP", "true".to_owned()),
            ("AWS_ACCESS_KEY_ID", KEY_ID.to_owned()),
            ("AWS_SECRET_ACCESS_KEY", SECRET.to_owned()),
        ]
    }

    /// Whether it holds an object, asked past S3.
    pub async fn has(&self, key: &str) -> bool {
        http().head(self.file(key)).send().await.expect("an answer").status().is_success()
    }

    /// Ends it with `SIGKILL`.
    pub fn kill(&self) {
        self.process.kill();
    }

    /// The first file also makes the bucket.
    async fn probe(&self) -> Option<()> {
        let [(_, gateway), ..] = self.variables();
        http().get(gateway).send().await.ok()?;
        http()
            .put(self.file("probe"))
            .body("probe")
            .send()
            .await
            .ok()?
            .error_for_status()
            .ok()
            .map(drop)
    }

    fn file(&self, key: &str) -> String {
        format!("http://127.0.0.1:{}/buckets/{NAME}/{key}", self.ports[2][0])
    }
}

fn http() -> reqwest::Client {
    reqwest::Client::builder().no_proxy().build().expect("an HTTP client")
}
