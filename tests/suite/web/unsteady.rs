//! Services whose pages change their ways, count oddly or shift while they are read.

use super::{THREE, fails, page, project, records, rows, run, scripted, table};
use crate::server::{Server, answer, ok};
use crate::support::Folder;

#[test]
fn a_link_that_moves_to_another_key_is_followed() {
    let first = page(0, r#","next":"/2""#);
    // The second is what `detect` saves.
    let pagings = ["", r#"paging: NextUrl(path: "/next")"#];
    for paging in pagings {
        for moved in [r#","links":{"next":"/3"}"#, r#","next":null,"links":{"next":"/3"}"#] {
            let server = scripted(&[&first, &page(1, moved), &page(2, "")]);
            assert_eq!(rows(&server, paging), THREE, "{moved} {paging}");
        }
        let into_header = Server::new(|it| match it.number {
            0 => ok(page(0, r#","next":"/2""#)),
            1 => answer(200, &["Link: </3>; rel=next"], page(1, "")),
            _ => ok(page(2, "")),
        });
        assert_eq!(rows(&into_header, paging), THREE);
    }
    let both = page(0, r#","next":"/2","links":{"next":"/2"}"#);
    let server = scripted(&[&both, &page(1, r#","links":{"next":"/3"}"#), &page(2, "")]);
    assert_eq!(rows(&server, ""), THREE);
    let cursors = [r#","next_cursor":"a""#, r#","meta":{"next_cursor":"b"}"#];
    let server = scripted(&[&page(0, cursors[0]), &page(1, cursors[1]), &page(2, "")]);
    assert_eq!(rows(&server, ""), THREE);
    assert_eq!(server.requests()[2].parameter("cursor").as_deref(), Some("b"));

    let to_token = || scripted(&[&first, &page(1, r#","next_token":"b7""#)]);
    fails(&to_token(), "").says("`/next_token`").says("`paging`");
    assert_eq!(rows(&to_token(), pagings[1]), table(0..2));
}

#[test]
fn a_last_page_may_echo_its_cursor_or_keep_a_key_that_every_page_has() {
    for (first, last) in [
        (r#","next_cursor":"b7""#, r#","cursor":"b7""#),
        (r#","next":"/2","next_offset":1"#, r#","next_offset":2"#),
        (r#","next":"/2","links":{"next":"/2"}"#, r#","next":null,"links":{"next":"/3"}"#),
    ] {
        let server = scripted(&[&page(0, first), &page(1, last)]);
        assert_eq!((rows(&server, ""), server.requests().len()), (table(0..2), 2), "{last}");
    }
}

#[test]
fn an_answer_that_is_not_done_needs_a_way_on() {
    for beside in [r#","totalSize":3,"done":false"#, r#","done":false"#] {
        let only = scripted(&[&page(0, beside)]);
        fails(&only, "").says("`/done`").says("`paging`");
        assert_eq!(rows(&only, "paging: Off"), table(0..1));
        assert_eq!(rows(&only, r#"paging: NextUrl(path: "next")"#), table(0..1));
        let first = page(0, &format!(r#"{beside},"nextRecordsUrl":"/2""#));
        fails(&scripted(&[&first, &page(1, beside)]), "").says("`/done`").says("`paging`");
    }
    let query = scripted(&[r#"{"totalSize":3,"done":false,"records":[{"n":0}]}"#]);
    let folder = project(&query, r#"paging: NextUrl(path: "/nextRecordsUrl")"#);
    run(folder.replace("p.ron", "/data", "/records"), "").exits(1).says("`/done`");
    let inner =
        scripted(&[r#"{"data":[{"n":0,"calls":{"totalSize":2,"done":false,"records":[1]}}]}"#]);
    fails(&inner, "").says("`calls`").says("partial_lists");

    let finished_job = scripted(&[&page(0, r#","done":true,"next":"/2""#), &page(1, "")]);
    assert_eq!(rows(&finished_job, ""), table(0..2));
    for json in [
        r#"{"done":false,"items":[{"n":0}]}"#,
        r#"{"title":"Chores","done":false,"entries":[{"n":0}]}"#,
        r#"{"data":[{"n":0,"list":{"done":false,"steps":[1]}}]}"#,
    ] {
        Folder::new().run(&format!("convert {} --to out", scripted(&[json]).url)).ok();
    }
}

/// `count` records in numbered pages of `size`, and `past_end` after them.
fn numbered(count: usize, size: usize, total: usize, past_end: Vec<u8>) -> Server {
    Server::new(move |it| {
        let number = it.number_in("page").max(1);
        let from = (number - 1) * size;
        if from >= count {
            return past_end.clone();
        }
        let data = records(from..(from + size).min(count));
        ok(format!(r#"{{"data":[{data}],"page":{number},"per_page":{size},"total":{total}}}"#))
    })
}

#[test]
fn a_total_may_count_pages() {
    for (count, size) in [(5, 2), (6, 2), (25, 10), (4, 2), (8, 2), (17, 3)] {
        let pages = usize::div_ceil(count, size);
        let server = numbered(count, size, pages, answer(500, &[], ""));
        assert_eq!(rows(&server, ""), table(0..count), "{count} in pages of {size}");
        assert_eq!(server.requests().len(), pages);
    }
}

#[test]
fn a_short_or_empty_page_does_not_end_a_total_of_pages() {
    let pages = [0..6, 6..11, 11..11, 11..13].map(records);
    let server = Server::new(move |it| {
        let number = it.number_in("page").max(1);
        ok(format!(r#"{{"data":[{}],"page":{number},"total":4}}"#, pages[number - 1]))
    });
    assert_eq!(rows(&server, ""), table(0..13));
}

#[test]
fn a_total_of_pages_that_equals_the_records_so_far_ends_nothing() {
    let page = |number: usize| {
        let data = records(number * 2 - 2..number * 2);
        format!(r#"{{"data":[{data}],"page":{number},"total":2}}"#)
    };
    let (first, second, failure) = (page(1), page(2), r#"{"errors":["over quota"]}"#);
    assert_eq!(rows(&scripted(&[&first, &second]), ""), table(0..4));
    assert_eq!(rows(&scripted(&[&first, failure, &first, &second]), ""), table(0..4));
    fails(&scripted(&[&first, failure]), "").says("over quota");
}

#[test]
fn a_total_that_counts_records_holds_whatever_comes_past_a_full_last_page() {
    for past_end in [
        ok(r#"{"data":[]}"#),
        ok(r#"{"error":"no such page"}"#),
        answer(404, &[], ""),
        answer(422, &[], ""),
    ] {
        for count in [2, 4] {
            assert_eq!(rows(&numbered(count, 2, count, past_end.clone()), ""), table(0..count));
        }
    }
    let last_again = ok(format!(r#"{{"data":[{}]}}"#, records(2..4)));
    assert_eq!(rows(&numbered(4, 2, 4, last_again), ""), table(0..4));
}

#[test]
fn equal_records_without_ids_may_meet_at_the_edge_of_a_page() {
    let counting_from = |first: usize, values: &'static [u8]| {
        Server::new(move |it| {
            let from = it.number_in("offset").max(first) - first;
            let data = values.iter().skip(from).take(2).map(|n| format!(r#"{{"n":{n}}}"#));
            let data = data.collect::<Vec<_>>().join(",");
            ok(format!(r#"{{"data":[{data}],"total":{}}}"#, values.len()))
        })
    };
    for settings in [r#"paging: Offset(parameter: "offset")"#, r#"query: [("offset", "0")]"#] {
        assert_eq!(rows(&counting_from(0, &[1, 2, 2, 3, 3]), settings), "n\n1\n2\n2\n3\n3\n");
        fails(&counting_from(1, &[1, 2, 3, 4, 5]), settings).says("repeats a record");
    }
}

#[test]
fn a_link_may_stay_on_the_only_record() {
    for link in ["/things?since=0", "/things"] {
        let with = |range, beside: &str| {
            scripted(&[&format!(r#"{{"data":[{}],"next":"{link}"{beside}}}"#, records(range))])
        };
        assert_eq!(rows(&with(0..1, ""), ""), table(0..1));
        assert_eq!(rows(&with(0..1, ""), r#"paging: NextUrl(path: "next")"#), table(0..1));
        for beside in [r#","total":2"#, r#","has_more":true"#, r#","limit":1"#] {
            fails(&with(0..1, beside), "").says("repeats");
        }
        fails(&with(0..2, ""), "").says("repeats");
    }
}

#[test]
fn a_record_on_two_neighbouring_pages_is_an_error_unless_that_is_allowed() {
    let shifting = |beside: &'static str, headers: &'static [&'static str]| {
        Server::new(move |it| match it.number {
            0 => answer(200, headers, format!(r#"{{"data":[{}]{beside}}}"#, records(0..2))),
            1 => ok(format!(r#"{{"data":[{}]}}"#, records(1..3))),
            _ => ok(r#"{"data":[]}"#),
        })
    };
    for (beside, headers, paging) in [
        (r#","next":"/2""#, &[][..], r#"NextUrl(path: "/next")"#),
        (r#","page":1,"pages":2"#, &[], r#"Page(parameter: "page", first: 1)"#),
        (r#","next_cursor":"a""#, &[], r#"Cursor(path: "/next_cursor", parameter: "cursor")"#),
        (r#","offset":0,"total":4"#, &[], r#"Offset(parameter: "offset", first: 0)"#),
        ("", &["Link: </2>; rel=next"], "Auto"),
    ] {
        for paging in ["Auto", paging] {
            let (setting, allowed) = (format!("paging: {paging}"), "pages_may_overlap: true");
            fails(&shifting(beside, headers), &setting).says("repeats a record").says(allowed);
            let taken = rows(&shifting(beside, headers), &format!("{setting}, {allowed}"));
            assert_eq!(taken, "n\n0\n1\n1\n2\n");
        }
    }
    let with = |first: &str, last: &str| {
        scripted(&[
            &format!(r#"{{"data":[{first}],"next":"/2"}}"#),
            &format!(r#"{{"data":[{last}]}}"#),
        ])
    };
    fails(&with(&records(1..3), &records(0..2)), "").says("repeats a record");
    // An id that comes twice on one page names something other than the record.
    let readings = with(r#"{"id":1,"n":0},{"id":1,"n":1}"#, r#"{"id":1,"n":1},{"id":2,"n":2}"#);
    assert_eq!(rows(&readings, ""), "n\n0\n1\n1\n2\n");
    assert_eq!(rows(&with(r#"{"n":0},{"n":1}"#, r#"{"n":1}"#), ""), "n\n0\n1\n1\n");
}
