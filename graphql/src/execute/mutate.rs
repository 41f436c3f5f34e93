//! Runs the fields of a mutation in their order, and resolves their payloads.

use futures_util::future::join_all;

use super::{resolve::Execution, write::Column};
use crate::{
    Backend, Error, Shared, Writing,
    plan::{Planned, Selection},
    schema::definition::{JointResolver, Resolver, Value, one_each},
};

impl<B: Backend> Execution<'_, B> {
    /// `context` is asked once for each write, or for each run of writes that commit together.
    pub async fn mutations(
        &self,
        root: &Selection<B>,
        mut context: impl FnMut() -> Writing<B>,
    ) -> Vec<Column> {
        let fields = Vec::from_iter(root.columns.iter().map(|&at| &root.fields[at]));
        let mut columns = Vec::new();
        for fields in fields.chunk_by(|one, next| commit_together(one, next)) {
            let cx = context();
            match self.write(&cx, fields).await {
                Ok(payloads) => columns.extend(self.payloads(&cx, fields, payloads).await),
                Err((culprit, error)) => columns.extend((0..fields.len()).map(|at| {
                    alone(if at == culprit { error.clone().into() } else { Value::Null })
                })),
            }
        }
        columns
    }

    async fn write(
        &self,
        cx: &Writing<B>,
        fields: &[&Planned<B>],
    ) -> Result<Vec<Value>, (usize, Error)> {
        let of_first = |error| (0, error);
        match &fields[0].def.resolver {
            Resolver::Mutation(start) => {
                let writing =
                    start(cx.clone(), fields[0].given(self.variables)).map_err(of_first)?;
                Ok(vec![writing.await.map_err(of_first)?])
            }
            Resolver::Joint(JointResolver { commit, .. }) => {
                let (reading, mut writes) = (cx.read().await.map_err(of_first)?, Vec::new());
                for (at, field) in fields.iter().enumerate() {
                    let Some(JointResolver { plan, .. }) = joint(field) else { continue };
                    let planning = plan(Shared::clone(&reading), field.given(self.variables));
                    writes.push(async { planning?.await }.await.map_err(|error| (at, error))?);
                }
                one_each(commit(cx, reading.viewer(), writes).await?, fields.len())
                    .map_err(of_first)
            }
            _ => Ok(vec![Value::Null]),
        }
    }

    async fn payloads(
        &self,
        cx: &Writing<B>,
        fields: &[&Planned<B>],
        payloads: Vec<Value>,
    ) -> Vec<Column> {
        if !fields.iter().any(|field| field.has_columns_below()) {
            return payloads.into_iter().map(alone).collect();
        }
        let run = cx.payload_run().await;
        let each =
            fields.iter().zip(payloads).map(|(field, it)| self.descend(&run, field, vec![it]));
        join_all(each).await
    }
}

fn joint<B: Backend>(field: &Planned<B>) -> Option<&JointResolver<B>> {
    if let Resolver::Joint(resolver) = &field.def.resolver { Some(resolver) } else { None }
}

fn commit_together<B: Backend>(one: &Planned<B>, next: &Planned<B>) -> bool {
    joint(one).zip(joint(next)).is_some_and(|(one, next)| one.write_type == next.write_type)
}

fn alone(value: Value) -> Column {
    Column { values: vec![value], below: Vec::new() }
}
