//! Services that ask for patience.

use std::time::{Duration, Instant};

use super::{fails, page, rows, table};
use crate::server::{Server, answer, ok};

#[test]
fn a_rate_limit_is_waited_out_also_under_403() {
    for (status, headers, least_millis) in [
        (429, &["Retry-After: 0.8"][..], 800),
        (403, &["Retry-After: 0.5"], 500),
        (403, &["X-RateLimit-Remaining: 0", "X-RateLimit-Reset: 1"], 1000),
        (429, &[], 1000),
    ] {
        let server =
            Server::new(
                move |it| {
                    if it.number == 0 { answer(status, headers, "") } else { ok(page(0, "")) }
                },
            );
        let started = Instant::now();
        assert_eq!(rows(&server, ""), table(0..1));
        assert!(started.elapsed() >= Duration::from_millis(least_millis), "{headers:?}");
    }
    let forbidden =
        Server::new(|_| answer(403, &["X-RateLimit-Remaining: 9", "X-RateLimit-Reset: 1"], ""));
    fails(&forbidden, "").says("403");
    assert_eq!(forbidden.requests().len(), 1);
}

#[test]
fn a_202_is_polled_and_never_repeats_a_post() {
    let asked = |server: &Server| -> Vec<String> {
        server.requests().iter().map(|it| format!("{} {}", it.method, it.target)).collect()
    };
    let working = || answer(202, &["Retry-After: 0"], page(2, ""));
    let slow = Server::new(move |it| if it.number < 2 { working() } else { ok(page(0, "")) });
    assert_eq!(rows(&slow, ""), table(0..1));

    for status in [202, 303] {
        let export = Server::new(move |it| match it.number {
            0 => answer(status, &["Location: /jobs/1", "Retry-After: 0"], ""),
            1 => working(),
            2 => answer(500, &["Retry-After: 0"], ""),
            _ => ok(page(0, "")),
        });
        assert_eq!(rows(&export, r#"body: "{}""#), table(0..1));
        assert_eq!(asked(&export), ["POST /things", "GET /jobs/1", "GET /jobs/1", "GET /jobs/1"]);
    }

    let nowhere = Server::new(move |_| working());
    fails(&nowhere, r#"body: "{}", retries: 3"#).says("202").says("`Location`");
    assert_eq!(asked(&nowhere), ["POST /things"]);
    fails(&nowhere, "retries: 1").says("202").says("tried 2 times");
}
