//! The field for each column.

use std::sync::Arc;

use freshet_graphql::{Code, Error, Field, dynamic::ValueType};
use freshet_host::Result;

use super::{Tables, backend::Shared};
use crate::{
    cached::{
        KeyedRows, Record, TableCache,
        access::rows::{self, Found},
    },
    model::Exposed,
    types::Scalar,
};

/// Long values are loaded in turns of about this size, since each is copied several times on its way.
const BYTES_AT_ONCE: usize = 2 << 20;

pub fn define(mut defined: Field<'_, Tables, Record>, cache: &'static TableCache, at: usize) {
    let (config, field) = (cache.config, &cache.config.fields[at]);
    if matches!(field.ty.scalar, Scalar::String | Scalar::Json | Scalar::Base64) {
        defined = defined.long();
    }
    let problem = move || match config.loss_among(&[field.column]) {
        Some(loss) => Error::new(Code::Unavailable, loss),
        None => Error::new(
            Code::InternalServerError,
            format!(
                "the value of `{}.{}` does not fit the type of this field",
                config.table.label, field.column.name
            ),
        ),
    };
    let is_there = !field.column.is_lost;
    if cache.long_values[at].is_none() && field.reveal.is_none() {
        return defined
            .raw(&leaf_of(field), move |it| it.field(at).filter(|_| is_there).ok_or_else(problem));
    }
    defined.raw_once_loaded(
        &leaf_of(field),
        move |cx, records| async move { completed(&cx, cache, at, records).await },
        move |it| it.field(at).filter(|_| is_there).ok_or_else(problem),
    );
}

/// For each row, a record that has the field as the caller may see it.
async fn completed(
    cx: &Shared,
    cache: &'static TableCache,
    at: usize,
    records: Vec<Arc<Record>>,
) -> Result<Found> {
    let shown = rows::revealing(cx, cache, at, records.into_iter().map(Some).collect()).await?;
    let mut blank = None;
    let mut or_blank =
        || blank.get_or_insert_with(|| Arc::new(Record::blank(cache.config))).clone();
    let records = Vec::from_iter(shown.into_iter().map(|it| it.unwrap_or_else(&mut or_blank)));
    match &cache.long_values[at] {
        Some(keyed) => with_long_value(cx, cache, keyed, at, &records).await,
        None => Ok(records.into_iter().map(Some).collect()),
    }
}

/// Puts the record of the value in place of each record that has left it out.
async fn with_long_value(
    cx: &Shared,
    cache: &'static TableCache,
    keyed: &KeyedRows,
    at: usize,
    records: &[Arc<Record>],
) -> Result<Found> {
    let wanted = |(place, record): (usize, &Arc<Record>)| {
        let bytes = record.long_bytes(at)?;
        Some((place, bytes, cache.key_in(record, &keyed.columns, &keyed.columns)?))
    };
    let wanted: Vec<_> = records.iter().enumerate().filter_map(wanted).collect();
    let mut completed: Vec<_> = records.iter().cloned().map(Some).collect();
    if !wanted.is_empty() {
        cx.count_loaded(wanted.iter().map(|(_, bytes, _)| bytes).sum())?;
    }

    let mut wanted = wanted.into_iter().peekable();
    while wanted.peek().is_some() {
        let (mut places, mut keys, mut total) = (Vec::new(), Vec::new(), 0);
        while let Some((place, bytes, key)) = wanted.next_if(|_| total < BYTES_AT_ONCE) {
            total += bytes;
            places.push(place);
            keys.push((&*records[place], key));
        }
        for (place, found) in
            places.into_iter().zip(rows::long_values(cx, cache, keyed, &keys).await?)
        {
            completed[place] = found;
        }
    }
    Ok(completed)
}

fn leaf_of(Exposed { ty, .. }: &Exposed) -> ValueType {
    let leaf =
        if ty.is_list { ty.scalar.leaf().nullable_if(true).list() } else { ty.scalar.leaf() };
    leaf.nullable_if(ty.is_nullable)
}
