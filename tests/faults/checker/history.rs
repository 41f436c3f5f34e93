//! The states that each author has been in, and which of them a read may show.

use std::sync::Arc;

use parking_lot::Mutex;

use super::cast::AUTHORS;
use super::model::Author;

/// For each author, the states that one read may show, oldest first. None of the lists is empty.
pub type Possible = [Vec<Arc<Author>>; AUTHORS];

/// Where the history stood as a read began.
pub struct Mark([usize; AUTHORS]);

#[derive(Default)]
pub struct History([Mutex<Timeline>; AUTHORS]);

struct Timeline {
    states: Vec<Arc<Author>>,
    /// The index of the last state whose mutation has answered. At most one state follows it.
    answered: usize,
}

impl Default for Timeline {
    fn default() -> Self {
        Self { states: vec![Arc::default()], answered: 0 }
    }
}

impl History {
    /// The state that every read from now on must show at least.
    pub fn answered(&self, author: usize) -> Arc<Author> {
        let timeline = self.0[author].lock();
        timeline.states[timeline.answered].clone()
    }

    /// Lets reads show `state`. Call it before the mutation is sent.
    pub fn begin(&self, author: usize, state: Author) {
        self.0[author].lock().states.push(state.into());
    }

    /// Obliges later reads to show the state that was begun, which the answer may have added to.
    pub fn answer(&self, author: usize, state: Author) {
        let timeline = &mut *self.0[author].lock();
        timeline.answered += 1;
        timeline.states[timeline.answered] = state.into();
    }

    /// Call it before a read is sent.
    pub fn mark(&self) -> Mark {
        Mark(self.0.each_ref().map(|timeline| timeline.lock().answered))
    }

    /// Call it after the read's reply has come.
    pub fn since(&self, mark: Mark) -> Possible {
        std::array::from_fn(|author| self.0[author].lock().states[mark.0[author]..].to_vec())
    }
}
