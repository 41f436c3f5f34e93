//! Fields and objects as the executor sees them, without their Rust types.

use std::{
    any::{Any, TypeId},
    borrow::Cow,
    sync::Arc,
};

use async_graphql::{indexmap::IndexMap, parser::types::Type, registry::MetaInputValue};
use freshet_cache::Loader;
use futures_util::{future::BoxFuture, stream::BoxStream};

use super::{arguments::Given, selected::Selected};
use crate::{
    Backend,
    context::{Shared, Subscribing, Writing, run::Run},
    error::{Error, Result},
};

pub type Object = Arc<dyn Any + Send + Sync>;

/// What a field is for one parent.
#[derive(Clone)]
pub enum Value {
    Null,
    /// It must exist, and has been deleted since its parent was read. So the parent is gone too.
    Gone,
    Failed(Arc<Error>),
    Flag(bool),
    /// What the field's `write` takes.
    Leaf(Object),
    Object(Object),
    /// An object of an interface, with its type's name.
    Variant(Cow<'static, str>, Object),
    List(Vec<Value>),
    /// An object that has moved to the next level.
    Below {
        variant: usize,
        index: usize,
    },
}

impl From<Error> for Value {
    fn from(error: Error) -> Self {
        Self::Failed(Arc::new(error))
    }
}

pub(crate) struct ObjectDef<B: Backend> {
    pub name: String,
    pub description: String,
    pub rust_type: TypeId,
    pub interfaces: Vec<String>,
    pub fields: IndexMap<String, Arc<FieldDef<B>>>,
}

pub(crate) struct FieldDef<B: Backend> {
    pub name: String,
    pub description: String,
    pub arguments: Vec<MetaInputValue>,
    pub options: FieldOptions,
    pub output: Output,
    pub resolver: Resolver<B>,
    pub ahead: Option<Ahead<B>>,
    /// `None` unless its value can be patched in a kept response.
    pub reload: Option<ReloadFor>,
}

/// What a field can say of itself, however it is resolved.
#[derive(Default)]
pub(crate) struct FieldOptions {
    /// In place of 1.
    pub cost: Option<usize>,
    pub repeats: Repeats,
    /// The arguments whose every field and item adds one to the cost.
    pub weighed: Vec<String>,
    /// How many levels of the fields below it its resolver is told of.
    pub levels_ahead: usize,
    /// It takes the paging arguments, and gives a connection.
    pub is_paged: bool,
    /// Its text counts against the limit on an answer's bytes.
    pub is_long: bool,
    pub if_gone: Option<Error>,
    /// If its value is gone so is its parent, though it is nullable. Null would pass for its value.
    pub is_part_of_parent: bool,
    /// `None` unless it is read from a row that has its parent's key.
    pub load: Option<RowLoad>,
    /// It leads from a connection towards the objects that the connection has found.
    pub shows_found: bool,
    /// It and all below it are read through a new loader, once the cache has settled.
    pub is_read_anew: bool,
    /// Fails for a parent whose value does not fit the field's type.
    pub check: Option<Check>,
}

/// How a field's rows are loaded. Fields share one load only if all of this is equal, since a load is
/// recorded for the field that makes it. Sharing by the rows alone would not do:
///
/// 1. A length, which is a patch, loads the body's row, and the body is written from that load.
/// 2. The row changes. Only a patch is known to have read it, so only the length is written again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct RowLoad {
    pub rows: usize,
    pub is_patch: bool,
    pub is_read_anew: bool,
}

type Check = Box<dyn Fn(&dyn Any) -> Result<()> + Send + Sync>;

/// How many objects a field is taken to give, for its cost.
#[derive(Clone, Default)]
pub(crate) enum Repeats {
    #[default]
    Once,
    About(usize),
    PageSize,
    LengthOf(String),
    /// As many as the value of this argument.
    ValueOf(String),
}

pub type WriteLeaf = Box<dyn Fn(&dyn Any, &mut Vec<u8>) + Send + Sync>;

pub struct Output {
    pub ty: Type,
    /// `None` for objects.
    pub write: Option<WriteLeaf>,
}

pub(crate) enum Resolver<B: Backend> {
    /// A leaf that is written straight from its parent.
    Own,
    Child(Box<dyn Fn(&Object) -> Value + Send + Sync>),
    Flag(Box<AskFlag<B>>),
    Column(Box<dyn ResolveColumn<B>>),
    Mutation(Start<Writing<B>, Value>),
    Joint(JointResolver<B>),
    Subscription(Start<Subscribing<B>, Events<B>>),
    Introspection,
}

/// A [`JointWrite`](crate::JointWrite), without its type.
pub(crate) type AnyWrite = Box<dyn Any + Send>;

pub(crate) struct JointResolver<B: Backend> {
    pub write_type: TypeId,
    pub plan: Start<Shared<B>, AnyWrite>,
    pub commit: Commit<B>,
}

pub(crate) type Commit<B> = for<'a> fn(
    &'a Writing<B>,
    Option<&'a <B as Backend>::Viewer>,
    Vec<AnyWrite>,
) -> BoxFuture<'a, Result<Vec<Value>, (usize, Error)>>;

type AskFlag<B> = dyn Fn(&dyn Any) -> <B as Backend>::Flag + Send + Sync;
type Start<C, T> = Box<dyn Fn(C, Given<'_>) -> Result<BoxFuture<'static, Result<T>>> + Send + Sync>;

pub(crate) type Events<B> = BoxStream<'static, Result<(Arc<Run<B>>, Value)>>;

/// Loads what a field will need from the keys of its parents, while those are still being found.
pub(crate) type Ahead<B> =
    Arc<dyn for<'a> Fn(&'a Run<B>, &'a dyn Any) -> Option<BoxFuture<'a, ()>> + Send + Sync>;

/// Loads a field's rows again, in the order of the parents whose keys it holds.
pub(crate) type Reload =
    Box<dyn Fn(&Loader) -> BoxFuture<'static, freshet_cache::Result<Vec<Object>>> + Send + Sync>;
pub(crate) type ReloadFor = Box<dyn Fn(&[Object]) -> Reload + Send + Sync>;

/// One field of one document, for all its parents.
pub(crate) struct Call<'a, B: Backend> {
    pub run: &'a Arc<Run<B>>,
    pub parents: &'a [Object],
    pub given: Given<'a>,
    pub selected: &'a Selected,
    /// `None` if the document does not look at the objects that this field finds.
    pub ahead: Option<&'a [Ahead<B>]>,
}

pub(crate) type Resolving<'a> = BoxFuture<'a, Result<Vec<Value>>>;

pub(crate) trait ResolveColumn<B: Backend>: Send + Sync {
    fn resolve<'a>(&'a self, call: Call<'a, B>) -> Resolving<'a>;
}

impl<B: Backend> Resolver<B> {
    /// A closure cannot lend its captures to its future, so they are given apart, as `state`.
    pub fn column<S, F>(state: S, resolve: F) -> Self
    where
        S: Send + Sync + 'static,
        F: for<'a> Fn(&'a S, Call<'a, B>) -> Resolving<'a> + Send + Sync + 'static,
    {
        Self::Column(Box::new((state, resolve)))
    }
}

impl<B: Backend, S: Send + Sync, F> ResolveColumn<B> for (S, F)
where
    F: for<'a> Fn(&'a S, Call<'a, B>) -> Resolving<'a> + Send + Sync,
{
    fn resolve<'a>(&'a self, call: Call<'a, B>) -> Resolving<'a> {
        let (state, resolve) = self;
        resolve(state, call)
    }
}

impl<'a, B: Backend> Call<'a, B> {
    pub fn parents<T: Any>(&self) -> impl ExactSizeIterator<Item = &'a T> + use<'a, B, T> {
        self.parents.iter().map(|parent| typed(&**parent))
    }
}

pub(crate) fn typed<T: Any>(object: &dyn Any) -> &T {
    object.downcast_ref().expect("a finished schema has one Rust type for each name")
}

pub(crate) fn typed_arc<T: Any + Send + Sync>(object: &Object) -> Arc<T> {
    object.clone().downcast().expect("a finished schema has one Rust type for each name")
}

/// Reports a resolver that has not given one answer for each question.
pub(crate) fn one_each<T>(answers: Vec<T>, asked: usize) -> Result<Vec<T>> {
    if answers.len() == asked {
        return Ok(answers);
    }
    let message = format!("a resolver gave {} answers, where {asked} were due", answers.len());
    Err(Error::new(crate::Code::InternalServerError, message))
}
