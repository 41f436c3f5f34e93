use super::addresses;
use crate::{api::SchemaBuilder, articles::ARTICLE};

pub fn define(schema: &mut SchemaBuilder) {
    schema
        .extend(ARTICLE)
        .field("path", "Where `serve --site` shows it: `/articles/SLUG`, or for a standing page `/SLUG` unless the site needs that.")
        .computed(|it| addresses::of_article(&it.slug(), it.is_page));
}
