//! What a table's sections for writing allow.

use super::{
    Columns, Model, Relation, TableConfig,
    rules::{Rule, WriteRules},
};
use crate::{file::Verb, structure::Column, types::FieldType};

pub struct Section {
    pub verb: Verb,
    /// The columns that clients may give.
    pub inputs: Vec<Input>,
    pub rules: WriteRules,
    pub references: Vec<Reference>,
    /// Whether some rule that it needs cannot be kept true by locks.
    pub needs_serializable: bool,
}

pub struct Input {
    pub column: &'static Column,
    pub name: String,
    pub ty: FieldType,
}

/// A foreign key that clients may give some of. They must be able to read the row that it names.
#[derive(PartialEq)]
pub struct Reference {
    pub columns: Columns,
    /// A place in [`Model::tables`].
    pub target: usize,
    pub target_columns: Columns,
}

/// Rows of another table that a row's input can write too, under one of that row's connections.
#[derive(Clone, Copy)]
pub struct Nesting<'a> {
    pub name: &'a str,
    /// That of the children, or of the junction.
    pub place: usize,
    /// From there to the row.
    pub back: &'a Relation,
    /// From a junction to its far table.
    pub onward: Option<&'a Relation>,
}

impl Section {
    pub fn input_of(&self, column: &Column) -> Option<&Input> {
        self.inputs.iter().find(|it| it.column == column)
    }

    /// Whether a client or a preset may give it.
    pub fn writes(&self, column: &Column) -> bool {
        self.input_of(column).is_some() || self.rules.presets.iter().any(|(it, _)| *it == column)
    }

    /// Whether a client can choose the value of these, with presets giving the rest.
    pub fn lets_choose(&self, columns: &[&Column]) -> bool {
        columns.iter().all(|it| self.writes(it))
            && columns.iter().any(|it| self.input_of(it).is_some())
    }

    /// The inputs that are left once these columns have been given.
    pub fn inputs_besides(&self, given: &[&Column]) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(|it| !given.contains(&it.column))
    }
}

impl TableConfig {
    pub fn section(&self, verb: Verb) -> Option<&Section> {
        self.sections.iter().find(|it| it.verb == verb)
    }

    /// The inputs of its update that can be added to.
    pub fn counters(&self) -> impl Iterator<Item = &Input> {
        let is_identifier = |column: &Column| {
            self.table.refers_by(column)
                || self.table.key().contains(&column)
                || self.links_by(column)
        };
        let inputs = self.section(Verb::Update).into_iter().flat_map(|it| &it.inputs);
        inputs.filter(move |it| {
            self.shows(it.column)
                && it.column.ty.is_number()
                && !it.ty.is_list
                && !is_identifier(it.column)
        })
    }

    /// Whether all who may read a row can see its value in this column.
    pub fn shows(&self, column: &Column) -> bool {
        self.table.key().contains(&column)
            || self.field_of(column).is_some_and(|it| it.reveal.is_none())
    }

    /// Whether a relation goes by this column, so that all who may read the rows at both ends can tell its value.
    pub fn links_by(&self, column: &Column) -> bool {
        self.relations.iter().any(|it| it.columns.contains(&column))
    }

    /// The unique keys that an upsert can go by. One that is not shown would tell whose a guessed value is.
    pub fn upsert_keys(&self) -> Vec<Columns> {
        let mut keys = Vec::new();
        if let Some((insert, _)) = self.section(Verb::Insert).zip(self.section(Verb::Update)) {
            let is_usable = |it: &&Column| match insert.input_of(it) {
                Some(_) => self.shows(it) || self.links_by(it),
                None => insert.writes(it),
            };
            for key in self.table.unique_keys().filter(|key| key.iter().all(is_usable)) {
                keys.extend((!keys.contains(&key)).then_some(key));
            }
        }
        keys
    }
}

impl Model {
    /// What the inputs of the table at this place take besides its columns.
    pub fn nestings(&self, parent: usize) -> Vec<Nesting<'_>> {
        let mut nestings = Vec::new();
        for (place, config) in self.tables.iter().enumerate() {
            for back in config.relations.iter().filter(|it| it.target == parent) {
                let takes_children = config.section(Verb::Insert).is_some_and(|it| {
                    it.lets_choose(&back.columns)
                        && it.inputs_besides(&back.columns).next().is_some()
                });
                let name = back.back.as_deref().filter(|_| takes_children);
                nestings.extend(name.map(|name| Nesting { name, place, back, onward: None }));
            }
            for junction in
                config.junctions.iter().filter(|it| config.relations[it.from].target == parent)
            {
                let [back, onward] = [junction.from, junction.to].map(|at| &config.relations[at]);
                let nesting = Nesting { name: &junction.name, place, back, onward: Some(onward) };
                nestings
                    .extend((nesting.can_add(self) || nesting.can_remove(self)).then_some(nesting));
            }
        }
        nestings
    }

    /// Puts each after those whose table the rules for inserting it consult. Of two that consult each other, one goes first that
    /// can pass without the other.
    pub fn in_order_of_writing<'m>(&self, mut waiting: Vec<Nesting<'m>>) -> Vec<Nesting<'m>> {
        let read_rules = Vec::from_iter(self.tables.iter().map(|it| &it.rule));
        let rules_of = |nesting: &Nesting| {
            let config = &self.tables[nesting.place];
            let of_insert = config.section(Verb::Insert).into_iter().flat_map(|it| {
                it.references.iter().map(|it| read_rules[it.target]).chain([&it.rules.after])
            });
            Vec::from_iter(of_insert.chain([&config.rule]))
        };
        let mut ordered = Vec::new();
        while !waiting.is_empty() {
            let ready = [Rule::consults, Rule::always_consults].into_iter().find_map(|consults| {
                let needs = |one: &Nesting, other: &Nesting| {
                    let table = self.tables[other.place].table;
                    one.place != other.place
                        && rules_of(one).into_iter().any(|it| consults(it, table, &read_rules))
                };
                waiting.iter().position(|one| !waiting.iter().any(|other| needs(one, other)))
            });
            ordered.push(waiting.remove(ready.unwrap_or(0)));
        }
        ordered
    }
}

impl Nesting<'_> {
    /// Whether the ids at the two ends are enough for a row of the junction.
    pub fn can_add(&self, model: &Model) -> bool {
        model.tables[self.place].section(Verb::Insert).zip(self.onward).is_some_and(
            |(insert, onward)| {
                let ends = [&self.back.columns[..], &onward.columns].concat();
                [self.back, onward].iter().all(|it| insert.lets_choose(&it.columns))
                    && insert.inputs_besides(&ends).all(|it| !it.column.is_required())
            },
        )
    }

    pub fn can_remove(&self, model: &Model) -> bool {
        model.tables[self.place].section(Verb::Delete).is_some()
    }
}
