//! Names the row that a write locks first.

use freshet_host::LockKey;

pub fn article(id: i64) -> LockKey {
    LockKey::Row("articles", id)
}

pub fn comment(id: i64) -> LockKey {
    LockKey::Row("comments", id)
}

pub fn user(id: i64) -> LockKey {
    LockKey::Row("users", id)
}
