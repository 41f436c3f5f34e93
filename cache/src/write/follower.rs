//! Reads the stream of announcements, once for all the requests that are waiting.

use std::sync::Arc;

use crate::{
    engine::Engine,
    rounds::Rounds,
    store::{
        RedisResult, Store, generations,
        stream::{Announced, Bookmark},
    },
};

/// How far an instance had followed the stream when a request began.
#[derive(Clone)]
pub(crate) struct Position {
    pub round: u64,
    /// The keys that it was followed for, unless the process caches by itself.
    pub store: Option<Arc<Store>>,
}

struct Follower<'a> {
    engine: &'a Engine,
    round: u64,
    place: Option<(i64, Bookmark)>,
    /// For a guest: the lease's store, and the same in the generations that were read last.
    in_generations: Option<(Arc<Store>, Arc<Store>)>,
}

/// Reads the stream once for all the requests that are waiting, and tells them the position reached.
pub(crate) async fn follow(engine: Arc<Engine>, mut readers: Rounds<Option<Position>>) {
    let mut follower = Follower { engine: &engine, round: 0, place: None, in_generations: None };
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
    async fn catch_up(&mut self, store: &Arc<Store>) -> RedisResult<Position> {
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
                self.in_generations.take_if(|_| digests.contains(&generations::CHANGED));
                // A Redis that hides its identity may lose clears unseen, so there each makes its own.
                if store.link.is_identified() {
                    self.engine.announced_changes.note(store.epoch, &changes);
                }
            }
            None => {
                (self.place, self.in_generations) = (None, None);
                self.place = Some((store.epoch, store.bookmark().await?));
                self.round += 1;
                self.engine.announcements.note_gap(self.round);
            }
        }
        Ok(Position { round: self.round, store: Some(self.keys_of(store).await?) })
    }

    async fn keys_of(&mut self, store: &Arc<Store>) -> RedisResult<Arc<Store>> {
        let Some(homes) = &self.engine.homes else { return Ok(store.clone()) };
        let keys = match self.in_generations.take().filter(|(of, _)| Arc::ptr_eq(of, store)) {
            Some((_, keys)) => keys,
            None => Arc::new(store.in_present_generations(homes).await?),
        };
        self.in_generations = Some((store.clone(), keys.clone()));
        Ok(keys)
    }
}
