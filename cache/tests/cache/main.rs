//! The cache as an application uses it, on real databases and real Redis servers.

mod check;
mod declarations;
mod functions;
mod graphql;
mod installation;
mod mistakes;
mod paging;
mod queries;
mod shielding;
mod support;
