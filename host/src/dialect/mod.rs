//! What differs by database: the settings of connections, errors and locks. No other module asks which it has.

mod diagnosis;
mod failure;
mod interface;
mod mysql;
mod pooling;
mod postgres;
mod selection;
mod sqlite;

pub use diagnosis::{failure_of_query, refuses_a_value, sqlx_error};
pub use failure::{Failure, READ_ONLY};
pub use interface::Dialect;
pub use pooling::Purpose;
pub use postgres::HOSTED_API_ROLES;
pub use selection::{IN_A_FILE, backend_of, of};
