//! The settings of a page or a site, whichever syntax they were written in.

use std::{cell::RefCell, collections::BTreeSet};

use serde_json::{Map, Value};

/// Zola and Hugo keep some fields one level down.
const GROUPS: [&str; 3] = ["taxonomies", "params", "extra"];

/// A name is known by its letters and digits alone, so that `pubDate` is `pub_date`. One with
/// dots, such as `build.render`, is a path through nested groups.
#[derive(Clone, Default)]
pub struct Fields {
    entries: Map<String, Value>,
    asked_for: RefCell<BTreeSet<String>>,
}

impl Fields {
    /// Anything but a group has no fields.
    pub fn of(value: &Value) -> Self {
        Self { entries: value.as_object().cloned().unwrap_or_default(), ..Self::default() }
    }

    /// With their names as they are written.
    pub fn entries(&self) -> &Map<String, Value> {
        &self.entries
    }

    /// Takes what it lacks from `defaults`, at every depth.
    pub fn inherit(&mut self, defaults: &Self) {
        fill(&mut self.entries, &defaults.entries);
        self.asked_for.get_mut().extend(names(&defaults.entries).map(key));
    }

    /// As the generator itself finds it, which looks in none of the `GROUPS`.
    pub fn get(&self, path: &str) -> Option<&Value> {
        self.find_from(&self.entries, path)
    }

    pub fn setting(&self, path: &str) -> Option<String> {
        text(self.get(path)?)
    }

    pub fn settings(&self, path: &str) -> Vec<String> {
        self.get(path).map(texts).unwrap_or_default()
    }

    pub fn is_on(&self, path: &str) -> bool {
        self.setting(path).is_some_and(|it| is_true(&it))
    }

    pub fn is_off(&self, path: &str) -> bool {
        self.setting(path).is_some_and(|it| !is_true(&it))
    }

    pub fn group(&self, path: &str) -> Self {
        self.get(path).map(Self::of).unwrap_or_default()
    }

    /// A single group is a list of one.
    pub fn groups(&self, path: &str) -> Vec<Self> {
        match self.get(path) {
            Some(Value::Array(groups)) => groups.iter().map(Self::of).collect(),
            one => Vec::from_iter(one.map(Self::of)),
        }
    }

    /// The first of these that is given. Of a group, such as an author or an image, its main part.
    pub fn text(&self, names: &[&str]) -> Option<String> {
        self.all(names).into_iter().next()
    }

    pub fn all(&self, names: &[&str]) -> Vec<String> {
        names.iter().filter_map(|name| self.anywhere(name)).flat_map(texts).collect()
    }

    /// Like `all`, but a single text is a list too: with commas, or as in Jekyll with spaces.
    pub fn words(&self, name: &str) -> Vec<String> {
        match self.anywhere(name) {
            Some(Value::String(list)) if list.contains(',') => {
                list.split(',').map(Into::into).collect()
            }
            Some(Value::String(list)) => list.split_whitespace().map(Into::into).collect(),
            _ => self.all(&[name]),
        }
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.text(&[name]).map(|it| is_true(&it))
    }

    pub fn unused(&self) -> Vec<&str> {
        let asked_for = self.asked_for.borrow();
        names(&self.entries).filter(|name| !asked_for.contains(&key(name))).collect()
    }

    /// As a theme may find it.
    fn anywhere(&self, path: &str) -> Option<&Value> {
        let groups = GROUPS.iter().filter_map(|name| find(&self.entries, name)?.as_object());
        [&self.entries].into_iter().chain(groups).find_map(|group| self.find_from(group, path))
    }

    fn find_from<'a>(&self, group: &'a Map<String, Value>, path: &str) -> Option<&'a Value> {
        let mut names = path.split('.');
        let first = names.next()?;
        let value = find(group, first)?;
        self.asked_for.borrow_mut().insert(key(first));
        names.try_fold(value, |value, name| find(value.as_object()?, name))
    }
}

/// Whether a text is a way to write yes or no, and not a date.
pub fn is_boolean(text: &str) -> bool {
    !is_true(text) || matches!(&*text.to_lowercase(), "true" | "yes" | "on" | "1")
}

fn is_true(text: &str) -> bool {
    !matches!(&*key(text), "false" | "no" | "off" | "0")
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

fn key(name: &str) -> String {
    letters(name).collect()
}

fn find<'a>(group: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    group.iter().find(|(it, _)| letters(it).eq(letters(name))).map(|(_, value)| value)
}

/// With those of the `GROUPS` in place of the groups' own.
fn names(entries: &Map<String, Value>) -> impl Iterator<Item = &str> {
    entries.iter().flat_map(|(name, value)| match value {
        Value::Object(group) if GROUPS.contains(&&*key(name)) => {
            group.keys().map(String::as_str).collect()
        }
        _ => vec![name.as_str()],
    })
}

fn fill(group: &mut Map<String, Value>, defaults: &Map<String, Value>) {
    for (name, default) in defaults {
        match (group.iter_mut().find(|(it, _)| letters(it).eq(letters(name))), default) {
            (Some((_, Value::Object(own))), Value::Object(defaults)) => fill(own, defaults),
            (Some(_), _) => {}
            (None, _) => drop(group.insert(name.clone(), default.clone())),
        }
    }
}

fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(text).collect(),
        one => Vec::from_iter(text(one)),
    }
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Object(group) => {
            ["name", "url", "src", "image", "path"].iter().find_map(|part| text(group.get(*part)?))
        }
        Value::Null | Value::Array(_) => None,
    }
}
