//! Tries HTML on the sanitiser's parser, building nothing, to learn whether it is cheap to clean.
//!
//! Only a real parser can tell. An end tag may be inside a comment, `<li><dd>` nests without end, and
//! one unclosed `<a>` is copied, with its address, into every paragraph that follows it.

use std::{borrow::Cow, cell::Cell, rc::Rc};

use html5ever::{
    Attribute, ParseOpts, QualName, local_name, ns, parse_fragment,
    tendril::{StrTendril, TendrilSink},
    tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink},
};

/// Each tag makes the parser look through all the open elements.
const DEEPEST_NESTING: usize = 100;
/// Each node that is moved is looked for among all its siblings.
const MOST_REPAIRS: usize = 1000;
/// Each attribute is compared with all before it in its tag.
const MOST_WORDS_IN_A_TAG: usize = 4000;
/// The trial can stop only between two pieces.
const PIECE_BYTES: usize = 512;

/// Whether cleaning takes time and memory in proportion to the length.
pub fn is_cheap(html: &str) -> bool {
    let meter = Meter::default();
    let context = QualName::new(None, ns!(html), local_name!("div"));
    let mut parser = parse_fragment(&meter, ParseOpts::default(), context, Vec::new(), false);
    let mut rest = html;
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        let is_separator = |c: char| c.is_ascii_whitespace() || matches!(c, '/' | '"' | '\'');
        meter.words_since_node.update(|words| words + piece.matches(is_separator).count());
        parser.process(piece.into());
        if meter.deepest.get() > DEEPEST_NESTING
            || meter.repairs.get() > MOST_REPAIRS
            || meter.words_since_node.get() > MOST_WORDS_IN_A_TAG
            || meter.tag_bytes.get() > 2 * html.len() + PIECE_BYTES
        {
            return false;
        }
    }
    true
}

#[derive(Default)]
struct Meter {
    deepest: Cell<usize>,
    repairs: Cell<usize>,
    words_since_node: Cell<usize>,
    /// The start tags of all elements, those that the parser copies included.
    tag_bytes: Cell<usize>,
}

struct Node {
    name: QualName,
    /// Not counting the root. It is never lowered, so a repair cannot hide any nesting.
    depth: Cell<usize>,
    /// Whether this is MathML that holds HTML, which the parser asks again later.
    holds_html: bool,
}

impl Node {
    fn nameless() -> Rc<Self> {
        let name = QualName::new(None, ns!(), local_name!(""));
        Rc::new(Self { name, depth: Cell::new(0), holds_html: false })
    }
}

impl Meter {
    fn repair(&self, count: usize) {
        self.repairs.update(|repairs| repairs + count);
    }
}

impl TreeSink for &Meter {
    type Handle = Rc<Node>;
    type Output = ();
    type ElemName<'a>
        = &'a QualName
    where
        Self: 'a;

    fn create_element(
        &self,
        name: QualName,
        attrs: Vec<Attribute>,
        flags: ElementFlags,
    ) -> Rc<Node> {
        let attributes: usize =
            attrs.iter().map(|it| 1 + it.name.local.len() + it.value.len()).sum();
        self.tag_bytes.update(|bytes| bytes + "<>".len() + name.local.len() + attributes);
        let holds_html = flags.mathml_annotation_xml_integration_point;
        Rc::new(Node { name, depth: Cell::new(0), holds_html })
    }

    fn append(&self, parent: &Rc<Node>, child: NodeOrText<Rc<Node>>) {
        self.words_since_node.set(0);
        if let NodeOrText::AppendNode(child) = child
            && child.name.expanded() != html5ever::expanded_name!(html "html")
        {
            child.depth.update(|depth| depth.max(parent.depth.get() + 1));
            self.deepest.update(|deepest| deepest.max(child.depth.get()));
        }
    }

    fn append_before_sibling(&self, sibling: &Rc<Node>, child: NodeOrText<Rc<Node>>) {
        self.repair(1);
        self.append(sibling, child);
    }

    fn append_based_on_parent_node(
        &self,
        table: &Rc<Node>,
        _: &Rc<Node>,
        child: NodeOrText<Rc<Node>>,
    ) {
        self.append_before_sibling(table, child);
    }

    fn add_attrs_if_missing(&self, _: &Rc<Node>, attrs: Vec<Attribute>) {
        self.repair(1 + attrs.len());
    }

    fn remove_from_parent(&self, _: &Rc<Node>) {
        self.repair(1);
    }

    fn reparent_children(&self, _: &Rc<Node>, _: &Rc<Node>) {
        self.repair(1);
    }

    fn elem_name<'a>(&'a self, node: &'a Rc<Node>) -> &'a QualName {
        &node.name
    }

    fn is_mathml_annotation_xml_integration_point(&self, node: &Rc<Node>) -> bool {
        node.holds_html
    }

    fn same_node(&self, one: &Rc<Node>, other: &Rc<Node>) -> bool {
        Rc::ptr_eq(one, other)
    }

    fn get_template_contents(&self, template: &Rc<Node>) -> Rc<Node> {
        template.clone()
    }

    fn get_document(&self) -> Rc<Node> {
        Node::nameless()
    }

    fn create_comment(&self, _: StrTendril) -> Rc<Node> {
        Node::nameless()
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Rc<Node> {
        Node::nameless()
    }

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn finish(self) {}
}
