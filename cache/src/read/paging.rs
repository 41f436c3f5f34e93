//! The five paging arguments: how they are checked, and which members and flags they select.

use crate::{
    Error, Result,
    encoding::Encoded,
    query::CursorTag,
    store::{
        Subject,
        window::{Scan, Slice},
    },
};

const DEFAULT_SIZE: i32 = 20;
const LARGEST_SIZE: i32 = 100;
const LARGEST_SKIP: i32 = 10_000;

/// Which page of a list to read: Relay's four arguments, and `skip` for numbered pages.
///
/// The cursors narrow the list, `skip` then passes over items at the end being read, and `first` or
/// `last` takes from what remains. The default is the first 20.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PageArgs {
    /// Takes 0 to 100 items from the start.
    pub first: Option<i32>,
    /// Starts after this cursor.
    pub after: Option<String>,
    /// Takes 0 to 100 items from the end. It excludes `first`.
    pub last: Option<i32>,
    /// Ends before this cursor.
    pub before: Option<String>,
    /// Passes over 0 to 10,000 items.
    pub skip: Option<i32>,
}

impl PageArgs {
    /// The first `size` items.
    pub fn first(size: i32) -> Self {
        Self { first: Some(size), ..Self::default() }
    }
}

/// Checked arguments, seen from the end that is being read.
pub(super) struct Paging {
    pub backward: bool,
    /// The cursor that reading starts beyond.
    pub from: Option<Encoded>,
    /// The cursor that reading stops short of.
    pub until: Option<Encoded>,
    skip: usize,
    size: usize,
}

/// The members of a page, in the list's order, and whether the list has others on each side.
pub(super) struct PagePositions {
    pub positions: Vec<Encoded>,
    pub has_previous: bool,
    pub has_next: bool,
}

impl Paging {
    pub fn new(
        args: &PageArgs,
        list: CursorTag,
        is_position: impl Fn(&[u8]) -> bool,
    ) -> Result<Self> {
        let within = |name, value: i32, most, problem| {
            usize::try_from(value)
                .ok()
                .filter(|_| value <= most)
                .ok_or(Error::Argument { name, problem })
        };
        let cursor = |name, text: &Option<String>| {
            let read = |text| list.position_in(text).filter(|position| is_position(position));
            let refusal = Error::Argument { name, problem: "is not a cursor of this list" };
            text.as_deref().map(|text| read(text).ok_or(refusal)).transpose()
        };
        let (name, size) = match (args.first, args.last) {
            (Some(_), Some(_)) => {
                return Err(Error::Argument {
                    name: "last",
                    problem: "cannot be combined with `first`",
                });
            }
            (None, Some(last)) => ("last", last),
            (first, None) => ("first", first.unwrap_or(DEFAULT_SIZE)),
        };
        let size = within(name, size, LARGEST_SIZE, "must be from 0 to 100")?;
        let skip =
            within("skip", args.skip.unwrap_or(0), LARGEST_SKIP, "must be from 0 to 10,000")?;
        let (after, before) = (cursor("after", &args.after)?, cursor("before", &args.before)?);
        let backward = args.last.is_some();
        let (from, until) = if backward { (before, after) } else { (after, before) };
        Ok(Self { backward, from, until, skip, size })
    }

    /// How many members decide the page: those skipped, those taken, and one that shows there are more.
    pub fn span(&self) -> usize {
        self.skip + self.size + 1
    }

    /// How many members a scan of a lone list may leave out. With a far cursor, the flags depend on
    /// whether skipping ran into it, so the skipped members are needed too.
    pub fn offset(&self) -> usize {
        if self.until.is_none() { self.skip } else { 0 }
    }

    pub fn scan(&self, subject: Subject, offset: usize) -> Scan {
        Scan {
            subject,
            from: self.from.clone(),
            backward: self.backward,
            offset,
            limit: self.span() - offset,
        }
    }

    /// Selects the page from the scans of disjoint lists that share an order.
    pub fn select<'a>(
        &self,
        slices: impl IntoIterator<Item = &'a Slice>,
        offset: usize,
    ) -> PagePositions {
        let (mut ahead, mut behind) = (Vec::new(), false);
        for slice in slices {
            ahead.extend(&slice.positions);
            behind |= slice.behind;
        }
        ahead.sort();
        ahead.dedup();
        if self.backward {
            ahead.reverse();
        }

        let is_short_of = |until: &Encoded, position: &Encoded| {
            if self.backward { position > until } else { position < until }
        };
        let in_range = ahead.partition_point(|position| {
            self.until.as_ref().is_none_or(|until| is_short_of(until, position))
        });
        self.take(&ahead, in_range, behind, offset)
    }

    /// Takes the page from the members `ahead`, in the order of reading. The first `in_range` are short of the far cursor.
    pub fn take(
        &self,
        ahead: &[&Encoded],
        in_range: usize,
        behind: bool,
        offset: usize,
    ) -> PagePositions {
        let start = (self.skip - offset).min(in_range);
        let end = (start + self.size).min(in_range);
        let (behind, beyond) = (behind || start > 0, end < ahead.len());

        let mut positions: Vec<_> = ahead[start..end].iter().copied().cloned().collect();
        if self.backward {
            positions.reverse();
            PagePositions { positions, has_previous: beyond, has_next: behind }
        } else {
            PagePositions { positions, has_previous: behind, has_next: beyond }
        }
    }
}
