//! What a site's operator allows its users.

use clap::{Args, ValueEnum};
use freshet_host::Switch;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "The community: people")]
pub struct Policy {
    /// Whether anyone may use signUp
    #[arg(long, env = "FRESHET_SIGN_UP", default_value = "open", ignore_case = true)]
    pub sign_up: SignUp,

    /// Who may write articles; everyone may comment and react
    #[arg(long, env = "FRESHET_PUBLISHING", default_value = "members", ignore_case = true)]
    pub publishing: Publishing,

    /// Allow a member fewer articles, comments and links on their first day
    #[arg(long, env = "FRESHET_NEWCOMER_LIMITS", default_value = "off", ignore_case = true)]
    pub newcomer_limits: Switch,

    /// Handles that no new account gets, with commas between
    #[arg(long, env = "FRESHET_RESERVED_HANDLES", value_name = "HANDLES", value_delimiter = ',')]
    pub reserved_handles: Vec<String>,

    #[arg(skip)]
    pub sends_mail: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum SignUp {
    Open,
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Publishing {
    Members,
    Authors,
}

impl Policy {
    /// Whether no new account may have this handle.
    pub fn reserves(&self, handle: &str) -> bool {
        self.reserved_handles.iter().any(|it| it.trim().eq_ignore_ascii_case(handle))
    }
}
