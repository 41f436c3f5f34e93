//! Reads the children of an RSS channel one at a time, each as a small tree.
//!
//! A document's own entities are never expanded, so none can be fetched or grow without bound.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_xml_entity,
    events::{BytesRef, BytesStart, Event},
};

use crate::transfer::input::Input;

/// One post, with all its comments.
const LONGEST_ITEM: usize = 64 << 20;
const DEEPEST_NESTING: usize = 100;
/// `rss` and `channel`.
const OUTER_ELEMENTS: usize = 2;

#[derive(Default)]
pub struct Element {
    /// In lower case, with its prefix.
    pub name: String,
    pub line: u64,
    /// The only attributes that matter, which are the kind of a `category` and its `nicename`.
    pub domain: String,
    pub slug: String,
    pub text: String,
    children: Vec<Element>,
}

impl Element {
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The text of a child, which is empty if there is none.
    pub fn get(&self, name: &str) -> &str {
        self.children.iter().find(|child| child.name == name).map_or("", |child| child.text.trim())
    }

    fn new(start: &BytesStart, line: u64) -> Result<Self> {
        let attribute = |name| {
            let found = start.try_get_attribute(name)?;
            let value = found.map(|it| it.normalized_value(XmlVersion::Implicit1_0)).transpose()?;
            anyhow::Ok(value.unwrap_or_default().into_owned())
        };
        let (domain, slug) = (attribute("domain")?, attribute("nicename")?);
        Ok(Self { name: start.name().0.to_lowercase(), line, domain, slug, ..Self::default() })
    }
}

pub fn each_in_channel(path: &Path, mut take: impl FnMut(Element) -> Result<()>) -> Result<()> {
    let input = Input::open(path)?;
    let (position, mut reader) = (input.position(), Reader::from_reader(input));
    reader.config_mut().allow_dangling_amp = true;
    let (mut tree, mut buffer) = (Tree::default(), Vec::new());
    loop {
        if tree.open.len() <= OUTER_ELEMENTS {
            position.allow(LONGEST_ITEM);
        }
        buffer.clear();
        let line = position.line();
        let unreadable = || format!("line {line}: it cannot be read as XML");
        let event = reader.read_event_into(&mut buffer).with_context(unreadable)?;
        if event == Event::Eof {
            ensure!(tree.open.is_empty(), "line {}: it is cut short", position.line());
            return Ok(());
        }
        if let Some(element) = tree.grow(event, line).with_context(unreadable)? {
            take(element)?;
        }
    }
}

#[derive(Default)]
struct Tree {
    open: Vec<Element>,
    /// How many tags are open inside a body, where a few exporters leave HTML unescaped.
    open_in_body: usize,
}

impl Tree {
    /// Returns a child of the channel once it is whole.
    fn grow(&mut self, event: Event, line: u64) -> Result<Option<Element>> {
        let is_in_body = self.open.last().is_some_and(|it| it.name.ends_with(":encoded"));
        match event {
            Event::Start(tag) if is_in_body => {
                self.open_in_body += 1;
                self.write(&format!("<{}>", &*tag));
            }
            Event::Empty(tag) if is_in_body => self.write(&format!("<{}>", &*tag)),
            Event::End(tag) if self.open_in_body > 0 => {
                self.open_in_body -= 1;
                self.write(&format!("</{}>", &*tag));
            }
            Event::Start(_) if self.open.len() == DEEPEST_NESTING => {
                bail!("it nests more than {DEEPEST_NESTING} deep")
            }
            Event::Start(tag) => self.open.push(Element::new(&tag, line)?),
            Event::End(_) => match (self.open.pop(), self.open.len()) {
                (element, OUTER_ELEMENTS) => return Ok(element),
                (Some(element), depth) if depth > OUTER_ELEMENTS => {
                    self.open[depth - 1].children.push(element);
                }
                _ => {}
            },
            Event::Text(text) => self.write(&text.xml10_content()),
            Event::CData(text) => self.write(&text.xml10_content()),
            Event::GeneralRef(entity) => self.write(&resolve(&entity)),
            _ => {}
        }
        Ok(None)
    }

    fn write(&mut self, text: &str) {
        if let Some(element) = self.open.get_mut(OUTER_ELEMENTS..).and_then(<[_]>::last_mut) {
            element.text.push_str(text);
        }
    }
}

/// One that XML does not define stays as it is written, and may then be one of HTML's.
fn resolve(entity: &BytesRef) -> String {
    let character = entity.resolve_char_ref().ok().flatten().map(String::from);
    let named = || resolve_xml_entity(entity).map(str::to_owned);
    character.or_else(named).unwrap_or_else(|| format!("&{};", &**entity))
}
