//! Services whose pages change their ways, count oddly or shift while they are read.

use super::{THREE, fails, page, rows, scripted, table};
use crate::server::{Server, answer, ok};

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
