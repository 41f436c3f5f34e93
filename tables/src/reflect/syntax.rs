//! Writes TOML as a person would.

use crate::structure::Column;

const LINE_WIDTH: usize = 100;

pub fn comments(lines: &[String]) -> String {
    lines
        .iter()
        .map(|line| format!("# {}\n", line.replace(char::is_control, " ").replace(". ", ".\n# ")))
        .collect()
}

pub fn text(text: &str) -> String {
    toml_writer::ToTomlValue::to_toml_value(&toml_writer::TomlStringBuilder::new(text).as_basic())
}

pub fn key(name: &str) -> String {
    toml_writer::ToTomlKey::to_toml_key(name)
}

pub fn array(columns: &[&Column]) -> String {
    format!("[{}]", Vec::from_iter(columns.iter().map(|it| text(&it.name))).join(", "))
}

/// An array on as few lines as it fits on. An empty one is left out.
pub fn wrapped(name: &str, items: Vec<String>) -> String {
    let one_line = format!("{name} = [{}]\n", items.join(", "));
    if one_line.len() <= LINE_WIDTH {
        return if items.is_empty() { String::new() } else { one_line };
    }
    let mut lines = Vec::<String>::new();
    for item in items {
        match lines.last_mut().filter(|line| line.len() + item.len() + 2 <= LINE_WIDTH) {
            Some(line) => *line += &format!(" {item},"),
            None => lines.push(format!("  {item},")),
        }
    }
    format!("{name} = [\n{}\n]\n", lines.join("\n"))
}
