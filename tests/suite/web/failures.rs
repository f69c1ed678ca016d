//! Answers that succeed in status only, paging that is set wrongly, and links to other origins.

use super::{THREE, fails, page, project, records, rows, run, scripted, table};
use crate::server::{Server, answer, ok};
use crate::support::Folder;

const FIRST: &str = r#"{"status":"fine","kind":"ships","data":[{"n":0}],"next":"/2"}"#;
const PAGINGS: [&str; 3] = [
    "",
    r#"paging: Page(parameter: "p", first: 1)"#,
    r#"paging: Cursor(path: "next", parameter: "c")"#,
];

#[test]
fn a_later_page_that_tells_of_a_failure_fails_the_run() {
    for later in [
        r#"{"data":[],"errors":[{"message":"out of coal"}]}"#,
        r#"{"data":[{"n":1}],"errors":{"n":"out of coal"}}"#,
        r#"{"data":[],"ok":false,"error":"out of coal"}"#,
        r#"{"data":[],"success":false,"message":"out of coal"}"#,
        r#"{"data":[],"error_message":"out of coal"}"#,
        r#"{"data":[],"status":"INVALID_REQUEST","message":"out of coal"}"#,
        r#"{"data":[],"meta":{"errors":["out of coal"]}}"#,
        r#"{"data":null,"message":"out of coal"}"#,
        r#"{"status":"out of coal"}"#,
        r#"{"data":"out of coal"}"#,
        r#"{"data":{"fault":"out of coal"}}"#,
        "<p>out of coal</p>",
    ] {
        for paging in PAGINGS {
            fails(&scripted(&[FIRST, later]), paging).says("out of coal");
        }
    }
    fails(&scripted(&[r#"{"ok":false,"error":"out of coal","needed":2}"#]), "").says("out of coal");
    let list = scripted(&[r#"[{"n":0}]"#, r#"{"message":"out of coal"}"#]);
    fails(&list, PAGINGS[1]).says("out of coal");
    fails(&scripted(&[r#"{"data":null,"errors":["out of coal"]}"#]), "").says("out of coal");
}

#[test]
fn a_page_with_nothing_to_say_is_empty() {
    for later in [
        r#"{"data":[],"errors":[],"error":null}"#,
        r#"{"data":[],"errors":null,"ok":true,"error":"OK"}"#,
        r#"{"status":"fine","kind":"ships","next":null,"meta":{"page":2}}"#,
        r#"{"data":[],"error":{"code":0,"message":"success"}}"#,
        r#"{"data":[],"error":{"code":"ok","message":"","trace":"a1"}}"#,
        r#"{"data":null}"#,
        "{}",
        "",
    ] {
        for paging in PAGINGS {
            assert_eq!(rows(&scripted(&[FIRST, later]), paging), table(0..1), "{later} {paging}");
        }
    }
}

#[test]
fn the_project_can_say_where_errors_stand() {
    let own = scripted(&[FIRST, r#"{"data":[],"head":{"fault":"out of coal"}}"#]);
    fails(&own, r#"errors: At(path: "head.fault")"#).says("out of coal");
    let data = scripted(&[r#"{"data":[{"n":0}],"errors":["a typo"]}"#]);
    fails(&data, "").says("errors: Off");
    assert_eq!(rows(&data, "errors: Off"), table(0..1));
    assert_eq!(run(&project(&data, ""), "--to - --service-errors off").ok().out, table(0..1));
    let list_of_errors = scripted(&[r#"{"errors":[{"n":0}]}"#]);
    let folder = Folder::new();
    assert_eq!(
        folder.run(&format!("convert {}/errors --to -", list_of_errors.url)).ok().out,
        table(0..1)
    );
}

#[test]
fn a_cursor_that_is_named_wrongly_is_an_error() {
    for (beside, paging, words) in [
        (
            r#""meta":{"resume":"a"}"#,
            r#"Cursor(path: "meta/resmue", parameter: "c")"#,
            "/meta/resume",
        ),
        (r#""set":{"cursor":"a"}"#, r#"Cursor(path: "next", parameter: "c")"#, "/set/cursor"),
        (r#""has_more":true,"c":null"#, r#"Cursor(path: "c", parameter: "c")"#, "/has_more"),
        (r#""links":{"next":"/2"}"#, r#"NextUrl(path: "link/next")"#, "/links/next"),
        (
            r#""next":{"id":4}"#,
            r#"Cursor(path: "next", parameter: "c")"#,
            "neither a text nor a number",
        ),
        (r#""next":{"href":"/2"}"#, r#"NextUrl(path: "next")"#, "neither a text nor a number"),
        (r#""took":1"#, r#"Cursor(path: "data[]/di", parameter: "c")"#, "data[]/"),
    ] {
        let server = scripted(&[&format!(r#"{{"data":[{}],{beside}}}"#, records(0..1))]);
        fails(&server, &format!("paging: {paging}")).says(words);
    }
    let in_header = Server::new(|_| answer(200, &["X-Resume: a"], page(0, "")));
    fails(&in_header, r#"paging: HeaderCursor(header: "X-Resmue", parameter: "c")"#)
        .says("x-resume");
    let only_page = scripted(&[r#"{"data":[{"n":0}],"meta":{"prev_cursor":"a","took":1}}"#]);
    assert_eq!(
        rows(&only_page, r#"paging: Cursor(path: "meta/next", parameter: "c")"#),
        table(0..1)
    );
}

#[test]
fn a_cursor_in_the_records_is_the_last_ones() {
    let after = |skipped: usize| {
        Server::new(move |it| {
            let from = it.parameter("after").map_or(0, |id| id.parse::<usize>().unwrap() + skipped);
            ok(format!(r#"{{"data":[{}]}}"#, records(from..(from + 10).min(25))))
        })
    };
    let paging = r#"paging: Cursor(path: "data[]/id", parameter: "after")"#;
    assert_eq!(rows(&after(1), paging), table(0..25));
    fails(&after(0), paging).says("repeats a record");
}

#[test]
fn an_offset_counts_the_right_records_from_the_right_start() {
    let from_one = Server::new(|it| {
        let from = it.number_in("o").max(1) - 1;
        ok(format!(r#"{{"data":[{}]}}"#, records(from..(from + 2).min(5))))
    });
    fails(&from_one, r#"paging: Offset(parameter: "o")"#).says("`first: 1`");
    assert_eq!(rows(&from_one, r#"paging: Offset(parameter: "o", first: 1)"#), table(0..5));

    // The project reads `other` first, as a detected one does if that is the larger list.
    let with_other = |own: &'static str, other: &'static str, entry: &str| {
        let server = Server::new(move |it| {
            let from = it.number_in("o");
            let (page, others) = (records(from..(from + 2).min(5)), records(10..17));
            ok(format!(r#"{{"{own}":[{page}],"{other}":[{others}]}}"#))
        });
        let folder = project(&server, r#"paging: Offset(parameter: "o")"#);
        let first = format!(
            r#"[(name: "u", path: "{entry}", fields: [(name: "a", path: "a")]), (name: "t""#
        );
        folder.replace("p.ron", r#"[(name: "t""#, &first).replace(
            "p.ron",
            "/data",
            &format!("/{own}"),
        );
        run(&folder, "--to - --table t")
    };
    assert_eq!(with_other("data", "included", "/included[]").ok().out, table(0..5));
    with_other("ships", "ports", "/.").exits(1).says("can count only one");
}

#[test]
fn pages_that_fall_short_of_their_total_are_an_error() {
    let from_zero = Server::new(|it| ok(page(it.number_in("p"), r#","total":3"#)));
    fails(&from_zero, r#"paging: Page(parameter: "p", first: 1)"#)
        .says("after 2 records")
        .says("`first`");
    assert_eq!(rows(&from_zero, r#"paging: Page(parameter: "p", first: 0)"#), THREE);
    assert_eq!(
        rows(&from_zero, r#"paging: Page(parameter: "p", first: 1, inexact_total: true)"#),
        table(1..3)
    );
}

#[test]
fn a_link_to_another_origin_needs_the_projects_word() {
    let other =
        Server::new(|it| ok(page(if it.header("authorization").is_some() { 1 } else { 2 }, "")));
    let home = scripted(&[&page(0, &format!(r#","next":"{}/2""#, other.url))]);
    let auth = r#"auth: Bearer(token: "${SECRET}")"#;
    for credentials in
        [auth, r#"headers: [("X-Shop", "${SECRET}")]"#, r#"query: [("api_key", "k")]"#]
    {
        fails(&home, credentials).says("another origin").says("trusted_origins");
    }
    assert!(other.requests().is_empty());
    assert_eq!(rows(&home, &format!("{auth}, trusted_origins: [{:?}]", other.url)), "n\n0\n1\n");
    assert_eq!(rows(&home, r#"headers: [("Accept-Language", "nb")]"#), "n\n0\n2\n");
}
