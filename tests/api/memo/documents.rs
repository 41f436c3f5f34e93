//! Random valid queries, with all that could make two different requests look alike to a memo.

use rand::{Rng, RngExt, seq::IndexedRandom};

const DEEPEST: usize = 3;
const VARIABLES: [(&str, &str); 3] =
    [("$flag", "Boolean!"), ("$unset", "Boolean! = true"), ("$size", "Int")];
const DIRECTIVES: [&str; 5] = [
    "@skip(if: $flag)",
    "@include(if: $flag)",
    "@include(if: $unset)",
    "@skip(if: true)",
    "@skip(if: false)",
];

/// A type's scalar fields, and its other fields with their types.
fn fields(of: &str) -> (&'static str, &'static [(&'static str, &'static str)]) {
    match of {
        "Query" => (
            "__typename",
            &[
                ("articles(first: $size)", "ArticleConnection"),
                ("articles(last: 2)", "ArticleConnection"),
                ("trending(period: ALL_TIME, first: 3)", "ArticleConnection"),
                (r#"search(query: "stout", first: 2)"#, "ArticleConnection"),
                (r#"article(id: "Article:2")"#, "Article"),
                (r#"article(id: "Article:4")"#, "Article"),
                (r#"user(id: "User:2")"#, "User"),
                (r#"tag(name: "ale")"#, "Tag"),
                ("viewer", "Viewer"),
            ],
        ),
        "Viewer" => (
            "id",
            &[
                ("user", "User"),
                ("drafts(first: 2)", "ArticleConnection"),
                ("bookmarks(first: $size)", "ArticleConnection"),
                ("feed(first: 3)", "FeedItemConnection"),
            ],
        ),
        "Article" => (
            "id title status heat version viewerHasLiked viewerHasBookmarked viewerHasReposted \
             viewerCanEdit viewerCanDelete",
            &[
                ("author", "User"),
                ("tags", "Tag"),
                ("comments(first: $size)", "CommentConnection"),
                ("comments(first: 2, order: NEWEST)", "CommentConnection"),
                ("likers(first: 2)", "UserConnection"),
            ],
        ),
        "User" => (
            "id name articleCount followerCount viewerIsFollowing",
            &[
                ("articles(first: 2)", "ArticleConnection"),
                ("likedArticles(first: $size)", "ArticleConnection"),
                ("followers(first: 2)", "UserConnection"),
            ],
        ),
        "Comment" => (
            "id body replyCount viewerCanEdit viewerCanDelete",
            &[
                ("author", "User"),
                ("article", "Article"),
                ("replies(first: 2)", "CommentConnection"),
            ],
        ),
        "Tag" => ("name articleCount", &[("articles(first: 2)", "ArticleConnection")]),
        "FeedItem" => ("id at", &[("article", "Article"), ("repostedBy", "User")]),
        _ => unreachable!("{of} is not in the table"),
    }
}

pub fn random(rng: &mut impl Rng) -> String {
    let mut writer = Writer { rng, fragments: Vec::new() };
    let mut text = writer.selections("Query", 0);
    for (index, (on, selections)) in writer.fragments.iter().enumerate() {
        text += &format!("\nfragment f{index} on {on} {selections}");
    }
    let used = VARIABLES.iter().filter(|(name, _)| text.contains(name));
    let declared: String = used.map(|(name, kind)| format!("{name}: {kind} ")).collect();
    if declared.is_empty() { text } else { format!("query({declared}) {text}") }
}

struct Writer<'a, R> {
    rng: &'a mut R,
    /// The type and the selections of each finished fragment, so spreading one makes no cycle.
    fragments: Vec<(&'static str, String)>,
}

impl<R: Rng> Writer<'_, R> {
    fn selections(&mut self, on: &'static str, depth: usize) -> String {
        if let Some(node) = on.strip_suffix("Connection") {
            let selections = self.selections(node, depth);
            return match self.rng.random() {
                true => format!("{{ totalCount nodes {selections} }}"),
                false => format!("{{ edges {{ cursor node {selections} }} }}"),
            };
        }
        let count = self.rng.random_range(2..=3);
        let selections: Vec<_> = (0..count).map(|_| self.selection(on, depth)).collect();
        format!("{{ {} }}", selections.join(" "))
    }

    fn selection(&mut self, on: &'static str, depth: usize) -> String {
        let (scalars, objects) = fields(on);
        let directive = DIRECTIVES.choose(self.rng).filter(|_| self.rng.random_bool(0.25));
        let directive = directive.copied().unwrap_or_default();
        let roll = if depth < DEEPEST { self.rng.random_range(0..12) } else { 11 };
        let earlier = self.fragments.iter().rposition(|(kind, _)| *kind == on);
        match (roll, earlier) {
            (0, _) => format!("... on {on} {directive} {}", self.selections(on, depth + 1)),
            (1, Some(index)) => format!("...f{index} {directive}"),
            (1 | 2, _) => {
                let selections = self.selections(on, depth + 1);
                self.fragments.push((on, selections));
                format!("...f{} {directive}", self.fragments.len() - 1)
            }
            _ if roll < 7 || on == "Query" && depth < DEEPEST => {
                // An alias stands for one field and its arguments, so repeated ones always merge.
                let index = self.rng.random_range(0..objects.len());
                let (field, kind) = objects[index];
                format!("o{index}: {field} {directive} {}", self.selections(kind, depth + 1))
            }
            _ => {
                let scalars: Vec<_> = scalars.split(' ').collect();
                let field = scalars.choose(self.rng).expect("a scalar");
                let alias =
                    if self.rng.random_bool(0.3) { format!("my{field}:") } else { String::new() };
                format!("{alias} {field} {directive}")
            }
        }
    }
}
