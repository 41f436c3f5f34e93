//! The formats of a body, and the HTML that each gives before it is sanitised.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{handles, trial};

const LONGEST_HTML: usize = 2 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Format {
    /// GitHub Flavored Markdown, which may contain HTML.
    #[default]
    #[serde(alias = "markdown", alias = "Markdown")]
    Markdown,
    #[serde(alias = "html", alias = "Html")]
    Html,
}

impl Format {
    /// From the column `body_is_html`.
    pub fn of(is_html: bool) -> Self {
        if is_html { Self::Html } else { Self::Markdown }
    }

    pub fn is_markdown(&self) -> bool {
        *self == Self::Markdown
    }
}

/// Unsanitised HTML. A body that would be absurdly costly to clean is shown as its source.
pub fn markup(body: &str, format: Format) -> Cow<'_, str> {
    let html = match format {
        Format::Markdown => Cow::Owned(markdown_to_html(body)),
        Format::Html => Cow::Borrowed(body),
    };
    if html.len() <= LONGEST_HTML && trial::is_cheap(&html) {
        html
    } else {
        format!("<pre>{}</pre>", html_escape::encode_text(body)).into()
    }
}

pub fn markdown_to_html(body: &str) -> String {
    let mut options = comrak::Options::default();
    let extension = &mut options.extension;
    extension.alerts = true;
    extension.autolink = true;
    extension.footnotes = true;
    extension.math_code = true;
    extension.math_dollars = true;
    extension.strikethrough = true;
    extension.table = most_cells(body) <= 2 * body.len();
    extension.tasklist = true;
    options.render.tasklist_classes = true;
    // HTML in the text is for the sanitiser to judge.
    options.render.r#unsafe = true;
    handles::keeping_underscores(body, |body| comrak::markdown_to_html(body, &options))
}

/// Short rows are filled up to the header's width, so a few kilobytes can make a million cells.
fn most_cells(body: &str) -> usize {
    let lines = body.split(['\n', '\r']).filter(|line| !line.is_empty());
    let rules = lines.clone().filter(|line| !line.contains(char::is_alphanumeric));
    rules.map(|rule| rule.matches('|').count()).max().unwrap_or(0) * lines.count()
}
