//! Loads all that a response needs, breadth-first.

use std::sync::Arc;

use async_graphql::{Value as Constant, Variables};
use futures_util::future::{BoxFuture, join_all};

use super::write::{Column, Level, variant_of};
use crate::{
    Backend, Error, Result, Schema,
    context::run::Run,
    plan::{Planned, Selection, introspection},
    schema::definition::{Call, Object, Resolver, Value, one_each},
};

/// One operation's schema and variables.
pub(crate) struct Execution<'a, B: Backend> {
    pub schema: &'a Schema<B>,
    pub variables: &'a Variables,
}

impl<B: Backend> Execution<'_, B> {
    pub fn level<'a>(
        &'a self,
        run: &'a Arc<Run<B>>,
        selection: &'a Selection<B>,
        objects: Vec<Object>,
    ) -> BoxFuture<'a, Level> {
        Box::pin(async move {
            let asked = selection.columns.iter().filter(|_| !objects.is_empty());
            let columns = asked.map(|&at| self.column(run, &selection.fields[at], &objects));
            Level { columns: join_all(columns).await, objects }
        })
    }

    async fn column(&self, run: &Arc<Run<B>>, field: &Planned<B>, parents: &[Object]) -> Column {
        let renewed = match field.def.options.is_read_anew {
            true => Some(Box::pin(run.after_settling()).await),
            false => None,
        };
        let run = renewed.as_ref().unwrap_or(run);
        let values = self.values(run, field, parents).await;
        self.descend(run, field, values.unwrap_or_else(|error| vec![error.into(); parents.len()]))
            .await
    }

    async fn values(
        &self,
        run: &Arc<Run<B>>,
        field: &Planned<B>,
        parents: &[Object],
    ) -> Result<Vec<Value>> {
        match &field.def.resolver {
            Resolver::Child(make) => Ok(parents.iter().map(make).collect()),
            Resolver::Column(resolver) => {
                let (given, ahead) = (field.given(self.variables), field.ahead.as_deref());
                one_each(
                    resolver
                        .resolve(Call { run, parents, given, selected: &field.selected, ahead })
                        .await?,
                    parents.len(),
                )
            }
            Resolver::Flag(ask) => {
                let flags = || parents.iter().map(|parent| ask(&**parent)).collect();
                let Some(answers) = run.answer(flags).await else { return Ok(Vec::new()) };
                Ok(one_each(answers?, parents.len())?.into_iter().map(Value::Flag).collect())
            }
            Resolver::Introspection => {
                Ok(vec![Box::pin(self.introspect(field)).await?; parents.len()])
            }
            Resolver::Own
            | Resolver::Mutation(_)
            | Resolver::Joint(_)
            | Resolver::Subscription(_) => Ok(Vec::new()),
        }
    }

    /// Moves a field's objects to the next level, and resolves that.
    pub async fn descend(
        &self,
        run: &Arc<Run<B>>,
        field: &Planned<B>,
        mut values: Vec<Value>,
    ) -> Column {
        if !field.has_columns_below() {
            return Column { values, below: Vec::new() };
        }
        let mut objects = vec![Vec::new(); field.below.len()];
        gather(field, &mut values, &mut objects);
        let levels = field.below.iter().zip(objects);
        let below =
            join_all(levels.map(|(selection, objects)| self.level(run, selection, objects))).await;
        Column { values, below }
    }

    async fn introspect(&self, field: &Planned<B>) -> Result<Value> {
        let response =
            self.schema.mirror.introspect(introspection::document(field, self.variables)).await;
        match (response.errors.into_iter().next(), response.data) {
            (Some(error), _) => Err(Error::bad_input(error.message)),
            (None, Constant::Object(data)) => {
                Ok(Value::Leaf(Arc::new(data.into_values().next().unwrap_or_default())))
            }
            (None, _) => Ok(Value::Null),
        }
    }
}

fn gather<B: Backend>(field: &Planned<B>, values: &mut [Value], objects: &mut [Vec<Object>]) {
    for value in values {
        let variant = match value {
            Value::Object(_) => Some(0),
            Value::Variant(name, object) => variant_of(field, name, object),
            Value::List(items) => {
                gather(field, items, objects);
                None
            }
            _ => None,
        };
        if let Some(variant) = variant
            && let Value::Object(object) | Value::Variant(_, object) =
                std::mem::replace(value, Value::Below { variant, index: objects[variant].len() })
        {
            objects[variant].push(object);
        }
    }
}
