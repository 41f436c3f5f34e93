//! Mistakes in a schema are reported by name, before anything is served.

use freshet_graphql::{Interface, QUERY, Schema, SchemaBuilder, Type};

const BOX: Type<i32> = Type::named("Box");
const SIZED: Interface = Interface::named("Sized");

fn problem(define: impl FnOnce(&mut SchemaBuilder<()>)) -> Option<String> {
    let mut schema = Schema::builder();
    schema.define(BOX, "").field("size", "").leaf(|size| size);
    schema.extend(QUERY).field("box", "").child(BOX, |_| 1.into());
    define(&mut schema);
    schema.finish().err().map(|error| error.to_string())
}

#[test]
fn each_mistake_is_named() {
    let other_box = || Type::<bool>::named("Box");
    assert_eq!(problem(|_| {}), None);

    for (found, expected) in [
        (problem(|it| it.extend(BOX).field("size", "").leaf(|it| it)), "Box.size is defined twice"),
        (
            problem(|it| it.extend(BOX).field("a b", "").leaf(|it| it)),
            r#""a b" is no GraphQL name"#,
        ),
        (problem(|it| _ = it.extend(Type::<()>::named("Bag"))), "Bag has no fields"),
        (problem(|it| it.extend(BOX).implements(SIZED)), "Sized is not defined"),
        (
            problem(|it| it.extend(BOX).field("lid", "").child(other_box(), |_| true.into())),
            "Box is the name of two types",
        ),
        (
            problem(|it| {
                it.interface(SIZED, "", &[("weight", "")]);
                it.extend(BOX).implements(SIZED);
            }),
            "the objects of Sized must all have weight, with one type",
        ),
    ] {
        assert_eq!(found.as_deref(), Some(expected));
    }
}
