//! Sorted sets, which hold the first positions of a list: its window.
//!
//! All scores are 0, so members sort as bytes. Everything about a list is in its one key, so that
//! eviction cannot take the marks and leave the positions:
//!
//! | member | is |
//! | --- | --- |
//! | `h` version, size, rest | the header. `rest` is `filling`, `whole`, the count of what lies past the window, or a token while that is unknown |
//! | `m` id, `e` or `x`, nonce | a mark: this id may have moved |
//! | `p` position, id's length | a member of the list |
//!
//! Invariant: apart from marked ids, the window holds exactly the members up to its last position.
//! `window.lua` names the race that each of its guards closes.

use freshet_redis::{Call, script};

use super::{LIFETIME, RedisResult, SHORT_LIFETIME, Space, Store, Subject, jittered, new_token};
use crate::{catalog::ListDef, encoding::Encoded};

pub(crate) const NONCE_BYTES: usize = 8;

/// With more marks than this, filling the list again costs less than repairing it.
pub(crate) fn most_marks(def: &ListDef) -> usize {
    (def.window / 2).clamp(8, 500)
}

/// Says that an id may have moved.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    pub id: Encoded,
    /// Whether it was a member before the change, so that the count past the window may include it.
    pub was_member: bool,
}

impl Mark {
    pub(super) fn member(&self, nonce: [u8; NONCE_BYTES]) -> Vec<u8> {
        [b"m", &self.id[..], if self.was_member { b"x" } else { b"e" }, &nonce].concat()
    }
}

/// A mark as a reader saw it. A later change of the same id renews its nonce.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SeenMark(pub Vec<u8>);

impl SeenMark {
    pub fn id(&self) -> &[u8] {
        self.0.get(1..self.0.len().saturating_sub(1 + NONCE_BYTES)).unwrap_or_default()
    }
}

/// A run of a list's members. With a `limit` of 0 it asks for the list's length instead.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scan {
    pub subject: Subject,
    /// The position to start beyond. `None` is the list's start, or its end when reading backward.
    pub from: Option<Encoded>,
    pub backward: bool,
    pub offset: usize,
    pub limit: usize,
}

impl Scan {
    /// Its list's place in the catalog.
    pub fn list(&self) -> usize {
        let Space::List(index) = self.subject.space else { unreachable!("only lists are scanned") };
        index
    }
}

/// The answer to a [`Scan`].
#[derive(Debug, Default)]
pub(crate) struct Slice {
    /// In the list's order, whichever way it was scanned.
    pub positions: Vec<Encoded>,
    /// Whether the list has members that the scan started beyond, or passed over.
    pub behind: bool,
    /// The list's length, if that was asked for or came free.
    pub length: Option<u64>,
}

/// A member's position, which ends in its id.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Member {
    pub position: Encoded,
    pub id_bytes: usize,
}

impl Member {
    pub fn id(&self) -> &[u8] {
        &self.position[self.position.len() - self.id_bytes..]
    }
}

/// A scan, after moving each marked id to where SQL says that it now belongs.
pub(crate) struct Read<'a> {
    pub scan: &'a Scan,
    pub repairs: Vec<(SeenMark, Option<Member>)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Reply {
    /// The list was absent, or someone is loading it, under this token.
    Filling(String),
    Dirty(Vec<SeenMark>),
    /// For a length, `members` is the window's last.
    Served {
        members: Vec<Member>,
        behind: bool,
        length: Length,
    },
    /// The scan crosses the window's end. No change has been marked since the list got this version.
    Beyond {
        version: String,
        length: Length,
    },
    /// It holds something that is no member, and stays so until it is deleted.
    Corrupt,
    Unusable,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Length {
    Known(u64),
    /// What lies past the window's `size` members may be counted under this token.
    Uncounted {
        size: u64,
        token: String,
    },
}

/// A whole sorted set, read without changing it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Contents {
    pub version: String,
    pub whole: bool,
    pub length: Length,
    pub marks: Vec<SeenMark>,
    pub members: Vec<Member>,
}

type RawReply = (String, String, u64, String, bool, Vec<Vec<u8>>);

impl Length {
    fn parse(size: u64, rest: &str) -> Self {
        match rest.parse::<u64>() {
            Ok(rest) => Self::Known(size.saturating_add(rest)),
            Err(_) if rest == "whole" => Self::Known(size),
            Err(_) => Self::Uncounted { size, token: rest.to_owned() },
        }
    }

    pub fn known(&self) -> Option<u64> {
        if let Self::Known(length) = self { Some(*length) } else { None }
    }
}

impl Reply {
    fn parse((status, version, size, rest, behind, members): RawReply) -> Self {
        let length = Length::parse(size, &rest);
        match status.as_str() {
            "filling" => Self::Filling(version),
            "dirty" => Self::Dirty(members.into_iter().map(SeenMark).collect()),
            "beyond" => Self::Beyond { version, length },
            "served" => match members.iter().map(|member| parse_member(member)).collect() {
                Some(members) => Self::Served { members, behind, length },
                None => Self::Corrupt,
            },
            _ => Self::Unusable,
        }
    }
}

impl Contents {
    /// `None` for a list that no reader would use.
    fn parse(set: &[Vec<u8>]) -> Option<Self> {
        let (header, set) = set.split_first()?;
        let mut fields = str::from_utf8(header.strip_prefix(b"h")?).ok()?.split(' ');
        let (version, size, rest) = (fields.next()?, fields.next()?.parse().ok()?, fields.next()?);
        let (marks, members) = set.split_at(set.partition_point(|member| member.starts_with(b"m")));
        (rest != "filling" && members.len() as u64 == size).then_some(Self {
            version: version.to_owned(),
            whole: rest == "whole",
            length: Length::parse(size, rest),
            marks: marks.iter().cloned().map(SeenMark).collect(),
            members: members.iter().map(|member| parse_member(member)).collect::<Option<_>>()?,
        })
    }
}

fn member_bytes(member: &Member) -> Vec<u8> {
    [b"p", &member.position[..], &(member.id_bytes as u16).to_be_bytes()].concat()
}

fn parse_member(bytes: &[u8]) -> Option<Member> {
    let (position, id_bytes) = bytes.strip_prefix(b"p")?.split_last_chunk()?;
    let id_bytes = usize::from(u16::from_be_bytes(*id_bytes));
    (id_bytes <= position.len()).then(|| Member { position: position.into(), id_bytes })
}

fn step(name: &str, keys: &[Vec<u8>]) -> Call {
    script!("window.lua", keys).arg(name).arg(new_token())
}

impl Store {
    /// Scans each list, and puts a fill token in those that are absent.
    pub async fn read_windows(&self, reads: &[Read<'_>]) -> RedisResult<Vec<Reply>> {
        let replies = self.each(
            reads,
            |read| &read.scan.subject,
            |keys, reads| {
                reads.fold(step("read", keys), |call, Read { scan, repairs }| {
                    let def = &self.catalog.lists[scan.list()];
                    let call = call.arg(jittered(SHORT_LIFETIME)).arg(def.window);
                    let call = call.arg(def.is_ordered_by_id()).arg(repairs.len());
                    let call = repairs.iter().fold(call, |call, (mark, member)| {
                        call.arg(&mark.0).arg(member.as_ref().map(member_bytes).unwrap_or_default())
                    });
                    call.arg(scan.from.as_deref().unwrap_or_default())
                        .arg(scan.backward)
                        .arg(scan.offset)
                        .arg(scan.limit)
                })
            },
        );
        Ok(replies.await?.into_iter().map(Reply::parse).collect())
    }

    /// Stores each list's first members under its fill token. One more than `window` shows it is longer.
    /// Returns for each whether it was stored, with no change marked since its token was placed.
    pub async fn fill_windows(
        &self,
        window: usize,
        fills: &[((Subject, String), Vec<Member>)],
    ) -> RedisResult<Vec<bool>> {
        let stored = self.each(
            fills,
            |((subject, _), _)| subject,
            |keys, fills| {
                fills.fold(step("fill", keys), |call, ((_, token), members)| {
                    let kept = &members[..members.len().min(window)];
                    // Anyone can ask for lists that do not exist, so those must not stay long.
                    let call = call
                        .arg(token)
                        .arg(jittered(if kept.is_empty() { SHORT_LIFETIME } else { LIFETIME }))
                        .arg(kept.len() == members.len())
                        .arg(kept.len());
                    kept.iter().fold(call, |call, member| call.arg(member_bytes(member)))
                })
            },
        );
        stored.await
    }

    /// Stores how many members lie past each window, under the token of its [`Length::Uncounted`].
    pub async fn count_windows(&self, counts: &[((Subject, String), u64)]) -> RedisResult<()> {
        let stored = self.each::<_, bool>(
            counts,
            |((subject, _), _)| subject,
            |keys, counts| {
                counts
                    .fold(step("count", keys), |call, ((_, token), rest)| call.arg(token).arg(rest))
            },
        );
        stored.await.map(drop)
    }

    pub async fn peek_windows(&self, subjects: &[Subject]) -> RedisResult<Vec<Option<Contents>>> {
        let sets = self
            .each::<_, Vec<Vec<u8>>>(subjects, |subject| subject, |keys, _| step("peek", keys))
            .await?;
        Ok(sets.iter().map(|set| Contents::parse(set)).collect())
    }
}
