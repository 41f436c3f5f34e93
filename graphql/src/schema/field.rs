//! Defines a field, and those kinds of field that need nothing but their parent and its rows.

use std::{any::Any, marker::PhantomData, sync::Arc};

use async_graphql::OutputType;
use freshet_cache::{Key, Loader, Rows};
use futures_util::FutureExt;
use serde::Serialize;

use super::{
    arguments::Arguments,
    definition::{
        Ahead, FieldDef, FieldOptions, Object, Output, ReloadFor, Repeats, Resolver, RowLoad,
        Value, typed, typed_arc,
    },
    draft::Draft,
    shape::{Named, Shape, write_json},
};
use crate::{Backend, Error, context::run::Run};

/// What every resolver is. `Copy` lets it hold declarations, and keeps out connections and other state.
pub trait Pure: Copy + Send + Sync + 'static {}

impl<F: Copy + Send + Sync + 'static> Pure for F {}

/// An object that knows the key by which a [`Finder`](crate::Finder) finds it. Whatever its fields need
/// by that key is loaded in the same round trip as the object itself.
pub trait Keyed {
    /// The type of its key.
    type Key: Key;

    /// Its key.
    fn key(&self) -> Self::Key;
}

/// A field of `T`s, with the arguments `A`. It is defined once it is told how it is resolved.
#[must_use = "a field is not defined until it is told how it is resolved"]
pub struct Field<'s, B: Backend, T, A = ()> {
    pub(super) untyped: UntypedField<'s, B>,
    pub(super) arguments: A,
    parent: PhantomData<fn(T)>,
}

/// The part of a field that is the same whatever its Rust types.
pub(super) struct UntypedField<'s, B: Backend> {
    pub draft: &'s mut Draft<B>,
    object: usize,
    name: String,
    description: String,
    arguments: Vec<async_graphql::registry::MetaInputValue>,
    pub options: FieldOptions,
    pub is_nullable: bool,
    ahead: Option<Ahead<B>>,
    reload: Option<ReloadFor>,
}

impl<B: Backend> UntypedField<'_, B> {
    pub fn take_arguments(&mut self, arguments: &impl Arguments) {
        self.arguments.extend(arguments.describe(&mut self.draft.named.registry));
    }

    pub fn define(self, output: impl FnOnce(&mut Named) -> Output, resolver: Resolver<B>) {
        let Self {
            draft,
            object,
            name,
            description,
            arguments,
            options,
            is_nullable,
            ahead,
            reload,
        } = self;
        let mut output = output(&mut draft.named);
        output.ty.nullable |= is_nullable;
        let field =
            FieldDef { name, description, arguments, options, output, resolver, ahead, reload };
        draft.add_field(object, field);
    }
}

impl<'s, B: Backend, T, A> Field<'s, B, T, A> {
    /// Its own cost, for a field that makes the server work. That of others is 1.
    pub fn cost(mut self, cost: usize) -> Self {
        self.untyped.options.cost = Some(cost);
        self
    }

    /// Costs what is selected of it this many times, for a list.
    pub fn repeats(mut self, times: usize) -> Self {
        self.untyped.options.repeats = Repeats::About(times);
        self
    }

    /// Costs what is selected of it once for each item of a list argument, up to 100.
    pub fn repeats_for_each(mut self, argument: impl Into<String>) -> Self {
        self.untyped.options.repeats = Repeats::LengthOf(argument.into());
        self
    }

    /// Costs what is selected of it as many times as the value of an `Int` argument.
    pub fn repeats_up_to(mut self, argument: impl Into<String>) -> Self {
        self.untyped.options.repeats = Repeats::ValueOf(argument.into());
        self
    }

    /// Adds one to its cost for each field and item in an argument, for an input that becomes work, such as a filter.
    pub fn weighing(mut self, argument: impl Into<String>) -> Self {
        self.untyped.options.weighed.push(argument.into());
        self
    }

    /// Counts its text against the limit on an answer's bytes.
    pub fn long(mut self) -> Self {
        self.untyped.options.is_long = true;
        self
    }

    /// Lets it be null, so that its failure does not take its parent with it.
    pub fn nullable(mut self) -> Self {
        self.untyped.is_nullable = true;
        self
    }

    /// Shows in it, and in all below it, every write that had committed when its parent was read.
    ///
    /// A response need not show a write that has not answered yet. That is wrong where the parent says
    /// "this has changed", and will not say so again:
    ///
    /// 1. An edit commits, and a request finds it in a feed of changes.
    /// 2. The request reads the old title, which has not been cleared yet.
    /// 3. The client keeps that title, and goes on from the feed's end.
    ///
    /// It costs a [`settle`](freshet_cache::Cache::settle), and a response that has it is not kept.
    /// A live query that has it runs again only after a change, as any other does.
    pub fn read_anew(mut self) -> Self {
        self.untyped.options.is_read_anew = true;
        self
    }

    /// Fails with `error` if its object has been deleted meanwhile. Otherwise its parent is left out.
    pub fn if_gone(mut self, error: impl Into<Error>) -> Self {
        self.untyped.options.if_gone = Some(error.into());
        self
    }
}

impl<'s, B: Backend, T: Any + Send + Sync> Field<'s, B, T> {
    pub(super) fn new(
        draft: &'s mut Draft<B>,
        object: usize,
        name: String,
        description: String,
    ) -> Self {
        let (arguments, options, is_nullable, ahead, reload) = Default::default();
        let untyped = UntypedField {
            draft,
            object,
            name,
            description,
            arguments,
            options,
            is_nullable,
            ahead,
            reload,
        };
        Self { untyped, arguments: (), parent: PhantomData }
    }

    /// Gives it arguments.
    pub fn takes<A: Arguments>(mut self, arguments: A) -> Field<'s, B, T, A> {
        self.untyped.take_arguments(&arguments);
        Field { untyped: self.untyped, arguments, parent: PhantomData }
    }

    /// A scalar that the parent holds.
    pub fn leaf<V: OutputType + Serialize + ?Sized>(self, get: impl Fn(&T) -> &V + Pure) {
        let write = move |it: &dyn Any, json: &mut _| write_json(get(typed(it)), json);
        self.untyped.define(|named| named.leaf::<V>(write), Resolver::Own);
    }

    /// A scalar that is computed from the parent.
    pub fn computed<V: OutputType + Serialize>(self, make: impl Fn(&T) -> V + Pure) {
        let write = move |it: &dyn Any, json: &mut _| write_json(&make(typed(it)), json);
        self.untyped.define(|named| named.leaf::<V>(write), Resolver::Own);
    }

    /// Objects that are made from the parent, with nothing to load.
    pub fn child<S: Shape>(self, shape: S, make: impl Fn(Arc<T>) -> S::Value + Pure) {
        let resolver = Resolver::Child(Box::new(move |it| S::erase(make(typed_arc(it)))));
        self.untyped.define(|named| shape.describe(named), resolver);
    }

    /// A Boolean about the viewer, which is false without a token. It leaves a *hole* in the response,
    /// which is filled for each viewer, so the rest can be shared.
    pub fn flag(self, ask: impl Fn(&T) -> B::Flag + Pure) {
        let resolver = Resolver::Flag(Box::new(move |it| ask(typed(it))));
        self.untyped.define(|named| named.leaf::<bool>(|_, _| {}), resolver);
    }
}

impl<B: Backend, T: Keyed + Any + Send + Sync> Field<'_, B, T> {
    /// A [`flag`](Self::flag) that follows from the parent's key.
    pub fn flag_by_key(mut self, ask: impl Fn(&T::Key) -> B::Flag + Pure) {
        self.untyped.ahead = Some(Arc::new(move |run, keys| {
            let keys = keys.downcast_ref::<Arc<[T::Key]>>()?;
            Some(run.answer(move || keys.iter().map(ask).collect()).map(drop).boxed())
        }));
        self.flag(move |it| ask(&it.key()));
    }

    /// A scalar that another row with the parent's key holds. A missing row counts as the default.
    ///
    /// Unless it is [`long`](Self::long), a change to that row is patched into kept responses, which
    /// need not be executed again.
    pub fn leaf_of<R, V>(self, rows: Rows<T::Key, R>, get: impl Fn(&R) -> &V + Pure)
    where
        R: Default + Send + Sync + 'static,
        V: OutputType + Serialize + ?Sized,
    {
        self.joined::<R, V>(rows, move |row, json| write_json(get(row), json));
    }

    /// A scalar that is computed from such a row.
    pub fn computed_from<R, V>(self, rows: Rows<T::Key, R>, make: impl Fn(&R) -> V + Pure)
    where
        R: Default + Send + Sync + 'static,
        V: OutputType + Serialize,
    {
        self.joined::<R, V>(rows, move |row, json| write_json(&make(row), json));
    }

    fn joined<R: Default + Send + Sync + 'static, V: OutputType + ?Sized>(
        mut self,
        rows: Rows<T::Key, R>,
        write: impl Fn(&R, &mut Vec<u8>) + Pure,
    ) {
        let FieldOptions { is_long, is_read_anew, .. } = self.untyped.options;
        // Long text counts against a limit, which only executing checks.
        let is_patch = !is_long;
        self.untyped.options.load = Some(RowLoad { rows: rows.id(), is_patch, is_read_anew });
        // A failure is left for the field itself to meet and report.
        self.untyped.ahead = Some(Arc::new(move |run, keys| {
            let keys = keys.downcast_ref::<Arc<[T::Key]>>()?;
            Some(run.loader_for(is_patch).load_many(rows, keys).map(drop).boxed())
        }));
        self.untyped.reload = is_patch.then(|| reload_for::<T, R>(rows));
        let resolver = Resolver::column(rows, move |rows, call| {
            Box::pin(async move {
                let keys: Vec<_> = call.parents().map(T::key).collect();
                let found = load_or_default(call.run.loader_for(is_patch), *rows, &keys).await;
                Ok(found.map_err(Run::<B>::explain)?.into_iter().map(Value::Leaf).collect())
            })
        });
        self.untyped
            .define(|named| named.leaf::<V>(move |row, json| write(typed(row), json)), resolver);
    }
}

fn reload_for<T: Keyed + Any, R: Default + Send + Sync + 'static>(
    rows: Rows<T::Key, R>,
) -> ReloadFor {
    Box::new(move |parents| {
        let keys: Arc<[_]> = parents.iter().map(|it| typed::<T>(&**it).key()).collect();
        Box::new(move |loader: &Loader| {
            let (loader, keys) = (loader.clone(), keys.clone());
            Box::pin(async move { load_or_default(&loader, rows, &keys).await })
        })
    })
}

async fn load_or_default<K: Key, R: Default + Send + Sync + 'static>(
    loader: &Loader,
    rows: Rows<K, R>,
    keys: &[K],
) -> freshet_cache::Result<Vec<Object>> {
    let found = loader.load_many(rows, keys).await?.into_iter();
    Ok(found.map(|row| row.unwrap_or_default() as Object).collect())
}
