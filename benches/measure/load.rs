//! Sends prepared requests as fast as they are answered. It shares the machine with the server, so it
//! speaks only the little HTTP that it needs.

use std::time::{Duration, Instant};

use freshet_testkit::Server;
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

pub const CONNECTIONS: usize = 64;

pub fn request(query: &str, variables: Value, token: Option<&str>) -> Vec<u8> {
    let body = json!({ "query": query, "variables": variables }).to_string();
    let authorization =
        token.map(|token| format!("authorization: Bearer {token}\r\n")).unwrap_or_default();
    let head = format!(
        "POST /graphql HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n{authorization}"
    );
    format!("{head}content-length: {}\r\n\r\n{body}", body.len()).into_bytes()
}

/// Takes the next requests from `script` for some time, and returns how many a second were answered.
pub async fn rate<'a>(
    server: &Server,
    script: &mut impl Iterator<Item = &'a Vec<u8>>,
    duration: Duration,
) -> f64 {
    let started = Instant::now();
    let answered = spread(std::slice::from_ref(server), script, duration).await;
    f64::from(answered) / started.elapsed().as_secs_f64()
}

/// The same with the connections spread over `servers`. It returns how many were answered in all.
pub async fn spread<'a>(
    servers: &[Server],
    script: &mut impl Iterator<Item = &'a Vec<u8>>,
    duration: Duration,
) -> u32 {
    let (script, started) = (&std::cell::RefCell::new(script), Instant::now());
    let converse = async |server: &Server| {
        let mut stream = BufReader::with_capacity(
            64 << 10,
            TcpStream::connect(server.url().trim_start_matches("http://")).await.unwrap(),
        );
        let (mut answered, mut line, mut body) = (0_u32, String::new(), Vec::new());
        while started.elapsed() < duration {
            let request = script.borrow_mut().next().unwrap();
            stream.write_all(request).await.unwrap();
            stream.read_line(&mut line).await.unwrap();
            let is_ok = line.starts_with("HTTP/1.1 200");
            while line != "\r\n" {
                line.clear();
                assert_ne!(stream.read_line(&mut line).await.unwrap(), 0, "the server hung up");
                if let Some(length) = line.strip_prefix("content-length: ") {
                    body.resize(length.trim().parse().unwrap(), 0);
                }
            }
            line.clear();
            stream.read_exact(&mut body).await.unwrap();
            // Errors come last, and are a list.
            let is_data = body.starts_with(br#"{"data":{"#) && body.ends_with(b"}}");
            let is_page = is_ok && body.starts_with(b"<!doctype html>");
            assert!(is_data || is_page, "{}", String::from_utf8_lossy(&body));
            answered += 1;
        }
        answered
    };
    join_all(servers.iter().cycle().take(CONNECTIONS).map(converse)).await.into_iter().sum()
}
