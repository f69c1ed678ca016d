//! Runs each example on the manual's page of functions.

use crate::support::Folder;

const PAGE: &str = include_str!("../../../docs/functions.md");

#[test]
fn every_example_gives_what_the_page_says() {
    let order = PAGE.split("file=order.json\n").nth(1).unwrap().split("```").next().unwrap();
    let mut examples = Vec::new();
    for line in PAGE.lines().filter(|line| line.starts_with("| `")) {
        let (formula, rest) = line[3..].split_once("` | ").unwrap();
        let result = rest.strip_prefix('`').map(|rest| rest.split('`').next().unwrap());
        examples.push((formula.replace("\\|", "|"), result));
    }
    let formulas = examples.iter().enumerate();
    let formulas: Vec<_> = formulas
        .map(|(number, (text, _))| format!("(name: \"f{number}\", formula: {text:?}, type: Text)"))
        .collect();
    let orders = format!(
        r#"(name: "orders", fields: [(name: "name", path: "name"), (name: "note", path: "note"),
            (name: "price", path: "price", type: Decimal), (name: "day", path: "day", type: Date),
            (name: "at", path: "at", type: Timestamp), {}],
        children: [(name: "lines", path: "lines[]", hidden: true,
            fields: [(name: "sku", path: "sku"), (name: "qty", path: "qty", type: Integer)])])"#,
        formulas.join(",\n")
    );
    let lookups = r#"lookups: [(name: "countries", codes: {"NO": "Norway"})]"#;
    let row =
        Folder::mapped(order, &orders, lookups).run("run p.ron --to - --format jsonl").ok().out;
    let row: serde_json::Value = serde_json::from_str(&row).unwrap();
    let mut wrong = Vec::new();
    for (number, (formula, expected)) in examples.iter().enumerate() {
        let found = row[format!("f{number}")].as_str();
        if found != *expected {
            wrong.push(format!("{formula} gives {found:?}"));
        }
    }
    assert!(examples.len() > 100 && wrong.is_empty(), "{wrong:#?}");
}
