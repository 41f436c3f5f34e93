//! One process is a whole site: its pages, feeds and images, and what an import brings of them.

mod addresses;
mod feeds;
mod images;
mod moving;
mod pages;
mod stores;

use std::io::Cursor;

use freshet_testkit::{Client, Server, Site};
use image::{DynamicImage, ImageFormat, RgbImage};
use reqwest::{Method, RequestBuilder, redirect::Policy};
use serde_json::Value;

use crate::support::save;

const ORIGIN: &str = "https://tides.example";
const INDEX: &str = r#"<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Shell</title>
<script type="module" src="/assets/site.js"></script></head><body><div id="root"></div></body></html>"#;

/// An instance with `--site`.
async fn website(site: &Site, flags: &[&str]) -> Server {
    save(site, "dist/index.html", INDEX);
    save(site, "dist/assets/site.js", "start();");
    site.serve(&[&["--site=dist", "--site-url", ORIGIN], flags].concat()).await
}

async fn with_role(site: &Site, server: &Server, role: &str) -> Client {
    let client = server.sign_up(role).await;
    site.stdout(&["user", "role", role, role]).await;
    client
}

fn request(server: &Server, method: Method, path: &str) -> RequestBuilder {
    let client = reqwest::Client::builder().no_proxy().redirect(Policy::none()).build().unwrap();
    client.request(method, server.url() + path)
}

async fn get(server: &Server, path: &str) -> reqwest::Response {
    request(server, Method::GET, path).header("accept", "text/html,*/*").send().await.unwrap()
}

/// Of an answer that must be 200.
async fn text(server: &Server, path: &str) -> String {
    let response = get(server, path).await;
    assert_eq!(response.status(), 200, "{path}");
    response.text().await.unwrap()
}

/// Such as `404`, or `301 /about`.
async fn outcome(server: &Server, path: &str) -> String {
    let response = get(server, path).await;
    let location =
        response.headers().get("location").map(|it| format!(" {}", it.to_str().unwrap()));
    format!("{}{}", response.status().as_u16(), location.unwrap_or_default())
}

async fn assert_outcomes(server: &Server, expected: &[(&str, &str)]) {
    for (path, expected) in expected {
        assert_eq!(outcome(server, path).await, *expected, "{path}");
    }
}

/// Red on its left half, and blue on its right.
fn picture(width: u32, height: u32, format: ImageFormat) -> Vec<u8> {
    let pixels = RgbImage::from_fn(width, height, |x, _| {
        if x < width / 2 { [255, 0, 0] } else { [0, 0, 255] }.into()
    });
    let mut bytes = Cursor::new(Vec::new());
    DynamicImage::from(pixels).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

async fn try_upload(server: &Server, token: &str, bytes: Vec<u8>) -> (u16, Value) {
    let upload = request(server, Method::POST, "/media").header("content-type", "image/png");
    let upload = if token.is_empty() { upload } else { upload.bearer_auth(token) };
    let response = upload.body(bytes).send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

/// Gives the address of a new image, which differs for each width.
async fn upload(server: &Server, client: &Client, width: u32) -> String {
    let (status, answer) =
        try_upload(server, client.token(), picture(width, 20, ImageFormat::Png)).await;
    assert_eq!(status, 200, "{answer}");
    answer["url"].as_str().unwrap().to_owned()
}
