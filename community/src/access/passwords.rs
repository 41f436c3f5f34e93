//! Hashes passwords with Argon2id, off the async threads and only a few at a time.

use std::{num::NonZero, sync::Arc, time::Duration};

use argon2::{Argon2, PasswordHasher, PasswordVerifier, password_hash::phc::PasswordHash};
use freshet_host::{Error, Result};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

const PATIENCE: Duration = Duration::from_secs(10);
/// Each hash holds 19 MiB.
const MOST_AT_ONCE: usize = 4;

/// Gives hashing at most half the cores, so that a flood of sign-ins cannot starve reads.
pub struct Passwords(Arc<Semaphore>);

/// The right to hash one password.
pub struct Hasher(OwnedSemaphorePermit);

impl Passwords {
    pub fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self(Arc::new(Semaphore::new((cores / 2).clamp(1, MOST_AT_ONCE))))
    }

    pub async fn hasher(&self) -> Result<Hasher> {
        timeout(PATIENCE, self.0.clone().acquire_owned())
            .await
            .ok()
            .and_then(Result::ok)
            .map(Hasher)
            .ok_or(Error::BUSY)
    }
}

impl Hasher {
    pub async fn hash(self, password: &str) -> Result<String> {
        let password = password.to_owned();
        self.run(move || hash_with_salt(&password, &rand::random())).await
    }

    /// Without a hash it takes just as long, so that the time does not tell which accounts have one.
    pub async fn verify(self, password: &str, hash: Option<&str>) -> Result<bool> {
        let (password, hash) =
            (password.to_owned(), hash.and_then(|hash| PasswordHash::new(hash).ok()));
        self.run(move || match hash {
            Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
            None => std::hint::black_box(hash_with_salt(&password, &[0; 16])).is_empty(),
        })
        .await
    }

    /// The thread holds the permit, since it goes on even if its request is cancelled.
    async fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let work = move || {
            let _permit = self.0;
            work()
        };
        tokio::task::spawn_blocking(work).await.map_err(|_| Error::BUSY)
    }
}

pub fn hash_with_salt(password: &str, salt: &[u8; 16]) -> String {
    let hash = Argon2::default().hash_password_with_salt(password.as_bytes(), salt);
    hash.expect("the default parameters accept this salt and any password under 4 GiB").to_string()
}

pub fn is_password_hash(text: &str) -> bool {
    PasswordHash::new(text).is_ok_and(|hash| hash.algorithm.as_str().starts_with("argon2"))
}
