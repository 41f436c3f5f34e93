//! The markup for shortcodes that generators have built in, or that most sites define alike.

use html_escape::{encode_double_quoted_attribute, encode_text};

use super::tags::Arguments;
use crate::{text::body::Format, transfer::blogs::embeds};

/// For one that needs nothing but its arguments.
pub fn standalone(name: &str, arguments: &Arguments) -> Option<String> {
    let embed = |site: &str| Some(embeds::of(&format!("https://{site}/{}", arguments.main("id")?)));
    match name {
        "youtube" => embed("youtu.be"),
        "vimeo" => embed("vimeo.com"),
        "instagram" => embed("www.instagram.com/p"),
        "tweet" | "twitter" | "x" => {
            let id = arguments.named(&["id"]).or(arguments.unnamed().pop())?;
            let user = arguments.named(&["user"]).unwrap_or("i");
            Some(embeds::of(&format!("https://x.com/{user}/status/{id}")))
        }
        "gist" => {
            let path = arguments.unnamed().into_iter().take(2).filter(|it| !it.contains('.'));
            let address = format!("https://gist.github.com/{}", path.collect::<Vec<_>>().join("/"));
            Some(embeds::of(arguments.named(&["url"]).unwrap_or(&address)))
        }
        "figure" | "img" | "image" => figure(arguments),
        "video" | "audio" => {
            let src = encode_double_quoted_attribute(arguments.named(&["src"])?);
            Some(captioned(&format!(r#"<{name} src="{src}"></{name}>"#), arguments))
        }
        _ => None,
    }
}

fn figure(arguments: &Arguments) -> Option<String> {
    let src = arguments.named(&["src", "image_path", "path", "url"])?;
    let [src, alt] = [src, arguments.named(&["alt"]).unwrap_or_default()];
    let [src, alt] = [src, alt].map(encode_double_quoted_attribute);
    let mut image = format!(r#"<img src="{src}" alt="{alt}">"#);
    if let Some(link) = arguments.named(&["link", "href"]) {
        image = format!(r#"<a href="{}">{image}</a>"#, encode_double_quoted_attribute(link));
    }
    Some(captioned(&image, arguments))
}

/// A caption and its credit are Markdown, and a title is not.
fn captioned(media: &str, arguments: &Arguments) -> String {
    let rendered = |name| {
        let html = comrak::markdown_to_html(arguments.named(&[name])?, &comrak::Options::default());
        Some(html.replace("<p>", "").replace("</p>", "").trim().replace('\n', " "))
    };
    let title = arguments.named(&["title"]).map(|title| encode_text(title).into_owned());
    let parts: Vec<_> =
        [title, rendered("caption"), rendered("attr")].into_iter().flatten().collect();
    match parts.is_empty() {
        true => format!("<figure>{media}</figure>"),
        false => format!("<figure>{media}<figcaption>{}</figcaption></figure>", parts.join("<br>")),
    }
}

/// `line` is what stands before the opening tag on its line.
pub fn listing(code: &str, language: &str, line: &str, format: Format) -> String {
    let language = language.replace(['`', '"', '\n'], "");
    let is_own_line = line.chars().all(|c| c.is_whitespace() || c == '>');
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    if !is_own_line && !code.contains('\n') && format.is_markdown() {
        let fence = "`".repeat(longest_run + 1);
        return format!("{fence} {} {fence}", code.trim());
    }
    let code = code.trim_start_matches([' ', '\t']).strip_prefix('\n').unwrap_or(code);
    let code = code.strip_suffix(line).filter(|it| it.ends_with('\n')).unwrap_or(code).trim_end();
    if !format.is_markdown() {
        return format!(
            r#"<pre><code class="language-{language}">{}</code></pre>"#,
            encode_text(code)
        );
    }
    // In a list or a quotation, every line must be as far in as the fence.
    let (start, margin) = if is_own_line { ("", line) } else { ("\n", "") };
    let is_within = code.lines().all(|it| it.starts_with(margin) || margin.starts_with(it));
    let added = if is_within { "" } else { margin };
    let code: String = code.lines().map(|it| format!("{added}{it}\n")).collect();
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{start}{fence}{language}\n{code}{margin}{fence}\n")
}
