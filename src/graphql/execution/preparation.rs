//! Takes a request's parameters to an operation that is ready to run, keeping each costly step.

use std::{hash::Hash, sync::Arc};

use async_graphql::{Request, ServerError, Variables, parser::types::OperationType};
use quick_cache::{Weighter, sync::Cache};
use sha2::{Digest, Sha256};

use super::{
    Refusal, Verdict, cost,
    document::{Document, Validator},
    parameters::Parameters,
    plan::{self, Plan},
    types::Types,
    variables,
};
use crate::{graphql::error, limits::Limits};

const BYTES_PER_CACHE: u64 = 8 << 20;
/// About what a byte of text grows to when parsed, unless it is in a string.
const BYTES_PER_CHARACTER: usize = 50;

/// A cache whose values come with their size, so that a flood of distinct documents cannot grow it.
type Bounded<K, V> = Cache<K, (V, usize), BySize>;

#[derive(Clone)]
struct BySize;

impl<K, V> Weighter<K, (V, usize)> for BySize {
    fn weight(&self, _: &K, (_, bytes): &(V, usize)) -> u64 {
        *bytes as u64 + 256
    }
}

fn bounded<K: Hash + Eq, V: Clone>() -> Bounded<K, V> {
    // Few items means few shards, and a large document must fit in one.
    Cache::with_weighter(64, BYTES_PER_CACHE, BySize)
}

pub struct Preparer {
    types: Types,
    validator: Validator,
    persisted: Bounded<String, Arc<str>>,
    documents: Bounded<Arc<str>, Arc<Document>>,
    /// By document, operation, and the values of its conditions.
    plans: Bounded<(u64, Option<String>, Vec<bool>), Arc<Plan>>,
}

pub struct Prepared {
    pub document: Arc<Document>,
    pub cost: usize,
    plan: Arc<Plan>,
    variables: Variables,
}

impl Prepared {
    pub fn kind(&self) -> OperationType {
        self.plan.operation().ty
    }

    pub fn into_request(self) -> Request {
        let mut request = Request::new(String::new());
        request.set_parsed_query(self.plan.executable(&self.variables));
        request.variables(self.variables)
    }
}

impl Preparer {
    pub fn new(limits: &Limits) -> Self {
        let types = Types::new(&crate::graphql::sdl());
        Self {
            types,
            validator: Validator::new(limits),
            persisted: bounded(),
            documents: bounded(),
            plans: bounded(),
        }
    }

    pub async fn prepare(
        &self,
        mut parameters: Parameters,
        limits: &Limits,
    ) -> Result<Prepared, Refusal> {
        let text = self.text(&mut parameters)?;
        let document = match self.documents.get(&text) {
            Some((document, _)) => document,
            None => {
                let document = Arc::new(
                    Box::pin(Document::new(&text, &self.validator, limits))
                        .await
                        .map_err(Refusal::invalid)?,
                );
                let bytes =
                    2 * text.len() + BYTES_PER_CHARACTER * text.len().min(4 * limits.max_tokens);
                self.documents.insert(text, (document.clone(), bytes));
                document
            }
        };
        let name = parameters.operation_name.filter(|name| !name.is_empty());
        let operation = document.operation(name.as_deref())?;
        let invalid = |error| Refusal::invalid(vec![error]);
        let variables =
            variables::coerce(&self.types, &document, &operation.node, parameters.variables)
                .map_err(invalid)?;

        let key = (
            document.id,
            name,
            document.conditions.iter().map(|name| plan::is_true(&variables, name)).collect(),
        );
        let plan = match self.plans.get(&key) {
            Some((plan, _)) => plan,
            None => {
                let plan = Arc::new(
                    Plan::new(&self.types, &document, operation, &variables, limits.max_body_bytes)
                        .map_err(invalid)?,
                );
                self.plans.insert(key, (plan.clone(), plan.bytes));
                plan
            }
        };
        Ok(Prepared { cost: cost::of(&self.types, &plan, &variables), document, plan, variables })
    }

    fn text(&self, parameters: &mut Parameters) -> Result<Arc<str>, Refusal> {
        match (parameters.persisted_hash()?, parameters.query.take().map(Arc::<str>::from)) {
            (None, None) => Err(Refusal::malformed("the request has no `query`")),
            (None, Some(text)) => Ok(text),
            (Some(hash), None) => {
                self.persisted.get(&hash).map(|(text, _)| text).ok_or_else(|| {
                    let mut error = ServerError::new("PersistedQueryNotFound", None);
                    error.extensions = Some(error::extensions("PERSISTED_QUERY_NOT_FOUND", None));
                    Refusal { verdict: Verdict::UnknownHash, errors: vec![error] }
                })
            }
            (Some(hash), Some(text)) => {
                let digest = Sha256::digest(&*text);
                if hash != digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>() {
                    return Err(Refusal::malformed("`sha256Hash` is not the hash of the query"));
                }
                self.persisted.insert(hash, (text.clone(), text.len()));
                Ok(text)
            }
        }
    }
}
