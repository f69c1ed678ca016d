//! The card of suggestions, and the settings that overrule a shape.

use eframe::egui::{Key, Modifiers};

use super::Window;

#[test]
fn a_suggestion_is_one_click_and_one_undo() {
    let mut window = Window::detected(r#"[{"n":1,"to":[{"a":"2.50"}],"x":null}]"#);
    window.shows("Suggestions (3)").shows("A second item on a later night will not fit");
    window.click("Fold it into its parent: to").shows("to_a of in is a number or date in quotes");
    window.click("Remove it: in").shows("Suggestions (1)");
    assert_eq!(window.tables(), "in:\n_id,n,to_a\n1,1,2.50\n");
    window.press_with(Modifiers::COMMAND, Key::Z).press_with(Modifiers::COMMAND, Key::Z);
    window.shows("Suggestions (3)").click("Hide suggestions");
    assert!(!window.has("is always empty"));
}

#[test]
fn a_tree_gets_another_way_and_parallel_lists_are_let_go() {
    let mut window = Window::detected(r#"[{"n":1,"kids":[{"n":2,"kids":[]}],"more":[]}]"#);
    window
        .command("rename or edit transaction")
        .fill("Recurs through", "kids[]\nmore[]")
        .click("OK");
    window.saves(r#"recurs: ["kids[]", "more[]"]"#);

    let mut window = Window::detected(r#"{"d":{"a":["x","y","z"],"b":[1,2,3]}}"#);
    window.saves("parallel: true").command("rename or edit transaction");
    window.click("Lists read by [#index] must be as long as its own").click("OK").saves("[#index]");
    assert!(!window.saved().contains("parallel"));
}
