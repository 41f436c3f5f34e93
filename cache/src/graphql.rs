//! Turns a page into a Relay connection for async-graphql.

use std::{borrow::Cow, sync::Arc};

use async_graphql::{ErrorExtensions, Object, OutputType, SimpleObject, TypeName};

use crate::{Cursor, Error, Key, Loader, Page, Rows, Total};

/// A page of nodes `T`, which the schema calls `{T}Connection`.
///
/// ```
/// # use async_graphql::{Context, ErrorExtensions, Object, Result, SimpleObject};
/// # use freshet_cache::{List, Loader, PageArgs, Rows, graphql::Connection};
/// # #[derive(SimpleObject)]
/// # struct Product { name: String }
/// # struct Query { cheapest: List<(), i64>, products: Rows<i64, Product> }
/// # type Products = Connection<std::sync::Arc<Product>>;
/// #[Object]
/// impl Query {
///     async fn products(&self, ctx: &Context<'_>, first: Option<i32>, after: Option<String>) -> Result<Products> {
///         let (loader, args) = (ctx.data::<Loader>()?, PageArgs { first, after, ..PageArgs::default() });
///         let page = loader.page(self.cheapest, &(), &args).await.map_err(|error| error.extend())?;
///         Connection::load(loader, page, self.products).await
///     }
/// }
/// ```
#[derive(Debug)]
pub struct Connection<T> {
    edges: Vec<Edge<T>>,
    has_previous: bool,
    has_next: bool,
    /// Those of the page of ids, so that paging goes on even if all its items have just been deleted.
    ends: Option<(Cursor, Cursor)>,
    total: Total,
    loader: Loader,
}

#[derive(Debug)]
struct Edge<T> {
    cursor: Cursor,
    node: T,
}

/// Where a page stands in its list. Both flags are exact, whichever way the page was read.
#[derive(SimpleObject)]
struct PageInfo {
    /// Whether the whole list has items after this page.
    has_next_page: bool,
    /// Whether the whole list has items before this page.
    has_previous_page: bool,
    /// The cursor of the first edge, for `before`. Null on an empty page.
    start_cursor: Option<String>,
    /// The cursor of the last edge, for `after`. Null on an empty page.
    end_cursor: Option<String>,
}

impl<V: Send + Sync + 'static> Connection<Arc<V>> {
    /// Makes each id's row its node.
    pub async fn load<K: Key>(
        loader: &Loader,
        page: Page<K>,
        rows: Rows<K, V>,
    ) -> async_graphql::Result<Self> {
        let nodes = loader.load_many(rows, &page.ids()).await.map_err(|error| error.extend())?;
        Ok(Self::new(loader, page, nodes))
    }
}

impl<T> Connection<T> {
    /// Pairs the page's ids with `nodes`. A `None`, such as a row that has just been deleted, is left out.
    pub fn new<K>(
        loader: &Loader,
        page: Page<K>,
        nodes: impl IntoIterator<Item = Option<T>>,
    ) -> Self {
        let Page { edges, has_previous, has_next, total } = page;
        let ends = edges
            .first()
            .zip(edges.last())
            .map(|((first, _), (last, _))| (first.clone(), last.clone()));
        let edges = edges
            .into_iter()
            .zip(nodes)
            .filter_map(|((cursor, _), node)| Some(Edge { cursor, node: node? }));
        Self { edges: edges.collect(), has_previous, has_next, ends, total, loader: loader.clone() }
    }
}

/// A page of a list.
#[Object(name_type)]
impl<T: OutputType> Connection<T> {
    /// The page's items with their cursors, in the list's order.
    async fn edges(&self) -> &[Edge<T>] {
        &self.edges
    }

    /// The page's items, in the list's order.
    async fn nodes(&self) -> Vec<&T> {
        self.edges.iter().map(|edge| &edge.node).collect()
    }

    /// Where this page stands in the list.
    async fn page_info(&self) -> PageInfo {
        let (start_cursor, end_cursor) =
            self.ends.as_ref().map(|(start, end)| (start.to_string(), end.to_string())).unzip();
        PageInfo {
            has_next_page: self.has_next,
            has_previous_page: self.has_previous,
            start_cursor,
            end_cursor,
        }
    }

    /// The length of the whole list.
    async fn total_count(&self) -> async_graphql::Result<i32> {
        let total = self.total.get(&self.loader).await.map_err(|error| error.extend())?;
        Ok(total.try_into().unwrap_or(i32::MAX))
    }
}

/// An item of a list, and its position.
#[Object(name_type)]
impl<T: OutputType> Edge<T> {
    /// A position in this list, for `after` or `before`. It stays valid when the item is deleted or moves.
    async fn cursor(&self) -> String {
        self.cursor.to_string()
    }

    /// The item.
    async fn node(&self) -> &T {
        &self.node
    }
}

impl<T: OutputType> TypeName for Connection<T> {
    fn type_name() -> Cow<'static, str> {
        format!("{}Connection", T::type_name()).into()
    }
}

impl<T: OutputType> TypeName for Edge<T> {
    fn type_name() -> Cow<'static, str> {
        format!("{}Edge", T::type_name()).into()
    }
}

/// Sets `extensions.code` to `BAD_USER_INPUT` (with `extensions.field`), `QUERY_TOO_COMPLEX`, `UNAVAILABLE` or
/// `INTERNAL_SERVER_ERROR`. The database's own words go to the log, and never to the client.
impl ErrorExtensions for Error {
    fn extend(&self) -> async_graphql::Error {
        if let Self::Database(error) = self {
            tracing::error!(%error, "the database failed");
        }
        async_graphql::Error::new(self.to_string()).extend_with(|_, extensions| match self {
            Self::Argument { name, .. } => {
                extensions.set("code", "BAD_USER_INPUT");
                extensions.set("field", *name);
            }
            Self::TooSlow => extensions.set("code", "QUERY_TOO_COMPLEX"),
            _ if self.is_transient() => extensions.set("code", "UNAVAILABLE"),
            _ => extensions.set("code", "INTERNAL_SERVER_ERROR"),
        })
    }
}
