//! Replaces what a generator would: Liquid's tags, shortcodes, and links to other posts' files.
//!
//! No template is run. Where one decides what is shown, the post is marked as doubtful.

mod shortcodes;
mod tags;
mod wrappers;

use std::ops::Range;

use foldhash::HashMap;
use html_escape::encode_text;

pub use self::{tags::Dialect, wrappers::Wrappers};
use self::{
    tags::{Arguments, Kind, Tag},
    wrappers::Wrapper,
};
use super::{document::file_keys, entry::Entry, references::References};
use crate::{
    text::body::Format,
    transfer::blogs::{code, report::Report},
    validation,
};

const CONDITIONS: [&str; 3] = ["case", "if", "unless"];
const DEEPEST_NESTING: usize = 20;

pub struct Expansion<'a> {
    entry: &'a Entry,
    format: Format,
    references: &'a References,
    wrappers: &'a mut Wrappers,
    report: &'a mut Report,
    variables: HashMap<String, String>,
    /// How many bytes values may still add. One that is used many times could fill the memory.
    room: usize,
    /// Where the tags are that may have hidden something.
    doubts: Vec<usize>,
}

/// A body and its tags.
#[derive(Clone, Copy)]
struct Source<'a> {
    text: &'a str,
    tags: &'a [Tag<'a>],
    depth: usize,
}

impl<'a> Expansion<'a> {
    pub fn new(
        entry: &'a Entry,
        format: Format,
        references: &'a References,
        wrappers: &'a mut Wrappers,
        report: &'a mut Report,
    ) -> Self {
        let (variables, doubts) = Default::default();
        let room = 4 * validation::LONGEST_ARTICLE;
        Self { entry, format, references, wrappers, report, variables, room, doubts }
    }

    /// Also says whether a template may have hidden a part.
    pub fn run(mut self, text: &str) -> (String, bool) {
        let is_plain = self.entry.document.fields.is_off("render_with_liquid");
        let tags = tags::find(text, if is_plain { Dialect::None } else { self.entry.site.dialect });
        let expanded = self.between(Source { text, tags: &tags, depth: 0 }, 0..tags.len());
        // Where the generator is not known, a tag in a listing is most likely an example.
        let has_examples = self.entry.site.dialect == Dialect::Any && self.format.is_markdown();
        let code =
            if has_examples && !self.doubts.is_empty() { code::ranges(text) } else { Vec::new() };
        (expanded, self.doubts.iter().any(|at| !code.iter().any(|it| it.contains(at))))
    }

    /// The text from the tag before `indexes` to the tag after them.
    fn between(&mut self, source: Source, indexes: Range<usize>) -> String {
        let Source { text, tags, .. } = source;
        let mut copied = indexes.start.checked_sub(1).map_or(0, |before| tags[before].range.end);
        let (mut output, mut next) = (String::new(), indexes.start);
        while next < indexes.end {
            let tag = &tags[next];
            output += &text[copied..tag.range.start];
            let end = tag.end.filter(|end| *end < indexes.end);
            let whole = end.and_then(|end| Some((self.pair(source, next, end, &output)?, end)));
            let (expanded, last) = whole.unwrap_or_else(|| (self.single(tag, text), next));
            output += &expanded;
            (copied, next) = (tags[last].range.end, last + 1);
            if let Some(rest) = text[copied..].strip_prefix('\n') {
                // A listing ends its own line, and Markdown goes on only after a blank line.
                copied += usize::from(expanded.ends_with("```\n"));
                let is_block = ["</figure>", "</iframe>"].iter().any(|it| expanded.ends_with(it));
                output.extend((is_block && !rest.starts_with(['\n', '>'])).then_some('\n'));
            }
        }
        output + &text[copied..tags.get(indexes.end).map_or(text.len(), |after| after.range.start)]
    }

    /// For an opening tag, its end and all between them. `None` takes each tag by itself.
    fn pair(&mut self, source: Source, start: usize, end: usize, before: &str) -> Option<String> {
        let tag = &source.tags[start];
        let Kind::Call { name, arguments, is_liquid } = tag.kind else { return None };
        let arguments = Arguments::parse(arguments);
        let inner = |this: &mut Self| {
            let source = Source { depth: source.depth + 1, ..source };
            (source.depth <= DEEPEST_NESTING).then(|| this.between(source, start + 1..end))
        };
        match name {
            "highlight" | "mermaid" => {
                let language = if name == "mermaid" { Some(name) } else { arguments.main("lang") };
                let line = before.rsplit('\n').next().unwrap_or_default();
                Some(shortcodes::listing(
                    &inner(self)?,
                    language.unwrap_or_default(),
                    line,
                    self.format,
                ))
            }
            "details" => {
                let summary = encode_text(arguments.main("summary").unwrap_or("Details"));
                Some(format!(
                    "<details><summary>{summary}</summary>\n\n{}\n\n</details>\n",
                    inner(self)?
                ))
            }
            "capture" if is_liquid => {
                let value = inner(self).unwrap_or_default();
                self.variables.insert(arguments.unnamed().concat(), value);
                Some(String::new())
            }
            _ if is_liquid && CONDITIONS.contains(&name) => {
                self.doubts.push(tag.range.start);
                None
            }
            _ => match self.wrappers.judge(&self.entry.site.root, name) {
                Wrapper::Hides => {
                    self.report
                        .left_out("comments in the source of posts", &self.entry.document.path);
                    Some(String::new())
                }
                Wrapper::MayHide => {
                    self.doubts.push(tag.range.start);
                    None
                }
                Wrapper::Shows => {
                    let title =
                        arguments.named(&["title", "caption"]).map(|it| format!("{it}\n\n"));
                    let content = inner(self)?;
                    self.report
                        .changed("shortcodes of the site's own, now only their content", name);
                    Some(title.unwrap_or_default() + content.trim_matches('\n'))
                }
                Wrapper::Unknown => None,
            },
        }
    }

    fn single(&mut self, tag: &Tag, text: &str) -> String {
        let written = &text[tag.range.clone()];
        let (expanded, example) = match &tag.kind {
            Kind::Literal(literal) => return literal.clone(),
            Kind::End => return written.to_owned(),
            Kind::Link { before, file } => (
                self.references.link(self.entry, file).map(|link| format!("{before}{link}")),
                *file,
            ),
            Kind::Value(expression) => match self.value(expression) {
                // Braces that name no part of a site are most likely code.
                None if !["site.", "page.", "_url"].iter().any(|it| expression.contains(it)) => {
                    return written.to_owned();
                }
                value => (value, *expression),
            },
            Kind::Call { name, arguments, is_liquid } => {
                if *is_liquid && (["comment", "liquid"].contains(name) || CONDITIONS.contains(name))
                {
                    self.doubts.push(tag.range.start);
                }
                (self.call(name, arguments), *name)
            }
        };
        self.room = self.room.saturating_sub(expanded.as_ref().map_or(0, String::len));
        expanded.filter(|_| self.room > 0).unwrap_or_else(|| {
            self.report.changed("unknown shortcodes and template tags, kept as text", example);
            written.to_owned()
        })
    }

    fn call(&mut self, name: &str, written: &str) -> Option<String> {
        let (entry, arguments) = (self.entry, Arguments::parse(written));
        match name {
            "#" => Some(String::new()),
            "assign" => {
                let (name, expression) = written.split_once('=')?;
                self.variables.insert(name.trim().to_owned(), self.value(expression)?);
                Some(String::new())
            }
            "link" => {
                let (file, [page, _]) = (written.trim(), file_keys(written.trim()));
                let page = || self.on_old_site(page.trim_start_matches('_'));
                Some(self.references.link(entry, file).unwrap_or_else(page))
            }
            "baseurl" => Some(self.on_old_site("")),
            "include" => {
                shortcodes::standalone(arguments.main("")?.trim_end_matches(".html"), &arguments)
            }
            "post_url" => self.references.link(entry, written.trim()),
            "ref" | "relref" => self.references.link(entry, arguments.main("path")?),
            "param" => {
                let name = arguments.main("name")?;
                entry.document.fields.text(&[name]).or_else(|| entry.site.config.text(&[name]))
            }
            _ => shortcodes::standalone(name, &arguments),
        }
    }

    /// Of a Liquid expression with its filters.
    fn value(&self, expression: &str) -> Option<String> {
        let mut steps = expression.split('|').map(str::trim).take_while(|_| self.room > 0);
        let start = self.operand(steps.next()?)?;
        steps.try_fold(start, |value, filter| {
            let (name, operand) = filter.split_once(':').unwrap_or((filter, ""));
            let operand = || self.operand(operand.trim());
            let value = match name.trim() {
                "relative_url" | "absolute_url" if value.contains("//") => value,
                "relative_url" | "absolute_url" => self.on_old_site(&value),
                "prepend" => operand()? + &value,
                "append" => value + &operand()?,
                "markdownify" | "strip" => value.trim().to_owned(),
                _ => return None,
            };
            (value.len() < self.room).then_some(value)
        })
    }

    fn operand(&self, operand: &str) -> Option<String> {
        let Entry { site, document, .. } = self.entry;
        match operand.split_once('.') {
            _ if operand.starts_with(['"', '\'']) => Some(operand.trim_matches(['"', '\'']).into()),
            Some(("site", "url")) => Some(
                self.on_old_site("")
                    .trim_end_matches('/')
                    .trim_end_matches(&*site.base_path)
                    .into(),
            ),
            Some(("site", "baseurl")) => Some(site.base_path.clone()),
            Some(("site", name)) => site.config.text(&[name]),
            Some(("page", "url")) => Some(format!("/{}", self.entry.placement.address.as_ref()?)),
            Some(("page", name)) => document.fields.text(&[name]),
            _ => self.variables.get(operand).cloned(),
        }
    }

    fn on_old_site(&self, path: &str) -> String {
        let site = &self.entry.site;
        let root = site.url.as_ref().map_or(&*site.base_path, |url| url.as_str());
        format!("{}/{}", root.trim_end_matches('/'), path.trim_start_matches('/'))
    }
}
