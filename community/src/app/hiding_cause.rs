//! Why an article or a comment is hidden.

use serde::{Deserialize, Serialize};

/// Each is a bit of `hidden_by`, so that undoing one leaves the other.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HidingCause {
    #[serde(alias = "MODERATOR")]
    Moderator = 1,
    #[serde(alias = "SUSPENSION")]
    Suspension = 2,
}

impl HidingCause {
    pub fn all_in(hidden_by: i32) -> Vec<Self> {
        [Self::Moderator, Self::Suspension]
            .into_iter()
            .filter(|it| hidden_by & *it as i32 != 0)
            .collect()
    }

    pub fn set(self, hidden_by: i32, is_hidden: bool) -> i32 {
        if is_hidden { hidden_by | self as i32 } else { hidden_by & !(self as i32) }
    }
}
