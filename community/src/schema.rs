//! Puts the features together as one schema, and tells each of those that listen to it.

use freshet_graphql::Schema;

use crate::{
    account_deletion, accounts, api,
    api::Community,
    app::Listener,
    archive, articles,
    articles::EmbedHosts,
    blocking,
    calendar::Calendar,
    comments,
    declarations::{Caches, empty_catalog, lasting},
    feed,
    feed::FeedSources,
    field_order, follows, keys, listing, mail, moderation, moderation_log, node,
    node::Nodes,
    notifications, pages, pins, reactions, roles, search, sessions, settings, tags, trending,
    user_search, users, views,
    views::ViewCounter,
    website,
};

/// GraphiQL's tabs, with a line of dashes between them.
const TOUR: &str = include_str!("tour.graphql");

pub fn build(
    caches: Caches,
    counter: &'static ViewCounter,
    embed_hosts: EmbedHosts,
) -> Schema<Community> {
    let Caches { users, articles, tags, follows, comments, listing, .. } = caches;
    let nodes = Nodes { comments, tags, users };
    let on_block: Listener<_> = |tx, it| Box::pin(follows::end_for_block(tx, it));
    let on_follow: Listener<_> = |tx, it| Box::pin(notifications::of_follow(tx, it));
    let on_comment: Listener<_> = |tx, it| Box::pin(notifications::of_comment(tx, it));

    let mut builder = Schema::builder();
    let schema = &mut builder;
    api::roots::define(schema);
    api::mutations::define(schema);
    users::define(schema, users);
    moderation_log::define(schema, caches.moderation_log, users);
    roles::define(schema);
    sessions::define(schema);
    keys::define(schema, caches.keys);
    accounts::define(schema);
    mail::define(schema, caches.mail);
    articles::define(schema, articles, users, embed_hosts);
    tags::define(schema, tags, articles);
    blocking::define(schema, caches.blocking, users, on_block);
    follows::define(schema, follows, users, on_follow);
    reactions::define(schema, caches.reactions, articles, users);
    comments::define(schema, comments, users, on_comment);
    notifications::define(schema, caches.notifications, comments, users);
    feed::define(schema, FeedSources { feed: caches.feed, follows, articles, users });
    archive::define(schema, caches.archive, articles);
    listing::define(schema, listing, articles);
    trending::define(schema, caches.trending, listing, articles);
    search::define(schema, caches.search, articles);
    user_search::define(schema, caches.user_search, users);
    views::define(schema, caches.views, counter, articles);
    pages::define(schema, caches.pages);
    pins::define(schema, caches.pins, articles);
    settings::define(schema, caches.settings);
    node::define(schema, nodes);
    moderation::define(schema, caches.moderation, nodes);
    account_deletion::define(schema);
    website::define(schema);
    field_order::apply(schema);
    builder.finish().expect("a test prints this schema")
}

/// The community's GraphQL schema.
pub fn sdl() -> String {
    let caches = Caches::declare(&mut empty_catalog(), &Calendar::default(), 1);
    build(caches, lasting(ViewCounter::default()), &[]).sdl()
}

pub fn tour() -> impl Iterator<Item = &'static str> {
    TOUR.split("\n# ---\n").skip(1).map(str::trim_start)
}
