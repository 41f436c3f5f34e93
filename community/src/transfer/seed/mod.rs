//! Makes up a community. A few authors, tags and articles get most of the attention, as on real sites.

mod prose;

use std::{collections::BTreeSet, io, io::Write};

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::Zipf;

use super::record::{Article, Comment, Follow, Id, Reaction, Record, Time, User};
use crate::{
    access,
    calendar::{DAY, MINUTE, Millis},
};

/// Every generated user signs in with this.
pub const DEMO_PASSWORD: &str = "freshet-demo";
const HISTORY: Millis = 730 * DAY;
const ARTICLES_PER_USER: u32 = 10;
const FEWEST_USERS: u32 = 30;

/// What to generate. The same plan gives the same bytes.
pub struct SeedPlan {
    /// How many are published.
    pub articles: u32,
    /// Another gives another community.
    pub seed: u64,
    /// When the newest article is published.
    pub until: Millis,
    /// Whether the first user also gets a draft and a scheduled article.
    pub with_drafts: bool,
}

struct Generator<'a, W> {
    plan: &'a SeedPlan,
    users: u32,
    random: ChaCha8Rng,
    output: &'a mut W,
}

impl SeedPlan {
    /// Writes the records grouped by type, each referring only to earlier ones.
    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        let users = (self.articles / ARTICLES_PER_USER).max(FEWEST_USERS);
        let mut generator =
            Generator { plan: self, users, random: ChaCha8Rng::seed_from_u64(self.seed), output };
        generator.users()?;
        generator.articles()?;
        generator.comments()?;
        generator.reactions(Record::Like, 1.0)?;
        generator.reactions(Record::Bookmark, 0.1)?;
        generator.reactions(Record::Repost, 0.07)?;
        generator.follows()
    }

    /// The site has grown, so recent articles are closer together.
    fn published_at(&self, article: u32) -> Millis {
        let age = f64::from(self.articles - article) / f64::from(self.articles);
        self.until - (HISTORY as f64 * age * (0.2 + 0.8 * age)) as Millis
    }

    /// How much attention an article gets: about 3 on average, and now and then hundreds.
    fn appeal(&self, article: u32) -> f64 {
        let uniform: f64 = ChaCha8Rng::seed_from_u64(self.seed ^ (u64::from(article) << 32))
            .random_range(0.0001..1.0);
        1.2 * uniform.powf(-0.62)
    }
}

impl<W: Write> Generator<'_, W> {
    fn users(&mut self) -> io::Result<()> {
        let password_hash = access::hash_with_salt(DEMO_PASSWORD, &self.random.random());
        for id in 1..=self.users {
            let (handle, name) = prose::person(&mut self.random, id);
            let created_at =
                Time(self.plan.until - HISTORY - Millis::from(self.users - id + 1) * MINUTE);
            let (bio, password_hash) =
                (Some(prose::bio(&mut self.random)), Some(password_hash.clone()));
            Record::User(User {
                id: Id(id.into()),
                handle,
                name,
                created_at,
                bio,
                password_hash,
                ..User::default()
            })
            .write(self.output)?;
        }
        Ok(())
    }

    fn articles(&mut self) -> io::Result<()> {
        let plan = self.plan;
        for id in 1..=plan.articles {
            let (author, views) = (
                self.popular_user(0.8),
                (plan.appeal(id) * self.random.random_range(20.0..60.0)) as i64,
            );
            self.article(id, author, Some(plan.published_at(id)), views)?;
        }
        if plan.with_drafts {
            self.article(plan.articles + 1, 1, None, 0)?;
            self.article(plan.articles + 2, 1, Some(plan.until + 7 * DAY), 0)?;
        }
        Ok(())
    }

    fn article(&mut self, id: u32, author: i64, at: Option<Millis>, views: i64) -> io::Result<()> {
        let prose::Essay { title, body, tags } = prose::essay(&mut self.random);
        let created_at = at.is_none_or(|at| at > self.plan.until).then_some(Time(self.plan.until));
        let (id, author, published_at) = (Id(id.into()), Id(author), at.map(Time));
        let article = Article {
            id,
            author,
            title,
            body,
            tags,
            published_at,
            views,
            created_at,
            ..Article::default()
        };
        Record::Article(Box::new(article)).write(self.output)
    }

    fn comments(&mut self) -> io::Result<()> {
        let mut id = 0;
        for article in 1..=self.plan.articles {
            let (mut at, mut thread) = (self.plan.published_at(article), None);
            for _ in 0..self.about(self.plan.appeal(article) * 0.5) {
                (id, at) = (id + 1, self.soon_after(at));
                let parent = thread.filter(|_| self.random.random_bool(0.35));
                thread = parent.or(Some(Id(id)));
                let (author, body) =
                    (Some(Id(self.popular_user(0.5))), prose::comment(&mut self.random));
                let comment = Comment {
                    id: Id(id),
                    article: Id(article.into()),
                    author,
                    parent,
                    body,
                    created_at: Time(at),
                    ..Comment::default()
                };
                Record::Comment(comment).write(self.output)?;
            }
        }
        Ok(())
    }

    fn reactions(&mut self, record: fn(Reaction) -> Record, share: f64) -> io::Result<()> {
        for article in 1..=self.plan.articles {
            for user in self.some_users(self.plan.appeal(article) * share, 0.3) {
                let created_at = Time(self.soon_after(self.plan.published_at(article)));
                record(Reaction { user: Id(user), article: Id(article.into()), created_at })
                    .write(self.output)?;
            }
        }
        Ok(())
    }

    fn follows(&mut self) -> io::Result<()> {
        for user in 1..=i64::from(self.users) {
            let curiosity = if user == 1 {
                25.0
            } else {
                4.0 * self.random.random_range(0.002..1.0_f64).powf(-0.6)
            };
            for target in
                self.some_users(curiosity, 0.8).into_iter().filter(|target| *target != user)
            {
                let created_at = Time(self.plan.until - self.random.random_range(0..HISTORY));
                Record::Follow(Follow { user: Id(user), target: Id(target), created_at })
                    .write(self.output)?;
            }
        }
        Ok(())
    }

    /// Low ids are likelier, the more so the greater `skew` is.
    fn popular_user(&mut self, skew: f64) -> i64 {
        self.random.sample(
            Zipf::new(f64::from(self.users), skew)
                .expect("there are users, and the skew is positive"),
        ) as i64
    }

    fn some_users(&mut self, expected: f64, skew: f64) -> BTreeSet<i64> {
        (0..self.about(expected)).map(|_| self.popular_user(skew)).collect()
    }

    fn about(&mut self, expected: f64) -> u32 {
        (expected + self.random.random::<f64>()) as u32
    }

    fn soon_after(&mut self, at: Millis) -> Millis {
        (at + self.random.random_range(MINUTE..DAY / 4)).min(self.plan.until)
    }
}
