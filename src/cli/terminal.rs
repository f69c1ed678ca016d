//! Everything that goes to standard error: progress, summaries and errors.

use std::io::{IsTerminal, Write, stderr};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use comfy_table::{CellAlignment, Table, presets};
use indicatif::{ProgressBar, ProgressStyle};

use crate::base::control::Control;
use crate::base::error::Error;

pub struct Terminal {
    pub control: Control,
    pub quiet: bool,
}

impl Terminal {
    pub fn new(control: Control, quiet: bool) -> Terminal {
        let cancelled = control.clone();
        // Without a handler the process just ends, and the next run clears what it leaves.
        let _ = ctrlc::set_handler(move || {
            cancelled.cancel();
            if cancelled.is_committing() {
                // Stopping now would leave input that the next run loads again.
                return say(
                    "Too late to cancel: the output is being committed, so the run will finish.",
                );
            }
            // A read that never returns must not keep the process alive.
            std::thread::sleep(Duration::from_secs(3));
            say("error: cancelled");
            std::process::exit(1);
        });
        Terminal { control, quiet }
    }

    /// Does `work`, with a progress bar if it takes a while and someone is watching.
    pub fn showing<T>(&self, doing: &'static str, work: impl FnOnce(&Control) -> T) -> T {
        if self.quiet || !stderr().is_terminal() {
            return work(&self.control);
        }
        let (working, ended) = channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let bar = ProgressBar::no_length().with_message(doing);
                while ended.recv_timeout(Duration::from_millis(100))
                    == Err(RecvTimeoutError::Timeout)
                {
                    let (done, total) = self.control.progress();
                    let template = if total.is_some() {
                        "{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left"
                    } else {
                        "{msg} {spinner} {bytes}"
                    };
                    bar.set_style(
                        ProgressStyle::with_template(template)
                            .unwrap_or_else(|_| ProgressStyle::default_bar()),
                    );
                    total.inspect(|total| bar.set_length(*total));
                    bar.set_position(done);
                }
                bar.finish_and_clear();
            });
            let _working = working;
            work(&self.control)
        })
    }

    pub fn summary(&self, text: &str) {
        if !self.quiet {
            say(text);
        }
    }
}

/// A closed standard error is no reason to fail.
pub fn say(text: &str) {
    let _ = writeln!(stderr(), "{text}");
}

/// Columns without borders, in which those at `numbers` are set to the right.
pub fn columns(
    header: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
    numbers: &[usize],
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (at, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if numbers.contains(&at) {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    table.trim_fmt()
}

pub fn show_error(error: &Error) {
    let in_colour = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    // The excerpt is a window on the line, so the renderer cannot work the column out itself.
    let title = error
        .location()
        .map_or(error.message().to_owned(), |at| format!("{at}: {}", error.message()));
    let excerpt = error.location().filter(|at| !at.excerpt.trim().is_empty()).map(|at| {
        Snippet::source(&at.excerpt)
            .line_start(at.line as usize)
            .annotation(AnnotationKind::Primary.span(at.caret..at.caret))
    });
    let mut report = vec![Group::with_title(Level::ERROR.primary_title(title)).elements(excerpt)];
    report.extend(error.help().map(|help| Group::with_title(Level::HELP.primary_title(help))));
    say(&if in_colour { Renderer::styled() } else { Renderer::plain() }.render(&report));
}
