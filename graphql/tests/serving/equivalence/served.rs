//! The forum through this crate, with every kind of field that the memo treats differently.

use std::sync::Arc;

use freshet_cache::{Catalog, List, Loader, Rows};
use freshet_graphql::{
    AnyObject, Arg, Backend, Error, Finder, Interface, Keyed, Personal, QUERY, Result, Schema,
    Shape, Shared, Type,
};

use super::forum::TABLES;
use crate::support::Served;

macro_rules! entity {
    ($module:ident, $table:literal, $($fields:tt)*) => {
        mod $module {
            use sea_orm::entity::prelude::*;

            #[derive(Clone, Debug, Default, DeriveEntityModel, serde::Serialize, serde::Deserialize)]
            #[sea_orm(table_name = $table)]
            pub struct Model { $($fields)* }

            #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
            pub enum Relation {}

            impl ActiveModelBehavior for ActiveModel {}
        }
    };
}

entity!(author, "authors", #[sea_orm(primary_key)] pub id: i64, pub name: String);
entity!(details, "details", #[sea_orm(primary_key)] pub id: i64, pub views: i64, pub body: String);
entity!(like, "likes",
    #[sea_orm(primary_key)] pub user_id: i64, #[sea_orm(primary_key)] pub post_id: i64);
entity!(post, "posts",
    #[sea_orm(primary_key)] pub id: i64, pub name: String, pub author_id: i64,
    pub reply_to: Option<i64>, pub is_draft: bool);

const AUTHOR: Type<author::Model> = Type::named("Author");
const POST: Type<post::Model> = Type::named("Post");
const NAMED: Interface = Interface::named("Named");

impl Keyed for post::Model {
    type Key = i64;

    fn key(&self) -> i64 {
        self.id
    }
}

#[derive(Clone, Copy)]
struct ForumCache {
    authors: Rows<i64, author::Model>,
    posts: Rows<i64, post::Model>,
    details: Rows<i64, details::Model>,
    likes: Rows<(i64, i64), like::Model>,
    published: List<i64, i64>,
}

/// A token is its holder's id, and a flag asks whether they like a post.
impl Backend for ForumCache {
    type Declared = ();
    type Viewer = i64;
    type Flag = i64;
    type Error = Error;

    fn declared(&self) -> &() {
        &()
    }

    async fn authenticate(&self, _: &Loader, token: &[u8]) -> Result<i64> {
        Ok(str::from_utf8(token).unwrap().parse().unwrap())
    }

    async fn answer(&self, loader: &Loader, viewer: &i64, posts: &[i64]) -> Result<Vec<bool>> {
        let keys = Vec::from_iter(posts.iter().map(|post| (*viewer, *post)));
        Ok(loader.load_many(self.likes, &keys).await?.iter().map(Option::is_some).collect())
    }
}

impl ForumCache {
    fn declare(catalog: &mut Catalog) -> Self {
        Self {
            authors: catalog.rows("authors", [author::Column::Id]),
            posts: catalog.rows("posts", [post::Column::Id]),
            details: catalog.rows("details", [details::Column::Id]),
            likes: catalog.rows("likes", [like::Column::UserId, like::Column::PostId]),
            published: catalog
                .list("published")
                .partition_by(post::Column::AuthorId)
                .where_eq(post::Column::IsDraft, false)
                .asc(post::Column::Id)
                .declare(),
        }
    }

    async fn visible(
        self,
        cx: Shared<Self>,
        ids: Arc<[i64]>,
    ) -> Result<Vec<Option<Arc<post::Model>>>> {
        let posts = cx.loader().load_many(self.posts, &ids).await?.into_iter();
        let may_see =
            |it: &Arc<post::Model>| !it.is_draft || cx.viewer_may(|viewer| *viewer == it.author_id);
        Ok(posts.map(|post| post.filter(may_see)).collect())
    }

    async fn named(self, cx: Shared<Self>, id: i64) -> Result<Vec<AnyObject>> {
        let author =
            cx.loader().load(self.authors, &id).await?.map(|it| AnyObject::new(AUTHOR, it));
        let post =
            self.visible(cx, [id].into()).await?.remove(0).map(|it| AnyObject::new(POST, it));
        Ok(author.into_iter().chain(post).collect())
    }

    fn schema(self) -> Schema<Self> {
        let authors = &Finder::of_rows(AUTHOR, self.authors);
        let posts = &Finder::new(POST, move |cx, ids| self.visible(cx, ids));
        let mut schema = Schema::builder();
        schema.interface(NAMED, "", &[("id", ""), ("name", "")]);

        let mut author = schema.define(AUTHOR, "");
        author.implements(NAMED);
        author.field("id", "").leaf(|it| &it.id);
        author.field("name", "").leaf(|it| &it.name);
        author.field("posts", "").connection(posts, move |it, ()| (self.published, it.id));

        let mut post = schema.define(POST, "");
        post.implements(NAMED);
        post.field("id", "").leaf(|it| &it.id);
        post.field("name", "").leaf(|it| &it.name);
        post.field("views", "").leaf_of(self.details, |it| &it.views);
        post.field("isPopular", "").computed_from(self.details, |it| it.views > 100);
        post.field("body", "").long().leaf_of(self.details, |it| &it.body);
        post.field("isLiked", "").flag_by_key(|id| *id);
        post.field("author", "").reference(authors, |it| it.author_id);
        post.field("replyTo", "").optional(posts, |it| it.reply_to);

        let (mut query, id) = (schema.extend(QUERY), || Arg::<i64>::new("id", ""));
        query.field("post", "").takes(id()).lookup(posts, async |_: Shared<_>, id| Ok(Some(id)));
        query
            .field("author", "")
            .takes(id())
            .lookup(authors, async |_: Shared<_>, id| Ok(Some(id)));
        query
            .field("me", "")
            .lookup(authors, async |cx: Personal<Self>, ()| Ok(cx.viewer().copied()));
        query
            .field("named", "")
            .takes(id())
            .resolve(NAMED.list(), move |cx, id| self.named(cx, id));
        schema.finish().unwrap()
    }
}

pub async fn serve_forum() -> Served {
    Served::start(&TABLES, |catalog| {
        let forum = ForumCache::declare(catalog);
        (forum.schema(), forum)
    })
    .await
}
