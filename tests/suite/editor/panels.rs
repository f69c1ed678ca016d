//! The tree, the sample, the preview, the entry point and the run.

use eframe::egui::{Event, Key};

use super::Window;
use crate::support::Folder;

const SAMPLE: &str = r#"{"on":"mon","shops":[{"no":1,"tills":[{"t":"a","sales":[5,6,7]}]},{"no":2,"tills":[]}],"vans":[{"v":1}]}"#;

#[test]
fn transactions_are_added_renamed_and_deleted() {
    let mut window = Window::detected(SAMPLE);
    window.click("Transaction tills").press(Key::Delete);
    assert!(window.saved().contains("\"shops/tills\"") && !window.has("Transaction sales"));
    window
        .click("Add transaction")
        .write("til")
        .press(Key::Tab)
        .press(Key::Enter)
        .shows("Transaction sales");
    window
        .click("Transaction vans")
        .press(Key::F2)
        .fill("Name", "SHOPS")
        .click("OK")
        .shows("has this name")
        .fill("Name", "fleet")
        .fill("Path", "vans[v=1]")
        .click("OK");
    let tables = window.tables();
    assert!(
        tables.contains("fleet:\n_document,v\n1,1\n")
            && tables.contains("tills:\n_id,_parent_id,_index,t\n1,1,1,a\n"),
        "{tables}"
    );
}

#[test]
fn dragging_elsewhere_moves_a_transaction_or_says_why_not() {
    let mut window = Window::detected(SAMPLE);
    window
        .drag("Transaction sales", "Transaction vans")
        .shows("are not inside those of `vans`")
        .click("OK");
    assert!(
        window
            .drag("Transaction sales", "Transaction shops")
            .saved()
            .contains("path: \"tills[]/sales[]\"")
    );
    assert!(window.tables().contains("sales:\n_parent_id,_index,value\n1,1,5\n"));
}

#[test]
fn the_entry_point_is_picked_or_typed() {
    let mut window = Window::detected(SAMPLE);
    assert_eq!(
        window
            .click("Entry point")
            .shows("Entry point /shops[], 2 records")
            .click("Entry point /vans[], 1 records")
            .tables(),
        "vans:\nv\n1\n"
    );
    window.click("Entry point").fill("Typed entry point", "$.shops[*].tills").press(Key::Enter);
    assert!(window.saved().contains("path: \"/shops[]/tills[]\""));
}

#[test]
fn one_click_in_the_sample_maps_a_value_or_an_array() {
    let folder = Folder::mapped(
        SAMPLE,
        r#"(name: "shops", path: "/shops", fields: [(name: "n", path: "no")])"#,
        r#"ignore: ["vans"]"#,
    );
    let mut window = Window::on(folder, Some("p.ron"));
    window
        .click("Add as a field /on")
        .click("Add as a transaction /shops[1]/tills")
        .click("Transaction shops");
    assert!(window.tables().contains("shops:\n_id,n,on\n1,1,mon\n2,2,mon\ntills:"));
    assert!(
        !window
            .click("Next record")
            .shows("Sample /shops[2]/no")
            .fill("Search the record", "mon")
            .shows("Sample /on")
            .has("Sample /vans")
    );
    window
        .fill("Search the record", "van")
        .click("Sample /vans")
        .click("Use as the entry point /vans");
    assert!(window.saved().contains("path: \"/vans[]\""));
}

#[test]
fn a_value_a_field_and_a_column_select_one_another() {
    let mut window = Window::detected(SAMPLE);
    window
        .click("Sample /on")
        .click("Delete")
        .click("Transaction shops")
        .click("Column no")
        .click("Delete");
    assert!(window.saved().contains(r#"ignore: ["on", "shops/no"]"#));
    window.click("Transaction tills").click("Field t").shows("Sample /shops[1]/tills[1]/t");
}

#[test]
fn the_preview_opens_parents_and_copies_cells() {
    let mut window = Window::detected(SAMPLE);
    window.click("Open row 1 of shops").click("Open row 1 of tills").shows("value in row 1: 5");
    assert_eq!(window.click("t in row 1: a").event(Event::Copy).clipboard, "a");
}

#[test]
fn a_run_shows_its_audit_or_its_error_and_gives_its_command() {
    let mut window = Window::detected(SAMPLE);
    assert!(
        window
            .click("Run")
            .shows("Processed")
            .shows("Show output")
            .folder
            .tables()
            .contains("vans:")
    );
    let file = window.folder.path("p.ron");
    assert_eq!(
        shlex::split(&window.click("Copy command").clipboard).unwrap(),
        ["rowsmith", "run", file.to_str().unwrap()]
    );
    window.folder.write("in.json", "{");
    window.click("Run").shows("the target is as it was").shows("cut off");
}

#[test]
fn themes_and_zoom() {
    let mut window = Window::detected(SAMPLE);
    assert!(!window.command("light theme").harness.ctx.global_style().visuals.dark_mode);
    assert!(
        window.click("View menu").click("Dark theme").harness.ctx.global_style().visuals.dark_mode
    );
    assert!(window.command("zoom in").harness.ctx.zoom_factor() > 1.0);
}
