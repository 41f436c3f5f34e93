//! Random valid queries, full of what the planner rewrites: fragments, directives, aliases, and fields
//! that come more than once and must be merged.

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::forum::POSTS;

/// How many selections may be nested, fragments among them.
const DEPTH: usize = 5;

pub struct Document(String);

struct Writer<'a> {
    random: &'a mut StdRng,
    fragments: Vec<String>,
}

impl Document {
    pub fn random(random: &mut StdRng) -> Self {
        let mut writer = Writer { random, fragments: Vec::new() };
        let root = writer.selection("Query", DEPTH);
        // A variable must be used, whatever has been drawn.
        let uses_both = "chosen: post(id: $id) { id views @include(if: $wanted) }";
        let fragments = writer.fragments.join(" ");
        Self(format!("query($id: Int!, $wanted: Boolean!) {{ {uses_both} {root} }} {fragments}"))
    }

    /// Few values, so that requests repeat.
    pub fn request(&self, random: &mut StdRng) -> Value {
        let wanted = random.random_bool(0.8);
        json!({ "query": self.0, "variables": { "wanted": wanted, "id": 1 + i64::from(wanted) } })
    }
}

impl Writer<'_> {
    fn selection(&mut self, on: &str, depth: usize) -> String {
        let length = self.random.random_range(1..=3);
        Vec::from_iter((0..length).map(|_| self.part(on, depth))).join(" ")
    }

    fn part(&mut self, on: &str, depth: usize) -> String {
        let directives = [" @skip(if: $wanted)", " @include(if: $wanted)", " @skip(if: false)"];
        let directive = if self.random.random_bool(0.2) {
            *directives.choose(self.random).unwrap()
        } else {
            ""
        };
        match self.random.random_range(0..10) {
            0..2 if depth > 0 => self.fragment(on, directive, depth - 1),
            2..6 if depth > 0 && on != "Named" => self.object(on, directive, depth - 1),
            _ if depth > 0 && on == "Query" => self.object(on, directive, depth - 1),
            _ => format!("{}{directive}", self.leaf(on)),
        }
    }

    fn leaf(&mut self, on: &str) -> &'static str {
        let leaves: &[_] = match on {
            "Post" => &[
                "id",
                "name",
                "views",
                "seen: views",
                "isPopular",
                "body",
                "isLiked",
                "mine: isLiked",
            ],
            "Author" | "Named" => &["id", "name", "label: name", "__typename"],
            "PostConnection" => &["totalCount", "__typename"],
            _ => &["__typename"],
        };
        leaves.choose(self.random).unwrap()
    }

    /// An alias follows from the arguments, so that fields with one response key can be merged.
    fn object(&mut self, on: &str, directive: &str, depth: usize) -> String {
        let (id, first) = (self.random.random_range(POSTS), self.random.random_range(1..=2));
        let fields = match on {
            "Query" => vec![
                (format!("post{id}: post(id: {id})"), "Post"),
                ("chosen: post(id: $id)".into(), "Post"),
                (format!("author{first}: author(id: {first})"), "Author"),
                (format!("named{first}: named(id: {first})"), "Named"),
                ("me".into(), "Author"),
            ],
            "Post" => vec![("author".into(), "Author"), ("replyTo".into(), "Post")],
            "Author" => vec![(format!("posts{first}: posts(first: {first})"), "PostConnection")],
            _ => vec![("nodes".into(), "Post")],
        };
        let (field, of) = fields.choose(self.random).unwrap();
        format!("{field}{directive} {{ {} }}", self.selection(of, depth))
    }

    fn fragment(&mut self, within: &str, directive: &str, depth: usize) -> String {
        let on = match within {
            "Named" => *["Named", "Post", "Author"].choose(self.random).unwrap(),
            "Post" | "Author" if self.random.random_bool(0.3) => "Named",
            _ => within,
        };
        let selection = self.selection(on, depth);
        if self.random.random_bool(0.5) {
            return format!("... on {on}{directive} {{ {selection} }}");
        }
        let name = format!("Part{}", self.fragments.len());
        self.fragments.push(format!("fragment {name} on {on} {{ {selection} }}"));
        format!("...{name}{directive}")
    }
}
