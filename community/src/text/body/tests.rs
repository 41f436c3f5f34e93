use proptest::prelude::*;

use super::{format::Format, html::Html, pieces, pieces::Piece, plain::PlainText};

const AWAY: &str = r#"rel="nofollow noopener noreferrer""#;

fn rendered(body: &str) -> String {
    Html::of_article(body, Format::Markdown).embedding(&[])
}

fn from_html(body: &str) -> String {
    Html::of_article(body, Format::Html).embedding(&["player.example".into()])
}

fn excerpt(body: &str) -> String {
    PlainText::new(body, Format::Markdown).excerpt()
}

#[track_caller]
fn assert_has(html: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(html.contains(part), "{part} is not in {html}"));
}

#[test]
fn html_keeps_formatting_and_loses_whatever_could_run() {
    let body =
        "**a** <img src=x onerror=alert(1)><script>alert(1)</script>[b](javascript:alert(1))";
    assert_eq!(rendered(body), "<p><strong>a</strong> <img src=\"x\"><a>b</a></p>\n");
}

#[test]
fn a_fence_keeps_its_language() {
    assert_eq!(
        rendered("```python\nx\n```"),
        "<pre><code class=\"language-python\">x\n</code></pre>\n"
    );
    assert_has(&rendered("```rust,ignore\nx\n```"), &[r#"class="language-rust""#]);
    assert_eq!(from_html(r#"<p class="button alignleft">a</p>"#), r#"<p class="alignleft">a</p>"#);
}

#[test]
fn a_link_leads_to_its_heading_or_anchor() {
    let body = "[a](#setup) [b](#Old) [c](#what-s-new-in-1-2) [d](#缓存) [e](#comments)\n\n\
                ## Setup\n## Setup\n### What's *new* in 1.2?\n# 缓存\n# ?\n<a name=Old></a>";
    let html = Html::of_article(body, Format::Markdown);

    let headings: Vec<_> =
        html.headings.iter().map(|it| (it.level, &*it.text, &*it.anchor)).collect();
    let expected = [
        (2, "Setup", "user-content-setup"),
        (2, "Setup", "user-content-setup-1"),
        (3, "What's new in 1.2?", "user-content-whats-new-in-12"),
        (1, "缓存", "user-content-缓存"),
        (1, "?", "user-content--1"),
    ];
    assert_eq!(headings, expected);
    let html = html.embedding(&[]);
    for id in ["setup", "Old", "whats-new-in-12", "缓存"] {
        assert_has(
            &html,
            &[&format!("href=\"#user-content-{id}\""), &format!("id=\"user-content-{id}\"")],
        );
    }
    assert_has(&html, &[r##"href="#comments""##]);
}

#[test]
fn no_two_ids_on_a_page_are_the_same() {
    let body = "<p id=root>a</p><p id=root>b</p>\n\n# Root";
    assert_eq!(
        Html::of_comment(7, body),
        "<p id=\"user-comment-7-root\">a</p><p>b</p>\n<h1 id=\"user-comment-7-root-1\">Root</h1>\n"
    );
}

#[test]
fn a_footnote_links_both_ways() {
    let html = rendered("Tides rise.[^1]\n\n[^1]: Ibid.");
    let [note, reference] = ["fn-1", "fnref-1"].map(|id| format!("user-content-{id}\""));
    assert_has(&html, &[&format!("href=\"#{note}"), &format!("<li id=\"{note}"), "Ibid."]);
    assert_has(&html, &[&format!("href=\"#{reference}"), &format!("id=\"{reference}")]);
}

#[test]
fn mathematics_is_kept_whole_and_prices_are_not_taken_for_it() {
    let math = |style, source| {
        format!(r#"<span data-math-style="{style}" class="math math-{style}">{source}</span>"#)
    };
    assert_has(&rendered("$a*b$ and $c*d$"), &[&math("inline", "a*b"), &math("inline", "c*d")]);
    assert_has(&rendered(r"$$a\\b$$"), &[&math("display", r"a\\b")]);
    assert_eq!(rendered("$5 and $6"), "<p>$5 and $6</p>\n");
}

#[test]
fn task_lists_bare_links_and_aligned_tables_show_as_on_github() {
    let html =
        rendered("- [x] done\n\nSee www.example.com.\n\n| n |\n| ---: |\n| 1 |\n\n<input name=q>");
    let link = format!(r#"<a href="http://www.example.com" {AWAY}>www.example.com</a>."#);
    assert_has(
        &html,
        &[r#"type="checkbox""#, r#"checked="" disabled="""#, &link, r#"<td align="right">"#],
    );
    assert_eq!(html.matches("<input").count(), 1);
}

#[test]
fn harmless_attributes_stay_and_only_links_that_lead_away_are_not_followed() {
    let kept = r#"<p dir="rtl"><img srcset="a.png 1x, https://x.example/b.png 2x"><a href="/pricing">a</a></p>"#;
    assert_eq!(from_html(kept), kept);
    assert_eq!(from_html(r#"<img srcset="a.png 1x,javascript:alert(1) 2x">"#), "<img>");
    assert_eq!(from_html(r#"<p style="position:fixed">a</p>"#), "<p>a</p>");
    for address in ["//x.example", r"/\x.example", "https:x.example", "HTTP://x.example"] {
        assert_has(&from_html(&format!(r#"<a href="{address}" rel="me">a</a>"#)), &[AWAY]);
    }
}

#[test]
fn the_underscores_of_a_handle_are_no_emphasis() {
    assert_has(
        &rendered("@_wren_, `@_wren_`, [_her_](/users/@_wren_) and https://example.com/@_wren/1"),
        &[
            "<p>@_wren_, <code>@_wren_</code>",
            r#"href="/users/@_wren_"><em>her</em>"#,
            r#"href="https://example.com/@_wren/1""#,
        ],
    );
}

#[test]
fn html_is_never_read_as_markdown() {
    let body = "<div><pre>a\n\n    *b* &lt;c&gt;\n</pre></div>\n\n# d";
    assert_eq!(from_html(body), body);
}

#[test]
fn an_embed_is_a_frame_from_an_allowed_host_and_otherwise_a_link() {
    let frame = |address| {
        from_html(&format!(r#"<iframe src="{address}" srcdoc="x"><script>1</script></iframe>"#))
    };
    assert!(
        frame("//PLAYER.example/1")
            .starts_with(r#"<iframe src="https://player.example/1" sandbox="#)
    );
    assert!(frame("//player.example/1").ends_with(r#"allowfullscreen=""></iframe>"#));
    for address in ["https://player.example.evil.example/", "https://player.example@evil.example/"]
    {
        assert_eq!(frame(address), format!(r#"<a href="{address}" {AWAY}>{address}</a>"#));
    }
    assert_eq!([frame("javascript:alert(1)"), frame("/admin")], ["", ""]);
    assert!(
        !Html::of_comment(1, "<iframe src=https://player.example></iframe>").contains("<iframe")
    );
}

#[test]
fn absurd_nesting_is_shown_as_source() {
    assert_eq!(rendered(&"<div>".repeat(101)), format!("<pre>{}</pre>", "&lt;div&gt;".repeat(101)));
    assert!(rendered(&"<div>a</div><br>".repeat(500)).starts_with("<div>a</div><br>"));
}

#[test]
fn plain_text_is_the_same_from_markdown_and_from_html() {
    for (body, format) in [
        ("# Hops\n\nPale *ale*s &amp; `c++`\n\n- one\n- two", Format::Markdown),
        (
            "<h1>Hops</h1><p>Pale <i>ale</i>s &amp; c++</p><style>p{}</style>one<br>two",
            Format::Html,
        ),
    ] {
        assert_eq!(PlainText::new(body, format).whole, "Hops Pale ales & c++ one two");
    }
}

#[test]
fn an_excerpt_is_prose_if_there_is_any() {
    assert_eq!(
        excerpt("# Tides\n![A wave](a.png)\n```\nx\n```\nThey rise.[^1]\n\n[^1]: Ibid."),
        "They rise."
    );
    assert_eq!(excerpt("<dl><dt>Ale</dt><dd>Warm</dd></dl>"), "Ale Warm");
    assert_eq!(excerpt("# Tides\n```\nx\n```"), "Tides x");
}

#[test]
fn an_excerpt_has_at_most_200_characters() {
    assert_eq!(excerpt(&"缓".repeat(200)), "缓".repeat(200));
    assert_eq!(excerpt(&"缓".repeat(201)), "缓".repeat(199) + "…");
    assert_eq!(excerpt(&"malted ".repeat(40)), "malted ".repeat(28).trim_end().to_owned() + "…");
}

const HOSTILE: &[&str] = &[
    "<iframe src=//player.example ",
    "<iframe>",
    "</iframe>",
    "<svg>",
    "<math>",
    "<mtext>",
    "<table>",
    "<style>",
    "</style>",
    "<noscript>",
    "<textarea>",
    "<template>",
    "<!--",
    "-->",
    "<![CDATA[",
    ">",
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1) ",
    "<a href=javascript:alert(1) ",
    "<video poster=javascript:1 ",
    " srcset=javascript:1 ",
    " title=\"",
    "\"",
    " id=root ",
    "&lt;",
    " name=root ",
    "<h1 ",
    "[a](javascript:1)",
    "[^\"><img>]",
    "[^\"><img>]: a",
    "$",
    "```",
    "\n\n",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..crate::seeded() })]

    #[test]
    fn no_mix_of_hostile_parts_gets_anything_through(
        parts in prop::collection::vec(prop::sample::select(HOSTILE), 0..12),
        is_html: bool,
    ) {
        let html = Html::of_article(&parts.concat(), Format::of(is_html));
        let html = html.embedding(&["player.example".into()]);
        for piece in pieces::split(&html) {
            let Piece::Start(element) = piece else { continue };
            prop_assert!(!matches!(&*element.name, "script" | "style" | "svg" | "math"), "{html}");
            prop_assert!(element.get("onerror").or(element.get("name")).is_none(), "{html}");
            prop_assert!(element.get("id").is_none_or(|id| id.starts_with("user-content-")), "{html}");
            let mut addresses = ["href", "src", "srcset", "poster"].into_iter().filter_map(|it| element.get(it));
            prop_assert!(addresses.all(|address| !address.starts_with("javascript")), "{html}");
        }
        let mut frames = html.split("<iframe").skip(1);
        prop_assert!(frames.all(|it| it.split_once('>').unwrap().1.starts_with("</iframe>")), "{html}");
    }
}
