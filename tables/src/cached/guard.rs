//! A table's rules, in the pieces that they are asked in.
//!
//! A *parent* is a row that another is readable with, as `read.project._readable = true` makes a project the parent of its
//! issues. That part of a rule is decided by looking at the parent, so it is the same for all who may read that.

use freshet_cache::query;

use crate::model::{Columns, Relation, TableConfig, rules::Rule};

pub struct Guard {
    pub whole: Check,
    /// All but what the parents decide.
    pub own: Check,
    /// The relation to each parent, and all of the rule but that.
    pub parents: Vec<(&'static Relation, Check)>,
    /// For each field, its `reveal`.
    pub reveals: Vec<Option<Check>>,
}

pub struct Check {
    pub rule: Rule,
    /// The links whose values can decide it, and the same as their very values are known.
    pub links: Columns,
    pub columns: Vec<query::Column>,
    /// Whether a caller with no token is told to get one if they cannot pass it.
    pub asks_for_token: bool,
}

impl Guard {
    pub fn of(config: &'static TableConfig) -> Self {
        let check = |rule: Rule, asks_for_token| {
            let links = rule.deciding_columns();
            let columns = links.iter().map(|it| config.table.exact_column(it)).collect();
            Check { rule, links, columns, asks_for_token }
        };
        let parts = config.rule.parts();
        let without = |is_left_out: &dyn Fn(&Rule) -> bool| {
            check(Rule::all(parts.iter().filter(|it| !is_left_out(it)).cloned()), true)
        };
        let parent =
            |part: &Rule| Some((parent_in(config, part)?, without(&|it| std::ptr::eq(it, part))));
        Self {
            whole: without(&|_| false),
            own: without(&|it| parent_in(config, it).is_some()),
            parents: parts.iter().filter_map(parent).collect(),
            reveals: config
                .fields
                .iter()
                .map(|it| Some(check(it.reveal.clone()?, false)))
                .collect(),
        }
    }
}

fn parent_in(config: &'static TableConfig, part: &Rule) -> Option<&'static Relation> {
    let Rule::Related(step) = part else { return None };
    let is_it = |it: &&Relation| {
        matches!(step.rule, Rule::Readable(place) if place == it.target)
            && step.is_to_one
            && (&it.columns, &it.target_columns) == (&step.near, &step.far)
    };
    config.relations.iter().find(is_it)
}
