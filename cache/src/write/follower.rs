//! Reads the stream of announcements, once for all the requests that are waiting.

use std::sync::Arc;

use crate::{
    engine::Engine,
    process::announcements::Announcements,
    rounds::Rounds,
    store::{RedisResult, Store, stream::Bookmark},
};

/// How far an instance had followed the stream when a request began.
#[derive(Clone, Copy)]
pub(crate) struct Position {
    pub epoch: i64,
    pub round: u64,
}

struct Follower<'a> {
    announcements: &'a Announcements,
    round: u64,
    place: Option<(i64, Bookmark)>,
}

/// Reads the stream once for all the requests that are waiting, and tells them the position reached.
pub(crate) async fn follow(engine: Arc<Engine>, mut readers: Rounds<Option<Position>>) {
    let mut follower = Follower { announcements: &engine.announcements, round: 0, place: None };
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
            Some(digests) if digests.is_empty() => {}
            Some(digests) => {
                self.round += 1;
                self.announcements.note(self.round, &digests);
            }
            None => {
                self.place = None;
                self.place = Some((store.epoch, store.bookmark().await?));
                self.round += 1;
                self.announcements.note_gap(self.round);
            }
        }
        Ok(Position { epoch: store.epoch, round: self.round })
    }
}
