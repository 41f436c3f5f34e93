//! Whether a reply fits the states that it may show.
//!
//! A response is not a snapshot, so each field and each item of a list is judged by itself: some
//! possible state must agree with it. When no mutation overlaps the read, that is exact.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::fleet::Product;
use super::history::Possible;
use super::model::{Article, text};
use super::question::{Item, List, Question, Rank, Subject, access};
use crate::support::row_id;

/// Says what is wrong with `answer`, if anything is.
pub fn judge(
    product: Product,
    question: Question,
    answer: &Value,
    possible: &Possible,
) -> Result<()> {
    match question.subject {
        Subject::Article(id) => judge_article(question, id, answer, possible),
        Subject::Author(index) => {
            let states = possible[index].iter().map(|state| question.author_fields(index, state));
            // Over a team's tables it is a list's total, which may show part of a transaction.
            let total = (product == Product::Tables).then_some("articleCount");
            judge_fields(answer, &states.collect::<Vec<_>>(), total)
        }
        Subject::List(list) => {
            let page = Page::parse(answer.get("page").unwrap_or(answer))?;
            judge_page(&page, &standings(list, possible), possible)
        }
        Subject::Access { author, key } => {
            // The key and the user are two rows, so a later role may go with a key that was still good.
            let states = &possible[author];
            let was_good = key.is_none_or(|key| key >= states[0].revoked_keys);
            let fits =
                |state| access(state, key) == *answer || was_good && access(state, None) == *answer;
            ensure!(states.iter().any(|state| fits(state)), "the caller got {answer}");
            Ok(())
        }
    }
}

fn judge_article(question: Question, id: u64, answer: &Value, possible: &Possible) -> Result<()> {
    let states = states_of_article(id, possible);
    let is_visible = |state: &Option<&Article>| state.is_some_and(Article::is_public);
    if answer.is_null() {
        ensure!(!states.iter().all(is_visible), "a published article is missing");
        return Ok(());
    }
    ensure!(states.iter().any(is_visible), "an article shows that is not published");
    // One that is being deleted may have lost any of its parts.
    let Some(states) = states.into_iter().collect::<Option<Vec<_>>>() else {
        return Ok(());
    };
    let states = states.into_iter().map(|article| question.article_fields(article));
    judge_fields(answer, &states.collect::<Vec<_>>(), None)
}

/// The article in each possible state of its author, with `None` where it does not exist.
fn states_of_article(id: u64, possible: &Possible) -> Vec<Option<&Article>> {
    possible
        .iter()
        .map(|states| states.iter().map(|state| state.articles.get(&id)).collect::<Vec<_>>())
        .find(|states| states.iter().any(Option::is_some))
        .unwrap_or_else(|| vec![None])
}

/// The field `total` may lie between two of its states.
fn judge_fields(answer: &Value, states: &[Value], total: Option<&str>) -> Result<()> {
    for field in states[0].as_object().expect("an answer is an object").keys() {
        let allowed: Vec<_> = states.iter().map(|state| &state[field]).collect();
        let shown = &answer[field];
        let counts = || allowed.iter().map(|it| it.as_u64());
        let is_partway = total == Some(field)
            && (counts().min()..counts().max()).contains(&Some(shown.as_u64()));
        ensure!(
            allowed.contains(&shown) || is_partway,
            "{field} is {shown}, not one of {allowed:?}"
        );
    }
    Ok(())
}

/// The start of a list, as a reply shows it.
#[derive(Default)]
struct Page<'a> {
    /// Each with its article's title.
    items: Vec<(Item, &'a str)>,
    has_next: bool,
    total: usize,
}

impl<'a> Page<'a> {
    fn parse(connection: &'a Value) -> Result<Self> {
        // A tag without published articles is null.
        if connection.is_null() {
            return Ok(Self::default());
        }
        let item = |node: &'a Value| {
            let article = node.get("article").unwrap_or(node);
            let is_repost = !node["repostedBy"].is_null();
            let item = Item { article: row_id(article["id"].as_str()?), is_repost };
            Some((item, article["title"].as_str()?))
        };
        let page = || {
            Some(Self {
                items: connection["nodes"].as_array()?.iter().map(item).collect::<Option<_>>()?,
                has_next: connection["pageInfo"]["hasNextPage"].as_bool()?,
                total: connection["totalCount"].as_u64()?.try_into().ok()?,
            })
        };
        page().context("the page is malformed")
    }
}

/// Where an item may stand in a list.
#[derive(Default)]
struct Standing {
    /// One for each possible state that has the item.
    ranks: Vec<Rank>,
    /// Whether every possible state has it.
    certain: bool,
}

fn standings(list: List, possible: &Possible) -> BTreeMap<Item, Standing> {
    let mut standings = BTreeMap::<_, Standing>::new();
    for (index, states) in possible.iter().enumerate() {
        for (item, rank) in states.iter().flat_map(|state| list.items(index, state)) {
            let standing = standings.entry(item).or_default();
            standing.ranks.push(rank);
            standing.certain = standing.ranks.len() == states.len();
        }
    }
    standings
}

fn judge_page(
    page: &Page,
    standings: &BTreeMap<Item, Standing>,
    possible: &Possible,
) -> Result<()> {
    let certain = || standings.iter().filter(|(_, standing)| standing.certain);
    let totals = certain().count()..=standings.len();
    ensure!(totals.contains(&page.total), "totalCount is {}, not in {totals:?}", page.total);

    // Each item takes the highest rank that fits, which leaves the most room for those after it.
    let mut ceiling = (i64::MAX, i64::MAX);
    for (position, &(item, title)) in page.items.iter().enumerate() {
        let standing = standings.get(&item).with_context(|| format!("{item:?} does not belong"))?;
        let fitting = standing.ranks.iter().filter(|&&rank| rank <= ceiling).max();
        ceiling = *fitting.with_context(|| format!("{item:?} is out of order"))?;

        let is_repeated = page.items[..position].iter().any(|&(earlier, _)| earlier == item);
        ensure!(!is_repeated, "{item:?} shows twice");
        let mut states = states_of_article(item.article, possible).into_iter().flatten();
        ensure!(states.any(|state| text(state.edited) == title), "{item:?} has an old title");
    }

    for (item, standing) in certain() {
        let is_shown = page.items.iter().any(|(shown, _)| shown == item);
        let may_follow = page.has_next && standing.ranks.iter().any(|&rank| rank <= ceiling);
        ensure!(is_shown || may_follow, "{item:?} is missing");
    }
    Ok(())
}

/// A checker that accepts everything would pass every other test.
mod tests {
    use serde_json::json;

    use super::*;
    use crate::checker::change::Change;
    use crate::checker::history::History;
    use crate::checker::model::{Author, article_id};

    /// Articles 1 and 2 are published in that order, and `change` is then sent.
    fn possible_around(change: Change, is_answered: bool) -> Possible {
        let article = |at| Article { published_at: Some(at), ..Article::default() };
        let before =
            Author { articles: [(1, article(10)), (2, article(20))].into(), ..Author::default() };
        let after = change.apply(&before);
        let history = History::default();
        history.begin(0, before.clone());
        history.answer(0, before);
        history.begin(0, after.clone());
        if is_answered {
            history.answer(0, after);
        }
        history.since(history.mark())
    }

    /// Checks that `answer` is allowed while `change` runs, and returns what is wrong with it later.
    fn complaint(change: Change, subject: Subject, answer: &Value) -> String {
        let question = Question { fan: None, subject };
        judge(Product::Community, question, answer, &possible_around(change, false)).unwrap();
        judge(Product::Community, question, answer, &possible_around(change, true))
            .unwrap_err()
            .to_string()
    }

    fn page(ids: &[u64], total: usize) -> Value {
        let node = |&id| json!({ "id": article_id(id), "title": text(0) });
        let nodes: Vec<_> = ids.iter().map(node).collect();
        json!({ "nodes": nodes, "totalCount": total, "pageInfo": { "hasNextPage": ids.len() < total } })
    }

    #[test]
    fn an_old_row_is_stale_once_the_change_has_answered() {
        let subject = Subject::Article(1);
        let old = Question { fan: None, subject }.article_fields(&Article::default());

        assert!(
            complaint(Change::ToggleLike { id: 1, fan: 0 }, subject, &old).contains("likeCount")
        );
        assert!(complaint(Change::Delete { id: 1 }, subject, &old).contains("not published"));
    }

    #[test]
    fn an_old_right_is_stale_once_the_change_has_answered() {
        let (subject, member) = (Subject::Access { author: 0, key: Some(0) }, json!("FORBIDDEN"));

        for change in [Change::ToggleSuspension, Change::ToggleRole, Change::RevokeKey] {
            assert!(complaint(change, subject, &member).contains("FORBIDDEN"));
        }
    }

    #[test]
    fn an_old_page_is_stale_once_the_change_has_answered() {
        let latest = Subject::List(List::Latest);
        let moved = Change::Publish { id: 1, at: 30 };
        let unpublished = Change::Unpublish { id: 1 };

        assert!(complaint(moved, latest, &page(&[2, 1], 2)).contains("out of order"));
        assert!(complaint(moved, latest, &page(&[2], 2)).contains("missing"));
        assert!(complaint(unpublished, latest, &page(&[2], 2)).contains("totalCount"));
        assert!(complaint(unpublished, latest, &page(&[2, 1], 1)).contains("does not belong"));
        assert!(
            complaint(Change::Edit { id: 1, tag: 0 }, latest, &page(&[2, 1], 2)).contains("title")
        );
    }
}
