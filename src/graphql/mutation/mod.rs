//! Each resolver finds the caller, runs one domain operation, and wraps the result.

mod accounts;
mod articles;
mod comments;
mod relations;

use async_graphql::{MaybeUndefined, MergedObject, SimpleObject};

use super::{scope::Scoped, types::Nullable};

/// Once a mutation has answered, every later read on every instance shows it. Liking, bookmarking, reposting, following and their opposites can be repeated without effect.
#[derive(Default, MergedObject)]
pub struct Mutation(
    accounts::Accounts,
    articles::Articles,
    comments::Comments,
    relations::Relations,
);

type Payload<T> = Nullable<Scoped<T>>;

/// The result of a mutation that has nothing to return.
#[derive(SimpleObject)]
struct SuccessPayload {
    /// Always true: a failure is an error.
    success: bool,
}

const SUCCESS: SuccessPayload = SuccessPayload { success: true };

/// An omitted field is `None`, and a null one `Some(None)`.
fn change<T>(field: MaybeUndefined<T>) -> Option<Option<T>> {
    field.into()
}
