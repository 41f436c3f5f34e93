//! Reads the stream of announcements, once for all the requests that are waiting.

use std::sync::Arc;

use crate::{
    engine::Engine,
    rounds::Rounds,
    store::{
        RedisResult, Store,
        stream::{Announced, Bookmark},
    },
};

/// How far an instance had followed the stream when a request began.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub epoch: i64,
    pub round: u64,
}

struct Follower<'a> {
    engine: &'a Engine,
    round: u64,
    place: Option<(i64, Bookmark)>,
}

/// Reads the stream once for all the requests that are waiting, and tells them the position reached.
pub(crate) async fn follow(engine: Arc<Engine>, mut readers: Rounds<Option<Position>>) {
    let mut follower = Follower { engine: &engine, round: 0, place: None };
    loop {
        readers.wanted().await;
        readers.begin();
        let position = match engine.lease.store() {
            Some(store) => follower.catch_up(&store).await.ok(),
            None => None,
        };
        readers.finish(&position);
    }
}

impl Follower<'_> {
    async fn catch_up(&mut self, store: &Store) -> RedisResult<Position> {
        let announced = match &mut self.place {
            Some((epoch, bookmark)) if *epoch == store.epoch => {
                store.announced_since(bookmark).await?
            }
            _ => None,
        };
        match announced {
            Some(Announced { digests, .. }) if digests.is_empty() => {}
            Some(Announced { digests, changes }) => {
                self.round += 1;
                self.engine.announcements.note(self.round, &digests);
                // A Redis that hides its identity may lose clears unseen, so there each makes its own.
                if store.link.is_identified() {
                    self.engine.announced_changes.note(store.epoch, &changes);
                }
            }
            None => {
                self.place = None;
                self.place = Some((store.epoch, store.bookmark().await?));
                self.round += 1;
                self.engine.announcements.note_gap(self.round);
            }
        }
        Ok(Position { epoch: store.epoch, round: self.round })
    }
}
