//! What an operator relies on, tested from outside the real binary: moving data in and out, who may
//! do what, the limits, both transports, and the commands.
//!
//! Most tests start from `community.jsonl`, which has every type of record, as `export` writes it.

mod authorisation;
mod check;
mod commands;
mod export;
mod http;
mod idle;
mod import;
mod jwt;
mod limits;
mod live_queries;
mod mail;
mod memory;
mod monitoring;
mod other_tables;
mod people;
mod rate_limits;
mod replacing;
mod secrets;
mod socket;
mod socket_protocol;
mod socket_waits;
mod subscriptions;
mod support;
mod tables;
mod token_parties;
