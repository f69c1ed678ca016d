//! The preview has the rows and the problems of a run to the project's own target.

use eframe::egui::{Key, Modifiers};

use super::Window;
use crate::support::Folder;

/// The second price has more places than Parquet's decimals get by default.
const PRICES: &str = r#"[{"price":1.5},{"price":0.1234567890123456},{"price":3}]"#;

fn on_prices(settings: &str) -> Window {
    let folder = Folder::with(PRICES);
    let project = format!(
        r##"Project(version: 1, source: File(paths: ["in.json"]), {settings},
            transactions: [(name: "t", fields: [
                (name: "id", path: "#id", type: Integer),
                (name: "price", path: "price", type: Decimal)])])"##
    );
    folder.write("p.ron", project);
    Window::on(folder, Some("p.ron"))
}

#[test]
fn a_value_that_the_target_cannot_hold_is_marked_and_listed() {
    let mut window = on_prices(r#"output: (to: "out.parquet")"#);
    window.shows("1 value does not fit").command("show problems").shows("“digits”");
    window.click("Run").shows("The run failed").shows("“digits”");
}

#[test]
fn another_format_or_target_takes_a_new_dry_run() {
    let mut window = on_prices(r#"output: (to: "out")"#);
    assert!(!window.command("show problems").has("“digits”"));
    window.click("Output settings").click("Format").click("Parquet").click("OK").shows("“digits”");
    assert!(!window.press_with(Modifiers::COMMAND, Key::Z).has("“digits”"));
    window.click("Output settings").fill("Target", "out.arrow").click("OK").shows("“digits”");
}

#[test]
fn a_rejected_record_has_no_row_and_no_id() {
    let mut window = on_prices(r#"output: (to: "out.parquet"), on_error: Reject"#);
    window.shows("price in row 2: 3").shows("id in row 2: 2");
    assert!(!window.has("in row 3"));
    window.command("show problems").shows("would reject 1 record");
}

#[test]
fn a_new_field_in_a_rejected_record_is_up_for_review() {
    let past_a_cell = "x".repeat(40_000);
    let folder = Folder::detected(format!(r#"[{{"a":"b"}},{{"a":"{past_a_cell}"}}]"#));
    folder.replace(
        "p.ron",
        r#"output: (to: "out")"#,
        r#"output: (to: "a.xlsx"), on_error: Reject"#,
    );
    let mut window = Window::on(folder, Some("p.ron"));
    assert!(!window.shows("Up to date").has("in row 2"));
    window.folder.replace("in.json", r#"x"}"#, r#"x","note":"new"}"#);
    window.command("reload the sample").shows("Review 1 change");
}

#[test]
fn a_target_or_a_table_that_is_wrong_leaves_the_preview() {
    for output in [r#"to: "out.xls""#, r#"to: "out", table: "gone""#] {
        on_prices(&format!("output: ({output})")).shows("price in row 3: 3");
    }
}

#[test]
fn the_preview_has_the_columns_and_tables_that_a_run_adds() {
    let folder = Folder::detected(r#"[{"a":1,"b":2}]"#);
    folder.replace("p.ron", "output:", "on_new_field: Add, output:");
    folder.write("in.json", r#"[{"a":1,"b":2,"note":"new","tags":["x"]}]"#);
    let mut window = Window::on(folder, Some("p.ron"));
    window.shows("note in row 1: new").click("Open row 1 of in").shows("in row 1: x");
    // The run puts an `_id` first, so each field stands one further on than in the project.
    window.click("b in row 1: 2").click("note in row 1: new").command("delete fields");
    assert!(window.shows("a in row 1: 1").has("Field a") && !window.has("Field b"));
    assert!(!window.command("show problems").has("left behind"));
}
