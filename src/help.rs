//! Arranges the help by mode: what both modes have, then your own tables, then the community.

use std::fmt::Write;

use clap::{Arg, Command};

use crate::headings::{COMMUNITY, OWN_TABLES};

const FOR_BOTH: [&str; 5] = ["serve", "schema", "migrate", "check", "reset-cache"];
const FOR_OWN_TABLES: [&str; 3] = ["reflect", "explain", "uninstall"];
const MIGRATING: [&str; 5] = ["serve", "import", "seed", "user", "add"];
/// Those that most users need, before all others.
const COMMON_FLAGS: [&str; 3] = ["database_url", "listen", "redis_url"];

pub fn arranged(root: Command) -> Command {
    let globals = Vec::from_iter(root.get_arguments().cloned());
    let listing = listing(&root);
    let root = root.mut_subcommands(|command| with_flags_in_order(command, &globals).hide(true));
    root.override_usage("freshet <COMMAND> [OPTIONS]").help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{listing}{{all-args}}{{after-help}}"
    ))
}

/// clap has no headings for commands.
fn listing(root: &Command) -> String {
    let heading_of = |command: &Command| match command.get_name() {
        name if FOR_BOTH.contains(&name) => "Commands",
        name if FOR_OWN_TABLES.contains(&name) => "Commands for your own tables",
        _ => "Commands for the community",
    };
    let (styles, mut text) = (root.get_styles(), String::new());
    let (header, literal) = (styles.get_header(), styles.get_literal());
    for heading in ["Commands", "Commands for your own tables", "Commands for the community"] {
        let commands =
            Vec::from_iter(root.get_subcommands().filter(|it| heading_of(it) == heading));
        if commands.is_empty() {
            continue;
        }
        _ = writeln!(text, "{header}{heading}:{header:#}");
        for command in commands {
            let (name, about) =
                (command.get_name(), command.get_about().cloned().unwrap_or_default());
            _ = writeln!(text, "  {literal}{name:12}{literal:#} {about}");
        }
        text.push('\n');
    }
    text
}

/// Headings show in the order of their first flags, and clap would add the global ones last.
fn with_flags_in_order(command: Command, globals: &[Arg]) -> Command {
    let name = command.get_name().to_owned();
    let command = command
        .mut_subcommands(|action| with_flags_in_order(action, globals))
        .args(globals.iter().map(|flag| flag.clone().hide(!applies(flag, &name))));
    let mut flags =
        Vec::from_iter(command.get_arguments().filter(|it| !it.is_positional()).cloned());
    flags.sort_by_key(|flag| {
        let heading = flag.get_help_heading().unwrap_or_default();
        let common = COMMON_FLAGS.iter().position(|id| flag.get_id() == id);
        (
            common.unwrap_or(usize::MAX),
            heading != OWN_TABLES,
            heading.starts_with(COMMUNITY),
            heading != COMMUNITY && heading.starts_with(COMMUNITY),
        )
    });
    // `mut_arg` also moves a flag to the end.
    let place = |command: Command, (at, flag): (usize, &Arg)| {
        command.mut_arg(flag.get_id(), |it| it.display_order(at))
    };
    flags.iter().enumerate().fold(command, place)
}

/// Whether a command has any use for a global flag.
fn applies(flag: &Arg, command: &str) -> bool {
    match flag.get_id().as_str() {
        "tables" => FOR_BOTH.contains(&command) || ["explain", "uninstall"].contains(&command),
        "no_migrate" | "search_language" => MIGRATING.contains(&command),
        "media_store" => ["serve", "import", "export"].contains(&command),
        "beside_other_tables" | "replicating_primary" => {
            MIGRATING.contains(&command) || command == "migrate"
        }
        _ => true,
    }
}
