use std::sync::Arc;

use async_graphql::{InputObject, MaybeUndefined};
use freshet_graphql::{Arg, MUTATION, QUERY, Shape, Type};
use freshet_host::Result;

use super::{
    cached::SettingsCache,
    rules,
    rules::SettingsEdit,
    values::{Link, SiteSettings},
};
use crate::api::{SchemaBuilder, Shared, Writing, writer};

const SITE: Type<SiteSettings> = Type::named("Site");
const LINK: Type<Link> = Type::named("Link");
const SITE_PAYLOAD: Type<()> = Type::named("SitePayload");

/// An entry of the menu.
#[derive(InputObject)]
struct LinkInput {
    /// 1 to 100 characters.
    label: String,
    /// A path such as `/about`, or an http or https address.
    url: String,
}

/// An omitted field is kept; null clears an optional one.
#[derive(InputObject)]
struct UpdateSiteInput {
    /// 1 to 100 characters.
    name: Option<String>,
    /// At most 500 characters.
    description: MaybeUndefined<String>,
    /// An http or https address, or the `url` of an upload.
    logo_url: MaybeUndefined<String>,
    /// A BCP 47 tag, such as `en` or `pt-BR`.
    language: Option<String>,
    /// At most 20 links. It replaces them all.
    menu: Option<Vec<LinkInput>>,
}

pub fn define(schema: &mut SchemaBuilder, settings: &'static SettingsCache) {
    let mut link = schema.define(LINK, "An entry of the site's menu.");
    link.field("label", "Plain text.").leaf(|it| &it.label);
    link.field("url", "A path on the site, or an http or https address.").leaf(|it| &it.url);

    let mut site = schema.define(SITE, "The publication as a whole.");
    site.field("name", "Plain text; at first `Freshet`.").leaf(|it| &it.name);
    site.field("description", "Plain text, for the front page and previews.")
        .leaf(|it| &it.description);
    site.field("logoUrl", "The address of a picture: http, https, or `/media/…` on this server.")
        .leaf(|it| &it.logo_url);
    site.field("language", "A BCP 47 tag; at first `en`.").leaf(|it| &it.language);
    site.field("menu", "In the order in which they are shown.")
        .repeats(20)
        .child(LINK.list(), |it| it.menu.iter().cloned().map(Arc::new).collect());

    schema
        .extend(QUERY)
        .field("site", "The site's settings.")
        .resolve(SITE, move |cx: Shared, ()| async move { settings.get(cx.loader()).await });
    schema
        .define(SITE_PAYLOAD, "The result of changing the settings.")
        .field("site", "As they now are.")
        .resolve_all(SITE, move |cx: Shared, payloads: Vec<Arc<()>>, ()| async move {
            Ok(vec![settings.get(cx.loader()).await?; payloads.len()])
        });
    schema
        .extend(MUTATION)
        .field("updateSite", "For admins. Changes the site's settings.")
        .takes(Arg::new("input", "The changes."))
        .mutate(SITE_PAYLOAD, update);
}

async fn update(cx: Writing, input: UpdateSiteInput) -> Result<Arc<()>> {
    let UpdateSiteInput { name, description, logo_url, language, menu } = input;
    let link = |LinkInput { label, url }| Link { label, url };
    let menu = menu.map(|links| links.into_iter().map(link).collect());
    let edit = SettingsEdit {
        name,
        description: description.into(),
        logo_url: logo_url.into(),
        language,
        menu,
    };
    let (app, caller) = writer(&cx).await?;
    rules::update(app, &caller, &edit).await.map(Arc::new)
}
