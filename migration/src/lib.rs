//! The tables of the Freshet server, for SQLite, PostgreSQL and MySQL.
//!
//! - `m001_tables` creates the tables and their indexes.
//! - `m002_derived_rows` creates the triggers that keep derived rows true for every writer.
//! - Each later one adds what its name says, and `spelling` has what those share.
//!
//! A released migration is never edited. The cache installs its own triggers after these have run.

mod m001_tables;
mod m002_derived_rows;
mod m003_deferred_work;
mod m004_published_tally;
mod m005_blog_fields;
mod m006_equivalent_tags;
mod m007_article_changes;
mod m008_roles_and_keys;
mod m009_sign_in;
mod m010_moderation;
mod m011_blocks;
mod m012_notifications;
mod m013_finding;
mod m014_repeated_reports;
mod m015_numbered_slugs;
mod m016_replaced_articles;
mod m017_one_role_column;
mod m018_publication;
mod spelling;

use sea_orm_migration::MigrationTrait;
pub use sea_orm_migration::MigratorTrait;

/// Applies the migrations.
#[derive(Debug)]
pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn MigrationTrait>> {
        vec![
            Box::new(m001_tables::Migration),
            Box::new(m002_derived_rows::Migration),
            Box::new(m003_deferred_work::Migration),
            Box::new(m004_published_tally::Migration),
            Box::new(m005_blog_fields::Migration),
            Box::new(m006_equivalent_tags::Migration),
            Box::new(m007_article_changes::Migration),
            Box::new(m008_roles_and_keys::Migration),
            Box::new(m009_sign_in::Migration),
            Box::new(m010_moderation::Migration),
            Box::new(m011_blocks::Migration),
            Box::new(m012_notifications::Migration),
            Box::new(m013_finding::Migration),
            Box::new(m014_repeated_reports::Migration),
            Box::new(m015_numbered_slugs::Migration),
            Box::new(m016_replaced_articles::Migration),
            Box::new(m017_one_role_column::Migration),
            Box::new(m018_publication::Migration),
        ]
    }
}
