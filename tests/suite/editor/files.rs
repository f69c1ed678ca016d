//! Starting, saving, closing and recovering.

use std::path::{Path, PathBuf};

use eframe::egui::{Event, Key, Modifiers};

use super::Window;
use crate::support::Folder;

const SAMPLE: &str = r#"{"shops":[{"town":"Hull","staff":"12"}]}"#;

#[test]
fn from_a_typed_path_to_a_saved_project_that_runs_as_previewed() {
    let mut window = Window::on(Folder::with(SAMPLE), None);
    let (sample, project) = (window.folder.path("in.json"), window.folder.path("p"));
    window.fill("Path or URL", sample.to_str().unwrap()).press(Key::Enter);
    window
        .edit("Name of town", "City")
        .click("Type of staff")
        .click("Integer")
        .shows("City in row 1: Hull");
    window
        .press_with(Modifiers::COMMAND, Key::S)
        .fill("Path", project.to_str().unwrap())
        .press(Key::Enter);
    assert!(
        window.folder.read("p.ron").contains(r#"File(paths: ["in.json"])"#)
            && window.folder.read("p.ron").contains("type: Integer, pinned: true")
    );
    window.folder.run("run p.ron").ok();
    assert_eq!(window.folder.read("in-tables/shops.csv"), "City,staff\nHull,12\n");
    window.press_with(Modifiers::COMMAND, Key::W).click("p.ron").shows("Field City");
}

#[test]
fn examples_pasted_json_and_dropped_files_open() {
    #[derive(Debug)]
    struct Dropped(PathBuf);
    impl eframe::egui::DroppedFile for Dropped {
        fn path(&self) -> &Path {
            &self.0
        }
        fn bytes(&self) -> Result<Vec<u8>, String> {
            std::fs::read(&self.0).map_err(|error| error.to_string())
        }
    }
    let mut window = Window::on(Folder::with(SAMPLE), None);
    for example in ["Orders", "Sensor readings", "Catalogue", "Exchange rates"] {
        window.click(example).shows("Up to date").click("Run").shows("Done").command("close");
    }
    window.event(Event::Paste("[{\"pasted\":1}]".into())).shows("pasted in row 1: 1");
    window.command("paste").write("{\"typed\":2}").click("Detect").shows("typed in row 1: 2");
    let dropped = std::sync::Arc::new(Dropped(window.folder.path("in.json")));
    window.harness.input_mut().dropped_files.push(dropped);
    window.settle().shows("town in row 1: Hull");
}

#[test]
fn a_broken_sample_or_project_explains_itself() {
    let mut window = Window::on(Folder::with("[1,]"), Some("in.json"));
    window.shows("trailing comma").shows("line 1, column 3");
    window.folder.write("in.json", "[1]").write("bad.ron", "Project(version: 1, transactoins: [])");
    let bad = window.folder.path("bad.ron");
    window.click("Try again").shows("value in row 1: 1");
    window
        .press_with(Modifiers::COMMAND, Key::L)
        .write(bad.to_str().unwrap())
        .press(Key::Enter)
        .shows("Did you mean “transactions”?");
}

#[test]
fn closing_asks_about_unsaved_work() {
    let mut window = Window::detected(SAMPLE);
    window
        .edit("Name of town", "City")
        .press_with(Modifiers::COMMAND, Key::W)
        .click("Cancel")
        .shows("Field City");
    window.press_with(Modifiers::COMMAND, Key::W).click("Save").shows("Examples");
    assert!(
        window.folder.read("p.ron").contains("City")
            && window.folder.names("home/unsaved").is_empty()
    );
}

#[test]
fn work_is_recovered_after_a_crash() {
    let mut window = Window::detected(SAMPLE);
    window.edit("Name of town", "City").settle();
    let Window { folder, harness, .. } = window;
    drop(harness);
    let mut window = Window::on(folder, None);
    assert!(window.click("Recover").shows("unsaved changes").saved().contains("City"));
    assert!(window.folder.names("home/unsaved").is_empty());
}

#[test]
fn a_change_on_disk_and_comments_are_not_overwritten_unasked() {
    let mut window = Window::detected(SAMPLE);
    window.folder.replace("p.ron", "name: \"town\"", "/* theirs */ name: \"Theirs\"");
    assert!(window.settle().shows("has changed on disk").saved().contains("Theirs"));
    window.shows("Overwrite the newer file?").click("Cancel").click("Reload").shows("Field Theirs");
    assert!(window.saved().contains("/* theirs */"));
    assert!(
        !window.shows("saving drops them").click("Save anyway").folder.read("p.ron").contains("/*")
    );
}
