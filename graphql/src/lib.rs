#![doc = include_str!("../README.md")]
//!
//! # Layout of the source
//!
//! Imports run down this table, never up.
//!
//! | module | job |
//! | --- | --- |
//! | `http` | connections, routes, GraphQL over HTTP, sockets, GraphiQL and an application's own routes |
//! | `operation` | one operation from its bytes to its reply: the memo, mutations, subscriptions, live queries |
//! | `execute` | resolves a plan level by level, and writes the JSON |
//! | `plan` | an operation in its plainest form, and its cost |
//! | `language` | parses and checks documents and variables |
//! | `schema` | the table of fields, and the ways to define one |
//! | `context` | what resolvers are given |
//! | `services`, `client`, `pulse` | what operations share, what one request has used, and news of changes |
//! | `limits`, `bounded` | the bounds on one caller, and on what is kept for all |
//! | `backend`, `error` | the application's side, and failures |

mod backend;
mod bounded;
mod client;
mod context;
mod error;
mod execute;
mod http;
mod language;
mod limits;
mod operation;
mod plan;
mod pulse;
mod schema;
mod services;

pub use backend::Backend;
pub use context::{Changes, Context, Criterion, Personal, Shared, Subscribing, Timed, Writing};
pub use error::{Code, Error, Result};
pub use http::{Offer, Received, RouteState, Routes, Server, Settings, Visit};
pub use limits::{Limits, rate::Rates};
pub use schema::{
    Schema, SchemaBuilder,
    arguments::{Arg, Arguments},
    connection::{Connection, PageRequest},
    dynamic,
    field::{Field, Keyed, Pure},
    joint::JointWrite,
    object::ObjectBuilder,
    relation::Finder,
    resolvers::{MUTATION, Mutation, QUERY, Query, SUBSCRIPTION, Subscription},
    selected::Selected,
    shape::{AnyObject, Interface, Scalar, Shape, Type},
};
