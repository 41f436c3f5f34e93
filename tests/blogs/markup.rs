//! A post's text shows what its generator showed, and holds nothing that it hid.

use freshet_testkit::Engine;
use serde_json::Value;

use crate::support::{at_slug, import, post, save_all, site};

fn with_body(more: &str, body: &str) -> String {
    post("Tides", more).replace("Text.", body)
}

fn assert_has(article: &Value, field: &str, parts: &[&str]) {
    let text = article[field].as_str().unwrap_or_else(|| panic!("no {field} in {article}"));
    for part in parts {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[tokio::test]
async fn hugos_shortcodes_and_a_bundles_files_come_through() {
    let site = site(Engine::Sqlite).await;
    let shortcodes = r#"
{{< highlight go "linenos=table" >}}
fence := "```"
{{< / highlight >}}
After {{< highlight go >}}a := 1{{< /highlight >}} it.

{{< figure src="m.png" caption="The \"full\" *moon* {at} 8" />}}
{{< notice type="info" >}}
*Mind* the tide.
{{< /notice >}}

{{<odd thing="1">}} and {{</* figure */>}} and [b]({{< ref "b#top" >}}).

{{< highlight go >}}
Never closed, and {% comment %}no Liquid{% endcomment %}."#;
    let images = "![a](a.png) ![r](/img/r.png) [up](../a/) `![c](c.png)` <img srcset='s.png 2x'>";
    let files = [
        ("hugo.toml", String::new()),
        ("layouts/shortcodes/notice.html", "<div>{{ .Inner | markdownify }}</div>".into()),
        ("content/posts/a/index.md", with_body("", shortcodes)),
        ("content/posts/b/index.md", with_body("cover: {image: a.png}", images)),
    ];
    save_all(&site, "blog", &files);
    let report = import(&site, "markdown", "blog/content/posts").await;
    let server = site.serve(&[]).await;

    let expected = [
        "<pre><code class=\"language-go\">fence := \"```\"\n</code></pre>\n<p>After <code>a := 1</code> it.</p>",
        r#"<img src="https://blog.example.org/posts/a/m.png" alt="">"#,
        r#"<figcaption>The "full" <em>moon</em> {at} 8</figcaption>"#,
        "<p><em>Mind</em> the tide.</p>",
        r#"{{&lt;odd thing="1"&gt;}} and {{&lt; figure &gt;}} and <a href="/b#top">"#,
        "Never closed, and {% comment %}no Liquid{% endcomment %}.</p>",
    ];
    assert_has(&at_slug(&server.anonymous(), "a", "bodyHtml").await, "bodyHtml", &expected);
    assert!(report.contains("kept as text (odd; highlight)"), "{report}");
    let bundle = at_slug(&server.anonymous(), "posts/b", "bodyHtml coverUrl").await;
    let expected = [
        r#"src="https://blog.example.org/posts/b/a.png""#,
        r#"src="https://blog.example.org/img/r.png""#,
        r#"href="/posts/a/""#,
        "<code>![c](c.png)</code>",
        r#"srcset="https://blog.example.org/posts/b/s.png 2x""#,
    ];
    assert_has(&bundle, "bodyHtml", &expected);
    assert_eq!(bundle["coverUrl"], "https://blog.example.org/posts/b/a.png");
}

#[tokio::test]
async fn jekylls_addresses_and_markdown_after_html_come_through() {
    let site = site(Engine::Sqlite).await;
    let body = r#"<div>Low</div>
*High* ![a]({{ site.baseurl }}/a.png) ![b]({{ "b.png" | relative_url }})

{% include figure.html image_path="/blog/c.png" caption="Neap" %}

<img src="https://example.net/d.png">
*Spring*"#;
    let files = [
        ("_config.yml", "url: https://tides.example.net\nbaseurl: /blog".into()),
        ("_posts/2019-05-03-tides.md", with_body("", body)),
    ];
    save_all(&site, "blog", &files);
    site.stdout(&["import", "--format=markdown", "blog"]).await;
    let server = site.serve(&[]).await;

    let article = at_slug(&server.anonymous(), "blog/2019/05/03/tides.html", "bodyHtml").await;
    let expected = [
        r#"<em>High</em> <img src="https://tides.example.net/blog/a.png""#,
        r#"<img src="https://tides.example.net/blog/b.png""#,
        r#"<img src="https://tides.example.net/blog/c.png" alt=""><figcaption>Neap"#,
        "<em>Spring</em>",
    ];
    assert_has(&article, "bodyHtml", &expected);
}

#[tokio::test]
async fn what_a_template_or_a_comment_hid_is_in_no_public_field() {
    let site = site(Engine::Sqlite).await;
    let comments =
        "<!-- zyzzyva\n\n`x` -->\n\n[//]: # (zyzzyva)\n\nShown <!-- zyzzyva --> `<!-- kept -->`";
    let liquid = "{% comment %}{% comment %}{% endcomment %}zyzzyva{% endcomment %}{% # zyzzyva %}\
        {% capture unused %}zyzzyva{% endcapture %}{% capture used %}Shown{% endcapture %}\
        {{ used | markdownify }}{::comment}zyzzyva{:/comment}";
    let hugo = [
        ("hugo.toml", String::new()),
        ("layouts/shortcodes/aside.html", "{{ if .Inner }}{{ end }}".into()),
        ("layouts/shortcodes/note.html", "{{ if hugo.IsServer }}{{ .Inner }}{{ end }}".into()),
        ("content/comments.md", with_body("", comments)),
        ("content/aside.md", with_body("", "{{< aside >}}zyzzyva{{< /aside >}}Shown")),
        ("content/local.md", with_body("", "{{% note %}}zyzzyva{{% /note %}}")),
        (
            "content/locked.md",
            with_body("", r#"{{% hugo-encryptor "pw" %}}zyzzyva{{% /hugo-encryptor %}}"#),
        ),
    ];
    let jekyll = [
        ("_config.yml", String::new()),
        ("_posts/2019-05-03-liquid.md", with_body("", liquid)),
        ("_posts/2019-05-03-if.md", with_body("", "{% if false %}zyzzyva{% endif %}")),
    ];
    save_all(&site, "all/hugo", &hugo);
    save_all(&site, "all/jekyll", &jekyll);
    save_all(
        &site,
        "all",
        &[("mdx.mdx", with_body("", "import A from 'zyzzyva'\n\n{/* zyzzyva */}Shown"))],
    );

    let report = import(&site, "markdown", "all").await;

    let server = site.serve(&[]).await;
    let query = "{ articles { nodes { slug excerpt body bodyHtml meta } } }";
    let public = server.anonymous().data(query, Value::Null).await["articles"]["nodes"].take();
    assert!(!public.to_string().contains("zyzzyva"), "{public}");
    let public = public.as_array().unwrap();
    assert_eq!(public.len(), 4);
    public.iter().for_each(|article| assert_has(article, "bodyHtml", &["Shown"]));
    assert_has(&at_slug(&server.anonymous(), "comments", "body").await, "body", &["<!-- kept -->"]);
    assert!(report.contains("3 posts of which a template may have hidden a part"), "{report}");
}
