//! Names and handles for a blog's authors and guests, which never hold an email address.

use foldhash::{HashMap, HashSet};

use super::post::Person;
use crate::validation;

const NAMELESS: &str = "Anonymous";
/// Leaves room for a number.
const LONGEST_STEM: usize = validation::LONGEST_HANDLE - 8;

/// For each handle that was wanted, the last number that was put after it.
#[derive(Default)]
pub struct Handles(HashMap<String, usize>);

impl Handles {
    /// Never one that is taken: someone with the same name need not be the same person.
    pub fn grant(&mut self, person: &Person, taken: &mut HashSet<String>) -> String {
        let login = person.login.as_deref().filter(|login| !login.contains('@'));
        let wanted = login
            .and_then(validation::handle_like)
            .or_else(|| validation::handle_like(&name(person)));
        let wanted = wanted.unwrap_or_else(|| "user".to_owned());
        if taken.insert(wanted.clone()) {
            return wanted;
        }
        let stem = format!("{wanted:.LONGEST_STEM$}");
        let number = self.0.entry(stem.clone()).or_insert(1);
        loop {
            *number += 1;
            let handle = format!("{stem}_{number}");
            if taken.insert(handle.clone()) {
                return handle;
            }
        }
    }
}

pub fn name(person: &Person) -> String {
    let is_address =
        |word: &&str| word.find('@').is_some_and(|at| at > 0 && word[at..].contains('.'));
    let words = person.name.split(|c: char| c.is_whitespace() || c.is_control());
    let words: Vec<_> = words.filter(|word| !word.is_empty() && !is_address(word)).collect();
    if words.is_empty() {
        NAMELESS.to_owned()
    } else {
        format!("{:.*}", validation::LONGEST_NAME, words.join(" "))
    }
}
