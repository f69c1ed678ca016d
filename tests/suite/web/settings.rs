//! Placeholders in a source's settings, and proxies.

use super::{page, project, rows, run};
use crate::server::{Server, ok};
use crate::support::Ran;

#[test]
fn every_setting_of_a_request_and_its_login_is_expanded() {
    let issuer = Server::new(|_| ok(r#"{"access_token":"token"}"#));
    let server = Server::new(|_| ok(page(0, "")));
    let settings = format!(
        r#"method: "{{verb}}", query: [("of[{{firm}}]", "1")], headers: [("X-{{verb}}", "{{firm}}")],
        auth: OAuth2(token_url: "{}/{{firm}}", client_id: "{{verb}}", client_secret: "{{none}}",
            scope: "${{SECRET}} {{firm}}", in_body: true)"#,
        issuer.url
    );
    run(&project(&server, &settings), "--var verb=put --var 'firm=a/{verb}'").ok();
    let (login, request) = (&issuer.requests()[0], &server.requests()[0]);
    assert_eq!(login.target, "/a%2F%7Bverb%7D");
    assert_eq!(
        login.body,
        "grant_type=client_credentials&scope=s3cr%26t+a%2F%7Bverb%7D&client_id=put&client_secret=%7Bnone%7D"
    );
    assert_eq!((&request.method[..], request.header("x-put")), ("PUT", Some("a/{verb}")));
    assert_eq!(request.parameter("of[a/{verb}]").as_deref(), Some("1"));
}

#[test]
fn a_socks_proxy_is_used() {
    let origin = Server::new(|_| ok(page(0, "")));
    let proxy = Server::with_socks(|_| ok(page(1, "")));
    assert_eq!(rows(&origin, &format!("proxy: {:?}", proxy.url)), "n\n1\n");
    let folder = project(&origin, "");
    let through = |proxy: &str| {
        let mut command = folder.command("run p.ron --to -");
        command.env("ALL_PROXY", proxy).env_remove("NO_PROXY").env_remove("no_proxy");
        Ran::from(command.output().unwrap())
    };
    assert_eq!(through(&proxy.url).ok().out, "n\n1\n");
    through(&proxy.url.replace("socks5", "socks6")).exits(1).says("ALL_PROXY");
    assert!(origin.requests().is_empty());
}
