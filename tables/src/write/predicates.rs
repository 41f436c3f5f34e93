//! Takes a bound rule apart. Its *leaves* are its tests of the row's own columns, and its steps to other rows.

use freshet_cache::query::{self, Predicate};

/// Puts something else in place of each leaf. `replace` is told whether that leaf lets the row through by holding.
pub fn with_leaves(
    predicate: &Predicate,
    replace: &mut dyn FnMut(&Predicate, bool) -> Predicate,
) -> Predicate {
    fn walk(
        predicate: &Predicate,
        admits: bool,
        replace: &mut dyn FnMut(&Predicate, bool) -> Predicate,
    ) -> Predicate {
        match predicate {
            Predicate::All(parts) => {
                Predicate::all(parts.iter().map(|it| walk(it, admits, replace)))
            }
            Predicate::Any(parts) => {
                Predicate::any(parts.iter().map(|it| walk(it, admits, replace)))
            }
            Predicate::Not(inner) => !walk(inner, !admits, replace),
            Predicate::Unknown => Predicate::Unknown,
            Predicate::Condition(_) | Predicate::Exists(_) => replace(predicate, admits),
        }
    }
    walk(predicate, true, replace).simplified()
}

/// Each with whether it lets the row through by holding.
pub fn leaves(predicate: &Predicate) -> Vec<(Predicate, bool)> {
    let mut leaves = Vec::new();
    _ = with_leaves(predicate, &mut |leaf, admits| {
        leaves.push((leaf.clone(), admits));
        Predicate::Unknown
    });
    leaves
}

/// The names of the row's columns that a leaf uses.
pub fn columns_of(leaf: &Predicate) -> Vec<&'static str> {
    match leaf {
        Predicate::Condition(condition) => vec![condition.column.name()],
        Predicate::Exists(step) => step.on().iter().map(|(own, _)| own.name()).collect(),
        _ => Vec::new(),
    }
}

/// Those of its subqueries, at any depth.
pub fn tables_in(predicate: &Predicate) -> Vec<query::Table> {
    let of_leaf = |(leaf, _)| match leaf {
        Predicate::Exists(step) => [vec![step.table().clone()], tables_in(&step.filter())].concat(),
        _ => Vec::new(),
    };
    leaves(predicate).into_iter().flat_map(of_leaf).collect()
}
