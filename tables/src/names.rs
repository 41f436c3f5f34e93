//! GraphQL's names for those of a database.

use std::collections::HashMap;

use freshet_host::Result;
use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};

use super::types::Scalar;

/// The names that are taken in one place, each with what has it.
#[derive(Default)]
pub struct Taken(HashMap<String, String>);

impl Taken {
    pub fn among_types() -> Self {
        let built_in = [
            "Query",
            "Mutation",
            "Subscription",
            "Node",
            "PageInfo",
            "ID",
            "Int",
            "Float",
            "Boolean",
            "String",
        ];
        Self::by_the_api(built_in.into_iter().chain(Scalar::own_names()))
    }

    /// Adds the inputs that compare each scalar, which only a `queryable` table needs.
    pub fn take_comparisons(&mut self) -> Result<(), String> {
        let scalars =
            ["Int", "Float", "Boolean", "String", "Label"].into_iter().chain(Scalar::own_names());
        self.take(&Vec::from_iter(scalars.map(|it| format!("{it}Comparison"))), "the API itself")
    }

    pub fn in_query() -> Self {
        Self::by_the_api(["node", "nodes"])
    }

    pub fn in_type() -> Self {
        Self::by_the_api(["id"])
    }

    fn by_the_api(names: impl IntoIterator<Item = &'static str>) -> Self {
        Self(names.into_iter().map(|name| (name.to_owned(), "the API itself".to_owned())).collect())
    }

    /// Takes all of `names` or none. The error says what has one of them.
    pub fn take(&mut self, names: &[String], owner: &str) -> Result<(), String> {
        if let Some((name, other)) = names.iter().find_map(|name| self.0.get_key_value(name)) {
            return Err(format!("{owner} and {other} would both be called `{name}`"));
        }
        self.0.extend(names.iter().map(|name| (name.clone(), owner.to_owned())));
        Ok(())
    }
}

/// A type's name, and those of the types that come with it.
pub fn family(type_name: &str) -> Vec<String> {
    ["", "Connection", "Edge", "Order"].map(|suffix| format!("{type_name}{suffix}")).into()
}

/// The further types that come with one whose table is `queryable`. Their endings are unlike any table's name.
pub fn query_family(type_name: &str) -> Vec<String> {
    let aggregates =
        ["", "Group", "Key", "Sum", "Avg", "Extreme"].map(|it| format!("Aggregate{it}"));
    let suffixes =
        ["Where", "ManyWhere", "GroupBy"].into_iter().chain(aggregates.iter().map(String::as_str));
    suffixes.map(|suffix| format!("{type_name}{suffix}")).collect()
}

/// The further types that come with one whose table takes writes.
pub fn write_family(type_name: &str) -> Vec<String> {
    let (one, many) = (type_name, plural_type(type_name));
    let inputs = ["Create", "Update", "Increment"].map(|verb| format!("{verb}{one}Input"));
    let payloads = [one, &many].map(|it| [format!("{it}Payload"), format!("Delete{it}Payload")]);
    inputs.into_iter().chain(payloads.concat()).chain([format!("{one}UniqueKey")]).collect()
}

/// The input that a type's own takes under this name: `IssueCommentsInput`.
pub fn of_nested_input(type_name: &str, field: &str) -> String {
    format!("{type_name}{}Input", field.to_upper_camel_case())
}

/// `People` for `Person`.
pub fn plural_type(type_name: &str) -> String {
    guarded(plural(type_name).to_upper_camel_case())
}

/// `LAST_NAME` for the field `lastName`.
pub fn of_enum_value(field: &str) -> String {
    format!("{}{}", if field.starts_with('_') { "_" } else { "" }, words(field).to_uppercase())
}

pub fn is_valid(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && !name.starts_with("__")
        && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_')
}

/// In lower case and ASCII, with `_` between its words.
pub fn words(name: &str) -> String {
    Some(deunicode::deunicode(name).to_snake_case())
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| "unnamed".to_owned())
}

pub fn of_type(label: &str) -> String {
    guarded(singular(label).to_upper_camel_case())
}

pub fn of_field(name: &str) -> String {
    guarded(words(name).to_lower_camel_case())
}

/// `id` is the field of `Node`.
pub fn of_column(name: &str) -> String {
    Some(of_field(name)).filter(|it| it != "id").unwrap_or_else(|| "rowId".to_owned())
}

/// Only a plain plural in `s` is changed, so `data` and `status` stay.
pub fn singular(name: &str) -> String {
    let name = words(name);
    let one = inflected(&name, 1);
    if name.ends_with('s') && !one.is_empty() && inflected(&one, 2) == name { one } else { name }
}

pub fn plural(name: &str) -> String {
    let one = singular(name);
    Some(inflected(&one, 2)).filter(|many| *many != one).unwrap_or_else(|| format!("{one}_list"))
}

/// The known name that is most like a mistyped one.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = format!("{:.200}", name.to_lowercase());
    known.into_iter().min_by_key(|it| strsim::damerau_levenshtein(&name, &it.to_lowercase()))
}

/// Whether a slip of the pen would make one of the known names into this one.
pub fn is_nearly_among<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> bool {
    let distance = |it: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &it.to_lowercase());
    nearest(name, known).is_some_and(|it| distance(it) <= 1 + name.len() / 8)
}

fn inflected(words: &str, count: isize) -> String {
    let (start, last) = words.split_at(words.rfind('_').map_or(0, |at| at + 1));
    format!("{start}{}", pluralizer::pluralize(last, count, false))
}

fn guarded(name: String) -> String {
    if is_valid(&name) { name } else { format!("_{name}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_gives_a_type_a_list_and_a_column() {
        for (name, expected) in [
            ("invoice_line", ["InvoiceLine", "invoiceLines", "invoiceLine"]),
            ("Order Details", ["OrderDetail", "orderDetails", "orderDetails"]),
            ("address", ["Address", "addresses", "address"]),
            ("status", ["Status", "statuses", "status"]),
            ("sales.categories", ["SalesCategory", "salesCategories", "salesCategories"]),
            ("2fa", ["_2fa", "_2fas", "_2fa"]),
            ("Größe", ["Grosse", "grosses", "grosse"]),
            ("ID", ["Id", "ids", "rowId"]),
        ] {
            assert_eq!([of_type(name), of_field(&plural(name)), of_column(name)], expected);
        }
    }
}
