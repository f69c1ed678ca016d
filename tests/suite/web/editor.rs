//! Paging in the editor's sample, and its settings in the form.

use super::{page, project};
use crate::editor::Window;
use crate::server::{Server, ok};

#[test]
fn the_sample_follows_the_paging_that_the_answers_show() {
    let server = Server::new(|it| {
        let number = it.number_in("pageToken");
        ok(format!(r#"{{"data":[{{"n":{number}}}],"nextPageToken":"{}"}}"#, number + 1))
    });
    let mut window = Window::on(project(&server, ""), Some("p.ron"));
    window.click("Load a sample").shows("n in row 3: 2");
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn the_form_offers_and_keeps_every_setting_of_paging() {
    let server = Server::new(|it| ok(page(it.number_in("p") - 7, "")));
    let settings = r#"paging: Page(parameter: "p", first: 7), partial_lists: ["lines"]"#;
    let mut window = Window::on(project(&server, settings), Some("p.ron"));
    window
        .click("Source settings")
        .fill("Status past the end", "404")
        .reach("The stated total is not exact")
        .reach("Failures, partial lists and origins")
        .reach("Failures are told")
        .click("At a path")
        .fill("Failures at", "head/fault")
        .reach("Pages may overlap")
        .reach("Add to Trusted origins")
        .fill("Trusted origins 1", &server.url)
        .click("OK");
    let saved = window.saved();
    for setting in [
        "first: 7",
        "end_status: 404",
        "inexact_total: true",
        "pages_may_overlap: true",
        r#"partial_lists: ["lines"]"#,
        r#"At(path: "head/fault")"#,
        &format!("trusted_origins: [{:?}]", server.url),
    ] {
        assert!(saved.contains(setting), "no {setting} in {saved}");
    }
}
