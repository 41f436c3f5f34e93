//! A blog moves in with its addresses and its text, and a static site follows its changes.

mod changes;
mod fields;
mod generators;
mod importers;
mod markup;
mod memberships;
mod publication;
mod receiver;
mod slugs;
mod support;
mod untidy;
mod webhooks;
