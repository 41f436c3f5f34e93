//! The input types of `where`. The operators have Hasura's names.

use std::collections::HashSet;

use freshet_graphql::dynamic::{Parameter, ValueType};

use super::{Filters, Kind, Member};
use crate::{
    api::{backend::SchemaBuilder, objects},
    model::Exposed,
    types::Scalar,
};

const COMPARISONS: [(&str, &str); 6] = [
    ("_eq", "Equals this."),
    ("_neq", "Has a value, and another than this."),
    ("_gt", "Is greater than this."),
    ("_gte", "Is this or greater."),
    ("_lt", "Is less than this."),
    ("_lte", "Is this or less."),
];
const SETS: [(&str, &str); 2] =
    [("_in", "Is one of these, up to 1,000."), ("_nin", "Is none of these, up to 1,000.")];
const TEXT_MATCHES: [(&str, &str); 3] = [
    ("_contains", "Has this text, which is no pattern."),
    ("_icontains", "Has this text, in capitals or not."),
    ("_startsWith", "Starts with this text."),
];

impl Filters {
    /// `None` unless the table is queryable.
    pub fn parameter(&self, place: usize) -> Option<Parameter> {
        let is_queryable = self.caches[place].config.is_queryable();
        is_queryable.then(|| {
            self.input(place, "Where")
                .nullable_if(true)
                .parameter("where", "Keeps the rows that pass.")
        })
    }

    pub fn input(&self, place: usize, suffix: &str) -> ValueType {
        ValueType::input(&self.name(place, suffix))
    }

    fn name(&self, place: usize, suffix: &str) -> String {
        format!("{}{suffix}", self.caches[place].config.type_name)
    }
}

pub fn define(schema: &mut SchemaBuilder, filters: &Filters) {
    let mut comparisons = HashSet::new();
    for (place, members) in filters.members.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
        let config = filters.caches[place].config;
        for field in config.queryable_fields().filter(|it| comparisons.insert(comparison_name(it)))
        {
            define_comparison(schema, field);
        }
        let (own, label) = (|| filters.input(place, "Where"), &config.table.label);
        let logic = [
            own().list().nullable_if(true).parameter("_and", "Passes each of these."),
            own().list().nullable_if(true).parameter("_or", "Passes one of these."),
            own().nullable_if(true).parameter(
                "_not",
                "Fails this. As in SQL, a null neither passes a test nor fails it.",
            ),
        ];
        let fields = members.iter().map(|it| parameter(filters, it)).chain(logic);
        schema.input(
            &filters.name(place, "Where"),
            &format!("Tests that a row of `{label}` must all pass."),
            fields,
        );

        let quantifiers = [("_some", "At least one passes this."), ("_none", "None passes this.")];
        let fields = quantifiers
            .map(|(name, description)| own().nullable_if(true).parameter(name, description));
        schema.input(
            &filters.name(place, "ManyWhere"),
            &format!("Tests of the related rows of `{label}`."),
            fields,
        );
    }
}

fn parameter(filters: &Filters, Member { name, kind }: &Member) -> Parameter {
    let (ty, description) = match (kind, filters.target(*kind).unwrap_or_default()) {
        (Kind::Column(it), _) => {
            (ValueType::input(&comparison_name(it.field)), objects::describe(it.field))
        }
        (Kind::One(_), target) => {
            (filters.input(target, "Where"), "Refers to a row that passes this.".to_owned())
        }
        (_, target) => {
            (filters.input(target, "ManyWhere"), "Tests the rows of this connection.".to_owned())
        }
    };
    ty.nullable_if(true).parameter(*name, description)
}

/// A string that is not text, such as an enum's label, has no `_contains`.
fn comparison_name(field: &Exposed) -> String {
    match field.ty.scalar {
        Scalar::String if !field.column.ty.is_text() => "LabelComparison".to_owned(),
        scalar => format!("{scalar}Comparison"),
    }
}

fn define_comparison(schema: &mut SchemaBuilder, field: &Exposed) {
    let scalar = field.ty.scalar;
    let each = |ty: ValueType, operators: &[(&str, &str)]| {
        Vec::from_iter(
            operators
                .iter()
                .map(|(name, text)| ty.clone().nullable_if(true).parameter(*name, *text)),
        )
    };
    let is_text = scalar == Scalar::String && field.column.ty.is_text();
    let operators = [
        each(scalar.leaf(), &COMPARISONS),
        each(scalar.leaf().list(), &SETS),
        each(Scalar::Boolean.leaf(), &[("_isNull", "Has no value, or with false has one.")]),
        each(scalar.leaf(), if is_text { &TEXT_MATCHES } else { &[] }),
    ];
    let description = "Tests that a value must all pass, as the database compares.";
    schema.input(&comparison_name(field), description, operators.concat());
}
