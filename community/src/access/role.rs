//! Who may do what. A test checks the manual's table against this.

use freshet_host::{Error, Result};
use serde::{Deserialize, Serialize};

/// What a user may do. Each role may do all that those before it may.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    clap::ValueEnum,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Role {
    /// May change and delete what they wrote.
    Member,
    /// Publishes, also where `--publishing authors` keeps members from it.
    Author,
    /// Hides and deletes anyone's articles and comments, and suspends users.
    Moderator,
    /// Reads, edits and publishes anyone's articles and drafts.
    Editor,
    /// Sets roles.
    Admin,
}

/// What a role allows beyond a user's own things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Right {
    Publish,
    SkipNewcomerLimits,
    Delete,
    Hide,
    CloseComments,
    Suspend,
    HandleReports,
    Edit,
    WritePages,
    Pin,
    SetRoles,
    ChangeSettings,
}

/// Each right, the least role that has it, and what it allows.
const RIGHTS: [(Right, Role, &str); 12] = [
    (Right::Publish, Role::Author, "write articles under `--publishing authors`"),
    (Right::SkipNewcomerLimits, Role::Author, "write without the limits on newcomers"),
    (Right::Delete, Role::Moderator, "delete others' articles and comments"),
    (Right::Hide, Role::Moderator, "hide, unhide and read hidden articles and comments"),
    (Right::CloseComments, Role::Moderator, "close and open the comments of others' articles"),
    (Right::Suspend, Role::Moderator, "suspend and reinstate users of a lower role"),
    (Right::HandleReports, Role::Moderator, "read and resolve reports, and read the log"),
    (Right::Edit, Role::Editor, "read, edit and publish others' articles and drafts"),
    (Right::WritePages, Role::Editor, "write standing pages"),
    (Right::Pin, Role::Editor, "pin and unpin articles"),
    (Right::SetRoles, Role::Admin, "set roles"),
    (Right::ChangeSettings, Role::Admin, "change the site's settings"),
];

impl Role {
    /// From the column `role_rank`. A number that is no role's gives no rights.
    pub(crate) fn of_rank(rank: i32) -> Self {
        let roles = <Self as clap::ValueEnum>::value_variants();
        roles.iter().copied().find(|role| role.rank() == rank).unwrap_or(Self::Member)
    }

    pub(crate) fn rank(self) -> i32 {
        self as i32
    }

    pub(crate) fn has(self, right: Right) -> bool {
        let (least, _) = right.terms();
        self >= least
    }

    pub(crate) fn require(self, right: Right) -> Result<()> {
        if self.has(right) { Ok(()) } else { Err(Error::LacksRight(right.refusal())) }
    }

    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_uppercase()
    }
}

impl Right {
    fn terms(self) -> (Role, &'static str) {
        let (_, role, deed) = RIGHTS[self as usize];
        (role, deed)
    }

    fn refusal(self) -> String {
        let (role, deed) = self.terms();
        format!("it takes the role {} to {deed}", role.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_exactly_these_rights() {
        let rows = RIGHTS.map(|(right, role, deed)| {
            assert_eq!(right.terms(), (role, deed));
            format!("| {deed} | `{}` |\n", role.name())
        });
        let table = format!("| right | least role |\n| --- | --- |\n{}\n", rows.concat());
        assert!(include_str!("../../../docs/people.md").contains(&table), "{table}");
    }

    #[test]
    fn the_stored_ranks_keep_their_meaning() {
        use Role::*;
        let roles = [-1, 0, 1, 2, 3, 4, 5].map(Role::of_rank);
        assert_eq!(roles, [Member, Member, Author, Moderator, Editor, Admin, Member]);
    }
}
