use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use freshet_cache::{PageArgs, graphql::Connection};
use futures_util::future::{join_all, try_join_all};

use super::{
    id::{self, Kind},
    reuse::Part,
    scalars::{DateTime, Month},
    scope::Scope,
    types::{Ahead, Article, Articles, Comment, Node, Nullable, Tag, User, Viewer, nullable},
};
use crate::{
    calendar::{self, Unit},
    domain::{browsing, rules, search},
    error::{Error, Result},
    text::{markdown, slug},
};

const MOST_IDS: usize = 100;

/// Calendar periods in the site's time zone (default UTC).
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum Period {
    /// From midnight to midnight.
    Day,
    /// From Monday to Sunday.
    Week,
    /// A calendar month.
    Month,
    /// A calendar year.
    Year,
    /// Every published article.
    AllTime,
}

/// The order of search results.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum SearchOrder {
    /// Words in the title count most, then words that the body repeats. Ties are newest first.
    Relevance,
    /// By `publishedAt`, then id, both descending.
    Newest,
}

/// A month that has published articles.
#[derive(SimpleObject)]
struct ArchiveMonth {
    /// The month, for `archive`.
    month: Month,
    /// How many articles were published in it.
    article_count: i32,
}

pub struct Query;

/// Every read shows every mutation that had answered when the read began.
#[Object]
impl Query {
    /// Any object by its id, or null.
    async fn node(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The `id` of an article, comment, tag or user.")] id: ID,
    ) -> Nullable<Node> {
        find_node(Scope::of(ctx), &id).await.transpose()
    }

    /// Objects by their ids. The answer keeps their order, with null for each that is not found.
    async fn nodes(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "At most 100.")] ids: Vec<ID>,
    ) -> Result<Vec<Nullable<Node>>> {
        if ids.len() > MOST_IDS {
            return Err(Error::invalid("ids", format!("must be at most {MOST_IDS}")));
        }
        Ok(join_all(ids.iter().map(|id| find_node(Scope::of(ctx), id)))
            .await
            .into_iter()
            .map(Result::transpose)
            .collect())
    }

    /// The signed-in caller, or null without a token.
    async fn viewer(&self, ctx: &Context<'_>) -> Option<Viewer> {
        Scope::of(ctx).viewer_id().map(Viewer)
    }

    /// Takes exactly one argument. A draft or scheduled article is visible only to its author.
    async fn article(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The article's `id`.")] id: Option<ID>,
        #[graphql(desc = "A `slug` that the article has, or once had.")] slug: Option<String>,
    ) -> Nullable<Part<Article>> {
        let number = match (id, slug) {
            (Some(id), None) => Kind::Article.number(&id)?,
            (None, Some(slug)) => slug::article_id(&slug)?,
            _ => return Some(Err(Error::invalid("id", "or `slug` must be given, and not both"))),
        };
        Article::load(Scope::of(ctx), number, Ahead::of(ctx))
            .await
            .map(|article| article.map(Part))
            .transpose()
    }

    /// Takes exactly one argument.
    async fn user(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The user's `id`.")] id: Option<ID>,
        #[graphql(desc = "The user's `handle`, in any letter case.")] handle: Option<String>,
    ) -> Nullable<Part<User>> {
        let scope = Scope::of(ctx);
        let number = match (id, handle) {
            (Some(id), None) => Kind::User.number(&id)?,
            (None, Some(handle)) => {
                match scope.loader.load(scope.rows().handle, &rules::handle(&handle).ok()?).await {
                    Ok(user) => user?.id,
                    Err(error) => return Some(Err(error.into())),
                }
            }
            _ => return Some(Err(Error::invalid("id", "or `handle` must be given, and not both"))),
        };
        User::load(scope, number).await.map(|user| user.map(Part)).transpose()
    }

    /// Null unless a published article has the tag.
    async fn tag(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The tag's `name`, in any letter case.")] name: String,
    ) -> Nullable<Tag> {
        Tag::load(Scope::of(ctx), &name).await.transpose()
    }

    /// Published articles, newest first: by `publishedAt`, then id, both descending.
    async fn articles(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Result<Articles> {
        let args = PageArgs { first, after, last, before, skip };
        Article::list(ctx, Scope::of(ctx).lists().newest, &(), &args).await
    }

    /// Articles published in one period: by `heat`, then newest first. An article whose rank changes between two pages can repeat or be passed over.
    async fn trending(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The kind of period.", default_with = "Some(Period::Week)")]
        period: Option<Period>,
        #[graphql(desc = "Any instant in the period; by default now.")] at: Option<DateTime>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Nullable<Articles> {
        let scope = Scope::of(ctx);
        nullable(async {
            let at = at.map(|at| at.read("at")).transpose()?;
            let now = |unit| {
                let now = calendar::now();
                scope.expire_at(scope.app().calendar.period(unit, now).end);
                now
            };
            let period = period
                .unwrap_or(Period::Week)
                .unit()
                .map(|unit| (unit, at.unwrap_or_else(|| now(unit))));
            let args = PageArgs { first, after, last, before, skip };
            let page = browsing::trending(scope.app(), &scope.loader, period, &args).await?;
            Article::connection(ctx, page).await
        })
        .await
    }

    /// Articles published from the start of `from` to the end of `to`, newest first.
    async fn archive(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The earliest month.")] from: Month,
        #[graphql(desc = "The latest month; by default `from`.")] to: Option<Month>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Result<Articles> {
        let (scope, from) = (Scope::of(ctx), from.read("from")?);
        let to = to.map_or(Ok(from), |to| to.read("to"))?;
        if to < from {
            return Err(Error::invalid("to", "must not be before `from`"));
        }
        let args = PageArgs { first, after, last, before, skip };
        let page = browsing::archive(scope.app(), &scope.loader, from..=to, &args).await?;
        Article::connection(ctx, page).await
    }

    /// The months that have published articles, newest first.
    async fn archive_months(&self, ctx: &Context<'_>) -> Result<Vec<ArchiveMonth>> {
        let scope = Scope::of(ctx);
        let describe = |at| async move {
            let count = scope
                .loader
                .total(scope.lists().by(Unit::Month).newest, at)
                .get(&scope.loader)
                .await?;
            Ok::<_, Error>(ArchiveMonth {
                month: scope.app().calendar.month(*at).into(),
                article_count: count.try_into().unwrap_or(i32::MAX),
            })
        };
        let months = browsing::months(scope.app(), &scope.loader).await?;
        Ok(try_join_all(months.iter().map(describe))
            .await?
            .into_iter()
            .filter(|month| month.article_count > 0)
            .collect())
    }

    /// Published articles whose title or body has every word of `query`. The list ends at 1,000.
    async fn search(
        &self,
        ctx: &Context<'_>,
        #[graphql(
            desc = "Words, never syntax, of at most 300 characters. Letter case and accents are ignored."
        )]
        query: String,
        #[graphql(
            desc = "Best matches first, or newest.",
            default_with = "Some(SearchOrder::Relevance)"
        )]
        order: Option<SearchOrder>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Nullable<Articles> {
        let scope = Scope::of(ctx);
        nullable(async {
            let args = PageArgs { first, after, last, before, skip };
            let by_relevance = order != Some(SearchOrder::Newest);
            let page =
                search::page(scope.app(), &scope.loader, &query, by_relevance, &args).await?;
            let ids = page.edges.iter().map(|(_, (_, _, id))| *id).collect();
            Article::connection_of(ctx, ids, page).await
        })
        .await
    }

    /// Tags in use: by `articleCount` descending, then name in byte order.
    async fn tags(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Result<Connection<Tag>> {
        let scope = Scope::of(ctx);
        let args = PageArgs { first, after, last, before, skip };
        let page = scope.loader.page(scope.lists().tags, &(), &args).await?;
        let tags = page.ids().into_iter().map(Tag).map(Some);
        Ok(Connection::new(&scope.loader, page, tags))
    }

    /// What `bodyHtml` would be for this text, for an editor's preview. Needs a token.
    async fn preview(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "At most 200,000 characters.")] body: String,
    ) -> Nullable<String> {
        nullable(async {
            Scope::of(ctx).signed_in_viewer()?;
            rules::article_body(&body)?;
            tokio::task::spawn_blocking(move || markdown::to_html(&body))
                .await
                .map_err(|_| Error::BUSY)
        })
        .await
    }
}

impl Period {
    fn unit(self) -> Option<Unit> {
        match self {
            Self::Day => Some(Unit::Day),
            Self::Week => Some(Unit::Week),
            Self::Month => Some(Unit::Month),
            Self::Year => Some(Unit::Year),
            Self::AllTime => None,
        }
    }
}

async fn find_node(scope: &Scope, id: &str) -> Result<Option<Node>> {
    Ok(if let Some(number) = Kind::Article.number(id) {
        Article::load(scope, number, Ahead::default()).await?.map(Node::Article)
    } else if let Some(number) = Kind::Comment.number(id) {
        Comment::load(scope, number).await?.map(Node::Comment)
    } else if let Some(number) = Kind::User.number(id) {
        User::load(scope, number).await?.map(Node::User)
    } else if let Some(name) = id::tag_name(id) {
        Tag::load(scope, name).await?.filter(|tag| tag.0 == name).map(Node::Tag)
    } else {
        None
    })
}
