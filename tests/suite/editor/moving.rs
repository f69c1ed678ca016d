//! Saving a project in another place.

use eframe::egui::{Event, Key, Modifiers};

use super::Window;
use crate::support::Folder;

#[test]
fn an_example_takes_its_data_along() {
    let mut window = Window::on(Folder::new(), None);
    window.click("Orders").press_with(Modifiers::COMMAND, Key::S);
    let hidden = window.folder.path("home");
    assert!(!window.has(hidden.to_str().unwrap()), "the editor's own folder is suggested");
    window.click("Cancel").save_as("work/shop.ron");
    std::fs::remove_dir_all(hidden).unwrap();
    window.folder.run("run work/shop.ron").ok();
    assert!(window.folder.read("work/orders-tables/orders.csv").contains("orderId"));
}

#[test]
fn pasted_data_and_its_target_go_along_and_replace_nothing() {
    let mut window = Window::on(Folder::new(), None);
    window.folder.write("work/pasted.json", "another sample");
    window.event(Event::Paste(r#"[{"a":1}]"#.into()));
    window.click("Output settings").fill("Target", "result.csv").click("OK");
    window.edit("Name of a", "b").save_as("work/p.ron");
    std::fs::remove_dir_all(window.folder.path("home")).unwrap();
    assert_eq!(window.click("Run").folder.read("work/result.csv"), "b\n1\n");
    window.press_with(Modifiers::COMMAND, Key::Z).click("Run");
    assert_eq!(window.folder.read("work/result.csv"), "a\n1\n");
    assert_eq!(window.folder.read("work/pasted.json"), "another sample");
}

#[test]
fn undo_and_redo_leave_the_project_where_it_was_saved() {
    let mut window = Window::on(Folder::with(r#"[{"a":1}]"#), Some("in.json"));
    window.edit("Name of a", "b").edit("Name of b", "c").press_with(Modifiers::COMMAND, Key::Z);
    let saved = window.save_as("work/p.ron").folder.read("work/p.ron");
    for (key, name) in [(Key::Y, "c"), (Key::Z, "b"), (Key::Z, "a")] {
        window.press_with(Modifiers::COMMAND, key).press_with(Modifiers::COMMAND, Key::S);
        let expected = saved.replace(r#"name: "b""#, &format!(r#"name: "{name}""#));
        assert_eq!(window.folder.read("work/p.ron"), expected);
    }
}
