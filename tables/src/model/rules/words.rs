//! Says rules and sections in English, for `freshet explain` and the log.

use super::{
    rule::{ClaimTest, ColumnTest, Operand, Rule, Step},
    sections::{Preset, WriteRules},
    uses::Uses,
};
use crate::{file::Verb, model::Section};

impl Rule {
    /// A clause about "it", the tested row.
    pub fn in_words(&self, uses: &Uses) -> String {
        let joined = |parts: &[Self], word: &str| {
            Vec::from_iter(parts.iter().map(|it| it.as_part(uses))).join(word)
        };
        match self {
            Self::All(parts) if parts.is_empty() => "always".to_owned(),
            Self::Any(parts) if parts.is_empty() => "never".to_owned(),
            Self::All(parts) => joined(parts, " and "),
            Self::Any(parts) => joined(parts, " or "),
            Self::Not(inner) => format!("not ({})", inner.in_words(uses)),
            Self::Column(test) => test.in_words(uses),
            Self::Related(step) => step.in_words(uses),
            Self::Readable(_) => "the caller may read it".to_owned(),
            Self::SignedIn => "the caller is signed in".to_owned(),
            Self::Viewer(rule) => format!("the viewer is one where ({})", rule.in_words(uses)),
            Self::Claim(ClaimTest { claim, operator, operands }) => {
                let operands = Vec::from_iter(operands.iter().map(ToString::to_string)).join(", ");
                format!("the claim `{}` {} {operands}", uses.claims[*claim], operator.words())
            }
        }
    }

    fn as_part(&self, uses: &Uses) -> String {
        match self {
            Self::All(_) | Self::Any(_) => format!("({})", self.in_words(uses)),
            _ => self.in_words(uses),
        }
    }
}

impl ColumnTest {
    fn in_words(&self, uses: &Uses) -> String {
        let operand = self.operand.in_words(uses);
        format!("`{}` {} {operand}", self.column.name, self.operator.words()).trim_end().to_owned()
    }
}

impl Step {
    fn in_words(&self, uses: &Uses) -> String {
        let Self { name, is_to_one, rule, .. } = self;
        let subject =
            if *is_to_one { format!("its `{name}`") } else { format!("one of its `{name}`") };
        match rule {
            Rule::Readable(_) => format!("the caller may read {subject}"),
            _ if rule.is_public() => format!("{subject} exists"),
            _ => format!("for {subject}, ({})", rule.in_words(uses)),
        }
    }
}

impl Section {
    /// The rest of a sentence about its table.
    pub fn in_words(&self, uses: &Uses) -> String {
        let WriteRules { before, after, presets } = &self.rules;
        let mut words =
            format!("takes each {} of a row that the caller may read", self.verb.name());
        for (when, rule) in [
            ("if", before),
            (if self.verb == Verb::Insert { "if" } else { "if afterwards" }, after),
        ] {
            if !rule.is_public() {
                words += &format!(", {when} {}", rule.in_words(uses));
            }
        }
        if !self.inputs.is_empty() {
            let names =
                Vec::from_iter(self.inputs.iter().map(|it| format!("`{}`", it.column.name)));
            words += &format!("; the caller gives {}", names.join(", "));
        }
        for (column, preset) in presets {
            words += &format!("; `{}` becomes {}", column.name, preset.in_words(uses));
        }
        words
    }
}

impl Preset {
    fn in_words(&self, uses: &Uses) -> String {
        match self {
            Self::Constant(text) => format!("{text:?}"),
            Self::ViewerColumn(place) => Operand::ViewerColumn(*place).in_words(uses),
            Self::Claim(place) => Operand::Claim(*place).in_words(uses),
            Self::Items(items) => serde_json::json!(items).to_string(),
            Self::Now => "the time".to_owned(),
        }
    }
}

impl Operand {
    fn in_words(&self, uses: &Uses) -> String {
        match self {
            Self::Constants(_, text) => text.clone(),
            Self::ViewerColumn(place) => {
                format!("the viewer's `{}`", uses.viewer_columns[*place].name)
            }
            Self::Claim(place) => format!("the claim `{}`", uses.claims[*place]),
        }
    }
}
