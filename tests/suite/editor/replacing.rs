//! Nothing that is on the disk is replaced without a question.

use eframe::egui::Key;

use super::Window;
use crate::support::Folder;

const SAMPLE: &str = r#"[{"town":"Hull"}]"#;

#[test]
fn saving_onto_another_project_asks_and_enter_declines() {
    let mut window = Window::detected(SAMPLE);
    window.folder.write("theirs.ron", "their work");
    window.save_as("theirs").shows("Replace theirs.ron?").press(Key::Enter).click("Cancel");
    assert_eq!(window.folder.read("theirs.ron"), "their work");
    window.save_as("theirs.ron").click("Replace");
    assert!(window.folder.read("theirs.ron").contains("town"));
}

#[test]
fn saving_as_its_own_file_asks_what_saving_would() {
    let mut window = Window::detected(SAMPLE);
    window.edit("Name of town", "City").save_as("p.ron");
    window.folder.replace("p.ron", "City", "Theirs");
    window.save_as("p.ron").shows("Overwrite the newer file?");
    assert!(window.folder.read("p.ron").contains("Theirs"));
}

#[test]
fn a_first_run_asks_before_it_replaces_a_file() {
    let mut window = Window::detected(SAMPLE);
    window.folder.write("mine.csv", "my own");
    window.click("Output settings").fill("Target", "mine.csv").click("OK");
    window.click("Run").shows("Replace mine.csv?").press(Key::Enter);
    assert_eq!(window.folder.read("mine.csv"), "my own");
    window.click("Run").click("Replace");
    assert_eq!(window.folder.read("mine.csv"), "town\nHull\n");
    window.edit("Name of town", "City").click("Run");
    assert_eq!(window.folder.read("mine.csv"), "City\nHull\n");
}

#[test]
fn a_first_run_asks_about_a_workbook_a_folder_and_a_database() {
    for (output, file) in [
        (r#"to: "book.xlsx""#, "book.xlsx"),
        (r#"to: "out""#, "in.csv"),
        (r#"to: "shops.db", mode: Replace"#, "shops.db"),
    ] {
        let folder = Folder::detected(SAMPLE);
        folder.replace("p.ron", r#"to: "out""#, output).run("run p.ron").ok();
        let mut window = Window::on(folder, Some("p.ron"));
        window.click("Run").shows(&format!("{file}?")).click("Replace").shows("Done");
    }
}

#[test]
fn a_run_that_replaces_only_what_this_window_wrote_does_not_ask() {
    let mut window = Window::detected(SAMPLE);
    window.folder.write("out/unrelated.csv", "stays");
    window.click("Run").edit("Name of town", "City").click("Run");
    assert_eq!(window.folder.read("out/in.csv"), "City\nHull\n");
}

#[test]
fn a_target_is_named_after_the_source() {
    let folder = Folder::new();
    folder.write("shops.json", SAMPLE);
    let mut window = Window::on(folder, Some("shops.json"));
    assert_eq!(window.click("Run").folder.read("shops-tables/shops.csv"), "town\nHull\n");
    window.click("Output settings").click("Write to").click("Excel workbook").click("OK");
    assert!(window.click("Run").folder.path("shops.xlsx").is_file());
}

#[test]
fn a_refusal_that_offers_adoption_has_a_button_for_one_run() {
    let folder = Folder::detected(r#"[{"town":"Hull","port":"Goole"}]"#);
    folder.replace("p.ron", r#"to: "out""#, r#"to: "shops.db", mode: Append"#);
    folder.run("run p.ron").ok();
    let mut window = Window::on(folder, Some("p.ron"));
    window.edit("Name of town", "city").click("Run").shows("--adopt").shows("Adopt and run");
    // The refusal was of the project as it stood, and says nothing about an edited one.
    assert!(!window.edit("Name of city", "place").has("Adopt and run"));
    window.click("Run").click("Adopt and run").shows("Done");
    assert!(!window.saved().contains("adopt"));
    window.click("Run").shows("Done");
    window.edit("Name of port", "harbour").click("Run").shows("Adopt and run");

    window.edit("Name of harbour", "port").folder.write("in.json", "[{");
    assert!(!window.click("Run").shows("The run failed").has("Adopt and run"));
}
