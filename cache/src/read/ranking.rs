//! Cursors and pages for keys that the caller finds and holds.

use std::marker::PhantomData;

use super::{
    page::Page,
    paging::{PageArgs, Paging},
};
use crate::{
    Key, Result, encoding,
    encoding::{Direction, Encoded},
    key,
    query::{Cursor, CursorTag},
    store::window::Slice,
};

/// An order of keys that you find and hold yourself, largest first unless it is told otherwise.
#[derive(Debug)]
pub struct Ranking<K> {
    tag: CursorTag,
    directions: Vec<Direction>,
    keys: PhantomData<fn(K) -> K>,
}

impl<K: Key> Ranking<K> {
    /// `name` tells its cursors from those of other lists.
    pub fn new(name: &str) -> Self {
        let directions = vec![Direction::Descending; K::kinds().len()];
        Self { tag: CursorTag::new(name, &()), directions, keys: PhantomData }
    }

    /// Turns round one part of the key.
    #[must_use]
    pub fn ascending(mut self, part: usize) -> Self {
        self.directions[part] = Direction::Ascending;
        self
    }

    /// The cursor of a key.
    pub fn cursor(&self, key: &K) -> Cursor {
        Cursor { list: self.tag, position: self.encode(key) }
    }

    /// The key in one of its cursors.
    pub fn read(&self, cursor: &str) -> Option<K> {
        self.decode(&self.tag.position_in(cursor)?)
    }

    /// Fails as [`page`](Self::page) would, so that the keys need not be found first.
    pub fn check(&self, args: &PageArgs) -> Result<()> {
        self.paging(args).map(drop)
    }

    /// `keys` are all of them, in any order.
    pub fn page(&self, keys: &[K], args: &PageArgs) -> Result<Page<K>> {
        let paging = self.paging(args)?;
        let is_ahead = |position: &Encoded| {
            let from = paging.from.as_ref();
            from.is_none_or(|from| if paging.backward { position < from } else { position > from })
        };
        let positions: Vec<_> = keys.iter().map(|it| self.encode(it)).filter(is_ahead).collect();
        let slice = Slice { behind: positions.len() < keys.len(), positions, length: None };
        let total = (keys.len() as u64).into();
        Ok(Page::new(paging.select([&slice], 0), self.tag, total, |it| self.decode(it)))
    }

    fn paging(&self, args: &PageArgs) -> Result<Paging> {
        Paging::new(args, self.tag, |position| self.decode(position).is_some())
    }

    fn encode(&self, key: &K) -> Encoded {
        encoding::encode(key::values(key).iter().zip(self.directions.iter().copied()))
    }

    fn decode(&self, position: &[u8]) -> Option<K> {
        K::take(&mut encoding::decode(position, self.directions.iter().copied())?.into_iter())
    }
}

impl<K: Key> Page<K> {
    /// Pages through keys that you hold yourself, such as search results, largest first. `name` tells
    /// their cursors from those of other lists.
    pub fn of_ranking(name: &str, ranking: &[K], args: &PageArgs) -> Result<Self> {
        Ranking::new(name).page(ranking, args)
    }
}
