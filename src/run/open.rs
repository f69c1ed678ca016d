//! Turns a project's source into inputs.

use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::base::control::Control;
use crate::base::disk::write_atomically;
use crate::base::error::{Context, Error, Result};
use crate::base::sync::lock;
use crate::base::template;
use crate::project::{Email, Http, Project, Source, WebOverrides, is_url};
use crate::source::{self, Input, Inputs, Log, Mailbox, Web};

/// How many pages or messages the editor works on.
const SAMPLE_PAGES: usize = 3;
const SAMPLE_MESSAGES: usize = 20;

const LAST_RUN: &str = "last_run";
const BEFORE_ANY_RUN: &str = "1970-01-01T00:00:00Z";

// What a source does once a run is committed. Each completes "this source …".
const MOVES_FILES: &str = "moves its files away";
const ADVANCES: &str = "advances `{last_run}`";
const DELETES_MAIL: &str = "deletes its mail";

/// What opening `source` would give as `Inputs::consumption`.
pub fn consumption(source: &Source) -> Option<&'static str> {
    match source {
        Source::File { move_to: Some(_), .. } => Some(MOVES_FILES),
        Source::Http(http) if is_incremental(http) => Some(ADVANCES),
        Source::Email(email) if email.delete => Some(DELETES_MAIL),
        _ => None,
    }
}

fn is_incremental(http: &Http) -> bool {
    http.uses(LAST_RUN) || http.steps.iter().any(|step| template::mentions(&step.url, LAST_RUN))
}

/// What a caller adds to a project's source.
#[derive(Clone, Default)]
pub struct Opening {
    /// Files, folders, globs, URLs or `-` that replace the source, relative to the current folder.
    pub inputs: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub web: WebOverrides,
    /// The start of the run, for `{run}` in `move_to`.
    pub started: Option<jiff::Timestamp>,
    /// Take only the start of a remote source.
    pub is_sample: bool,
    pub log: Option<Log>,
    /// How many projects are reading one another to get here.
    pub depth: usize,
}

impl Opening {
    pub fn sample() -> Opening {
        Opening { is_sample: true, ..Opening::default() }
    }

    fn most(&self, in_sample: usize) -> Option<usize> {
        self.is_sample.then_some(in_sample)
    }
}

/// Opening consumes nothing: only a committed run does.
pub fn open(project: &Project, opening: &Opening, control: &Control) -> Result<Inputs> {
    let named = (!opening.inputs.is_empty()).then(|| Source::named(&opening.inputs));
    let folder = if named.is_some() { Path::new("") } else { &project.folder };
    let source = named.as_ref().or(project.source.as_ref());
    source.map(Source::check_secrets).transpose()?;
    let of_run = opening.started.into_iter().flat_map(super::variables);
    let variables: Vec<_> = of_run.chain(opening.variables.clone()).collect();
    match &source.map(|source| source.expanded(folder, &variables)).transpose()? {
        None => {
            Err(Error::usage("the project has no source")
                .with_help("name an input after the project"))
        }
        Some(Source::File { paths, move_to }) => {
            let inputs = if paths.iter().any(|path| is_url(path)) {
                files_and_urls(project, paths, folder, opening, control)?
            } else {
                Inputs::listed(source::expand(paths, folder)?, &project.reading)
            };
            let Some(done) = move_to.as_ref().map(|done| folder.join(done)) else {
                return Ok(inputs);
            };
            let planned = source::PlannedMove::new(inputs.files(), done)?;
            Ok(inputs.consumed_by(MOVES_FILES, || planned.carry_out()))
        }
        Some(Source::Http(http)) => service(project, http, opening, control),
        Some(Source::Email(email)) => mailbox(project, email, opening),
        Some(Source::Transaction { project: file, transaction, field }) => {
            let file = folder.join(file);
            super::upstream::inputs(&file, transaction, field, &project.reading, opening, control)
        }
    }
}

fn web(
    project: &Project,
    http: &Http,
    variables: &[(String, String)],
    opening: &Opening,
    control: &Control,
) -> Result<Web> {
    let entry = project.transactions.first().filter(|it| !it.is_at_root()).map(|it| it.steps(true));
    Web::new(
        opening.web.applied_to(http),
        variables,
        &project.reading,
        entry,
        control,
        opening.log.clone(),
    )
}

fn files_and_urls(
    project: &Project,
    paths: &[String],
    folder: &Path,
    opening: &Opening,
    control: &Control,
) -> Result<Inputs> {
    let mut parts: Vec<Box<dyn Iterator<Item = Result<Input>> + Send>> = Vec::new();
    let mut files = Vec::new();
    for path in paths {
        if is_url(path) {
            let http = Http { url: path.clone(), ..Http::default() };
            let pages = web(project, &http, &opening.variables, opening, control)?;
            parts.push(Box::new(pages.take(opening.most(SAMPLE_PAGES).unwrap_or(usize::MAX))));
            continue;
        }
        let mut inputs = source::expand(std::slice::from_ref(path), folder)?;
        // As without URLs, a file that two paths name is read once.
        inputs.retain(|input| input.file.as_ref().is_none_or(|file| !files.contains(file)));
        files.extend(inputs.iter().filter_map(|input| input.file.clone()));
        parts.push(Box::new(inputs.into_iter().map(Ok)));
    }
    Ok(Inputs::fetched(parts.into_iter().flatten(), None, &project.reading).made_from(files))
}

fn service(project: &Project, http: &Http, opening: &Opening, control: &Control) -> Result<Inputs> {
    let has = |variables: &[(String, String)]| variables.iter().any(|(name, _)| name == LAST_RUN);
    let state = project
        .file
        .as_ref()
        .filter(|_| is_incremental(http))
        .map(|file| state_file(file, &opening.variables));
    let kept = state
        .as_ref()
        .filter(|file| file.exists())
        .map(|file| std::fs::read_to_string(file).cannot("read", file))
        .transpose()?;
    let last_run = kept
        .map(|text| text.trim().to_owned())
        .or((!has(&http.variables)).then(|| BEFORE_ANY_RUN.to_owned()));
    let variables: Vec<_> = last_run
        .map(|time| (LAST_RUN.to_owned(), time))
        .into_iter()
        .chain(opening.variables.clone())
        .collect();
    let inputs = Inputs::fetched(
        web(project, http, &variables, opening, control)?,
        opening.most(SAMPLE_PAGES),
        &project.reading,
    );
    // Cut to the second, which errs towards reading a change twice rather than never.
    let started = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ\n").to_string();
    // A time given by hand may be later than the kept one, and must not make runs skip the gap.
    Ok(match state.filter(|_| !has(&opening.variables)) {
        Some(file) => {
            inputs.consumed_by(ADVANCES, move || write_atomically(&file, started.as_bytes()))
        }
        None => inputs,
    })
}

/// Runs with other values of the variables read other records, so each has a time of its own.
fn state_file(project: &Path, variables: &[(String, String)]) -> std::path::PathBuf {
    let values: std::collections::BTreeMap<_, _> = variables.iter().cloned().collect();
    let hash = crate::base::words::stable_hash(&serde_json::json!(values).to_string());
    project.with_extension(if values.is_empty() {
        LAST_RUN.to_owned()
    } else {
        format!("{hash:08x}.{LAST_RUN}")
    })
}

fn mailbox(project: &Project, email: &Email, opening: &Opening) -> Result<Inputs> {
    let mailbox = Arc::new(Mutex::new(Mailbox::open(email)?));
    let messages = mailbox.clone();
    let inputs = Inputs::fetched(
        std::iter::from_fn(move || lock(&messages).next().transpose()),
        opening.most(SAMPLE_MESSAGES),
        &project.reading,
    );
    Ok(if email.delete {
        inputs.consumed_by(DELETES_MAIL, move || lock(&mailbox).delete_read())
    } else {
        inputs
    })
}
