//! The command line. Data goes to standard output; progress, summaries and errors to standard error.

#![allow(missing_docs)]

mod arguments;
mod choices;
mod detect;
mod preview;
mod refresh;
mod run;
mod terminal;

pub use arguments::{Arguments, Command};

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::CommandFactory;

use crate::base::control::Control;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::words::{self, counted};
use crate::project::Project;
use crate::run::{Opening, open};
use crate::source::Inputs;
use arguments::{Common, Subject};
use terminal::Terminal;

/// How a command that did its work ended.
#[derive(Clone, Copy)]
enum Done {
    Cleanly = 0,
    NeedsALook = 3,
}

pub fn execute(command: Command) -> ExitCode {
    let work = std::thread::Builder::new()
        .stack_size(crate::base::limits::STACK_BYTES)
        .spawn(|| dispatch(command));
    match work.map(|thread| thread.join()) {
        Ok(Ok(Ok(done))) => ExitCode::from(done as u8),
        Ok(Ok(Err(error))) => fail(&error),
        Ok(Err(_)) => ExitCode::FAILURE,
        Err(error) => fail(&error.into()),
    }
}

/// Shows the error, and gives its exit status.
pub fn fail(error: &Error) -> ExitCode {
    if error.kind() == ErrorKind::ClosedPipe {
        return ExitCode::SUCCESS;
    }
    terminal::show_error(error);
    ExitCode::from(if error.kind() == ErrorKind::Usage { 2 } else { 1 })
}

/// A mistyped command must not open a window.
pub fn check_editor_argument(file: Option<&Path>) -> Result<()> {
    let Some(file) = file.filter(|file| !file.exists()) else { return Ok(()) };
    let commands: Vec<_> =
        Arguments::command().get_subcommands().map(|it| it.get_name().to_owned()).collect();
    Err(
        match words::nearest(&file.to_string_lossy(), commands)
            .filter(|_| file.extension().is_none())
        {
            Some(near) => Error::usage(format!("there is no command or file `{}`", file.display()))
                .with_help(format!("did you mean `rowsmith {near}`?")),
            None => Error::new(format!("there is no file {}", file.display())),
        },
    )
}

fn dispatch(command: Command) -> Result<Done> {
    match command {
        Command::Detect { inputs, output, force, on_error, detection, common } => {
            let mut settings = detection.settings(&inputs, &common)?;
            settings.on_error = on_error.unwrap_or_default();
            detect::detect(settings, &detection, output.as_deref(), force, &common)
        }
        Command::Convert { inputs, options, detection, common } => {
            run::convert(&inputs, &detection, &options, &common)
        }
        Command::Run { subject, options } => run::run(&subject, &options),
        Command::Refresh { subject, apply, json } => refresh::refresh(&subject, apply, json),
        Command::Hoist { project, transaction, restore: true, .. } => {
            refresh::restore(&project, &transaction)
        }
        Command::Hoist { project, transaction, inputs, count, common, .. } => refresh::hoist(
            &Subject { project, inputs, common },
            &transaction,
            count.map(usize::from),
        ),
        Command::Preview { subject, rows, table } => {
            preview::preview(&subject, rows, table.as_deref())
        }
        Command::Check { project: file } => {
            let project = Project::load(&file)?;
            crate::run::check(&project)?;
            let placed = project.placed();
            let fields: usize = placed.iter().map(|it| it.transaction.fields.len()).sum();
            terminal::say(&format!(
                "{} is valid: {}, {}",
                file.display(),
                counted(placed.len(), "transaction"),
                counted(fields, "field")
            ));
            Ok(Done::Cleanly)
        }
        Command::Ddl { project, dialect } => {
            let project = Project::load(project)?;
            let merges = project.output.mode == Some(crate::project::Mode::Merge);
            print(crate::output::script(
                &crate::engine::Plan::compile(&project)?.tables,
                dialect,
                crate::run::output_options(&project, started())?.schema.as_deref(),
                merges,
            ))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "rowsmith", &mut script);
            print(script)
        }
    }
}

/// When the command began. Every `{run}` in it stands for this one time.
fn started() -> jiff::Timestamp {
    static STARTED: LazyLock<jiff::Timestamp> = LazyLock::new(jiff::Timestamp::now);
    *STARTED
}

fn print(data: impl AsRef<[u8]>) -> Result<Done> {
    std::io::stdout().write_all(data.as_ref())?;
    Ok(Done::Cleanly)
}

impl Common {
    fn terminal(&self) -> Terminal {
        let mut control = Control::default();
        control =
            self.threads.into_iter().fold(control, |it, threads| it.with_threads(threads.get()));
        control = self.chunk_bytes.into_iter().fold(control, Control::with_chunk_bytes);
        Terminal::new(control, self.quiet)
    }

    /// Opens the project's source, or `inputs` in its place.
    fn open(&self, project: &Project, inputs: &[String], terminal: &Terminal) -> Result<Inputs> {
        let mut project = project.clone();
        project.reading.encoding = self.encoding.clone().or(project.reading.encoding);
        project.reading.yaml |= self.yaml;
        open(
            &project,
            &Opening {
                inputs: inputs.to_vec(),
                variables: self.variables.clone(),
                web: self.web_overrides(),
                started: Some(started()),
                ..Opening::default()
            },
            &terminal.control,
        )
    }
}

impl Subject {
    fn load(&self) -> Result<(Project, Inputs, Terminal)> {
        let (project, terminal) = (Project::load(&self.project)?, self.common.terminal());
        let inputs = self.common.open(&project, &self.inputs, &terminal)?;
        Ok((project, inputs, terminal))
    }
}
