//! The types that a field can give, each tied to the Rust value that stands for it.

use std::{
    any::{Any, TypeId},
    borrow::Cow,
    marker::PhantomData,
    sync::Arc,
};

use async_graphql::{
    OutputType,
    parser::types::{BaseType, Type as TypeRef},
    registry::Registry,
};
use serde::Serialize;

use super::definition::{Object, Output, Value, typed};

/// The name of an object type whose objects are `T`s.
pub struct Type<T>(pub(super) Cow<'static, str>, PhantomData<fn() -> T>);

/// The name of an interface.
#[derive(Clone, Debug)]
pub struct Interface(pub(super) Cow<'static, str>);

/// An object of any type, where an interface is due.
pub struct AnyObject(Cow<'static, str>, Object);

/// A scalar, an enum, or a list or `Option` of those.
pub struct Scalar<V>(PhantomData<fn() -> V>);

pub struct Nullable<S>(S);

pub struct ListOf<S>(S);

/// What a schema's fields have named, so that it can be checked once all is defined.
#[derive(Default)]
pub struct Named {
    /// Scalars, enums and inputs, which async-graphql's derives describe.
    pub registry: Registry,
    /// Objects with their Rust types, and interfaces.
    pub composites: Vec<(String, Option<TypeId>)>,
}

/// A field's type: a [`Type`], an [`Interface`] or a [`Scalar`], perhaps nullable or in a list.
pub trait Shape: Sized + 'static {
    /// What a resolver gives for it.
    type Value: Send + 'static;

    /// The same, or null. Its value is an `Option`.
    fn nullable(self) -> Nullable<Self> {
        Nullable(self)
    }

    /// A list of these. Its value is a `Vec`.
    fn list(self) -> ListOf<Self> {
        ListOf(self)
    }

    #[doc(hidden)]
    fn describe(&self, named: &mut Named) -> Output;

    #[doc(hidden)]
    fn erase(value: Self::Value) -> Value;
}

impl<T> Type<T> {
    /// Names a type, which [`SchemaBuilder::define`](crate::SchemaBuilder::define) must define.
    pub const fn named(name: &'static str) -> Self {
        Self(Cow::Borrowed(name), PhantomData)
    }

    /// The same, for a name that is made at run time.
    pub fn new(name: String) -> Self {
        Self(Cow::Owned(name), PhantomData)
    }
}

impl<T> Clone for Type<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<T: Any + Send + Sync> Shape for Type<T> {
    type Value = Arc<T>;

    fn describe(&self, named: &mut Named) -> Output {
        named.composite(&self.0, Some(TypeId::of::<T>()))
    }

    fn erase(value: Arc<T>) -> Value {
        Value::Object(value)
    }
}

impl Interface {
    /// Names an interface, which [`SchemaBuilder::interface`](crate::SchemaBuilder::interface) must define.
    pub const fn named(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }
}

impl AnyObject {
    /// `ty` must implement the interface.
    pub fn new<T: Any + Send + Sync>(ty: Type<T>, object: Arc<T>) -> Self {
        Self(ty.0, object)
    }
}

impl Shape for Interface {
    type Value = AnyObject;

    fn describe(&self, named: &mut Named) -> Output {
        named.composite(&self.0, None)
    }

    fn erase(AnyObject(name, object): AnyObject) -> Value {
        Value::Variant(name, object)
    }
}

impl<V> Scalar<V> {
    /// `V` gives its GraphQL type by [`OutputType`], and its JSON by [`Serialize`].
    pub const fn new() -> Self {
        Self(PhantomData)
    }
}

impl<V> Default for Scalar<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: OutputType + Serialize + 'static> Shape for Scalar<V> {
    type Value = V;

    fn describe(&self, named: &mut Named) -> Output {
        named.leaf::<V>(|value, json| write_json(typed::<V>(value), json))
    }

    fn erase(value: V) -> Value {
        Value::Leaf(Arc::new(value))
    }
}

impl<S: Shape> Shape for Nullable<S> {
    type Value = Option<S::Value>;

    fn describe(&self, named: &mut Named) -> Output {
        let Output { ty, write } = self.0.describe(named);
        Output { ty: TypeRef { nullable: true, ..ty }, write }
    }

    fn erase(value: Self::Value) -> Value {
        value.map_or(Value::Null, S::erase)
    }
}

impl<S: Shape> Shape for ListOf<S> {
    type Value = Vec<S::Value>;

    fn describe(&self, named: &mut Named) -> Output {
        let Output { ty, write } = self.0.describe(named);
        Output { ty: TypeRef { base: BaseType::List(Box::new(ty)), nullable: false }, write }
    }

    fn erase(values: Self::Value) -> Value {
        Value::List(values.into_iter().map(S::erase).collect())
    }
}

impl Named {
    pub(super) fn leaf<V: OutputType + ?Sized>(
        &mut self,
        write: impl Fn(&dyn Any, &mut Vec<u8>) + Send + Sync + 'static,
    ) -> Output {
        let ty = parse_type(&V::create_type_info(&mut self.registry));
        Output { ty, write: Some(Box::new(write)) }
    }

    fn composite(&mut self, name: &str, rust_type: Option<TypeId>) -> Output {
        self.composites.push((name.to_owned(), rust_type));
        Output { ty: parse_type(&format!("{name}!")), write: None }
    }
}

pub(crate) fn parse_type(text: &str) -> TypeRef {
    TypeRef::new(text).expect("async-graphql closes the brackets of the types that it names")
}

/// A type's name without its lists and `!`.
pub(crate) fn name_in(ty: &TypeRef) -> &str {
    match &ty.base {
        BaseType::Named(name) => name,
        BaseType::List(item) => name_in(item),
    }
}

pub(crate) fn write_json(value: &(impl Serialize + ?Sized), json: &mut Vec<u8>) {
    serde_json::to_writer(json, value).expect("a leaf is JSON, and a vector takes any write");
}
