//! Asks for random pages of one list, and checks each against the list's positions in SQL.

use std::ops::Range;

use freshet_testkit::Client;
use rand::{Rng, RngExt, seq::IndexedRandom};
use serde_json::{Value, json};

use super::lists::{List, Position, WINDOW};
use crate::support::{ask, items, text};

pub struct Pager {
    pub list: List,
    /// Cursors from earlier pages. Their items may have moved or gone since.
    marks: Vec<Mark>,
}

#[derive(Clone)]
struct Mark {
    cursor: String,
    position: Position,
}

struct Arguments {
    is_backward: bool,
    size: usize,
    skip: usize,
    after: Option<Mark>,
    before: Option<Mark>,
}

impl Pager {
    pub fn new(list: List) -> Self {
        Self { list, marks: Vec::new() }
    }

    pub async fn check_a_page(&mut self, rng: &mut impl Rng, client: &Client, all: &[Position]) {
        let arguments = self.choose(rng, all);
        let query = self.query(&arguments);

        let data = ask(client, &query).await;

        let page = data.get("owner").unwrap_or(&data)["page"].clone();
        let (edges, range) = (items(&page["edges"]), arguments.select(all));
        let cursor = |edge: Option<&Value>| edge.map(|edge| edge["cursor"].clone());
        let ids = |positions: &[Position]| positions.iter().map(|it| self.list.id(it)).collect();
        let expected: (Vec<_>, _, _) = (
            ids(&all[range.clone()]),
            json!(all.len()),
            json!({
                "hasPreviousPage": range.start > 0,
                "hasNextPage": range.end < all.len(),
                "startCursor": cursor(edges.first()),
                "endCursor": cursor(edges.last()),
            }),
        );
        let found = edges.iter().map(|edge| text(&edge["node"]["id"]).to_owned()).collect();
        let actual = (found, page["totalCount"].clone(), page["pageInfo"].clone());
        assert_eq!(actual, expected, "positions {range:?} of {query}");

        self.marks.extend(edges.iter().zip(&all[range]).map(|(edge, position)| Mark {
            cursor: text(&edge["cursor"]).to_owned(),
            position: position.clone(),
        }));
    }

    /// Prefers pages at the ends of the list and at the end of its window.
    fn choose(&self, rng: &mut impl Rng, all: &[Position]) -> Arguments {
        let [after, before] =
            [(); 2].map(|()| self.marks.choose(rng).filter(|_| rng.random_bool(0.4)).cloned());
        let size = *[0, 1, 2, 5, 5, 12, 12, 20, 100].choose(rng).expect("a size");
        let mut arguments =
            Arguments { is_backward: rng.random(), size: 0, skip: 0, after, before };
        let origin = arguments.select(all).start;
        let goal = *[0, WINDOW, WINDOW, all.len()].choose(rng).expect("a goal");
        arguments.size = size;
        arguments.skip = match rng.random_range(0..5) {
            0 | 1 => 0,
            2 => rng.random_range(0..=all.len().min(30)),
            _ => (origin.abs_diff(goal) + 1).saturating_sub(rng.random_range(0..size + 3)),
        };
        arguments
    }

    fn query(&self, Arguments { is_backward, size, skip, after, before }: &Arguments) -> String {
        let end = if *is_backward { "last" } else { "first" };
        let [after, before] = [after, before].map(|mark| json!(mark.as_ref().map(|it| &it.cursor)));
        let page = format!(
            "page: {} {end}: {size}, skip: {skip}, after: {after}, before: {before}) {{
                totalCount edges {{ cursor node {{ id }} }}
                pageInfo {{ hasPreviousPage hasNextPage startCursor endCursor }}
            }}",
            self.list.field
        );
        match &self.list.owner {
            Some(node) if node.starts_with("node") => {
                format!("{{ owner: {node} {{ ... on Comment {{ {page} }} }} }}")
            }
            Some(owner) => format!("{{ owner: {owner} {{ {page} }} }}"),
            None => format!("{{ {page} }}"),
        }
    }
}

impl Arguments {
    /// An empty page stands where its cursor and `skip` put it, within the range.
    fn select(&self, all: &[Position]) -> Range<usize> {
        let (after, before) = (self.after.as_ref(), self.before.as_ref());
        let low = after.map_or(0, |mark| all.partition_point(|it| *it <= mark.position));
        let high = before.map_or(all.len(), |mark| all.partition_point(|it| *it < mark.position));
        let room = high.saturating_sub(low);
        let (near, far) = (self.skip.min(room), (self.skip + self.size).min(room));
        if self.is_backward { high - far..high - near } else { low + near..low + far }
    }
}
