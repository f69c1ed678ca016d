//! Everything that goes to standard error: progress, summaries and errors.

use std::io::{IsTerminal, Write, stderr};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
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
        let running = control.clone();
        // Without a handler the process just ends, and the next run clears what it leaves.
        let _ = ctrlc::set_handler(move || interrupt(&running));
        Terminal { control, quiet }
    }

    /// Does `work`, with a progress bar if it takes a while and someone is watching.
    pub fn showing<T>(&self, doing: &'static str, work: impl FnOnce(&Control) -> T) -> T {
        if self.quiet || !stderr().is_terminal() {
            return work(&self.control);
        }
        let (working, ended) = channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || show_progress(doing, &self.control, &ended));
            // Dropping it ends the bar, also if the work panics.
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

/// What Ctrl-C does.
fn interrupt(control: &Control) {
    control.cancel();
    if control.is_committing() {
        // Stopping now would leave input that the next run loads again.
        say("Too late to cancel: the output is being committed, so the run will finish.");
        return;
    }
    // A read that never returns must not keep the process alive.
    std::thread::sleep(Duration::from_secs(3));
    say("error: cancelled");
    std::process::exit(1);
}

/// Until the sender of `ended` is dropped. Work that ends before the first tick shows no bar.
fn show_progress(doing: &'static str, control: &Control, ended: &Receiver<()>) {
    let bar = ProgressBar::no_length().with_message(doing);
    while ended.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
        let (done, total) = control.progress();
        let template = match total {
            Some(_) => "{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left",
            None => "{msg} {spinner} {bytes}",
        };
        bar.set_style(ProgressStyle::with_template(template).expect("both templates are valid"));
        if let Some(total) = total {
            bar.set_length(total);
        }
        bar.set_position(done);
    }
    bar.finish_and_clear();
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
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if numbers.contains(&index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

pub fn show_error(error: &Error) {
    let in_colour = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    // The excerpt is a window on the line, so the renderer cannot work the column out itself.
    let title = match error.location() {
        Some(location) => format!("{location}: {}", error.message()),
        None => error.message().to_owned(),
    };
    let mut cause = Group::with_title(Level::ERROR.primary_title(title));
    if let Some(location) = error.location()
        && !location.excerpt.trim().is_empty()
    {
        let caret = AnnotationKind::Primary.span(location.caret..location.caret);
        let line = Snippet::source(&location.excerpt).line_start(location.line as usize);
        cause = cause.element(line.annotation(caret));
    }
    let mut report = vec![cause];
    if let Some(help) = error.help() {
        report.push(Group::with_title(Level::HELP.primary_title(help)));
    }
    let renderer = if in_colour { Renderer::styled() } else { Renderer::plain() };
    say(&renderer.render(&report));
}
