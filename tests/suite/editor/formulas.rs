//! Formulas, conditions, hidden fields and lookups in the editor.

use eframe::egui::{Key, Modifiers};

use super::Window;

const STOCK: &str = r#"[{"price":2.50,"qty":4,"home":{"port":"Oslo"}},
    {"price":10.00,"qty":0,"home":{"port":"Cork"}},{"price":1.25,"qty":2,"home":{"port":"Oslo"}}]"#;

#[test]
fn a_formula_is_completed_checked_and_shown_while_it_is_typed() {
    let mut window = Window::detected(STOCK);
    window
        .click("Add formula")
        .write("pri")
        .press(Key::Tab)
        .write(" * qyt")
        .shows("did you mean “qty”");
    window.fill("Formula", "price / qty").shows("divides by zero");
    window.fill("Formula", "price * qty").shows("0.00").fill("Name", "worth").click("OK");
    window.saves(r#"(name: "worth", formula: "price * qty", type: Decimal)"#);
    window.edit("Name of qty", "in stock").saves(r#"formula: "price * \"in stock\"""#);
    window.click("Name of price").command("hide or show fields");
    assert_eq!(
        window.tables(),
        "in:\nin stock,home_port,worth\n4,Oslo,10.00\n0,Cork,0.00\n2,Oslo,2.50\n"
    );
    window.click("Name of price").command("delete fields").shows("which reads “price”; hide that");
    window.press(Key::Escape).command("delete fields").shows("which reads “price”");
}

#[test]
fn conditions_are_added_changed_and_removed_one_by_one() {
    let mut window = Window::detected(STOCK);
    window.click("Add condition").write("qty = 0 OR qty = 4").shows("True for 2 of 3 rows");
    window.press(Key::Enter).shows("1 row left out");
    window
        .click("Add condition")
        .write("price < 5")
        .shows("True for 1 of 2 rows")
        .press(Key::Enter);
    window.saves(r#"where: "(qty = 0 OR qty = 4) AND price < 5""#).shows("2 rows left out");
    window.click("Remove (qty = 0 OR qty = 4)").click("Condition price < 5");
    window.fill("Formula", "price < 2").press(Key::Enter);
    window.command("rename or edit transaction").fill("Name", "cheap").press(Key::Enter);
    window.click("Run").shows("Filtered");
    assert_eq!(window.tables(), "cheap:\nprice,qty,home_port\n1.25,2,Oslo\n");
}

#[test]
fn a_formula_that_is_typed_as_a_path_is_offered_as_one() {
    let mut window = Window::detected(STOCK);
    window.press_with(Modifiers::COMMAND, Key::N).write("price*1.2").press(Key::Enter);
    window.click("Use as a formula").fill("Name", "gross").click("OK");
    window.saves(r#"(name: "gross", formula: "price*1.2", type: Decimal)"#);
    window.press_with(Modifiers::COMMAND, Key::N).write("home.port").press(Key::Enter);
    window.saves(r#"(name: "home_port_2", path: "home/port""#);
    window.edit("Path of home_port_2", "=upper(home_port)").shows("OSLO").click("OK");
    window.saves(r#"formula: "upper(home_port)""#);
}

#[test]
fn tab_stays_in_the_grid_where_nothing_is_suggested() {
    let mut window = Window::detected(STOCK);
    window.press_with(Modifiers::COMMAND, Key::N).write("nowhere").press(Key::Tab);
    window.press(Key::ArrowLeft).press(Key::ArrowLeft).write("kept").press(Key::Enter);
    window.saves(r#"(name: "kept", path: "nowhere""#);
}

#[test]
fn a_lookup_is_set_up_in_the_settings() {
    let mut window = Window::detected(STOCK);
    window
        .command("lookups")
        .click("Add a lookup")
        .fill("Lookup name", "ports")
        .reach("Add to Codes");
    window.fill("Codes 1 name", "Oslo").fill("Codes 1 value", "NOOSL");
    window.reach("A missing code").click("Stays as it is").click("OK");
    window
        .click("Add formula")
        .write("lookup('ports', home_port)")
        .shows("NOOSL")
        .press(Key::Enter);
    window
        .command("lookups")
        .fill("Lookup name", "UN's")
        .click("OK")
        .saves("lookup('UN''s', home_port)");
    assert!(window.tables().ends_with("Cork,Cork\n1.25,2,Oslo,NOOSL\n"));
}

#[test]
fn a_transaction_that_is_moved_keeps_what_its_formulas_read() {
    let json = r#"[{"no":"A","l":[{"q":1},{"q":2}]}]"#;
    let mut window = Window::detected(json);
    window.click("Transaction l").click("Add formula").write("\"in\".no || q").press(Key::Enter);
    window.command("hide or show transaction").command("hide or show transaction");
    window.drag("Transaction l", "Transaction tree");
    let tables = window.tables();
    assert!(tables.contains("A1\n") && !window.saved().contains("children"), "{tables}");
}
