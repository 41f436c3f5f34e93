//! Random operations by random viewers. Each outcome, the tables and every later read are compared with a model.

use std::collections::BTreeSet;

use freshet_testkit::{Engine, Server, on_every_database};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IteratorRandom};
use sea_orm::{ConnectionTrait, Statement};
use serde_json::{Value, json};

use super::{
    model::{FILE, Outcome, SCRIPT, USERS, Values, World},
    person,
};
use crate::tables::{Application, each};

on_every_database!(random_mutations_agree_with_the_model);

const OPERATIONS: usize = 300;
const CARD: &str = "rowId teamId authorId size watchers { nodes { id } }";

/// Makes up fields, and applies each to its world.
struct Writer<'a> {
    rng: &'a mut StdRng,
    world: World,
    viewer: i64,
}

impl Writer<'_> {
    /// A field with its selection, and the card that its payload shows.
    fn field(&mut self) -> (String, Outcome<Option<i64>>) {
        let (viewer, team, id) = (self.viewer, self.team(), self.card());
        let (key, level) = ((team, self.user(USERS)), self.rng.random_range(0..3));
        let (member, node) =
            (format!(r#"id: "Member:{team}:{}""#, key.1), format!("{{ node {{ {CARD} }} }}"));
        let is_visible = self.world.visible_cards(viewer).any(|(it, _)| it == id);
        let found = if is_visible { Ok(()) } else { Err("NOT_FOUND") };
        let plain =
            |field: String, outcome: Outcome| (field + " { __typename }", outcome.map(|()| None));
        match self.rng.random_range(0..16) {
            0 => {
                let team = self.rng.random_range(1..=self.world.teams.len() as i64 + 2);
                let members = Vec::from_iter(
                    (0..self.rng.random_range(0..4))
                        .map(|nth| ((viewer + nth * level - 1) % USERS + 1, level)),
                );
                let inputs = String::from_iter(
                    members
                        .iter()
                        .map(|(user, level)| format!("{{ userId: {user}, level: {level} }}")),
                );
                plain(
                    format!("createTeam(input: {{ rowId: {team}, members: [{inputs}] }})"),
                    self.world.create_team(viewer, team, &members),
                )
            }
            1 | 2 => plain(
                format!(
                    "createMember(input: {{ teamId: {team}, userId: {}, level: {level} }})",
                    key.1
                ),
                self.world.create_member(viewer, key, level),
            ),
            3 => plain(
                format!("updateMember({member}, set: {{ level: {level} }})"),
                self.world.update_member(viewer, key, level),
            ),
            4 => plain(format!("deleteMember({member})"), self.world.delete_member(viewer, key)),
            choice @ 5..=9 => {
                let (values, is_upsert) =
                    (Values { team: Some(team), more: None, ..self.values() }, choice > 7);
                let id = if choice % 2 == 0 { id } else { self.world.cards.len() as i64 + 1 };
                // Which of two broken constraints is met first is the database's choice.
                let size =
                    values.size.filter(|it| *it < Some(8) || !self.world.cards.contains_key(&id));
                let values = Values { size, ..values };
                let (input, outcome) = (
                    format!("input: {{ rowId: {id} {} }}", set(&values)),
                    self.save(id, &values, is_upsert),
                );
                let field = if is_upsert {
                    format!("upsertCard({input}, on: ROW_ID)")
                } else {
                    format!("createCard({input})")
                };
                (field + &node, outcome.map(|()| Some(id)))
            }
            10..=12 => {
                let (values, (guard, passing)) = (self.values(), self.filter());
                let holds = if passing.contains(&id) { Ok(()) } else { Err("CONFLICT") };
                let outcome =
                    found.and(holds).and_then(|()| self.world.update_cards(viewer, &[id], &values));
                (
                    format!(
                        r#"updateCard(id: "Card:{id}", if: {guard}, {}) {node}"#,
                        arguments(&values)
                    ),
                    outcome.map(|()| Some(id)),
                )
            }
            13 => plain(
                format!(r#"deleteCard(id: "Card:{id}")"#),
                found.and_then(|()| self.world.delete_cards(viewer, &[id])),
            ),
            choice => {
                let (values, (filter, ids), at_most) =
                    (self.values(), self.filter(), self.rng.random_range(0..12));
                let (fits, target) = (
                    if ids.len() <= at_most { Ok(()) } else { Err("BAD_USER_INPUT") },
                    format!("where: {filter}, atMost: {at_most}"),
                );
                match choice {
                    14 => plain(
                        format!("deleteCards({target})"),
                        fits.and_then(|()| self.world.delete_cards(viewer, &ids)),
                    ),
                    _ => plain(
                        format!("updateCards({target}, {})", arguments(&values)),
                        fits.and_then(|()| self.world.update_cards(viewer, &ids, &values)),
                    ),
                }
            }
        }
    }

    fn save(&mut self, id: i64, values: &Values, may_update: bool) -> Outcome {
        match may_update && self.world.visible_cards(self.viewer).any(|(it, _)| it == id) {
            true => self.world.update_cards(self.viewer, &[id], values),
            false => self.world.create_card(self.viewer, id, values),
        }
    }

    fn values(&mut self) -> Values {
        let size = self
            .rng
            .random_bool(0.4)
            .then(|| self.rng.random_bool(0.9).then(|| self.rng.random_range(0..9)));
        let more =
            (size.is_none() && self.rng.random_bool(0.5)).then(|| self.rng.random_range(-1..3));
        let team = self.rng.random_bool(0.3).then(|| self.team());
        let [added, removed] = [3, 2].map(|most| {
            Vec::from_iter((0..self.rng.random_range(0..most)).map(|_| self.user(USERS + 1)))
        });
        Values { team, size, more, added, removed }
    }

    /// With the visible cards that pass it.
    fn filter(&mut self) -> (String, Vec<i64>) {
        let least = self.rng.random_bool(0.5).then(|| self.rng.random_range(0..6));
        let passing = self
            .world
            .visible_cards(self.viewer)
            .filter(|(_, card)| card.size >= least)
            .map(|(id, _)| id);
        (
            least.map_or("{}".to_owned(), |it| format!("{{ size: {{ _gte: {it} }} }}")),
            passing.collect(),
        )
    }

    /// Mostly one of the viewer's.
    fn team(&mut self) -> i64 {
        let own = self
            .world
            .teams
            .iter()
            .copied()
            .filter(|it| self.world.is_in(self.viewer, *it))
            .choose(self.rng);
        own.filter(|_| self.rng.random_bool(0.85))
            .unwrap_or_else(|| self.rng.random_range(1..=self.world.teams.len() as i64 + 1))
    }

    /// Mostly one that the viewer can see.
    fn card(&mut self) -> i64 {
        let own = self.world.visible_cards(self.viewer).map(|(id, _)| id).choose(self.rng);
        own.filter(|_| self.rng.random_bool(0.85))
            .unwrap_or_else(|| self.rng.random_range(1..=self.world.cards.len() as i64 + 1))
    }

    fn user(&mut self, last: i64) -> i64 {
        if self.rng.random_bool(0.4) { self.viewer } else { self.rng.random_range(1..=last) }
    }
}

fn set(Values { team, size, added, removed, .. }: &Values) -> String {
    let [added, removed] =
        [added, removed].map(|users| Vec::from_iter(users.iter().map(|it| format!("User:{it}"))));
    let columns =
        [team.map(|it| format!("teamId: {it}")), size.map(|it| format!("size: {}", json!(it)))];
    format!(
        "{} watchers: {{ add: {added:?}, remove: {removed:?} }}",
        Vec::from_iter(columns.into_iter().flatten()).join(" ")
    )
}

fn arguments(values: &Values) -> String {
    format!(
        "set: {{ {} }} {}",
        set(values),
        values.more.map(|it| format!("inc: {{ size: {it} }}")).unwrap_or_default()
    )
}

async fn assert_tables(application: &Application, world: &World, context: &str) {
    let cards = world
        .cards
        .iter()
        .map(|(id, it)| vec![*id, it.team, it.author, it.size.unwrap_or(-99), it.is_gone.into()]);
    for (select, expected) in [
        ("id FROM team", Vec::from_iter(world.teams.iter().map(|id| vec![*id]))),
        (
            "team_id, user_id, level FROM member",
            world.members.iter().map(|((team, user), level)| vec![*team, *user, *level]).collect(),
        ),
        (
            "id, team_id, author_id, COALESCE(size, -99), COALESCE(gone, 0) FROM card",
            cards.collect(),
        ),
        (
            "card_id, user_id FROM watcher",
            world.watchers.iter().map(|(card, user)| vec![*card, *user]).collect(),
        ),
    ] {
        let statement = Statement::from_string(
            application.db.get_database_backend(),
            format!("SELECT {select}"),
        );
        let numbers = |row: sea_orm::QueryResult| {
            Vec::from_iter(
                (0..).map_while(|at| row.try_get_by_index::<i32>(at).ok().map(i64::from)),
            )
        };
        let stored = BTreeSet::from_iter(
            application.db.query_all_raw(statement).await.unwrap().into_iter().map(numbers),
        );
        assert_eq!(Vec::from_iter(stored), expected, "{select} after {context}");
    }
}

async fn assert_reads(server: &Server, world: &World, viewer: i64, context: &str) {
    let query = format!(
        "{{ cards(first: 100) {{ nodes {{ {CARD} }} }} large: cards(where: {{ size: {{ _gt: 2 }} }}) {{ totalCount }}
            members(first: 100) {{ nodes {{ level }} }} }}"
    );
    let data = person(server, viewer as u32).data(&query, json!({})).await;
    let levels = world
        .members
        .iter()
        .filter(|((team, _), _)| world.is_in(viewer, *team))
        .map(|(_, level)| *level);
    assert_eq!(
        json!([
            data["cards"]["nodes"],
            data["large"]["totalCount"],
            each(&data["members"], "level")
        ]),
        json!([
            Vec::from_iter(
                world.visible_cards(viewer).take(100).map(|(id, _)| world.card_json(id))
            ),
            world.visible_cards(viewer).filter(|(_, card)| card.size > Some(2)).count(),
            Vec::from_iter(levels.take(100)),
        ]),
        "for {viewer} after {context}"
    );
}

async fn random_mutations_agree_with_the_model(engine: Engine) {
    let application = Application::with_file(engine, SCRIPT, FILE).await;
    let servers = [application.serve_cached(&[]).await, application.serve_cached(&[]).await];
    let (mut rng, mut world, mut seen) =
        (StdRng::seed_from_u64(engine as u64), World::default(), BTreeSet::new());

    for nth in 0..OPERATIONS {
        let (viewer, length) = (rng.random_range(1..=USERS), [1, 1, 1, 2, 3][nth % 5]);
        let mut writer = Writer { rng: &mut rng, world: world.clone(), viewer };
        let (fields, outcomes): (Vec<_>, Vec<_>) = (0..length).map(|_| writer.field()).unzip();
        let operation = format!(
            "mutation {{ {} }}",
            String::from_iter(fields.iter().enumerate().map(|(at, it)| format!("f{at}: {it} ")))
        );
        let context = format!("{operation}, by {viewer}");

        let reply = person(&servers[nth % 2], viewer as u32).request(&operation, json!({})).await;

        let failure = outcomes
            .iter()
            .enumerate()
            .find_map(|(at, it)| Some(json!([[format!("f{at}")], it.err()?])));
        let error = reply["errors"].get(0).map(|it| json!([it["path"], it["extensions"]["code"]]));
        assert_eq!(error, failure, "{context}: {reply}");
        if failure.is_none() {
            world = writer.world;
        }
        for (at, outcome) in outcomes.iter().enumerate() {
            let payload = &reply["data"][format!("f{at}")];
            assert_eq!(payload.is_null(), failure.is_some(), "{context}: {reply}");
            if let (Ok(Some(id)), None) = (outcome, &failure) {
                let card = world
                    .visible_cards(viewer)
                    .find(|(it, _)| it == id)
                    .map(|_| world.card_json(*id));
                assert_eq!(payload["node"], Value::from(card), "{context}");
            }
        }
        seen.insert(outcomes[0].err());
        assert_tables(&application, &world, &context).await;
        for reader in 1..=USERS {
            assert_reads(&servers[(nth + 1) % 2], &world, reader, &context).await;
        }
    }
    assert!(
        seen.len() == 5 && world.cards.len() > 15,
        "the run was dull: {seen:?}, {} cards",
        world.cards.len()
    );
}
