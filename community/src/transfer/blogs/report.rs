//! Counts what came in, and each kind of thing that was changed or left out.

use std::{collections::BTreeMap, fmt};

const MOST_EXAMPLES: usize = 3;
const LONGEST_EXAMPLE: usize = 50;

#[derive(Default)]
pub struct Report {
    pub articles: usize,
    pub drafts: usize,
    pub comments: usize,
    pub users: usize,
    pub pages: usize,
    pub images: usize,
    pub site_name: Option<String>,
    changed: BTreeMap<&'static str, Tally>,
    left_out: BTreeMap<&'static str, Tally>,
    /// What the user should look into, each in full.
    warnings: Vec<String>,
}

#[derive(Default)]
struct Tally {
    count: usize,
    examples: Vec<String>,
}

impl Report {
    pub fn changed(&mut self, kind: &'static str, example: &str) {
        self.changed.entry(kind).or_default().add(example);
    }

    pub fn left_out(&mut self, kind: &'static str, example: &str) {
        self.left_out.entry(kind).or_default().add(example);
    }

    pub fn warn(&mut self, warning: &str) {
        self.warnings.push(printable(warning).collect());
    }
}

impl Tally {
    fn add(&mut self, example: &str) {
        self.count += 1;
        if self.examples.len() < MOST_EXAMPLES {
            let shown: String = printable(example).take(LONGEST_EXAMPLE).collect();
            if !shown.is_empty() && !self.examples.contains(&shown) {
                self.examples.push(shown);
            }
        }
    }
}

/// A terminal would obey control characters.
fn printable(text: &str) -> impl Iterator<Item = char> {
    text.trim().chars().filter(|c| !c.is_control())
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = |count, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (articles, drafts) = (counted(self.articles, "article"), counted(self.drafts, "draft"));
        let (comments, users) = (counted(self.comments, "comment"), counted(self.users, "user"));
        write!(f, "{articles} (with {drafts}), {comments} and {users}.")?;
        let others = [(self.pages, "standing page"), (self.images, "image")];
        let others = others
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(count, noun));
        let name = self
            .site_name
            .iter()
            .map(|it| format!("the site's name ({})", String::from_iter(printable(it))));
        if let others @ [_, ..] = &Vec::from_iter(others.chain(name))[..] {
            write!(f, "\nAlso: {}.", others.join(", "))?;
        }
        for (heading, kinds) in [("Changed", &self.changed), ("Left out", &self.left_out)] {
            if !kinds.is_empty() {
                write!(f, "\n\n{heading}:")?;
            }
            for (kind, Tally { count, examples }) in kinds {
                write!(f, "\n{count:7} {kind}")?;
                if !examples.is_empty() {
                    write!(f, " ({})", examples.join("; "))?;
                }
            }
        }
        if !self.warnings.is_empty() {
            write!(f, "\n\nTo check:\n  {}", self.warnings.join("\n  "))?;
        }
        Ok(())
    }
}
