//! The transports: GraphQL over HTTP and over WebSockets, and the routes beside them.

mod body;
mod compression;
mod connections;
mod edition;
mod encoding;
mod graphql;
mod metrics;
mod negotiation;
mod pages;
mod peer;
mod response;
mod routes;
mod server;
mod settings;
mod settling;
mod sockets;
mod state;
mod visit;
mod websocket;

pub use body::Received;
pub use edition::Offer;
pub use server::Server;
pub use settings::Settings;
pub use visit::{RouteState, Routes, Visit};
