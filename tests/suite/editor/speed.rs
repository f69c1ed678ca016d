//! Measures the editor. `tests/bench/run editor FILE` runs this in a release build; it has no limits
//! to pass, only figures to print.

use std::time::{Duration, Instant};

use eframe::egui::Key;

use super::Window;
use crate::support::Folder;

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

#[test]
#[ignore = "a benchmark"]
fn editor_benchmark() {
    let word = |number: usize| {
        number.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>()
    };
    let record = |count, value: &dyn Fn(usize) -> String| {
        format!(
            "{{\"first\":1,{}}}\n",
            (1..count)
                .map(|at| format!("\"{}\":{}", word(at), value(at)))
                .collect::<Vec<_>>()
                .join(",")
        )
    };
    let wide = record(5000, &|at| if at % 2 == 0 { at.to_string() } else { "\"text\"".to_owned() })
        .repeat(200);
    for (name, json) in [
        ("5,000 fields", wide),
        ("500 transactions", record(500, &|_| "[{\"x\":1,\"y\":\"z\"}]".to_owned()).repeat(200)),
    ] {
        let mut window = Window::detected(&json);
        let frame = median((0..50).map(|_| timed(|| window.step())).collect());
        let edits = (0..9).map(|number| {
            let path = ["#index", "#source"][number % 2];
            window.click("Type of first").click("Text").click("Path of first").write(path);
            window.harness.key_press(Key::Enter);
            let shown = if number % 2 == 0 { "first in row 1: 1" } else { "first in row 1: /" };
            let mut checking = Duration::ZERO;
            let whole = timed(|| {
                let mut is_shown = false;
                while !is_shown {
                    window.step();
                    checking += timed(|| is_shown = window.has(shown));
                }
            });
            window.settle().click("Field first");
            whole - checking
        });
        println!(
            "{name}: a frame {frame:.1} ms, an edit to the preview {:.0} ms",
            median(edits.collect())
        );
    }
    let Some(large) = std::env::var_os("ROWSMITH_LARGE_SAMPLE") else { return };
    let mut window = Window::on(Folder::new(), None);
    window.fill("Path or URL", large.to_str().unwrap()).harness.key_press(Key::Enter);
    let shown = timed(|| {
        while !window.has(" in row 1: ") {
            window.step();
        }
    });
    let read = shown + timed(|| _ = window.settle());
    println!(
        "{}: tree and preview after {:.2} s, all read after {:.1} s",
        large.display(),
        shown.as_secs_f64(),
        read.as_secs_f64()
    );
}
