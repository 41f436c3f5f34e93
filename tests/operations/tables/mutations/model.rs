//! Teams, their members and their cards, with the rules of [`FILE`] written again in Rust.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

pub const SCRIPT: &str = "
    CREATE TABLE users (id INT PRIMARY KEY, token VARCHAR(20) NOT NULL);
    CREATE TABLE team (id INT PRIMARY KEY);
    CREATE TABLE member (team_id INT NOT NULL, user_id INT NOT NULL, level INT NOT NULL DEFAULT 0, PRIMARY KEY (team_id, user_id));
    CREATE TABLE card (
        id INT PRIMARY KEY, team_id INT NOT NULL, author_id INT NOT NULL, size INT DEFAULT 1 CHECK (size < 8), gone INT,
        FOREIGN KEY (team_id) REFERENCES team (id));
    CREATE TABLE watcher (card_id INT NOT NULL, user_id INT NOT NULL, PRIMARY KEY (card_id, user_id));
    INSERT INTO users VALUES (1, 'token-1'), (2, 'token-2'), (3, 'token-3'), (4, 'token-4')";

pub const FILE: &str = r#"
    viewer = { table = "users", token = { table = "users", column = "token", user = "id" } }

    [tables.users]
    access = "signed-in"

    [tables.team]
    access = "rule"
    read.members._some.user_id._eq = "$viewer.id"
    insert = { columns = ["id"], check = {} }

    [tables.member]
    access = "rule"
    read.team._readable = true
    columns = ["team_id", "user_id", "level"]
    list = "members"
    relations.team = { by = ["team_id"], to = "team", back = "members" }
    insert.columns = ["team_id", "user_id", "level"]
    insert.check._or = [{ team.members._none = {} }, { team.members._some = { user_id._eq = "$viewer.id", level._gt = 0 } }]
    update.columns = ["level"]
    update.where.team.members._some = { user_id._eq = "$viewer.id", level._gt = 0 }
    delete.where.user_id._eq = "$viewer.id"

    [tables.card]
    access = "rule"
    read.team._readable = true
    where-null = ["gone"]
    columns = ["id", "team_id", "author_id", "size"]
    queryable = ["size"]
    list = "cards"
    relations.team = { by = ["team_id"], to = "team", back = "cards" }
    insert = { columns = ["id", "team_id", "size"], set.author_id = "$viewer.id", check = {} }
    update.columns = ["team_id", "size"]
    update.where = {}
    update.check._or = [{ author_id._eq = "$viewer.id" }, { size._lt = 5 }]
    delete = { where.author_id._eq = "$viewer.id", set.gone = 1 }

    [tables.watcher]
    access = "rule"
    read.card._readable = true
    relations.card = { by = ["card_id"], to = "card" }
    relations.user = { by = ["user_id"], to = "users" }
    through.watchers = { from = "card", to = "user" }
    insert = { columns = ["card_id", "user_id"], check = {} }
    delete.where.user_id._eq = "$viewer.id""#;

pub const USERS: i64 = 4;

/// An error's code.
pub type Outcome<T = ()> = Result<T, &'static str>;

#[derive(Clone, Default)]
pub struct World {
    pub teams: BTreeSet<i64>,
    /// The level of each, by team and user.
    pub members: BTreeMap<(i64, i64), i64>,
    pub cards: BTreeMap<i64, Card>,
    pub watchers: BTreeSet<(i64, i64)>,
}

#[derive(Clone, Copy)]
pub struct Card {
    pub team: i64,
    pub author: i64,
    pub size: Option<i64>,
    pub is_gone: bool,
}

/// What an input gives of a card. The outer `None` is a column that is left out.
#[derive(Clone, Default)]
pub struct Values {
    pub team: Option<i64>,
    pub size: Option<Option<i64>>,
    pub more: Option<i64>,
    pub added: Vec<i64>,
    pub removed: Vec<i64>,
}

fn ensure(holds: bool, code: &'static str) -> Outcome {
    holds.then_some(()).ok_or(code)
}

impl World {
    pub fn create_team(&mut self, viewer: i64, team: i64, members: &[(i64, i64)]) -> Outcome {
        ensure(self.teams.insert(team), "CONFLICT")?;
        members
            .iter()
            .try_for_each(|(user, level)| self.insert_member(viewer, (team, *user), *level))?;
        ensure(self.is_in(viewer, team), "FORBIDDEN")
    }

    pub fn create_member(&mut self, viewer: i64, key: (i64, i64), level: i64) -> Outcome {
        ensure(self.is_in(viewer, key.0), "NOT_FOUND")?;
        self.insert_member(viewer, key, level)
    }

    pub fn update_member(&mut self, viewer: i64, key: (i64, i64), level: i64) -> Outcome {
        ensure(self.is_in(viewer, key.0) && self.members.contains_key(&key), "NOT_FOUND")?;
        ensure(self.leads(viewer, key.0), "FORBIDDEN")?;
        self.members.insert(key, level);
        Ok(())
    }

    pub fn delete_member(&mut self, viewer: i64, key: (i64, i64)) -> Outcome {
        ensure(self.is_in(viewer, key.0) && self.members.remove(&key).is_some(), "NOT_FOUND")?;
        ensure(key.1 == viewer, "FORBIDDEN")
    }

    pub fn create_card(&mut self, viewer: i64, id: i64, values: &Values) -> Outcome {
        let card = Card {
            team: values.team.unwrap(),
            author: viewer,
            size: values.size.unwrap_or(Some(1)),
            is_gone: false,
        };
        ensure(self.is_in(viewer, card.team), "NOT_FOUND")?;
        ensure(card.size < Some(8), "BAD_USER_INPUT")?;
        ensure(self.cards.insert(id, card).is_none(), "CONFLICT")?;
        self.watch(viewer, id, values)
    }

    pub fn update_cards(&mut self, viewer: i64, ids: &[i64], values: &Values) -> Outcome {
        ensure(
            ids.is_empty() || values.team.is_none_or(|team| self.is_in(viewer, team)),
            "NOT_FOUND",
        )?;
        let mut by_old_size = Vec::from(ids);
        by_old_size.sort_by_key(|id| values.more.and(self.cards[id].size));
        for batch in by_old_size
            .clone()
            .chunk_by(|one, other| {
                values.more.is_none() || self.cards[one].size == self.cards[other].size
            })
            .collect::<Vec<_>>()
        {
            for id in batch {
                let card = self.cards.get_mut(id).unwrap();
                card.team = values.team.unwrap_or(card.team);
                card.size =
                    values.size.unwrap_or(card.size.map(|it| it + values.more.unwrap_or(0)));
                ensure(card.size < Some(8), "BAD_USER_INPUT")?;
            }
            let passes = |card: Card| card.author == viewer || card.size.is_some_and(|it| it < 5);
            ensure(batch.iter().all(|id| passes(self.cards[id])), "FORBIDDEN")?;
        }
        ids.iter().try_for_each(|id| self.watch(viewer, *id, values))
    }

    pub fn delete_cards(&mut self, viewer: i64, ids: &[i64]) -> Outcome {
        ensure(ids.iter().all(|id| self.cards[id].author == viewer), "FORBIDDEN")?;
        ids.iter().for_each(|id| self.cards.get_mut(id).unwrap().is_gone = true);
        Ok(())
    }

    pub fn visible_cards(&self, viewer: i64) -> impl Iterator<Item = (i64, Card)> {
        self.cards
            .iter()
            .filter(move |(_, it)| !it.is_gone && self.is_in(viewer, it.team))
            .map(|(id, it)| (*id, *it))
    }

    /// As `{ rowId teamId authorId size watchers { nodes { id } } }`.
    pub fn card_json(&self, id: i64) -> Value {
        let Card { team, author, size, .. } = self.cards[&id];
        let watchers = self
            .watchers
            .range((id, 0)..=(id, USERS))
            .map(|(_, user)| json!({ "id": format!("User:{user}") }));
        json!({ "rowId": id, "teamId": team, "authorId": author, "size": size, "watchers": { "nodes": Vec::from_iter(watchers) } })
    }

    pub fn is_in(&self, viewer: i64, team: i64) -> bool {
        self.members.contains_key(&(team, viewer))
    }

    fn leads(&self, viewer: i64, team: i64) -> bool {
        self.members.get(&(team, viewer)) > Some(&0)
    }

    fn insert_member(&mut self, viewer: i64, key: (i64, i64), level: i64) -> Outcome {
        ensure(
            self.leads(viewer, key.0) || self.members.keys().all(|(team, _)| *team != key.0),
            "FORBIDDEN",
        )?;
        ensure(self.members.insert(key, level).is_none(), "CONFLICT")
    }

    fn watch(&mut self, viewer: i64, card: i64, values: &Values) -> Outcome {
        for user in &values.removed {
            ensure(*user <= USERS, "NOT_FOUND")?;
            ensure(!self.watchers.remove(&(card, *user)) || *user == viewer, "FORBIDDEN")?;
        }
        for user in &values.added {
            ensure(*user <= USERS, "NOT_FOUND")?;
            self.watchers.insert((card, *user));
        }
        Ok(())
    }
}
