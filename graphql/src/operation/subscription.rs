//! Turns a subscription's events into replies.

use std::sync::Arc;

use async_graphql::PathSegment;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};

use super::{
    answering::Api,
    preparation::Prepared,
    reply::{Reply, Verdict},
};
use crate::{
    Backend, Error, Subscribing, Subscription,
    client::Client,
    context::run::Run,
    error::Located,
    execute::{Level, Writer},
    schema::definition::{Resolver, Value},
};

/// Once it returns, every later event reaches the stream.
pub(crate) async fn subscribe<B: Backend>(
    api: &Arc<Api<B>>,
    prepared: Prepared<B>,
    client: &Client,
) -> BoxStream<'static, Reply> {
    let field = &prepared.plan.root.fields[0];
    let starting = async {
        let Resolver::Subscription(start) = &field.def.resolver else {
            return Err(Error::bad_input("this field has no events"));
        };
        start(Subscribing::new(&api.services, client), field.given(&prepared.variables))?.await
    };
    let events = starting.await.unwrap_or_else(|error| stream::iter([Err(error)]).boxed());
    let shared = Arc::new((api.clone(), prepared));
    let reply = move |event| {
        let shared = shared.clone();
        async move {
            let (api, prepared) = &*shared;
            match event {
                Ok((run, value)) => resolve(api, prepared, &run, value).await,
                Err(error) => failure(prepared, error),
            }
        }
    };
    events.then(reply).boxed()
}

async fn resolve<B: Backend>(
    api: &Api<B>,
    prepared: &Prepared<B>,
    run: &Arc<Run<B>>,
    event: Value,
) -> Reply {
    let root = &prepared.plan.root;
    let column = prepared.execution(&api.schema).descend(run, &root.fields[0], vec![event]).await;
    let level = Level { objects: vec![Arc::new(Subscription)], columns: vec![column] };
    let response =
        Writer::new(&run.client, &api.services.limits, false).response(root, &level, |_| {});
    Reply::of(&response, response.json.clone(), Verdict::Queried)
}

fn failure<B: Backend>(prepared: &Prepared<B>, error: Error) -> Reply {
    let field = &prepared.plan.root.fields[0];
    Reply::without_data(Located {
        path: vec![PathSegment::Field(field.key.to_string())],
        ..error.at(field.position)
    })
}
