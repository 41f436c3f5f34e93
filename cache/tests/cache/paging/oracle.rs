//! Works out pages by sorting and slicing, and compares the cache's pages with them.

use std::{cmp::Reverse, collections::HashMap, fmt::Debug, ops::Range};

use chrono::{DateTime, Utc};
use freshet_cache::{Cache, Key, List, Loader, Page, PageArgs};
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use rust_decimal::Decimal;
use uuid::Uuid;

const PAGES_PER_VISIT: usize = 5;

/// A column's value, which Rust orders as the cache promises to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Integer(i64),
    Nullable(Option<i32>),
    Text(String),
    Uuid(Uuid),
    Decimal(Decimal),
    Time(DateTime<Utc>),
}

macro_rules! values {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

values!(i64 => Integer, Option<i32> => Nullable, &String => Text, Uuid => Uuid, Decimal => Decimal, DateTime<Utc> => Time);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    Rising(Value),
    Falling(Reverse<Value>),
}

pub fn asc(value: impl Into<Value>) -> Term {
    Term::Rising(value.into())
}

pub fn desc(value: impl Into<Value>) -> Term {
    Term::Falling(Reverse(value.into()))
}

type Position = Vec<Term>;

pub struct Oracle {
    random: StdRng,
    /// Every cursor that each list has given, so also those of members that have since moved or gone.
    cursors: HashMap<String, Vec<(String, Position)>>,
}

impl Oracle {
    pub fn new(random: StdRng) -> Self {
        Self { random, cursors: HashMap::new() }
    }

    pub async fn list<P: Key + Debug, K: Key + Debug + Ord>(
        &mut self,
        cache: &Cache,
        list: List<P, K>,
        partition: P,
        members: impl Iterator<Item = (Position, K)>,
    ) {
        let comparing =
            self.pages(format!("{list:?} {partition:?}"), members.collect(), async |args| {
                let loader = cache.loader().await;
                (loader.page(list, &partition, args).await.unwrap(), loader)
            });
        Box::pin(comparing).await;
    }

    /// Reads random pages, each twice so that the second read is warm.
    pub async fn pages<K: Key + Debug + Ord>(
        &mut self,
        name: String,
        mut members: Vec<(Position, K)>,
        read: impl AsyncFn(&PageArgs) -> (Page<K>, Loader),
    ) {
        members.sort();
        let (random, cursors) = (&mut self.random, self.cursors.entry(name.clone()).or_default());
        for _ in 0..PAGES_PER_VISIT {
            let [after, before] =
                [(); 2].map(|()| cursors.choose(random).filter(|_| random.random_bool(0.4)));
            let (size, forward) = ([0, 1, 2, 3, 5, 40][random.random_range(0..6)], random.random());
            let args = PageArgs {
                first: Some(size).filter(|_| forward),
                last: Some(size).filter(|_| !forward),
                after: after.map(|(cursor, _)| cursor.clone()),
                before: before.map(|(cursor, _)| cursor.clone()),
                skip: random.random_bool(0.3).then(|| random.random_range(0..9)),
            };
            let between = Range {
                start: after.map_or(0, |(_, at)| members.partition_point(|(it, _)| it <= at)),
                end: before
                    .map_or(members.len(), |(_, at)| members.partition_point(|(it, _)| it < at)),
            };
            let taken = take(between, &args);
            let (positions, ids): (Vec<_>, Vec<_>) = members[taken.clone()].iter().cloned().unzip();
            let expected = (ids, taken.start > 0, taken.end < members.len(), members.len() as u64);

            for _ in 0..2 {
                let (page, loader) = read(&args).await;
                let total = page.total.get(&loader).await.unwrap();
                let found = (page.ids(), page.has_previous, page.has_next, total);
                assert_eq!(found, expected, "{name} with {args:?}");
                let given = page.edges.iter().map(|(cursor, _)| cursor.to_string());
                cursors.extend(given.zip(positions.iter().cloned()));
            }
        }
    }
}

/// The page among the members that lie between the cursors, which may have crossed.
fn take(Range { start, end }: Range<usize>, args: &PageArgs) -> Range<usize> {
    let size = args.first.or(args.last).unwrap() as usize;
    let available = end.saturating_sub(start);
    let skipped = available.min(args.skip.unwrap_or(0) as usize);
    let reached = available.min(skipped + size);
    if args.first.is_some() {
        start + skipped..start + reached
    } else {
        end - reached..end - skipped
    }
}
