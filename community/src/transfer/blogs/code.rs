//! Edits a body's markup and leaves its code listings alone.

use std::ops::Range;

use comrak::{Arena, Options, nodes::NodeValue};
use regex::{Captures, Regex};

use crate::text::body::Format;

/// Replaces each match that begins outside Markdown's code. `None` keeps a match as it is.
pub fn replace_outside(
    body: &str,
    format: Format,
    pattern: &Regex,
    mut replacement: impl FnMut(&Captures) -> Option<String>,
) -> String {
    let needs_parsing = format.is_markdown() && pattern.is_match(body);
    let code = if needs_parsing { ranges(body) } else { Vec::new() };
    let (mut output, mut copied, mut from) = (String::new(), 0, 0);
    while let Some(found) = pattern.captures_at(body, from) {
        let Range { start, end } = found.get_match().range();
        let listing = code.get(code.partition_point(|it| it.end <= start));
        if let Some(listing) = listing.filter(|it| it.contains(&start)) {
            from = listing.end;
            continue;
        }
        if let Some(text) = replacement(&found) {
            output.extend([&body[copied..start], &text]);
            copied = end;
        }
        from = end;
    }
    output + &body[copied..]
}

/// The blocks and spans of code, in order.
pub fn ranges(markdown: &str) -> Vec<Range<usize>> {
    let line_ends = markdown.match_indices('\n').map(|(at, _)| at + 1);
    let line_starts: Vec<_> = [0].into_iter().chain(line_ends).collect();
    let offset = |line: usize, column: usize| {
        let start = line_starts.get(line.wrapping_sub(1)).copied().unwrap_or(markdown.len());
        markdown.floor_char_boundary(start + column)
    };
    let (arena, mut options) = (Arena::new(), Options::default());
    options.extension.footnotes = true;
    let nodes = comrak::parse_document(&arena, markdown, &options).descendants();
    let code = nodes.filter_map(|node| {
        let node = node.data();
        let (start, end) = (node.sourcepos.start, node.sourcepos.end);
        match node.value {
            NodeValue::CodeBlock(_) => Some(offset(start.line, 0)..offset(end.line, end.column)),
            NodeValue::Code(_) => Some(
                offset(start.line, start.column.saturating_sub(1))..offset(end.line, end.column),
            ),
            _ => None,
        }
    });
    let mut code: Vec<_> = code.collect();
    code.sort_by_key(|range| range.end);
    code
}
