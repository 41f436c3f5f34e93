//! Compares all that a server says of a database with plain SQL.
//!
//! It knows only the file and the schema. `table` reads those, `values` brings both sides' values to one
//! spelling, and `churn` makes random writes. `filters` makes up a `where` with its SQL, and `queries` the rest of a query.

mod churn;
mod filters;
mod queries;
mod table;
mod values;

use freshet_testkit::{Client, Engine, Server};
use heck::ToShoutySnakeCase;
use sea_orm::{ConnectionTrait, Statement};
use serde_json::{Value, json};

use super::{Application, quote};
use table::{Field, Relation, Table};

type Row = Vec<Option<String>>;

/// How many values of each filter, and keys of each look-up, are tried.
const SAMPLE: usize = 4;
const PAGE_INFO: &str = "pageInfo { hasNextPage hasPreviousPage startCursor endCursor }";

pub struct Oracle<'a> {
    application: &'a Application,
    client: Client,
    tables: Vec<Table>,
    page_size: usize,
}

impl<'a> Oracle<'a> {
    pub async fn of(application: &'a Application, server: &Server, page_size: usize) -> Self {
        let client = server.anonymous();
        let tables = Table::all(application, &client).await;
        Self { application, client, tables, page_size }
    }

    /// Returns how many rows the tables have.
    pub async fn compare(&self) -> usize {
        let mut count = 0;
        for table in &self.tables {
            let rows = self.whole(table).await;
            count += rows.len();
            let sample = || rows.iter().step_by(rows.len().div_ceil(SAMPLE).max(1));
            for row in sample() {
                self.lookups(table, row).await;
            }
            for list in &table.lists {
                let rows: Vec<_> =
                    sample().take(if list.filter.is_empty() { 1 } else { SAMPLE }).collect();
                for row in rows {
                    self.list(table, list, row).await;
                }
            }
            for relation in &table.relations {
                self.relation(table, relation).await;
            }
            for (name, from, to) in &table.junctions {
                self.junction(table, name, &table.relations[*from], &table.relations[*to]).await;
            }
        }
        count
    }

    async fn whole(&self, table: &Table) -> Vec<Value> {
        let fields: Vec<_> = table.fields.iter().collect();
        let order = self.terms("t", &table.key(), "");
        let expected =
            self.select(&[("t", &fields)], &format!("{} t ORDER BY {order}", table.sql)).await;
        let mut nodes = Vec::new();
        for is_backward in [true, false] {
            nodes = self
                .page_through(&Path::root(&table.list, ""), &selection(&fields), is_backward)
                .await;
            same(&shown(&nodes, &fields), &expected, &table.list);
        }
        nodes
    }

    async fn lookups(&self, table: &Table, row: &Value) {
        let found = self.ask(&format!("{{ node(id: {}) {{ id }} }}", row["id"])).await;
        assert_eq!(found["node"]["id"], row["id"]);
        for (name, columns) in &table.lookups {
            let Some(arguments) = arguments(&table.fields_of(columns), row) else { continue };
            let found = self.ask(&format!("{{ {name}({arguments}) {{ id }} }}")).await;
            assert_eq!(found[name]["id"], row["id"], "{name}({arguments})");
        }
    }

    /// The filter has the values of `row`.
    async fn list(&self, table: &Table, list: &table::List, row: &Value) {
        let (filter, key) = (table.fields_of(&list.filter), table.key());
        let Some(arguments) = arguments(&filter, row) else { return };
        let place = self
            .select(
                &[("t", &key)],
                &format!("{} t ORDER BY {}", table.sql, self.terms("t", &key, "")),
            )
            .await;
        let place =
            place.iter().position(|it| *it == shown(std::slice::from_ref(row), &key)[0]).unwrap();
        let model = format!(
            "(SELECT * FROM {} t ORDER BY {} LIMIT 1 OFFSET {place}) m",
            table.sql,
            self.terms("t", &key, "")
        );
        let on = self.equal(("t", &list.filter), ("m", &list.filter));

        for is_reversed in [false, true] {
            let direction = |descends: bool| if descends == is_reversed { "ASC" } else { "DESC" };
            let last = direction(list.order.last().is_some_and(|(_, descends)| *descends));
            let is_uniform = list.order.iter().all(|(_, it)| direction(*it) == last);
            let (mut words, mut terms) = (Vec::new(), Vec::new());
            for (column, descends) in &list.order {
                let field = table.field(column);
                words.push(field.name.to_shouty_snake_case());
                words.extend((!is_uniform).then(|| direction(*descends).to_owned()));
                terms.push(self.terms("t", &[field], direction(*descends)));
            }
            words.extend(words.is_empty().then(|| "PRIMARY_KEY".to_owned()));
            words.extend(is_uniform.then(|| last.to_owned()));
            terms.push(self.terms("t", &key, last));

            let from =
                format!("{} t JOIN {model} ON {on} ORDER BY {}", table.sql, terms.join(", "));
            let expected = self.select(&[("t", &key)], &from).await;
            let path =
                Path::root(&table.list, &format!("orderBy: {} {arguments}", words.join("_")));
            for is_backward in [false, true] {
                let nodes = self.page_through(&path, &selection(&key), is_backward).await;
                same(
                    &shown(&nodes, &key),
                    &expected,
                    &format!("{}({})", path.field, path.arguments),
                );
            }
        }
    }

    async fn relation(&self, table: &Table, relation: &Relation) {
        let far = self.table(&relation.to);
        let (key, far_key) = (table.key(), far.key());
        let on = self
            .equal(("f", relation.key.as_ref().unwrap_or(&far.lookups[0].1)), ("t", &relation.by));
        let (own_order, far_order) = (self.terms("t", &key, ""), self.terms("f", &far_key, ""));

        let from = format!("{} t LEFT JOIN {} f ON {on} ORDER BY {own_order}", table.sql, far.sql);
        let wanted = format!("{} {{ {} }}", relation.name, selection(&far_key));
        let nodes = self.page_through(&Path::root(&table.list, ""), &wanted, false).await;
        let targets: Vec<_> = nodes.iter().map(|it| it[&relation.name].clone()).collect();
        same(
            &shown(&targets, &far_key),
            &self.select(&[("f", &far_key)], &from).await,
            &relation.name,
        );

        let from =
            format!("{} t JOIN {} f ON {on} ORDER BY {far_order}, {own_order}", table.sql, far.sql);
        let expected = self.select(&[("f", &far_key), ("t", &key)], &from).await;
        same(&self.pairs(far, &relation.back, table).await, &expected, &relation.back);
    }

    async fn junction(&self, table: &Table, name: &str, from: &Relation, to: &Relation) {
        let (near, far) = (self.table(&from.to), self.table(&to.to));
        let join = |alias, table: &Table, relation: &Relation| {
            let key = relation.key.as_ref().unwrap_or(&table.lookups[0].1);
            format!(
                "JOIN {} {alias} ON {}",
                table.sql,
                self.equal((alias, key), ("t", &relation.by))
            )
        };
        let order =
            [self.terms("n", &near.key(), ""), self.terms("t", &table.fields_of(&to.by), "")];
        let sql = format!(
            "{} t {} {} ORDER BY {}",
            table.sql,
            join("n", near, from),
            join("f", far, to),
            order.join(", ")
        );
        let expected = self.select(&[("n", &near.key()), ("f", &far.key())], &sql).await;
        same(&self.pairs(near, name, far).await, &expected, name);
    }

    /// The keys of each row of `parent` with those of each member of its connection.
    async fn pairs(&self, parent: &Table, connection: &str, child: &Table) -> Vec<Row> {
        let (key, child_key, mut pairs) = (parent.key(), child.key(), Vec::new());
        let members = selection(&child_key);
        let wanted = format!(
            "{} it: {connection}(first: {}) {{ totalCount nodes {{ {members} }} }}",
            selection(&key),
            self.page_size
        );
        for node in self.page_through(&Path::root(&parent.list, ""), &wanted, false).await {
            let mut children = node["it"]["nodes"].as_array().unwrap().clone();
            if node["it"]["totalCount"] != children.len() {
                let start = format!("node(id: {}) {{ ... on {} {{", node["id"], parent.type_name);
                let path = Path { start, field: connection, arguments: String::new() };
                let all = self.page_through(&path, &members, true).await;
                assert!(
                    all.starts_with(&children) && node["it"]["totalCount"] == all.len(),
                    "{connection} of {node}"
                );
                children = all;
            }
            let own = &shown(&[node], &key)[0];
            pairs.extend(
                shown(&children, &child_key).into_iter().map(|it| [own.clone(), it].concat()),
            );
        }
        pairs
    }

    /// Every node of a connection, in its order.
    async fn page_through(&self, path: &Path<'_>, wanted: &str, is_backward: bool) -> Vec<Value> {
        let [size, from, cursor, ahead, behind] = match is_backward {
            true => ["last", "before", "startCursor", "hasPreviousPage", "hasNextPage"],
            false => ["first", "after", "endCursor", "hasNextPage", "hasPreviousPage"],
        };
        let Path { start, field, arguments } = path;
        let end = "}".repeat(start.matches('{').count());
        let query = format!(
            "query($at: String) {{ {start} page: {field}({size}: {} {from}: $at {arguments}) {{ totalCount {PAGE_INFO} nodes {{ id {wanted} }} }} {end} }}",
            self.page_size
        );
        let (mut pages, mut at) = (Vec::new(), Value::Null);
        loop {
            let data = self.client.data(&query, json!({ "at": at })).await;
            let page = data.get("node").unwrap_or(&data)["page"].clone();
            assert_eq!(page["pageInfo"][behind], !at.is_null(), "{query} at {at}");
            at = page["pageInfo"][cursor].clone();
            let (total, is_last) = (page["totalCount"].clone(), page["pageInfo"][ahead] == false);
            pages.push(page["nodes"].as_array().unwrap().clone());
            assert!(pages.len() as u64 <= 1 + total.as_u64().unwrap(), "{query} does not end");
            if is_last {
                if is_backward {
                    pages.reverse();
                }
                let nodes = pages.concat();
                assert_eq!(total, nodes.len(), "{query}");
                return nodes;
            }
        }
    }

    async fn ask(&self, query: &str) -> Value {
        self.client.data(query, json!({})).await
    }

    /// The fields of each alias, as `values` spells them.
    async fn select(&self, columns: &[(&str, &[&Field])], from: &str) -> Vec<Row> {
        let Application { db, engine, .. } = self.application;
        let columns: Vec<_> = columns
            .iter()
            .flat_map(|(alias, fields)| fields.iter().map(move |it| (alias, *it)))
            .collect();
        let texts = columns.iter().enumerate().map(|(at, (alias, it))| {
            format!("{} AS text{at}", values::as_text(*engine, it, &self.column(alias, &it.column)))
        });
        let sql = format!("SELECT {} FROM {from}", Vec::from_iter(texts).join(", "));
        let rows = db.query_all_raw(Statement::from_string(db.get_database_backend(), &sql)).await;
        let row = |row: &sea_orm::QueryResult| {
            let value = |(at, (_, field)): (usize, &(_, &Field))| {
                row.try_get_by_index::<Option<String>>(at)
                    .unwrap()
                    .map(|text| values::of_sql(field, &text))
            };
            columns.iter().enumerate().map(value).collect()
        };
        rows.unwrap_or_else(|error| panic!("`{sql}` failed: {error}")).iter().map(row).collect()
    }

    fn column(&self, alias: &str, name: &str) -> String {
        format!("{alias}.{}", quote(self.engine(), name))
    }

    fn terms(&self, alias: &str, fields: &[&Field], direction: &str) -> String {
        Vec::from_iter(
            fields.iter().map(|it| format!("{} {direction}", self.column(alias, &it.column))),
        )
        .join(", ")
    }

    fn equal(&self, (one, these): (&str, &[String]), (other, those): (&str, &[String])) -> String {
        let tests = these
            .iter()
            .zip(those)
            .map(|(a, b)| format!("{} = {}", self.column(one, a), self.column(other, b)));
        Vec::from_iter(tests.chain(["1 = 1".to_owned()])).join(" AND ")
    }

    fn table(&self, label: &str) -> &Table {
        self.tables.iter().find(|it| it.label == label).unwrap()
    }

    fn engine(&self) -> Engine {
        self.application.engine
    }
}

/// Where a connection is in a query.
struct Path<'a> {
    start: String,
    field: &'a str,
    arguments: String,
}

impl<'a> Path<'a> {
    fn root(field: &'a str, arguments: &str) -> Self {
        Self { start: String::new(), field, arguments: arguments.to_owned() }
    }
}

fn selection(fields: &[&Field]) -> String {
    Vec::from_iter(["id"].into_iter().chain(fields.iter().map(|it| it.name.as_str()))).join(" ")
}

/// `None` if one of the values is null.
fn arguments(fields: &[&Field], row: &Value) -> Option<String> {
    let argument = |it: &&Field| {
        (!row[&it.name].is_null()).then(|| format!("{}: {} ", it.name, row[&it.name]))
    };
    fields.iter().map(argument).collect()
}

fn shown(nodes: &[Value], fields: &[&Field]) -> Vec<Row> {
    nodes
        .iter()
        .map(|node| fields.iter().map(|it| values::of_json(it, &node[&it.name])).collect())
        .collect()
}

/// Names the first difference, since the whole may be long.
#[track_caller]
fn same(served: &[Row], expected: &[Row], what: &str) {
    for at in 0..served.len().max(expected.len()) {
        assert_eq!(served.get(at), expected.get(at), "row {at} of {what}, served and in SQL");
    }
}
