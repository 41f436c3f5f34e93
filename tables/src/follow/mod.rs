//! Learns what another application has written, in the way that disturbs each database least.
//!
//! | database | is followed by | which keeps in the application's schema |
//! | --- | --- | --- |
//! | PostgreSQL | triggers that only append | the triggers |
//! | MySQL, MariaDB | the binary log | nothing |
//! | SQLite | `PRAGMA data_version` | nothing |
//!
//! Each database's own module has its source. This has what they share: `following` is what they must do, `plan`
//! what they must report, `site` the row in which instances agree on an epoch, and `script` how they change the
//! database. `vetting` keeps anything from being cached for tables that are no longer what the model takes them for.

mod following;
mod plan;
mod script;
mod settings;
mod site;
mod vetting;

pub use following::Following;
pub use plan::{Plan, ROWS_PER_TRANSACTION, Watched, report_retypings};
pub use script::impatiently;
pub use settings::SourceSettings;
pub use site::{OF_ANOTHER_FILE, Site};
pub use vetting::{BEING_READ, Vetting};
