//! Lets a team check its rules: each in words and in SQL, with how many rows it passes.

use std::fmt::Write;

use anyhow::{Context, Result, bail};
use freshet_cache::{
    Cache, Loader, Pool,
    query::{Column, Predicate, Query},
    sql::Sql,
};
use sea_orm::ConnectionTrait;
use serde_json::{Map, Value};

use crate::{
    cached::{
        self,
        access::{Viewer, bind, find_viewer},
    },
    file::Verb,
    model::{Model, TableConfig, rules::Rule},
};

struct Explainer<'a> {
    model: &'static Model,
    db: &'a Pool,
    loader: Loader,
    /// With the name that they were asked for by.
    user: Option<(&'a str, Viewer)>,
}

pub async fn of(
    model: &'static Model,
    db: &Pool,
    user: Option<&str>,
    claims: Map<String, Value>,
) -> Result<String> {
    let (mut catalog, _) = cached::declare(model);
    let viewers = model.sign_in.iter().map(|it| it.table);
    let keys = viewers.flat_map(|table| table.unique_keys().flatten().map(move |it| (table, it)));
    let used = keys.chain(model.uses.uncached_columns.iter().copied());
    catalog.watch(used.map(|(table, it)| table.declared_column(it)), Vec::<Column>::new());
    let loader = Cache::uncached(&catalog, db.clone())?.loader().await;
    let user = match user {
        Some(name) => Some((name, viewer_named(model, &loader, name, claims).await?)),
        None => None,
    };
    let (explainer, mut text) = (Explainer { model, db, loader, user }, String::new());
    for (place, config) in model.tables.iter().enumerate() {
        writeln!(text, "{}", config.table.label)?;
        explainer.describe(&mut text, config, "may be read", &config.rule).await?;
        for (field, reveal) in config.fields.iter().filter_map(|it| Some((it, it.reveal.clone()?)))
        {
            let rule = Rule::all([Rule::Readable(place), reveal]);
            explainer
                .describe(&mut text, config, &format!("shows `{}`", field.column.name), &rule)
                .await?;
        }
        for section in &config.sections {
            writeln!(text, "  {}", section.in_words(&model.uses))?;
            if section.verb != Verb::Insert {
                let rule = Rule::all([Rule::Readable(place), section.rules.before.clone()]);
                explainer.count_rows(&mut text, config, &rule).await?;
            }
        }
        text.push('\n');
    }
    Ok(text)
}

/// `name` is a value of the claim's column, or else of any unique one. Without a `[viewer]` it is the claim `sub`.
async fn viewer_named(
    model: &Model,
    loader: &Loader,
    name: &str,
    mut claims: Map<String, Value>,
) -> Result<Viewer> {
    let claim = model.sign_in.as_ref().and_then(|it| it.claim);
    claims
        .entry(claim.map_or("sub", |(place, _)| &model.uses.claims[place]))
        .or_insert_with(|| name.into());
    let claimant = Viewer::with_claims(model, &claims);
    let Some(table) = model.sign_in.as_ref().map(|it| it.table) else { return Ok(claimant) };

    let unique = table.unique_keys().filter_map(|key| <[_; 1]>::try_from(key).ok()).flatten();
    for column in claim.map(|(_, column)| column).into_iter().chain(unique) {
        let Some(value) = column.ty.part_for_claim(name) else { continue };
        if let Some(viewer) = find_viewer(model, loader, &claimant, column, value).await? {
            return Ok(viewer);
        }
    }
    bail!("`{name}` is the key of nobody in `{}` who may sign in; correct --as", table.label)
}

impl Explainer<'_> {
    async fn describe(
        &self,
        text: &mut String,
        config: &TableConfig,
        subject: &str,
        rule: &Rule,
    ) -> Result<()> {
        match rule.is_public() {
            true => writeln!(text, "  {subject} by anyone")?,
            false => writeln!(text, "  {subject} if {}", rule.in_words(&self.model.uses))?,
        }
        self.count_rows(text, config, rule).await
    }

    async fn count_rows(&self, text: &mut String, config: &TableConfig, rule: &Rule) -> Result<()> {
        let mut counts = Vec::new();
        let callers = self
            .user
            .iter()
            .map(|(name, viewer)| (*name, Some(viewer)))
            .chain([("anonymous", None)]);
        for (name, viewer) in callers {
            let sql = self.counting(config, bind(self.model, &self.loader, viewer, rule).await?);
            if counts.is_empty() {
                writeln!(
                    text,
                    "    SQL:  {}",
                    sql.clone().statement(self.db.get_database_backend())
                )?;
            }
            counts.push(format!("{} for {name}", self.count(config, sql).await?));
        }
        let all = self.count(config, self.counting(config, Predicate::constant(true))).await?;
        Ok(writeln!(text, "    rows: {}, of {all}", counts.join(", "))?)
    }

    fn counting(&self, config: &TableConfig, filter: Predicate) -> Sql {
        let rows = Query::new(
            config.table.key().into_iter().map(|it| config.table.declared_column(it).asc()),
        );
        let filter = Predicate::all([filter].into_iter().chain(config.shown.predicates()));
        rows.filter(filter).counting_sql(self.db.get_database_backend())
    }

    async fn count(&self, config: &TableConfig, sql: Sql) -> Result<i64> {
        let count = sql
            .one(self.db)
            .await
            .with_context(|| format!("cannot count the rows of `{}`", config.table.label))?;
        Ok(count.unwrap_or_default())
    }
}
