//! The table of fields as a schema of async-graphql, which validates, introspects and prints it.

use std::{borrow::Cow, cell::Cell, sync::Arc};

use async_graphql::{
    ContainerType, Context, ContextSelectionSet, EmptyMutation, EmptySubscription, Name,
    ObjectType, OutputType, Positioned, Request, Response, ServerError, ServerResult, Value,
    async_trait,
    extensions::{Extension, ExtensionContext, ExtensionFactory, NextExecute},
    parser::types::{ExecutableDocument, Field},
    registry::{__DirectiveLocation, MetaDirective, MetaField, MetaType, Registry},
};

use super::{
    definition::{FieldDef, ObjectDef},
    draft::{Draft, InterfaceDef},
    resolvers::{MUTATION, QUERY, SUBSCRIPTION},
};
use crate::Backend;

pub(crate) const LIVE: &str = "live";

thread_local! {
    /// async-graphql asks a type, and not a value, to describe a schema. This hands the types over.
    static DESCRIBED: Cell<Registry> = Cell::default();
}

pub(crate) struct Mirror(async_graphql::Schema<Root, EmptyMutation, EmptySubscription>);

impl Mirror {
    pub(super) fn new<B: Backend>(draft: &mut Draft<B>) -> Self {
        let mut registry = std::mem::take(&mut draft.named.registry);
        for object in draft.objects.values() {
            registry.types.insert(object.name.clone(), describe_object(object));
            object.interfaces.iter().for_each(|name| registry.add_implements(&object.name, name));
        }
        for (name, interface) in &draft.interfaces {
            let mut objects: Vec<_> =
                draft.objects.values().filter(|it| it.interfaces.contains(name)).collect();
            objects.sort_by_key(|object| &object.name);
            registry.types.insert(name.clone(), describe_interface(name, interface, &objects));
        }
        DESCRIBED.set(registry);
        // A document's depth has been measured before it comes here.
        let schema = async_graphql::Schema::build(Root, EmptyMutation, EmptySubscription);
        Self(schema.limit_recursive_depth(usize::MAX).extension(StopAfterValidation).finish())
    }

    pub fn sdl(&self) -> String {
        self.0.sdl()
    }

    /// Validates every operation.
    pub async fn validate(&self, document: ExecutableDocument) -> Vec<ServerError> {
        let mut request = Request::new("").data(StopAfterValidation);
        request.operation_name =
            document.operations.iter().find_map(|(name, _)| name.map(Name::to_string));
        request.set_parsed_query(document);
        self.0.execute(request).await.errors
    }

    pub async fn introspect(&self, document: ExecutableDocument) -> Response {
        let mut request = Request::new("");
        request.set_parsed_query(document);
        self.0.execute(request).await
    }
}

struct StopAfterValidation;

impl ExtensionFactory for StopAfterValidation {
    fn create(&self) -> Arc<dyn Extension> {
        Arc::new(Self)
    }
}

#[async_trait::async_trait]
impl Extension for StopAfterValidation {
    async fn execute(
        &self,
        cx: &ExtensionContext<'_>,
        name: Option<&str>,
        next: NextExecute<'_>,
    ) -> Response {
        match cx.data_opt::<Self>() {
            Some(_) => Response::default(),
            None => next.run(cx, name).await,
        }
    }
}

/// A root that describes the whole schema, and resolves none of it.
struct Root;

impl OutputType for Root {
    fn type_name() -> Cow<'static, str> {
        QUERY.0
    }

    fn create_type_info(registry: &mut Registry) -> String {
        let Registry { types, implements, .. } = DESCRIBED.take();
        let if_defined = |name: Cow<'_, str>| types.contains_key(&*name).then(|| name.into_owned());
        registry.mutation_type = if_defined(MUTATION.0);
        registry.subscription_type = if_defined(SUBSCRIPTION.0);
        registry.types.extend(types);
        registry.implements = implements;
        registry.add_directive(MetaDirective {
            name: LIVE.into(),
            description: Some(
                "Over a WebSocket: send this query's result, and again whenever it changes.".into(),
            ),
            locations: vec![__DirectiveLocation::QUERY],
            args: Default::default(),
            is_repeatable: false,
            visible: None,
            composable: None,
        });
        Self::qualified_type_name()
    }

    async fn resolve(
        &self,
        _: &ContextSelectionSet<'_>,
        _: &Positioned<Field>,
    ) -> ServerResult<Value> {
        Ok(Value::Null)
    }
}

impl ContainerType for Root {
    async fn resolve_field(&self, _: &Context<'_>) -> ServerResult<Option<Value>> {
        Ok(None)
    }
}

impl ObjectType for Root {}

fn text(description: &str) -> Option<String> {
    (!description.is_empty()).then(|| description.to_owned())
}

fn describe_object<B: Backend>(object: &ObjectDef<B>) -> MetaType {
    let fields =
        object.fields.iter().map(|(name, it)| (name.clone(), describe_field(it, &it.description)));
    MetaType::Object {
        name: object.name.clone(),
        description: text(&object.description),
        fields: fields.collect(),
        is_subscription: object.name == SUBSCRIPTION.0,
        cache_control: Default::default(),
        extends: false,
        shareable: false,
        resolvable: true,
        keys: None,
        visible: None,
        inaccessible: false,
        interface_object: false,
        tags: Vec::new(),
        rust_typename: None,
        directive_invocations: Vec::new(),
        requires_scopes: Vec::new(),
    }
}

fn describe_interface<B: Backend>(
    name: &str,
    interface: &InterfaceDef,
    objects: &[&ObjectDef<B>],
) -> MetaType {
    let field = |(name, description): &(String, String)| {
        (name.clone(), describe_field(&objects[0].fields[name], description))
    };
    MetaType::Interface {
        name: name.to_owned(),
        description: text(&interface.description),
        fields: interface.fields.iter().map(field).collect(),
        possible_types: objects.iter().map(|object| object.name.clone()).collect(),
        extends: false,
        keys: None,
        visible: None,
        inaccessible: false,
        tags: Vec::new(),
        rust_typename: None,
        directive_invocations: Vec::new(),
        requires_scopes: Vec::new(),
    }
}

fn describe_field<B: Backend>(field: &FieldDef<B>, description: &str) -> MetaField {
    MetaField {
        name: field.name.clone(),
        description: text(description),
        args: field.arguments.iter().map(|it| (it.name.clone(), it.clone())).collect(),
        ty: field.output.ty.to_string(),
        deprecation: Default::default(),
        cache_control: Default::default(),
        external: false,
        requires: None,
        provides: None,
        visible: None,
        shareable: false,
        inaccessible: false,
        tags: Vec::new(),
        override_from: None,
        compute_complexity: None,
        directive_invocations: Vec::new(),
        requires_scopes: Vec::new(),
    }
}
