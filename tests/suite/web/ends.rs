//! The many ways in which pages end.

use super::{THREE, fails, page, project, records, rows, run, scripted, table};
use crate::server::{Server, answer, ok};

/// Links on from every page. `page` gives the further parameters of the link, and the body.
fn endless(page: fn(usize) -> (&'static str, String)) -> Server {
    Server::new(move |it| {
        let (parameters, body) = page(it.number_in("p"));
        let link = format!("Link: <?p={}>; rel=\"next\"{parameters}", it.number_in("p") + 1);
        answer(200, &[&link], body)
    })
}

#[test]
fn empty_pages_are_followed_until_the_end_is_marked() {
    let with_gap = endless(|number| match number {
        0 => ("", page(0, "")),
        1..60 | 61..120 => ("", page(9, "")),
        60 => ("; results=\"true\"", page(1, "")),
        _ => ("; results=\"false\"", page(2, "")),
    });
    assert_eq!(rows(&with_gap, ""), THREE);
    let stream =
        endless(|number| ("", page(number, &format!(",\"end_of_stream\":{}", number > 3))));
    assert_eq!((rows(&stream, ""), stream.requests().len()), (THREE.to_owned(), 5));
    assert_eq!(rows(&endless(|number| ("", page(number, ",\"total\":3"))), ""), THREE);
    let unmarked = endless(|number| ("", page(number, "")));
    fails(&unmarked, "").says("100 pages in a row");
    assert_eq!(unmarked.requests().len(), 103);
}

#[test]
fn a_refusal_ends_counted_pages_only_with_a_reason() {
    let refusing = |status: u16, count: usize, beside: &'static str| {
        Server::new(move |it| match 2 * it.number_in("p") + it.number_in("o") {
            from if from >= count => answer(status, &[], "no such page"),
            from => ok(format!(r#"{{"data":[{}]{beside}}}"#, records(from..(from + 2).min(count)))),
        })
    };
    for start in [r#"paging: Page(parameter: "p", first: 0"#, r#"paging: Offset(parameter: "o""#] {
        let paging = format!("{start})");
        assert_eq!(rows(&refusing(404, 5, ""), &paging), table(0..5));
        assert_eq!(rows(&refusing(400, 4, r#","total":4"#), &paging), table(0..4));
        assert_eq!(rows(&refusing(400, 1, r#","limit":2"#), &paging), table(0..1));
        assert_eq!(rows(&refusing(404, 4, ""), &format!("{start}, end_status: 404)")), table(0..4));
        assert_eq!(rows(&refusing(404, 2, r#","next":null"#), &paging), table(0..2));
        fails(&refusing(404, 4, ""), &paging).says("`end_status: 404`");
        fails(&refusing(404, 4, r#","total":2"#), &paging).says("404");
        fails(&refusing(400, 5, r#","total":9"#), &paging).says("400");
        fails(&refusing(403, 5, ""), &paging).says("403");
        fails(&refusing(404, 0, ""), &format!("{start}, end_status: 404)")).says("404");
    }
    let linked = Server::new(|it| match it.number {
        0 => ok(format!(r#"{{"data":[{}],"next":"/2"}}"#, records(0..2))),
        1 => ok(page(2, r#","next":"/3""#)),
        _ => answer(404, &[], ""),
    });
    fails(&linked, "").says("404");
}

#[test]
fn a_cursor_may_stay_on_the_last_page() {
    let with = |number: usize, cursor: &str| page(number, &format!(",\"c\":\"{cursor}\""));
    let paging = r#"paging: Cursor(path: "c", parameter: "c")"#;
    for pages in [
        [(0, "a"), (1, "b"), (2, "b"), (2, "b")],
        [(0, "a"), (1, "b"), (2, "c"), (2, "c")],
        [(0, "a"), (1, "b"), (2, "c"), (9, "c")],
        [(0, "a"), (1, "a"), (2, "a"), (9, "a")],
    ] {
        let pages = pages.map(|(number, cursor)| with(number, cursor));
        assert_eq!(
            rows(&scripted(&pages.each_ref().map(|it| &it[..])), paging),
            THREE,
            "{pages:?}"
        );
    }
    fails(&scripted(&[&with(0, "a")]), paging).says("repeats");
    fails(&scripted(&[&with(0, "a"), &with(1, "b"), &with(2, "a")]), paging).says("repeats");
    let stuck = page(1, r#","c":"a","has_more":true"#);
    fails(&scripted(&[&with(0, "a"), &stuck]), paging).says("repeats");
}

#[test]
fn a_cursor_in_a_json_body_starts_as_null_and_may_be_an_object() {
    let connection = |number: usize, more: bool| {
        let info = format!(r#"{{"endCursor":"c\"{number}","hasNextPage":{more}}}"#);
        format!(
            r#"{{"data":{{"port":{{"id":1,"ships":{{"nodes":[{{"n":{number}}}],"pageInfo":{info}}}}}}}}}"#
        )
    };
    for placeholder in ["{after}", "\"{after}\""] {
        let server = scripted(&[&connection(0, true), &connection(1, false)]);
        let body =
            format!(r#"{{"query":"{{ port {{ id }} }}","variables":{{"after":{placeholder}}}}}"#);
        let paging = r#"Cursor(path: "data/port/ships/pageInfo/endCursor", parameter: "after")"#;
        let folder = project(&server, &format!("body: {body:?}, paging: {paging}"));
        folder.replace("p.ron", "\"/data\"", "\"/data/port/ships/nodes\"");
        assert_eq!(run(&folder, "--to -").ok().out, table(0..2));
        let bodies: Vec<_> = server.requests().into_iter().map(|it| it.body).collect();
        assert_eq!(bodies, ["null", r#""c\"0""#].map(|cursor| body.replace(placeholder, cursor)));
    }
    let server = scripted(&[&page(0, r#","key":{"id":"a"}"#), &page(1, "")]);
    let settings = r#"body: "{\"from\":{from}}", paging: Cursor(path: "key", parameter: "from")"#;
    assert_eq!(rows(&server, settings), table(0..2));
    assert_eq!(server.requests()[1].body, r#"{"from":{"id":"a"}}"#);
}

#[test]
fn a_total_may_stand_in_a_header() {
    for header in ["X-Total-Count: 3", "X-WP-TotalPages: 3"] {
        let server = Server::new(move |it| match it.number_in("page") {
            number @ 1..=3 => answer(200, &[header], page(number - 1, "")),
            _ => answer(400, &[], "no such page"),
        });
        assert_eq!(rows(&server, r#"paging: Page(parameter: "page", first: 1)"#), THREE);
        assert_eq!(rows(&server, r#"query: [("page", "1")]"#), THREE);
    }
}

#[test]
fn a_link_that_stays_on_the_last_record_does_not_double_it() {
    let with = |range| format!(r#"{{"data":[{}],"next_page":"/things?since=2"}}"#, records(range));
    assert_eq!(rows(&scripted(&[&with(0..3), &with(2..3)]), ""), THREE);
}

#[test]
fn a_pair_without_its_list_is_an_empty_page() {
    let server = Server::new(|it| match it.number_in("page").max(1) {
        number @ 1..=3 => {
            ok(format!(r#"[{{"page":{number},"pages":3}},[{{"n":{}}}]]"#, number - 1))
        }
        number => ok(format!(r#"[{{"page":{number},"pages":3}},null]"#)),
    });
    let folder = project(&server, r#"paging: Page(parameter: "page", first: 1)"#);
    assert_eq!(run(folder.replace("p.ron", "\"/data\"", "\"/[2][]\""), "--to -").ok().out, THREE);
}

#[test]
fn a_service_that_links_on_from_every_page_may_have_no_records() {
    assert_eq!(rows(&endless(|_| ("", page(9, ",\"total\":0"))), ""), table(0..0));
}
