//! Scans a batch of lists: one script in Redis, and one statement for each step that needs SQL.
//!
//! A scan is read from the window, if need be after a fill and then a repair. What the window cannot
//! answer comes wholly from SQL.

use std::{collections::BTreeMap, sync::Arc};

use futures_util::future::join_all;

use super::batch::Batch;
use crate::{
    Error, Result,
    encoding::Encoded,
    process::{counters::Origin, flight::Ticket},
    sql::lists::{self as sql, ListQuery, Segment},
    store::{
        Ending, Store, Subject,
        window::{Length, Member, Read, Reply, Scan, SeenMark, Slice},
    },
};

pub(crate) async fn scan(batch: &Batch, scans: &[Scan]) -> Vec<Result<Arc<Slice>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (at, scan) in scans.iter().enumerate() {
        groups.entry(scan.list()).or_default().push(at);
    }
    let read = |store: Arc<Store>, all: Vec<Scan>| async move {
        let unrepaired = |scan| Read { scan, repairs: Vec::new() };
        store.read_windows(&all.iter().map(unrepaired).collect::<Vec<_>>()).await
    };
    let asking = batch.shared_redis(&batch.engine().in_flight.scans, scans, read);
    let mut replies = asking.await.unwrap_or_default();
    replies.resize_with(scans.len(), || Reply::Unusable);

    let origin = |(scan, reply): (&Scan, &Reply)| match reply {
        Reply::Served { length, .. } if scan.limit > 0 || length.known().is_some() => {
            (scan.subject.space, Origin::Redis)
        }
        _ => (scan.subject.space, Origin::Sql),
    };
    let origins: Vec<_> = scans.iter().zip(&replies).map(origin).collect();

    let completions = groups.iter().map(|(&index, places)| {
        let jobs = places
            .iter()
            .map(|&at| (&scans[at], std::mem::replace(&mut replies[at], Reply::Unusable)));
        Group { batch, index, jobs: jobs.collect() }.complete()
    });
    let mut answers = vec![Err(Error::Overloaded); scans.len()];
    for (places, slices) in groups.values().zip(join_all(completions).await) {
        for (nth, &at) in places.iter().enumerate() {
            answers[at] = slices.as_ref().map(|slices| slices[nth].clone()).map_err(Clone::clone);
        }
    }
    batch.finish(origins);
    answers
}

/// The scans of one declaration, each with the latest that Redis has said about it.
struct Group<'a> {
    batch: &'a Batch,
    index: usize,
    jobs: Vec<(&'a Scan, Reply)>,
}

type Repairs = Vec<(SeenMark, Option<Member>)>;

impl Group<'_> {
    async fn complete(mut self) -> Result<Vec<Arc<Slice>>> {
        self.make_ready().await?;
        let mut slices: Vec<_> = self.jobs.iter_mut().map(|(_, reply)| served(reply)).collect();
        for (at, (scan, reply)) in self.jobs.iter_mut().enumerate() {
            let def = &self.batch.engine().catalog.lists[self.index];
            let is_noise = |position: &Encoded| def.decode_position(position).is_none();
            if matches!(reply, Reply::Corrupt) || slices[at].positions.iter().any(is_noise) {
                let corrupt = [(scan.subject.clone(), Ending::Whole)];
                self.batch.redis(|store| store.clear(&corrupt)).await;
                (slices[at], *reply) = (Slice::default(), Reply::Unusable);
            }
        }
        self.select(&mut slices).await?;
        self.count(&mut slices).await?;
        Ok(slices.into_iter().map(Arc::new).collect())
    }

    /// Has the windows filled and repaired that need it, together with other requests'.
    async fn make_ready(&mut self) -> Result<()> {
        let is_unready =
            |(_, reply): &&mut (_, _)| matches!(reply, Reply::Filling(_) | Reply::Dirty(_));
        let unready: Vec<_> = self.jobs.iter_mut().filter(is_unready).collect();
        let queries = unready.iter().map(|(scan, reply)| (Scan::clone(scan), reply.clone()));
        let (batch, index) = (self.batch, self.index);
        let gathering = &batch.engine().in_flight.unready_scans[index];
        let job = move |batch, all| fill_and_repair(batch, index, all);
        let replies = batch.shared_job(gathering, queries.collect(), job).await;
        for ((_, reply), ready) in unready.into_iter().zip(replies) {
            *reply = ready?;
        }
        Ok(())
    }

    async fn read_again(&mut self, again: Vec<(usize, Repairs)>) {
        if again.is_empty() {
            return;
        }
        let read = |(at, repairs): (usize, Repairs)| {
            let (scan, _) = self.jobs[at];
            (at, Read { scan, repairs })
        };
        let (places, reads): (Vec<_>, Vec<_>) = again.into_iter().map(read).unzip();
        let mut replies = self
            .batch
            .redis(|store| store.read_windows(&reads))
            .await
            .unwrap_or_default()
            .into_iter();
        for at in places {
            let (_, reply) = &mut self.jobs[at];
            *reply = replies.next().unwrap_or(Reply::Unusable);
        }
    }

    /// A fill answers by itself only if no mark has joined its token. Otherwise it is read back:
    ///
    /// 1. A reader places the token, and selects the members, slowly.
    /// 2. A new member commits, is marked, and its writer answers.
    /// 3. A second reader finds the token, and shares a fill that lacks that member.
    async fn fill(&mut self) -> Result<()> {
        let (mut places, mut wanted) = (Vec::new(), Vec::new());
        for (at, (scan, reply)) in self.jobs.iter().enumerate() {
            if let Reply::Filling(token) = reply {
                places.push(at);
                wanted
                    .push((Some(ticket(scan, token, &[])), (scan.subject.clone(), token.clone())));
            }
        }
        if wanted.is_empty() {
            return Ok(());
        }
        let fills = &self.batch.engine().in_flight.fills;
        let filled = fills.share(wanted, |lists| fill(self.batch.clone(), self.index, lists));
        let mut again = Vec::new();
        for (at, members) in places.into_iter().zip(filled.await?) {
            let (scan, reply) = &mut self.jobs[at];
            match members.and_then(|members| head(scan, &members)) {
                Some(served) => *reply = served,
                None => again.push((at, Vec::new())),
            }
        }
        self.read_again(again).await;
        Ok(())
    }

    async fn repair(&mut self) -> Result<()> {
        let (mut dirty, mut wanted) = (Vec::new(), Vec::new());
        for (at, (scan, reply)) in self.jobs.iter_mut().enumerate() {
            if let Reply::Dirty(marks) = reply {
                // The marks' nonces serve as the token: any later change alters them.
                let nonces: Vec<_> = marks.iter().flat_map(|mark| mark.0.iter().copied()).collect();
                let ids = marks.iter().map(|mark| mark.id().into()).collect();
                let query = ListQuery::PositionsOf { partition: scan.subject.key.clone(), ids };
                wanted.push((Some(ticket(scan, "", &nonces)), query));
                dirty.push((at, std::mem::take(marks)));
            }
        }
        let again = dirty.into_iter().zip(self.ask(wanted).await?).map(|((at, marks), members)| {
            let locate = |mark: SeenMark| {
                let member = members.iter().find(|member| member.id() == mark.id()).cloned();
                (mark, member)
            };
            (at, marks.into_iter().map(locate).collect())
        });
        self.read_again(again.collect()).await;
        Ok(())
    }

    /// Answers from SQL the scans that the window could not.
    async fn select(&self, slices: &mut [Slice]) -> Result<()> {
        let (mut uses, mut wanted) = (Vec::new(), Vec::new());
        for (at, (scan, reply)) in self.jobs.iter().enumerate() {
            if scan.limit == 0 || matches!(reply, Reply::Served { .. }) {
                continue;
            }
            let mut want = |is_probe: bool, segment, offset, limit| {
                let detail =
                    format!("{:?}", (is_probe, &scan.from, scan.backward, scan.offset, scan.limit));
                let ticket = if let Reply::Beyond { version, .. } = reply {
                    Some(ticket(scan, version, detail.as_bytes()))
                } else {
                    None
                };
                wanted.push((ticket, ListQuery::Positions { segment, offset, limit }));
                uses.push((at, is_probe));
            };
            let whole = Segment::whole(scan.subject.key.clone());
            let ahead =
                Segment { from: scan.from.clone(), backward: scan.backward, ..whole.clone() };
            let behind = Segment { backward: !scan.backward, inclusive: true, ..ahead.clone() };
            want(false, ahead, scan.offset, scan.limit);
            if scan.offset > 0 {
                want(true, whole, 0, 1);
            } else if scan.from.is_some() {
                want(true, behind, 0, 1);
            }
        }
        for ((at, is_probe), members) in uses.into_iter().zip(self.ask(wanted).await?) {
            if is_probe {
                slices[at].behind = !members.is_empty();
            } else {
                slices[at].positions =
                    members.iter().map(|member| member.position.clone()).collect();
            }
        }
        Ok(())
    }

    /// Counts what lies past the window, or without a window the whole list.
    async fn count(&self, slices: &mut [Slice]) -> Result<()> {
        let (mut uses, mut wanted) = (Vec::new(), Vec::new());
        for (at, (scan, reply)) in
            self.jobs.iter().enumerate().filter(|(_, (scan, _))| scan.limit == 0)
        {
            let whole = Segment::whole(scan.subject.key.clone());
            let last = slices[at].positions.pop();
            match reply {
                Reply::Served { length: Length::Known(_), .. } => {}
                Reply::Served { length: Length::Uncounted { size, token }, .. } => {
                    let owner = (scan.subject.clone(), token.clone());
                    wanted.push((
                        Some(ticket(scan, token, &[])),
                        (Segment { from: last, ..whole }, Some(owner)),
                    ));
                    uses.push((at, *size));
                }
                _ => {
                    wanted.push((None, (whole, None)));
                    uses.push((at, 0));
                }
            }
        }
        if !wanted.is_empty() {
            let counts = self
                .batch
                .engine()
                .in_flight
                .counts
                .share(wanted, |lists| count(self.batch.clone(), self.index, lists));
            for ((at, size), rest) in uses.into_iter().zip(counts.await?) {
                slices[at].length = Some(size + rest);
            }
        }
        Ok(())
    }

    async fn ask(&self, wanted: Vec<(Option<Ticket>, ListQuery)>) -> Result<Vec<Arc<[Member]>>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let (batch, index) = (self.batch.clone(), self.index);
        let asking = move |queries: Vec<_>| async move {
            Ok(ask(&batch, index, &queries).await?.into_iter().map(Arc::from).collect())
        };
        self.batch.engine().in_flight.members.share(wanted, asking).await
    }
}

async fn fill_and_repair(
    batch: Batch,
    index: usize,
    unready: Vec<(Scan, Reply)>,
) -> Vec<Result<Reply>> {
    let (scans, replies): (Vec<_>, Vec<_>) = unready.into_iter().unzip();
    let mut group = Group { batch: &batch, index, jobs: scans.iter().zip(replies).collect() };
    let mut outcome = group.fill().await;
    if outcome.is_ok() {
        outcome = group.repair().await;
    }
    group.jobs.into_iter().map(|(_, reply)| outcome.clone().map(|()| reply)).collect()
}

fn ticket(scan: &Scan, token: &str, detail: &[u8]) -> Ticket {
    (scan.subject.clone(), [token.as_bytes(), detail].concat())
}

/// Answers a scan from the start of a whole list, or one for its length.
fn head(scan: &Scan, list: &[Member]) -> Option<Reply> {
    (scan.from.is_none() && !scan.backward && scan.offset == 0).then(|| Reply::Served {
        members: list.iter().take(scan.limit).cloned().collect(),
        behind: false,
        length: Length::Known(list.len() as u64),
    })
}

/// Takes from a reply whatever it settles.
fn served(reply: &mut Reply) -> Slice {
    match reply {
        Reply::Served { members, behind, length } => Slice {
            positions: members.drain(..).map(|member| member.position).collect(),
            behind: *behind,
            length: length.known(),
        },
        Reply::Beyond { length, .. } => Slice { length: length.known(), ..Slice::default() },
        _ => Slice::default(),
    }
}

async fn ask(batch: &Batch, index: usize, queries: &[ListQuery]) -> Result<Vec<Vec<Member>>> {
    let (engine, db) = (batch.engine(), batch.primary());
    batch.sql(sql::ask(&db, &engine.renderer, &engine.catalog.lists[index], queries)).await
}

async fn fill(
    batch: Batch,
    index: usize,
    lists: Vec<(Subject, String)>,
) -> Result<Vec<Option<Arc<[Member]>>>> {
    let window = batch.engine().catalog.lists[index].window;
    let first = |(subject, _): &(Subject, _)| ListQuery::Positions {
        segment: Segment::whole(subject.key.clone()),
        offset: 0,
        limit: window + 1,
    };
    let members = ask(&batch, index, &lists.iter().map(first).collect::<Vec<_>>()).await?;
    let fills: Vec<_> = lists.into_iter().zip(members).collect();
    let unmarked = batch.redis(|store| store.fill_windows(window, &fills)).await;
    let mut unmarked = unmarked.unwrap_or_default().into_iter();
    let whole = |(_, members): (_, Vec<_>)| {
        (unmarked.next() == Some(true) && members.len() <= window).then(|| members.into())
    };
    Ok(fills.into_iter().map(whole).collect())
}

async fn count(
    batch: Batch,
    index: usize,
    lists: Vec<(Segment, Option<(Subject, String)>)>,
) -> Result<Vec<u64>> {
    let (engine, db) = (batch.engine(), batch.primary());
    let (segments, owners): (Vec<_>, Vec<_>) = lists.into_iter().unzip();
    let counting = sql::count(&db, &engine.renderer, &engine.catalog.lists[index], &segments);
    let counts = batch.sql::<_, Error>(counting).await?;
    let owned: Vec<_> = owners
        .into_iter()
        .zip(&counts)
        .filter_map(|(owner, count)| Some((owner?, *count)))
        .collect();
    if !owned.is_empty() {
        batch.redis(|store| store.count_windows(&owned)).await;
    }
    Ok(counts)
}
