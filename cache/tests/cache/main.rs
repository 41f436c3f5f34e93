//! The cache as an application uses it, on real databases and real Redis servers.

mod check;
mod declarations;
mod functions;
mod graphql;
mod installation;
mod mistakes;
mod paging;
mod shielding;
mod support;
