//! A secret is masked wherever its run shows it, and means nothing to another run.

use rowsmith::{Control, Project};

use crate::server::{Server, answer, ok};
use crate::support::Folder;

const TOKEN: &str = "harbour-light";

/// Runs in this process, and gives the table or the error.
fn run(source: &str) -> String {
    let folder = Folder::new();
    let project = format!(
        r##"Project(version: 1, source: Http({source}), output: (to: "out.csv"),
            on_new_field: Ignore,
            transactions: [(name: "t", fields: [(name: "from", path: "#source")])])"##
    );
    let project = Project::load(folder.write("p.ron", project).path("p.ron")).unwrap();
    match project.run(&Control::default()) {
        Ok(_) => folder.read("out.csv"),
        Err(error) => error.to_string(),
    }
}

fn with_token(server: &Server) -> String {
    format!(r#"url: "{}/{TOKEN}", auth: Bearer(token: "{TOKEN}")"#, server.url)
}

#[test]
fn two_runs_in_one_process_do_not_see_each_others_secrets() {
    let server = Server::new(|_| ok(r#"[{"n":1}]"#));
    let url = &server.url;
    assert_eq!(run(&with_token(&server)), format!("from\n{url}/***\n"));
    assert_eq!(run(&format!(r#"url: "{url}/{TOKEN}""#)), format!("from\n{url}/{TOKEN}\n"));
}

#[test]
fn no_error_has_a_secret_or_the_start_of_one() {
    // A message quotes 400 characters of an answer.
    let cut_in_token = format!("{}{TOKEN}", "x".repeat(390));
    let refusing = Server::new(move |_| answer(400, &[], &cut_in_token));
    let circling = Server::new(|_| answer(302, &[&format!("Location: /{TOKEN}")], ""));
    for (server, words) in [(refusing, "answered 400"), (circling, "redirects more than")] {
        let error = run(&with_token(&server));
        assert!(error.contains(words) && !error.contains(&TOKEN[..5]), "{error}");
    }
}
