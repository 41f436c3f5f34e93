//! Fields that give a page of a list, as a Relay connection.

use std::{any::Any, sync::Arc};

use async_graphql::registry::{MetaInputValue, Registry};
use freshet_cache::{Cursor, Key, List, Page, PageArgs, Total};
use futures_util::future::{join_all, try_join_all};

use super::{
    arguments::{Arg, Arguments, Given},
    definition::{Call, Object, Repeats, Resolver, Value, typed, typed_arc},
    draft::Draft,
    field::{Field, Pure},
    object::ObjectBuilder,
    relation::Finder,
    shape::{Scalar, Shape, Type},
};
use crate::{Backend, Context, Result, Shared, context::run::Run};

const DEFAULT_SIZE: usize = 20;
const LARGEST_SIZE: usize = 100;
const LARGEST_SKIP: usize = 10_000;
const OF_MEMBERS: [&str; 3] = ["edges", "nodes", "pageInfo"];
const PAGE_INFO: Type<Connection> = Type::named("PageInfo");

/// A page of a list, as the parent of a connection's fields. See [`Type::connection`].
pub struct Connection {
    edges: Vec<Arc<Edge>>,
    has_previous: bool,
    has_next: bool,
    /// Those of the page of keys, so that paging goes on even if all its items have just been deleted.
    ends: Option<[Cursor; 2]>,
    total: Total,
    source: Option<Object>,
}

/// What a document asks of a connection.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PageRequest {
    /// Its paging arguments.
    pub args: PageArgs,
    /// Whether it has `edges`, `nodes` or `pageInfo`. Otherwise no member need be read.
    pub wants_members: bool,
    /// Whether it has `totalCount`.
    pub wants_total: bool,
    /// Whether it has any field that the application has added to the connection.
    pub wants_source: bool,
}

/// A page, and what the application's own fields of its connection need.
type Sourced<K> = (Page<K>, Option<Object>);

impl Connection {
    /// What [`Field::paged_all`] has given with the page.
    pub fn source<S: Any>(&self) -> Option<&S> {
        self.source.as_deref()?.downcast_ref()
    }
}

impl<T> Type<T> {
    /// The type of the connections to these objects. [Extend](crate::SchemaBuilder::extend) it, once a field has given
    /// one, to add fields beside `totalCount`.
    pub fn connection(&self) -> Type<Connection> {
        Type::new(format!("{}Connection", self.0))
    }
}

struct Edge {
    cursor: Cursor,
    node: Object,
}

/// The five arguments of every connection.
pub(crate) struct Paging((Range, Range, Arg<Option<i32>>));

type Range = (Arg<Option<i32>>, Arg<Option<String>>);

impl Paging {
    fn new() -> Self {
        let first = "Takes 0 to 100 items from the start. With neither this nor `last`, it is 20.";
        let last =
            "Takes 0 to 100 items from the end, still in the list's order. It excludes `first`.";
        let skip = "Passes over 0 to 10,000 items at the end being read, for numbered pages.";
        Self((
            (
                Arg::new("first", first),
                Arg::new("after", "Narrows the list to what follows this cursor."),
            ),
            (
                Arg::new("last", last),
                Arg::new("before", "Narrows the list to what precedes this cursor."),
            ),
            Arg::new("skip", skip),
        ))
    }

    /// How many items a page takes and skips. A number out of range is refused later, and cannot lower these.
    pub fn extent(given: Given<'_>) -> (usize, usize) {
        let number = |name, most: usize| match given.constant(given.find(name)?)? {
            async_graphql::Value::Number(number) => {
                Some(number.as_u64().map_or(0, |number| number.min(most as u64) as usize))
            }
            _ => None,
        };
        let size = number("first", LARGEST_SIZE).max(number("last", LARGEST_SIZE));
        (size.unwrap_or(DEFAULT_SIZE), number("skip", LARGEST_SKIP).unwrap_or(0))
    }
}

impl Arguments for Paging {
    type Values = PageArgs;

    fn describe(&self, registry: &mut Registry) -> Vec<MetaInputValue> {
        self.0.describe(registry)
    }

    fn read(&self, given: Given<'_>) -> Result<PageArgs> {
        let ((first, after), (last, before), skip) = self.0.read(given)?;
        Ok(PageArgs { first, after, last, before, skip })
    }
}

impl<B: Backend, T: Any + Send + Sync, A: Arguments> Field<'_, B, T, A> {
    /// A page of the declared list and partition that `list` chooses. It takes the paging arguments.
    pub fn connection<P: Key, K: Key, U: Any + Send + Sync>(
        self,
        finder: &Finder<B, K, U>,
        list: impl Fn(&T, &A::Values) -> (List<P, K>, P) + Pure,
    ) {
        self.paging(finder.ty.clone(), |arguments| {
            Resolver::column((arguments, finder.clone()), move |(arguments, finder), call| {
                Box::pin(async move {
                    let (values, args) = arguments.read(call.given)?;
                    let lists: Vec<_> = call.parents().map(|it| list(it, &values)).collect();
                    let pages =
                        call.run.loader.pages(lists, &args).await.map_err(Run::<B>::explain)?;
                    let pages =
                        pages.into_iter().map(|page| Ok((page.map_err(Run::<B>::explain)?, None)));
                    connect(&call, finder, pages.collect()).await
                })
            })
        });
    }

    /// A connection whose page takes more than one list to read, or the viewer, or the time. The pages
    /// of all the parents are read together, and share their round trips.
    pub fn paged<C: Context<B>, K: Clone + Send + Sync + 'static, U: Any + Send + Sync, F>(
        self,
        finder: &Finder<B, K, U>,
        page: impl Fn(C, Arc<T>, A::Values, PageArgs) -> F + Pure,
    ) where
        A::Values: Clone,
        F: Future<Output = Result<Page<K>, B::Error>> + Send + 'static,
    {
        self.paging(finder.ty.clone(), |arguments| {
            Resolver::column((arguments, finder.clone()), move |(arguments, finder), call| {
                Box::pin(async move {
                    let (values, args) = arguments.read(call.given)?;
                    let read =
                        |it| page(C::of(call.run), typed_arc(it), values.clone(), args.clone());
                    let pages = join_all(call.parents.iter().map(read)).await;
                    let pages = pages
                        .into_iter()
                        .map(|page| Ok((page.map_err(Into::into)?, None)))
                        .collect();
                    connect(&call, finder, pages).await
                })
            })
        });
    }

    /// A connection whose pages are read for all the parents at once. Each page may come with a *source*, for the fields
    /// that the application has added to the [connection's type](Type::connection).
    pub fn paged_all<C: Context<B>, K, U, S, F>(
        mut self,
        finder: &Finder<B, K, U>,
        pages: impl Fn(C, Vec<Arc<T>>, A::Values, PageRequest) -> F + Pure,
    ) where
        K: Clone + Send + Sync + 'static,
        U: Any + Send + Sync,
        S: Any + Send + Sync,
        F: Future<Output = Result<Vec<Result<(Page<K>, Option<S>), B::Error>>, B::Error>>
            + Send
            + 'static,
    {
        self.untyped.options.levels_ahead = 1;
        self.paging(finder.ty.clone(), |arguments| {
            Resolver::column((arguments, finder.clone()), move |(arguments, finder), call| {
                Box::pin(async move {
                    let (values, args) = arguments.read(call.given)?;
                    let request = PageRequest {
                        args,
                        wants_members: OF_MEMBERS.iter().any(|name| call.selected.has(name)),
                        wants_total: call.selected.has("totalCount"),
                        wants_source: call.selected.names().any(|name| !is_built_in(name)),
                    };
                    let parents = call.parents.iter().map(typed_arc).collect();
                    let pages = pages(C::of(call.run), parents, values, request).await;
                    let erase = |it: Result<(_, Option<S>), B::Error>| {
                        let (page, source) = it.map_err(Into::into)?;
                        Ok((page, source.map(|it| Arc::new(it) as Object)))
                    };
                    let pages = pages.map_err(Into::into)?.into_iter().map(erase).collect();
                    connect(&call, finder, pages).await
                })
            })
        });
    }

    fn paging<U: Any + Send + Sync>(
        self,
        node: Type<U>,
        resolver: impl FnOnce((A, Paging)) -> Resolver<B>,
    ) {
        let (mut untyped, paging) = (self.untyped, Paging::new());
        untyped.take_arguments(&paging);
        untyped.options.is_paged = true;
        let connection = define_types(untyped.draft, node);
        untyped.define(|named| connection.describe(named), resolver((self.arguments, paging)));
    }
}

fn is_built_in(field: &str) -> bool {
    OF_MEMBERS.contains(&field) || ["totalCount", "__typename"].contains(&field)
}

/// Finds the nodes of all the pages at once. One that has just been deleted is left out.
async fn connect<B: Backend, K: Clone + Send + Sync + 'static, U: Any + Send + Sync>(
    call: &Call<'_, B>,
    finder: &Finder<B, K, U>,
    pages: Vec<Result<Sourced<K>>>,
) -> Result<Vec<Value>> {
    let keys: Vec<_> = pages
        .iter()
        .flatten()
        .flat_map(|(page, _)| &page.edges)
        .map(|(_, key)| key.clone())
        .collect();
    let mut nodes = finder.find(call, keys.into()).await?;
    let mut connection = |(Page { edges, has_previous, has_next, total }, source): Sourced<K>| {
        let ends =
            edges.first().zip(edges.last()).map(|(first, last)| [first.0.clone(), last.0.clone()]);
        let edge =
            |((cursor, _), node): (_, Option<_>)| Some(Arc::new(Edge { cursor, node: node? }));
        let edges = edges.into_iter().zip(&mut nodes).filter_map(edge).collect();
        Value::Object(Arc::new(Connection { edges, has_previous, has_next, ends, total, source }))
    };
    Ok(pages.into_iter().map(|page| page.map_or_else(Value::from, &mut connection)).collect())
}

/// Defines `{Node}Connection` and `{Node}Edge`, unless an earlier field has.
fn define_types<B: Backend, U: Any + Send + Sync>(
    draft: &mut Draft<B>,
    node: Type<U>,
) -> Type<Connection> {
    let connection_type = node.connection();
    let edge_type = Type::<Edge>::new(format!("{}Edge", node.0));
    if draft.objects.contains_key(&*connection_type.0) {
        return connection_type;
    }
    if !draft.objects.contains_key(&*PAGE_INFO.0) {
        define_page_info(draft);
    }

    let mut connection = ObjectBuilder::new(draft, &connection_type).described("A page of a list.");
    connection
        .field("edges", "The page's items with their cursors, in the list's order.")
        .showing_found(Repeats::PageSize, edge_type.clone().list(), |it| {
            Value::List(it.edges.iter().map(|edge| Value::Object(edge.clone())).collect())
        });
    connection.field("nodes", "The page's items, in the list's order.").showing_found(
        Repeats::PageSize,
        node.clone().list(),
        |it| Value::List(it.edges.iter().map(|edge| Value::Object(edge.node.clone())).collect()),
    );
    connection.field("pageInfo", "Where this page stands in the list.").child(PAGE_INFO, |it| it);
    connection
        .field("totalCount", "The length of the whole list.")
        .resolve_all(Scalar::new(), count);

    let mut edge =
        ObjectBuilder::new(draft, &edge_type).described("An item of a list, and its position.");
    edge.field(
        "cursor",
        "A position in this list, for `after` or `before`. It stays valid when the item is deleted or moves.",
    )
    .computed(|it| it.cursor.to_string());
    edge.field("node", "The item.")
        .showing_found(Repeats::Once, node, |it| Value::Object(it.node.clone()));
    connection_type
}

fn define_page_info<B: Backend>(draft: &mut Draft<B>) {
    let mut info = ObjectBuilder::new(draft, &PAGE_INFO).described(
        "Where a page stands in its list. Both flags are exact, whichever way the page was read.",
    );
    info.field("hasNextPage", "Whether the whole list has items after this page.")
        .leaf(|it| &it.has_next);
    info.field("hasPreviousPage", "Whether the whole list has items before this page.")
        .leaf(|it| &it.has_previous);
    info.field("startCursor", "The cursor of the first edge, for `before`. Null on an empty page.")
        .computed(|it| it.ends.as_ref().map(|[start, _]| start.to_string()));
    info.field("endCursor", "The cursor of the last edge, for `after`. Null on an empty page.")
        .computed(|it| it.ends.as_ref().map(|[_, end]| end.to_string()));
}

async fn count<B: Backend>(
    cx: Shared<B>,
    pages: Vec<Arc<Connection>>,
    (): (),
) -> Result<Vec<i32>, B::Error> {
    let totals = try_join_all(pages.iter().map(|page| page.total.get(cx.loader()))).await?;
    Ok(totals.into_iter().map(|total| total.try_into().unwrap_or(i32::MAX)).collect())
}

impl<B: Backend, T: Any + Send + Sync> Field<'_, B, T> {
    fn showing_found(mut self, repeats: Repeats, shape: impl Shape, show: fn(&T) -> Value) {
        (self.untyped.options.repeats, self.untyped.options.shows_found) = (repeats, true);
        let resolver = Resolver::Child(Box::new(move |it| show(typed(&**it))));
        self.untyped.define(|named| shape.describe(named), resolver);
    }
}
