//! The errors of writes. `field` is the path of an argument or an input field, such as `comments.0.body`.

use std::fmt::Display;

use freshet_graphql::Code;
use freshet_host::Error;

use crate::{file::Verb, model::TableConfig};

/// `problem` is the rest of a sentence about the field.
pub fn about(code: Code, field: &str, problem: impl Display) -> Error {
    freshet_graphql::Error::new(code, format!("`{field}` {problem}")).about(field.to_owned()).into()
}

pub fn invalid(field: &str, problem: impl Display) -> Error {
    about(Code::BadUserInput, field, problem)
}

/// The same for a row that is not there and for one that the caller may not read.
pub fn not_found(field: &str, config: &TableConfig) -> Error {
    about(Code::NotFound, field, format!("names no {} that you can see", config.type_name))
}

pub fn forbidden(verb: Verb, config: &TableConfig) -> Error {
    let name = &config.type_name;
    Error::LacksRight(match verb {
        Verb::Insert => format!("you may not create such a row of {name}"),
        Verb::Update => format!("you may not make this change to {name}"),
        Verb::Delete => format!("you may not delete this row of {name}"),
    })
}

/// For a write that a trigger or a policy has skipped, and for a row that has got another key or one that can be no id.
pub fn lost_row(config: &TableConfig) -> Error {
    let problem = format!(
        "the database has skipped this write to {}, or has made it under a key that cannot be found again",
        config.type_name
    );
    freshet_graphql::Error::new(Code::BadUserInput, problem).into()
}
