//! Keeps one object's JSON, so that a page in which one article has changed executes only that one.

use std::{borrow::Cow, sync::Arc};

use async_graphql::{
    ContextSelectionSet, OutputType, Positioned, ServerResult, Value, parser::types::Field,
    registry::Registry,
};
use async_graphql_value::Value as Literal;

use super::template::{Assembly, Piece, Template};
use crate::{error::Result, graphql::scope::Scope};

/// The argument by which a plan numbers each selection that has no variables.
pub const SHAPE_ARGUMENT: &str = "__shape";

/// A selection's number, and an object's identity.
pub type PartKey = (u64, [i64; 3]);

pub trait Reusable: OutputType {
    /// Tells the object from all others of its type.
    fn identity(&self) -> [i64; 3];

    /// Reads again the rows that the object was made from, so that its JSON ends when they change.
    fn reread(&self, scope: &Scope) -> impl Future<Output = Result<()>> + Send;
}

/// An object whose JSON may be reused. In the schema it is just `T`.
pub struct Part<T>(pub T);

impl<T: Reusable> OutputType for Part<T> {
    fn type_name() -> Cow<'static, str> {
        T::type_name()
    }

    fn create_type_info(registry: &mut Registry) -> String {
        T::create_type_info(registry)
    }

    async fn resolve(
        &self,
        ctx: &ContextSelectionSet<'_>,
        field: &Positioned<Field>,
    ) -> ServerResult<Value> {
        let scope = Scope::of(ctx);
        let shape = match field.node.get_argument(SHAPE_ARGUMENT).map(|argument| &argument.node) {
            Some(Literal::Number(shape)) => shape.as_u64(),
            _ => None,
        };
        let Some((assembly, shape)) = scope.assembly().zip(shape) else {
            return self.0.resolve(ctx, field).await;
        };

        let key = (shape, self.0.identity());
        let template = match scope.api().memos.parts.get(&scope.loader, &key) {
            Some(kept) => scope
                .spend_bytes(kept.size())
                .map(|()| kept)
                .map_err(|error| located(error, ctx, field))?,
            None => Box::pin(self.execute(key, assembly, ctx, field)).await?,
        };
        Ok(assembly.defer(Piece::Part(template)))
    }
}

impl<T: Reusable> Part<T> {
    async fn execute(
        &self,
        key: PartKey,
        assembly: &Assembly,
        ctx: &ContextSelectionSet<'_>,
        field: &Positioned<Field>,
    ) -> ServerResult<Arc<Template>> {
        let scope = Scope::of(ctx).recording();
        let viewer_reads = scope.viewer_reads();
        self.0.reread(&scope).await.map_err(|error| located(error, ctx, field))?;
        let template =
            Arc::new(Template::of_value(&scope.resolve(&self.0, ctx, field).await?, assembly));

        // A null that stands for an error cannot be reused without that error.
        let has_no_errors = ctx.query_env.errors.lock().is_ok_and(|errors| errors.is_empty());
        if has_no_errors && scope.viewer_reads() == viewer_reads {
            scope.api().memos.parts.keep(&scope.loader, key, template.clone(), template.size());
        }
        Ok(template)
    }
}

fn located(
    error: crate::error::Error,
    ctx: &ContextSelectionSet<'_>,
    field: &Positioned<Field>,
) -> async_graphql::ServerError {
    ctx.set_error_path(async_graphql::Error::from(error).into_server_error(field.pos))
}
