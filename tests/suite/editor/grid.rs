//! The field grid.

use eframe::egui::{Key, Modifiers};

use super::Window;
use crate::support::Folder;

const SAMPLE: &str = r#"{"on":"mon","shops":[{"no":1,"site":{"town":"Hull","zip":"1"},"open":"n/a"},{"no":2,"site":{"town":"York","zip":"2"},"open":"3"}]}"#;

fn window() -> Window {
    let folder = Folder::with(SAMPLE);
    folder.run("detect in.json --entry shops -o p.ron").ok();
    Window::on(folder, Some("p.ron"))
}

fn header(window: &mut Window) -> String {
    window.tables().lines().nth(1).unwrap().to_owned()
}

#[test]
fn the_whole_grid_works_by_keyboard() {
    let mut window = window();
    window.click("Name of no").press(Key::ArrowDown).press(Key::F2).write("Town").press(Key::Enter);
    window
        .press(Key::ArrowUp)
        .press_with(Modifiers::ALT, Key::ArrowUp)
        .press(Key::End)
        .press(Key::Delete);
    window
        .press(Key::ArrowRight)
        .press(Key::ArrowRight)
        .press(Key::Enter)
        .press(Key::ArrowDown)
        .press(Key::ArrowDown)
        .press(Key::Enter);
    window.press(Key::ArrowRight).press(Key::ArrowRight).press(Key::Space);
    assert_eq!(header(&mut window), "Town,no,site_zip");
    let project = window.saved();
    assert!(
        project.contains("\"site/zip\", type: Integer, key: true")
            && project.contains("\"shops/open\""),
        "{project}"
    );
}

#[test]
fn many_fields_change_at_once_and_everything_can_be_undone() {
    let mut window = window();
    let before = window.saved();
    window
        .click("Field site_town")
        .click_with("Field site_zip", Modifiers::SHIFT)
        .command("prefix")
        .write("s")
        .click("Rename");
    window.click("Set type").click("Json").drag("Field stown", "Field no");
    assert_eq!(header(&mut window), "stown,szip,no,open");
    window.click("Field no").click_with("Field stown", Modifiers::COMMAND).click("Delete");
    assert_eq!(window.tables(), "shops:\nszip,open\n\"\"\"1\"\"\",n/a\n\"\"\"2\"\"\",3\n");
    for _ in 0..4 {
        window.press_with(Modifiers::COMMAND, Key::Z);
    }
    assert_eq!(window.saved(), before);
    window.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z).saves("stown");
}

#[test]
fn filtering_and_sorting_change_only_the_view() {
    let mut window = window();
    window
        .click("Sort by Field name")
        .click("Name of no")
        .press(Key::ArrowDown)
        .write("second")
        .press(Key::Enter);
    window.fill("Filter fields", "zip").shows("Field site_zip").lacks("Field site_town");
    assert_eq!(header(&mut window), "no,site_town,site_zip,second");
}

#[test]
fn paths_complete_and_wrong_ones_are_marked() {
    let mut window = window();
    window
        .edit("Path of site_town", "site/twon")
        .shows("Not in the sample")
        .click("Use site/town")
        .shows("site_town in row 2: York");
    window
        .edit("Path of no", "no[0]")
        .shows("Positions count from 1")
        .edit("Name of open", "NO")
        .shows("has this name");
    window.click("Field open").click("Add field").write("zi").press(Key::Tab).press(Key::Enter);
    window
        .click("Add field")
        .write("site.town")
        .press(Key::Enter)
        .click("Add field")
        .write("$.on")
        .press(Key::Enter);
    assert!(window.tables().starts_with(
        "shops:\nno,site_town,site_zip,open,site_zip_2,site_town_2,on\n1,Hull,1,n/a,1,Hull,mon\n"
    ));
}

#[test]
fn toggling_relative_rewrites_the_path() {
    let mut window = window();
    let before = window.saved();
    window.click("Relative of site_zip");
    window.saves(r#"path: "shops[]/site/zip", type: Text, relative: false"#);
    assert_eq!(window.click("Relative of site_zip").saved(), before);
}

#[test]
fn a_misfit_shows_in_the_problems_and_details_mend_it() {
    let mut window = window();
    window
        .click("Type of open")
        .click("Integer")
        .shows("1 value does not fit")
        .click("Field no")
        .click("Problems");
    let problem = window
        .labels()
        .into_iter()
        .find(|label| label.starts_with("Problem in shops › open: \"n/a\" does not fit"))
        .unwrap();
    window
        .click(&problem)
        .press_with(Modifiers::COMMAND, Key::I)
        .shows("Details of open")
        .shows("2 values")
        .shows("text: 2");
    window
        .click("Add to Texts that mean NULL")
        .fill("Texts that mean NULL 1", "n/a")
        .click("OK")
        .shows("No problems.");
    assert!(window.tables().ends_with("1,Hull,1,\n2,York,2,3\n"));
}

#[test]
fn saving_takes_what_is_being_typed() {
    window().click("Name of no").write("Number").saves("Number");
}

#[test]
fn an_outer_items_field_comes_back_when_relative_is_ticked_again() {
    let folder = Folder::mapped(
        r#"{"shops":[{"town":"Oslo","tills":[{"n":1}]},{"town":"Bodø","tills":[{"n":2}]}]}"#,
        r##"(name: "t", path: "/shops[]/tills[]", fields: [(name: "town", path: "#via(1)/town")])"##,
        "on_new_field: Ignore",
    );
    let mut window = Window::on(folder, Some("p.ron"));
    window.click("Relative of town").shows("same value on every row");
    assert_eq!(window.click("Relative of town").tables(), "t:\ntown\nOslo\nBodø\n");
}

#[test]
fn a_decimal_can_be_made_exact_and_stays_so_through_other_edits() {
    const TICK: &str = "Exact: SQLite keeps it as text, not as a number";
    let mut window = Window::detected(r#"[{"fee":1.50,"tax":0.25,"town":"Hull"}]"#);
    window.click("Field town").press_with(Modifiers::COMMAND, Key::I).shows("Details of town");
    assert!(!window.has(TICK));
    window.click("Cancel").click("Field fee").press_with(Modifiers::COMMAND, Key::I);
    window.click(TICK).click("OK").saves("exact: true");

    window.edit("Name of fee", "due").edit("Path of due", "tax");
    window.click("Type of due").click("Decimal");
    window.click("Field due").press_with(Modifiers::COMMAND, Key::I).click("Trim white space");
    window.click("Type").click("Text").click("Type").click("Decimal").click("OK");
    window.saves("exact: true");

    window.click("Field due").press_with(Modifiers::COMMAND, Key::I);
    window.click(TICK).click("OK");
    assert!(!window.saved().contains("exact"));
}

#[test]
fn a_new_field_keeps_its_settings_when_it_gets_a_path() {
    let mut window = Window::detected(r#"[{"fee":1.50}]"#);
    window.click("Field fee").press_with(Modifiers::COMMAND, Key::N).write("due").press(Key::Enter);
    window.press(Key::Escape).click("Field due").press_with(Modifiers::COMMAND, Key::I);
    window.fill("Note", "In euros").click("Trim white space").click("OK");
    let saved = window.edit("Path of due", "fee").saved();
    assert_eq!(saved.matches("type: Decimal").count(), 2, "{saved}");
    assert!(saved.contains("In euros") && saved.contains("trim: true"), "{saved}");
}

#[test]
fn the_selection_stays_on_its_field_when_an_undo_moves_it() {
    let mut window = window();
    window.click("Name of no").press_with(Modifiers::ALT, Key::ArrowDown);
    assert_eq!(header(&mut window), "site_town,no,site_zip,open");
    window.press_with(Modifiers::COMMAND, Key::Z).press(Key::Delete);
    assert_eq!(header(&mut window), "site_town,site_zip,open");
}

#[test]
fn the_column_of_names_is_dragged_wider() {
    let mut window = window();
    let before = window.node("Name of no").rect().width();
    window.drag("Width of Field name", "Sort by Type");
    assert!(window.node("Name of no").rect().width() > before + 100.0);
}
