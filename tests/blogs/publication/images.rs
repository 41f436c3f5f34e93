//! What an upload becomes, and what is refused.

use freshet_testkit::{Engine, Server};
use image::{
    AnimationDecoder, DynamicImage, Frame, GenericImageView, ImageFormat, RgbaImage,
    codecs::gif::{GifDecoder, GifEncoder},
};
use serde_json::{Value, json};

use super::{get, outcome, picture, try_upload, upload};
use crate::support::{at_slug, mutate, publish, refusal, site};

async fn fetch(server: &Server, address: &Value) -> Vec<u8> {
    let response = get(server, address.as_str().unwrap()).await;
    assert!(response.headers()["cache-control"].to_str().unwrap().contains("immutable"));
    response.bytes().await.unwrap().into()
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|it| it == text.as_bytes())
}

/// As a phone writes it when it is held upright: to be turned a quarter clockwise, and with where it was.
fn sideways_photo() -> Vec<u8> {
    let exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0at home";
    let jpeg = picture(400, 200, ImageFormat::Jpeg);
    [&jpeg[..2], b"\xff\xe1", &(exif.len() as u16 + 2).to_be_bytes(), exif, &jpeg[2..], b"<script>"]
        .concat()
}

#[tokio::test]
async fn a_photo_is_turned_upright_and_loses_all_but_its_pixels() {
    let server = site(Engine::Sqlite).await.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let (_, answer) = try_upload(&server, ada.token(), sideways_photo()).await;
    assert_eq!([&answer["width"], &answer["height"]], [200, 400]);
    let served = fetch(&server, &answer["url"]).await;
    assert!(!["Exif", "at home", "<script>"].iter().any(|text| contains(&served, text)));
    let pixels = image::load_from_memory_with_format(&served, ImageFormat::Jpeg).unwrap();
    assert!(pixels.get_pixel(100, 50).0[0] > 200 && pixels.get_pixel(100, 350).0[2] > 200);
    assert_eq!(try_upload(&server, ada.token(), sideways_photo()).await.1, answer, "a retry");
}

#[tokio::test]
async fn each_width_of_a_srcset_is_there() {
    let server = site(Engine::Sqlite).await.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let url = upload(&server, &ada, 3000).await;
    publish(&ada, json!({ "slug": "tides", "coverUrl": url, "body": format!("![A wave]({url})") }))
        .await;
    mutate(&ada, &format!(r#"updateProfile(input: {{ avatarUrl: "{url}" }})"#)).await;

    let article = at_slug(&ada, "tides", "coverSrcset bodyHtml author { avatarSrcset }").await;
    let (srcset, html) =
        (article["coverSrcset"].as_str().unwrap(), article["bodyHtml"].as_str().unwrap());
    assert!(html.contains(&format!(r#"width="2400" height="16" srcset="{srcset}""#)), "{html}");
    assert_eq!(article["author"]["avatarSrcset"], srcset);
    let mut widths = Vec::new();
    for (address, width) in srcset.split(", ").map(|it| it.split_once(' ').unwrap()) {
        widths
            .push(image::load_from_memory(&fetch(&server, &address.into()).await).unwrap().width());
        assert_eq!(format!("{}w", widths.last().unwrap()), width);
    }
    assert_eq!(widths, [160, 480, 960, 1600, 2400]);
    assert_eq!(outcome(&server, &url.replace(".png", "-100w.png")).await, "404");
}

#[tokio::test]
async fn a_white_shape_gets_no_dark_edge_from_what_is_transparent() {
    let server = site(Engine::Sqlite).await.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let shape = RgbaImage::from_fn(700, 10, |x, _| [if x % 100 < 37 { 255 } else { 0 }; 4].into());
    let mut png = std::io::Cursor::new(Vec::new());
    shape.write_to(&mut png, ImageFormat::Png).unwrap();

    let url = try_upload(&server, ada.token(), png.into_inner()).await.1["url"].take();

    for ending in ["-160w.png", "-480w.png"] {
        let served = fetch(&server, &url.as_str().unwrap().replace(".png", ending).into()).await;
        let pixels = image::load_from_memory(&served).unwrap().into_rgba8();
        let edges = Vec::from_iter(pixels.pixels().filter(|it| (1..255).contains(&it[3])));
        assert!(!edges.is_empty() && edges.iter().all(|it| it.0[..3] == [255; 3]), "{edges:?}");
    }
}

#[tokio::test]
async fn a_gif_still_moves_and_a_webp_keeps_its_transparency() {
    let server = site(Engine::Sqlite).await.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let plain = |colour: [u8; 4]| RgbaImage::from_pixel(300, 10, colour.into());
    let (colours, mut gif) = ([[255, 0, 0, 255], [0, 0, 255, 255]], Vec::new());
    GifEncoder::new(&mut gif).encode_frames(colours.map(|it| Frame::new(plain(it)))).unwrap();
    gif.splice(gif.len() - 1.., *b"\x21\xfe\x07at home\0;");
    let served = fetch(&server, &try_upload(&server, ada.token(), gif).await.1["url"]).await;
    assert!(!contains(&served, "at home"));
    let frames = GifDecoder::new(std::io::Cursor::new(served)).unwrap().into_frames();
    assert_eq!(Vec::from_iter(frames.map(|it| it.unwrap().buffer().get_pixel(0, 0).0)), colours);

    let mut webp = std::io::Cursor::new(Vec::new());
    DynamicImage::from(plain([1, 2, 3, 4])).write_to(&mut webp, ImageFormat::WebP).unwrap();
    let served =
        fetch(&server, &try_upload(&server, ada.token(), webp.into_inner()).await.1["url"]).await;
    assert_eq!(image::load_from_memory(&served).unwrap().get_pixel(0, 0).0, [1, 2, 3, 4]);
}

#[tokio::test]
async fn what_is_no_raster_image_or_past_a_limit_is_refused_and_leaves_nothing() {
    let site = site(Engine::Sqlite).await;
    let server = site.serve(&["--rate-limit=on", "--rate-upload=7"]).await;
    let ada = server.sign_up("ada").await;
    let png = picture(50, 50, ImageFormat::Png);
    let mut vast_gif = picture(8, 8, ImageFormat::Gif);
    vast_gif[6..10].fill(0xff);
    let mut vast_jpeg = picture(8, 8, ImageFormat::Jpeg);
    let frame = vast_jpeg.windows(2).position(|it| it == b"\xff\xc0").unwrap();
    vast_jpeg[frame + 5..frame + 9].fill(0x30);

    for (bytes, words) in [
        (Vec::new(), "must be a JPEG"),
        (br#"<svg xmlns="http://www.w3.org/2000/svg" onload="x()"/>"#.into(), "must be a JPEG"),
        (b"BM is a bitmap".into(), "must be a JPEG"),
        (b"GIF89a<script>".into(), "damaged"),
        (png[..png.len() / 2].into(), "damaged"),
        (vast_gif, "64 million pixels"),
        (vast_jpeg, "64 million pixels"),
    ] {
        let (status, answer) = try_upload(&server, ada.token(), bytes).await;
        assert_eq!((status, refusal(&answer)), (400, ["BAD_USER_INPUT", "image"]));
        assert!(answer.to_string().contains(words), "{words}: {answer}");
    }
    assert_eq!(try_upload(&server, ada.token(), png.clone()).await.0, 429);

    let key = r#"mutation { createApiKey(input: { name: "Builds", readOnly: true }) { token } }"#;
    let key = ada.data(key, json!({})).await["createApiKey"]["token"].take();
    for (token, status) in [("", 401), ("fr_unknown", 401), (key.as_str().unwrap(), 403)] {
        assert_eq!(try_upload(&server, token, png.clone()).await.0, status);
    }
    // Its length alone decides, so none of it is sent.
    let too_long = super::request(&server, reqwest::Method::POST, "/media")
        .header("content-length", (20 << 20) + 1);
    assert_eq!(
        too_long.bearer_auth(server.sign_up("ben").await.token()).send().await.unwrap().status(),
        413
    );
    assert_eq!(site.database().ask("SELECT CAST(COUNT(*) AS TEXT) FROM image_files").await, "0");
}
