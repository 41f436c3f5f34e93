//! Turns a mutation's arguments into a plan.

use async_graphql::Value;
use freshet_cache::query::Predicate;
use freshet_host::Result;

use super::{
    Kind, Writable,
    drafts::{self, DraftReader},
    inputs::key_name,
};
use crate::{
    api::{backend::Shared, orders, values},
    cached::access::{self, Scope},
    file::Verb,
    write::{Change, ClientFilter, Draft, Increment, MOST_ROWS, Target, invalid, tables_in},
};

pub(super) struct Arguments<'a> {
    pub cx: &'a Shared,
    pub table: Writable,
    pub names: &'static [&'static str],
    pub values: &'a [Value],
}

impl Arguments<'_> {
    pub async fn change(&self, kind: Kind) -> Result<Change> {
        Ok(match kind {
            Kind::Create => Change::Insert(vec![self.draft(Verb::Insert, "input")?]),
            Kind::CreateMany => {
                let read =
                    |(at, input)| self.reader().draft(Verb::Insert, input, &format!("{at}."));
                Change::Insert(
                    values::items_of(self.get("input"))
                        .iter()
                        .enumerate()
                        .map(read)
                        .collect::<Result<_>>()?,
                )
            }
            Kind::Upsert => {
                let (config, name) = (self.table.config, values::name_of(self.get("on")));
                let key = config
                    .upsert_keys()
                    .into_iter()
                    .find(|it| Some(&*key_name(config, it)) == name);
                Change::Upsert(
                    self.draft(Verb::Insert, "input")?,
                    key.ok_or_else(|| invalid("on", "is no unique key"))?,
                )
            }
            Kind::Update | Kind::UpdateMany => {
                let draft = self.draft(Verb::Update, "set")?;
                let increments = self.increments(&draft)?;
                Change::Update(self.target(kind).await?, draft, increments)
            }
            Kind::Delete | Kind::DeleteMany => Change::Delete(self.target(kind).await?),
        })
    }

    fn get(&self, name: &str) -> &Value {
        self.names.iter().position(|it| *it == name).map_or(&Value::Null, |at| &self.values[at])
    }

    fn reader(&self) -> DraftReader {
        DraftReader { model: self.table.model, place: self.table.place, depth: 1 }
    }

    fn draft(&self, verb: Verb, argument: &str) -> Result<Draft> {
        self.reader().draft(verb, self.get(argument), "")
    }

    fn increments(&self, draft: &Draft) -> Result<Vec<Increment>> {
        let Value::Object(given) = self.get("inc") else { return Ok(Vec::new()) };
        let mut increments = Vec::new();
        for (input, amount) in
            self.table.config.counters().filter_map(|it| Some((it, given.get(&*it.name)?)))
        {
            if draft.values.iter().any(|it| it.column == input.column) {
                return Err(invalid(&input.name, "is in both `set` and `inc`"));
            }
            access::rows::ensure_there(self.table.config, &[input.column])?;
            let amount = drafts::text_of(input, amount)
                .ok()
                .filter(|it| input.column.ty.sum("0", it).is_some());
            increments.push(Increment {
                input,
                amount: amount.ok_or_else(|| invalid(&input.name, "must be a number in `inc`"))?,
            });
        }
        Ok(increments)
    }

    async fn target(&self, kind: Kind) -> Result<Target> {
        let (config, table) = (self.table.config, self.table.config.table);
        if !kind.is_bulk() {
            let key = drafts::key_of(config, "id", self.get("id"))?;
            let is_it = table.has_any_key(&table.key(), std::slice::from_ref(&key));
            return Ok(Target::One { key, guard: self.filter("if", is_it, 1).await? });
        }
        let at_most = values::text_of(self.get("atMost"))
            .ok()
            .and_then(|it| it.parse().ok())
            .filter(|it| *it <= MOST_ROWS);
        let at_most =
            at_most.ok_or_else(|| invalid("atMost", format!("must be from 0 to {MOST_ROWS}")))?;
        Ok(Target::Many {
            filter: self.filter("where", Predicate::constant(true), at_most + 1).await?,
            at_most,
        })
    }

    /// One that follows relations can be slow, and a transaction would hold its locks meanwhile. So it first runs as a read
    /// of so many of the rows `among`, under the deadline and the share of connections that those have.
    async fn filter(
        &self,
        argument: &'static str,
        among: Predicate,
        rows: usize,
    ) -> Result<ClientFilter> {
        let Writable { filters, place, config, .. } = self.table;
        let filter = filters.read_for_write(place, (argument, self.get(argument))).await?;
        if tables_in(&filter.0).is_empty() {
            return Ok(filter);
        }
        let (cache, as_read) =
            (&filters.caches[place], filters.read(self.cx, place, self.get(argument)).await?);
        let (list, tests) = (
            orders::choose(cache, &[], true, &[])?,
            Predicate::all([among].into_iter().chain(as_read)),
        );
        let listing = Scope::of_table(self.cx, cache)
            .await?
            .map(|it| it.listing(&list.shape, false, Some(tests)));
        if let Some(query) = listing.and_then(|it| it.members) {
            self.cx
                .loader()
                .first_values(query, rows)
                .await
                .map_err(|it| access::rows::explain(config, it))?;
        }
        Ok(filter)
    }
}
