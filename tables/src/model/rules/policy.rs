//! Reads all the rules of a file.

use anyhow::Result;

use super::{
    reading::Reader,
    rule::Rule,
    sections::WriteRules,
    sign_in::SignIn,
    syntax::{self, Node},
    uses::Uses,
};
use crate::{
    file::{File, Verb},
    model::finding,
    structure::{Column, Structure, Table},
};

/// With those of each rule that `_readable` brings in.
const MOST_STEPS: usize = 40;

/// All that the file says of who may read and write.
#[derive(Default)]
pub struct Policy {
    /// For each served table.
    pub rules: Vec<Rule>,
    /// For each served table, the columns that only some may see.
    pub reveals: Vec<Vec<(&'static Column, Rule)>>,
    /// For each served table, its sections for writing.
    pub writes: Vec<Vec<(Verb, WriteRules)>>,
    pub sign_in: Option<SignIn>,
    pub uses: Uses,
}

pub fn read(
    file: &File,
    structure: &'static Structure,
    served: &[&'static Table],
) -> Result<Policy> {
    let (root, mut policy) = (syntax::parse(file)?, Policy::default());
    let mut reader = Reader { file, structure, served, viewers: None, uses: Uses::default() };
    if let Some(viewer) = &file.viewer {
        let sign_in = reader.sign_in(viewer, Node::at(file, &root, &["viewer", "where"]))?;
        (reader.viewers, policy.sign_in) = (Some(sign_in.table), Some(sign_in));
    }
    let entries = Vec::from_iter(
        served.iter().filter_map(|it| Some((*it, file.tables.get_key_value(it.label.as_str())?))),
    );
    for (table, (label, entry)) in &entries {
        let node =
            |path: &[&str]| Node::at(file, &root, &[&["tables", &table.label][..], path].concat());
        policy.rules.push(reader.access(table, label, entry, node(&["read"]))?);
        let reveals = node(&["reveal"]).map_or(Ok(Vec::new()), |it| it.entries())?;
        let reveal =
            |it: &Node| Ok((finding::column(file, table, &it.name)?, reader.whole(table, it)?));
        policy.reveals.push(reveals.iter().map(reveal).collect::<Result<_>>()?);
    }
    let (claims, viewer_columns) = (reader.uses.claims.clone(), reader.uses.viewer_columns.clone());
    policy.uses =
        std::mem::replace(&mut reader.uses, Uses { claims, viewer_columns, ..Uses::default() });
    for (place, table) in served.iter().enumerate() {
        let section = |verb: Verb| {
            let node = Node::at(file, &root, &["tables", &table.label, verb.name()])?;
            Some(reader.section(place, verb, &node).map(|rules| (verb, rules)))
        };
        policy.writes.push(Verb::ALL.into_iter().filter_map(section).collect::<Result<_>>()?);
    }
    policy.uses.absorb(reader.uses, reader.viewers);
    for (place, (_, (label, _))) in entries.iter().enumerate() {
        let of_writes = policy.writes[place].iter().flat_map(|(_, it)| [&it.before, &it.after]);
        let others = policy.reveals[place].iter().map(|(_, rule)| rule).chain(of_writes);
        let others = others.map(|rule| (rule, None));
        for (rule, own) in [(&policy.rules[place], Some(place))].into_iter().chain(others) {
            let counting = count_steps(rule, own, &policy.rules, served, &mut Vec::new(), &mut 0);
            counting.map_err(|problem| {
                file.mistake(label, format!("the rule of `{label}` {problem}"))
            })?;
        }
    }
    Ok(policy)
}

/// `own` is the table whose rule for reading the count began in, if any, and `path` those that it has entered since.
fn count_steps(
    rule: &Rule,
    own: Option<usize>,
    rules: &[Rule],
    served: &[&Table],
    path: &mut Vec<usize>,
    steps: &mut usize,
) -> Result<(), String> {
    *steps += usize::from(matches!(rule, Rule::Related(_) | Rule::Viewer(_)));
    if *steps > MOST_STEPS {
        return Err(format!("follows more than {MOST_STEPS} relations"));
    }
    // A circle that it only leads into is reported for the tables in that.
    if let Rule::Readable(place) = *rule
        && !path.contains(&place)
    {
        path.push(place);
        if own == Some(place) {
            let circle = own.iter().chain(&*path);
            let labels = Vec::from_iter(circle.map(|it| format!("`{}`", served[*it].label)));
            return Err(format!("goes in a circle of `_readable`: {}", labels.join(", then ")));
        }
        count_steps(&rules[place], own, rules, served, path, steps)?;
        path.pop();
    }
    rule.inner().iter().try_for_each(|it| count_steps(it, own, rules, served, path, steps))
}
