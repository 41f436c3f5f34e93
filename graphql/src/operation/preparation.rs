//! Takes a request's parameters to an operation that is ready to run, keeping each costly step.

use std::sync::Arc;

use async_graphql::Variables;
use sha2::{Digest, Sha256};

use super::{
    parameters::Parameters,
    reply::{Refusal, Verdict},
};
use crate::{
    Backend, Code, Error, Schema,
    bounded::Bounded,
    execute::Execution,
    language::{document::Document, variables},
    limits::Limits,
    plan::{self, Plan, cost},
};

pub(super) struct Preparer<B: Backend> {
    persisted: Bounded<String, Arc<str>>,
    documents: Bounded<Arc<str>, Arc<Document>>,
    plans: Bounded<PlanKey, Arc<Plan<B>>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct PlanKey {
    document: u64,
    operation: Option<String>,
    /// The values of the variables that `@skip` and `@include` read.
    conditions: Vec<bool>,
}

pub(crate) struct Prepared<B: Backend> {
    pub plan: Arc<Plan<B>>,
    pub variables: Variables,
    pub cost: usize,
}

impl<B: Backend> Prepared<B> {
    pub fn execution<'a>(&'a self, schema: &'a Schema<B>) -> Execution<'a, B> {
        Execution { schema, variables: &self.variables }
    }
}

impl<B: Backend> Preparer<B> {
    pub fn new() -> Self {
        Self { persisted: Bounded::new(), documents: Bounded::new(), plans: Bounded::new() }
    }

    pub async fn prepare(
        &self,
        schema: &Schema<B>,
        mut parameters: Parameters,
        limits: &Limits,
    ) -> Result<Prepared<B>, Refusal> {
        let text = self.text(&mut parameters)?;
        let document = match self.documents.get(&text) {
            Some(document) => document,
            None => {
                let reading = Box::pin(Document::new(&text, schema, limits));
                let document = Arc::new(reading.await.map_err(Refusal::invalid)?);
                self.documents.insert(text.clone(), document.clone(), text.len() + document.bytes);
                document
            }
        };
        let name = parameters.operation_name.filter(|name| !name.is_empty());
        let operation = document.operation(name.as_deref())?;
        let invalid = |error| Refusal::invalid(vec![error]);
        let variables =
            variables::coerce(&schema.inputs, &document, &operation.node, parameters.variables)
                .map_err(invalid)?;

        let conditions = document.conditions.iter().map(|name| plan::is_true(&variables, name));
        let key =
            PlanKey { document: document.id, operation: name, conditions: conditions.collect() };
        let plan = match self.plans.get(&key) {
            Some(plan) => plan,
            None => {
                let plan = Plan::new(schema, &document.parsed, operation, &variables, limits);
                let plan = Arc::new(plan.map_err(invalid)?);
                let bytes = plan.bytes
                    + key.operation.as_ref().map_or(0, String::len)
                    + key.conditions.len();
                self.plans.insert(key, plan.clone(), bytes);
                plan
            }
        };
        Ok(Prepared { cost: cost::of(&plan, &variables), plan, variables })
    }

    fn text(&self, parameters: &mut Parameters) -> Result<Arc<str>, Refusal> {
        match (parameters.persisted_hash()?, parameters.query.take().map(Arc::<str>::from)) {
            (None, None) => Err(Refusal::malformed("the request has no `query`")),
            (None, Some(text)) => Ok(text),
            (Some(hash), None) => self.persisted.get(&hash).ok_or_else(|| {
                // Clients know it by this very message.
                let error = Error::new(Code::PersistedQueryNotFound, "PersistedQueryNotFound");
                Refusal { verdict: Verdict::UnknownHash, errors: vec![error.into()] }
            }),
            (Some(hash), Some(text)) => {
                let digest = Sha256::digest(&*text);
                if hash != digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>() {
                    return Err(Refusal::malformed("`sha256Hash` is not the hash of the query"));
                }
                self.persisted.insert(hash, text.clone(), text.len());
                Ok(text)
            }
        }
    }
}
