//! Makes up filtered, ordered and grouped connections, and compares each with SQL.

use heck::ToShoutySnakeCase;
use rand::{RngExt, rngs::ChaCha8Rng, seq::IndexedRandom};
use sea_orm::{ConnectionTrait, Statement};
use serde_json::Value;

use super::{
    Field, Oracle, Path, Row, Table,
    filters::{Filters, Way},
    same, selection, shown, values,
};

/// One connection with its arguments. The same is asked again after each write, so that a stale answer would show.
pub struct Query<'a> {
    table: &'a Table,
    /// The way to it, if it is not a field of the root.
    start: String,
    field: &'a str,
    arguments: String,
    /// What follows `FROM`, over the alias `t`.
    source: String,
    order: String,
    grouped: &'a Field,
    measured: &'a Field,
}

impl<'a> Oracle<'a> {
    pub async fn make_up_queries(
        &'a self,
        count: usize,
        random: &mut ChaCha8Rng,
    ) -> Vec<Query<'a>> {
        let mut filters = Filters { oracle: self, rows: Default::default() };
        for table in &self.tables {
            let query = format!(
                "{{ it: {}(first: 12) {{ nodes {{ {} }} }} }}",
                table.list,
                selection(&table.queryable())
            );
            let rows = self.ask(&query).await["it"]["nodes"].as_array().unwrap().clone();
            filters.rows.insert(&table.label, rows);
        }
        (0..count).map(|_| self.make_up_query(&filters, random)).collect()
    }

    fn make_up_query(&'a self, filters: &Filters, random: &mut ChaCha8Rng) -> Query<'a> {
        let mut table = self.tables.choose(random).unwrap();
        let (mut start, mut field, mut within) =
            (String::new(), table.list.as_str(), "1 = 1".to_owned());
        let (ways, rows) = (self.ways_to_many(table), &filters.rows[table.label.as_str()]);
        if let (Some(Way { name, target, joins }), Some(row), true) =
            (ways.choose(random), rows.choose(random), random.random())
        {
            let is_it = table.key().into_iter().map(|it| {
                format!(
                    "{} = {}",
                    self.column("p", &it.column),
                    filters.literal(it, &row[&it.name])
                )
            });
            within = format!(
                "EXISTS (SELECT 1 FROM {} p WHERE {} AND {})",
                table.sql,
                Vec::from_iter(is_it).join(" AND "),
                joins("p", "t")
            );
            start = format!("node(id: {}) {{ ... on {} {{", row["id"], table.type_name);
            (table, field) = (target, name);
        }

        let ((filter, sql), queryable) = (filters.any(table, "t", 3, random), table.queryable());
        let (mut names, mut terms, mut direction) = (Vec::new(), Vec::new(), "ASC");
        for _ in 0..random.random_range(0..=3) {
            let field = *queryable.choose(random).unwrap();
            direction = ["ASC", "DESC"].choose(random).unwrap();
            names.push(format!("{}_{direction}", field.name.to_shouty_snake_case()));
            terms.push(self.terms("t", &[field], direction));
        }
        terms.push(self.terms("t", &table.key(), direction));
        let order = names
            .split_first()
            .map(|(first, rest)| format!("orderBy: {first}, thenBy: [{}]", rest.join(", ")));
        let is_measurable = |it: &&&Field| {
            ["Int", "BigInt", "Decimal", "Float", "Date", "DateTime", "LocalDateTime"]
                .contains(&&*it.scalar)
        };
        let measurable = Vec::from_iter(queryable.iter().filter(is_measurable));
        let grouped = *queryable.choose(random).unwrap();
        Query {
            arguments: format!("where: {filter} {}", order.unwrap_or_default()),
            source: format!("{} t WHERE {within} AND {sql}", table.sql),
            order: terms.join(", "),
            measured: measurable.choose(random).map_or(grouped, |it| it),
            table,
            start,
            field,
            grouped,
        }
    }

    /// Pages through each both ways, and checks its figures. Returns how many members there are in all.
    pub async fn compare_queries(&self, queries: &[Query<'_>]) -> usize {
        let mut members = 0;
        for query in queries {
            let (key, what) = (query.table.key(), query.document());
            let expected = self
                .select(&[("t", &key)], &format!("{} ORDER BY {}", query.source, query.order))
                .await;
            let data = self.ask(&what).await;
            let Some(page) = data.get("node").unwrap_or(&data).get("page") else {
                assert!(expected.is_empty(), "{what} has lost its parent");
                continue;
            };
            let path = Path {
                start: query.start.clone(),
                field: query.field,
                arguments: query.arguments.clone(),
            };
            for is_backward in [false, true] {
                same(
                    &shown(&self.page_through(&path, &selection(&key), is_backward).await, &key),
                    &expected,
                    &what,
                );
            }
            self.compare_figures(query, std::slice::from_ref(&page["aggregate"]), None).await;
            self.compare_figures(query, page["groups"].as_array().unwrap(), Some(query.grouped))
                .await;
            self.compare_middle(&path, &key, &expected).await;
            members += expected.len();
        }
        members
    }

    /// Between two cursors, with some skipped.
    async fn compare_middle(
        &self,
        Path { start, field, arguments }: &Path<'_>,
        key: &[&Field],
        expected: &[Row],
    ) {
        let page = async |paging: &str, wanted: &str| {
            let end = "}".repeat(start.matches('{').count());
            let data = self
                .ask(&format!(
                    "{{ {start} page: {field}({paging} {arguments}) {{ {wanted} }} {end} }}"
                ))
                .await;
            data.get("node").unwrap_or(&data)["page"].clone()
        };
        if expected.len() < 7 {
            return;
        }
        let ends =
            &page("first: 6, skip: 1", "pageInfo { startCursor endCursor }").await["pageInfo"];
        let between = format!("after: {}, before: {}", ends["startCursor"], ends["endCursor"]);
        for (size, members) in [("first", &expected[3..6]), ("last", &expected[2..5])] {
            let wanted = format!(
                "pageInfo {{ hasNextPage hasPreviousPage }} nodes {{ {} }}",
                selection(key)
            );
            let found = page(&format!("{size}: 9, skip: 1, {between}"), &wanted).await;
            same(
                &shown(found["nodes"].as_array().unwrap(), key),
                members,
                &format!("{size} of {field}({arguments})"),
            );
            assert_eq!(
                found["pageInfo"],
                serde_json::json!({ "hasNextPage": true, "hasPreviousPage": true })
            );
        }
    }

    /// SQL only sorts the values into their groups. The figures are worked out here.
    async fn compare_figures(&self, query: &Query<'_>, served: &[Value], by: Option<&Field>) {
        let (field, what, db) = (query.measured, query.document(), &self.application.db);
        let text = |it: &Field| values::as_text(self.engine(), it, &self.column("t", &it.column));
        let (rank, key) = by.map_or(("0".to_owned(), text(field)), |it| {
            (format!("DENSE_RANK() OVER (ORDER BY {})", self.terms("t", &[it], "")), text(it))
        });
        let sql = format!(
            "SELECT CAST({rank} AS {}) AS place, {key} AS group_key, {} AS measured FROM {} ORDER BY 1, {}",
            self.application.spelling(["BIGINT", "BIGINT", "SIGNED"]),
            text(field),
            query.source,
            self.terms("t", &[field], "")
        );
        let rows = db
            .query_all_raw(Statement::from_string(db.get_database_backend(), &sql))
            .await
            .expect(&sql);
        let rows = Vec::from_iter(rows.iter().map(|it| {
            it.try_get_many_by_index::<(i64, Option<String>, Option<String>)>().unwrap()
        }));
        let groups = match by {
            Some(_) => Vec::from_iter(rows.chunk_by(|one, other| one.0 == other.0)),
            None => vec![&rows[..]],
        };

        assert_eq!(served.len(), groups.len(), "groups of {what}");
        for (served, rows) in served.iter().zip(groups) {
            assert_eq!(served["count"], rows.len(), "{what}");
            if let Some(by) = by {
                // A collation may put several spellings in one group.
                let mut keys =
                    rows.iter().map(|(_, key, _)| key.as_ref().map(|it| values::of_sql(by, it)));
                assert!(
                    keys.any(|it| it == values::of_json(by, &served["key"][&by.name])),
                    "{served} of {what}"
                );
            }
            let found = Vec::from_iter(rows.iter().filter_map(|(.., value)| value.as_deref()));
            for (name, extreme) in [("min", found.first()), ("max", found.last())]
                .into_iter()
                .filter(|_| query.has_extremes())
            {
                assert_eq!(
                    values::of_json(field, &served[name][&field.name]),
                    extreme.map(|it| values::of_sql(field, it)),
                    "{name} of {what}"
                );
            }
            if query.has_sums() {
                compare_sums(field, served, &found, &what);
            }
        }
    }
}

fn compare_sums(field: &Field, served: &Value, values: &[&str], what: &str) {
    let [sum, average] = ["sum", "avg"].map(|it| {
        Some(served[it][&field.name].to_string().replace('"', "")).filter(|it| it != "null")
    });
    let (Some(sum), Some(average)) = (sum, average) else {
        return assert!(values.is_empty(), "{served} of {what}");
    };
    if field.scalar.ends_with("Int") {
        assert_eq!(
            sum,
            values.iter().map(|it| it.parse::<i128>().unwrap()).sum::<i128>().to_string(),
            "{what}"
        );
    }
    let numbers = || values.iter().map(|it| it.parse::<f64>().unwrap());
    let (expected, rounding) =
        (numbers().sum::<f64>(), 1e-12 * numbers().map(f64::abs).sum::<f64>());
    for total in
        [sum.parse::<f64>().unwrap(), average.parse::<f64>().unwrap() * values.len() as f64]
    {
        assert!((total - expected).abs() <= rounding, "{served} is not {expected}, of {what}");
    }
}

impl Query<'_> {
    /// It asks for a first page and all the figures.
    pub fn document(&self) -> String {
        let Self { start, field, arguments, grouped, measured, .. } = self;
        let functions = [
            ("min", self.has_extremes()),
            ("max", self.has_extremes()),
            ("sum", self.has_sums()),
            ("avg", self.has_sums()),
        ];
        let figures = String::from_iter(
            functions
                .iter()
                .filter(|it| it.1)
                .map(|(it, _)| format!(" {it} {{ {} }}", measured.name)),
        );
        let groups = format!(
            "groups(by: {}) {{ key {{ {} }} count {figures} }}",
            grouped.name.to_shouty_snake_case(),
            grouped.name
        );
        let end = "}".repeat(start.matches('{').count());
        format!(
            "{{ {start} page: {field}({arguments}) {{ totalCount nodes {{ id }} aggregate {{ count {figures} }} {groups} }} {end} }}"
        )
    }

    fn has_sums(&self) -> bool {
        ["Int", "BigInt", "Decimal", "Float"].contains(&&*self.measured.scalar)
    }

    fn has_extremes(&self) -> bool {
        self.has_sums() || self.measured.scalar.contains("Date")
    }
}
