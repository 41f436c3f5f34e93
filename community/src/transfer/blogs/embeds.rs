//! What a blog shows for an address that stands by itself.

use html_escape::{encode_double_quoted_attribute, encode_text};
use url::Url;

/// A player for a video on YouTube or Vimeo, and a link for anything else.
pub fn of(address: &str) -> String {
    match Url::parse(address).ok().and_then(|url| player(&url)) {
        Some(player) => format!(r#"<iframe src="{player}" width="560" height="315"></iframe>"#),
        None => {
            let (target, label) = (encode_double_quoted_attribute(address), encode_text(address));
            format!(r#"<a href="{target}">{label}</a>"#)
        }
    }
}

fn player(url: &Url) -> Option<String> {
    const YOUTUBE: &str = "https://www.youtube.com/embed";
    let path = url.path().trim_matches('/');
    let (player, id) = match url.host_str()?.trim_start_matches("www.") {
        "youtube.com" => (YOUTUBE, url.query_pairs().find(|(name, _)| name == "v")?.1),
        "youtu.be" => (YOUTUBE, path.into()),
        "vimeo.com" if path.parse::<u64>().is_ok() => {
            ("https://player.vimeo.com/video", path.into())
        }
        _ => return None,
    };
    let is_id = !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    is_id.then(|| format!("{player}/{id}"))
}
