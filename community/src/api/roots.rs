//! The root types, and the interface of objects that have an id.

use freshet_graphql::{Interface, MUTATION, QUERY, SUBSCRIPTION};

use super::backend::SchemaBuilder;

pub const NODE: Interface = Interface::named("Node");

pub const ID_DESCRIPTION: &str = "Differs from the id of every other object, of any type.";

pub fn define(schema: &mut SchemaBuilder) {
    schema.define(QUERY, "Every read shows every mutation that had answered when the read began.");
    schema.define(MUTATION, "Once a mutation has answered, every later read on every instance shows it. Liking, bookmarking, reposting, following and their opposites can be repeated without effect.");
    schema.define(
        SUBSCRIPTION,
        "Live updates over `graphql-transport-ws`. If events may have been lost, the socket is closed.",
    );
    schema.interface(
        NODE,
        "An object that `node` can fetch again. Ids look like `Article:42`; treat them as opaque.",
        &[("id", ID_DESCRIPTION)],
    );
}
