//! Sums lose no digit.

use freshet_testkit::{Engine, on_every_database};
use serde_json::json;

use crate::tables::{Application, ask, settle};

on_every_database!(sums_and_averages_have_every_digit);

async fn sums_and_averages_have_every_digit(engine: Engine) {
    let script = "CREATE TABLE sale (id INT PRIMARY KEY, units BIGINT, price DECIMAL(8, 2), sold DATE);
        INSERT INTO sale VALUES (1, 9223372036854775807, 100.11, '2024-02-29'), (2, 9223372036854775806, -100.01, NULL),
            (3, NULL, 0.22, '1969-12-31')";
    let application = Application::with(engine, script).await;
    let server = application.site.serve(&[]).await;
    let figures = "count sum { units price } avg { units price rowId } min { sold } last: max { sold } max { units }";

    let data = ask(
        &server,
        &format!("{{ all: sales(first: 1) {{ aggregate {{ {figures} }} }} none: sales(where: {{ rowId: {{ _eq: 9 }} }}) {{
            aggregate {{ count sum {{ units }} avg {{ price }} }} groups(by: [SOLD]) {{ count }} }} }}"),
    )
    .await;

    let all = json!({
        "count": 3,
        "sum": { "units": "18446744073709551613", "price": "0.32" },
        "avg": { "units": "9223372036854775806.5", "price": "0.1066666666666666666667", "rowId": "2" },
        "min": { "sold": "1969-12-31" },
        "last": { "sold": "2024-02-29" },
        "max": { "units": "9223372036854775807" },
    });
    let none = json!({ "aggregate": { "count": 0, "sum": { "units": null }, "avg": { "price": null } }, "groups": [] });
    assert_eq!(data, json!({ "all": { "aggregate": all }, "none": none }));
}

#[tokio::test]
async fn a_sum_shows_a_change_of_nothing_but_zeros() {
    let script =
        "CREATE TABLE sale (id INT PRIMARY KEY, price NUMERIC); INSERT INTO sale VALUES (1, 1.5)";
    let application = Application::with(Engine::Postgres, script).await;
    let server = application.serve_cached(&[]).await;
    let sum = async || {
        ask(&server, "{ sales { aggregate { sum { price } } } }").await["sales"]["aggregate"]["sum"]
            ["price"]
            .take()
    };
    assert_eq!(sum().await, "1.5");

    application.write("UPDATE sale SET price = 1.50").await;
    settle(&server).await;

    assert_eq!(sum().await, "1.50");
}
