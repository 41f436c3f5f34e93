//! Declares memoised functions.

use std::{any::Any, marker::PhantomData, sync::Arc, time::Duration};

use sea_orm::EntityTrait;
use serde::{Serialize, de::DeserializeOwned};

use super::{Catalog, Function, FunctionDef, Watch, check_key, verdict::ensure};
use crate::{
    Key, key,
    query::{Column, EntityColumn},
};

/// Describes a memoised function. See [`Catalog::function`].
#[must_use = "end the declaration with `declare`"]
pub struct FunctionBuilder<'a, A, V> {
    catalog: &'a mut Catalog,
    def: FunctionDef,
    verdict: Result<(), String>,
    types: PhantomData<fn(A) -> V>,
}

impl Catalog {
    /// Starts to declare a function whose results are cached under its name and arguments. Name every
    /// table that it reads, or give it a lifetime if it reads something else.
    pub fn function<A, V>(&mut self, name: &str) -> FunctionBuilder<'_, A, V>
    where
        A: Serialize + 'static,
        V: Serialize + DeserializeOwned + Send + Sync + 'static,
    {
        let def = FunctionDef::new(name.to_owned(), Vec::new());
        FunctionBuilder { catalog: self, def, verdict: Ok(()), types: PhantomData }
    }
}

impl<A: 'static, V> FunctionBuilder<'_, A, V> {
    /// Clears every result when anything in the table changes.
    pub fn reads_table<E: EntityTrait>(self, _entity: E) -> Self {
        self.watch(Column::all::<E>().collect(), Vec::new(), |_| ())
    }

    /// Clears every result when a row of the column's table is added or removed, or changes there.
    pub fn reads_column(self, column: impl EntityColumn) -> Self {
        self.watch(vec![Column::of(column)], Vec::new(), |_| ())
    }

    /// Clears a result when a row changes whose `column` has the value that `partition_of` takes
    /// from that result's arguments.
    pub fn reads_partition<C: EntityColumn, P: Key>(
        self,
        column: C,
        partition_of: impl Fn(&A) -> P + Send + Sync + 'static,
    ) -> Self {
        self.watch(Column::all::<C::EntityName>().collect(), vec![Column::of(column)], partition_of)
    }

    fn watch<P: Key>(
        mut self,
        columns: Vec<Column>,
        partition: Vec<Column>,
        partition_of: impl Fn(&A) -> P + Send + Sync + 'static,
    ) -> Self {
        self.verdict = self.verdict.and(check_key::<P>("partition", &partition));
        let partition_of = Arc::new(move |arguments: &dyn Any| {
            Some(key::encode(&partition_of(arguments.downcast_ref()?)))
        });
        self.def.watches.push(Watch { columns, partition, partition_of });
        self
    }

    /// Drops each result this long after its computation began.
    pub fn lifetime(mut self, lifetime: Duration) -> Self {
        self.def.lifetime = Some(lifetime);
        self
    }

    /// Keeps its arguments and results out of Redis. Each instance computes them for itself, and keeps
    /// them in its own memory, which is bounded. They are cleared as those of any function are.
    ///
    /// This is for arguments that a stranger can make up without end, and for results that are secret.
    pub fn process_only(mut self) -> Self {
        self.def.is_process_only = true;
        self
    }

    /// Adds the function.
    pub fn declare(self) -> Function<A, V> {
        let Self { catalog, def, verdict, .. } = self;
        let ends = ensure(!def.watches.is_empty() || def.lifetime.is_some(), || {
            "nothing would ever clear it; name what it reads, or give it a `lifetime`".into()
        });
        catalog.admit(&def.name, verdict.and(ends));
        catalog.functions.push(def);
        Function::at(catalog.functions.len() - 1)
    }
}
