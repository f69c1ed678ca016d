//! Loads and saves project files, with errors that point at the place.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fs, path};

use serde::Deserialize;

use super::{Problem, Project, VERSION, layout};
use crate::base::disk::write_atomically;
use crate::base::error::{Error, Location, Position, Result};
use crate::base::words;

impl FromStr for Project {
    type Err = Error;

    /// Reads and checks the text of a project file.
    fn from_str(text: &str) -> Result<Project> {
        let project = Project::parse(text, "project")?;
        project.check_against(text, "project").map(|()| project)
    }
}

impl Project {
    /// Reads and checks a project file.
    pub fn load(file: impl AsRef<Path>) -> Result<Project> {
        let (project, text) = Project::load_unchecked(file.as_ref())?;
        project.check_against(&text, &file.as_ref().display().to_string()).map(|()| project)
    }

    /// For the editor, which can open a project that has problems and mend them.
    pub(crate) fn load_unchecked(file: &Path) -> Result<(Project, String)> {
        let text = crate::base::disk::read_text(file)?;
        let mut project = Project::parse(&text, &file.display().to_string())?;
        project.folder = file.parent().unwrap_or(file).to_owned();
        project.file = Some(file.to_owned());
        Ok((project, text))
    }

    pub(crate) fn parse(text: &str, name: &str) -> Result<Project> {
        /// Reads the version alone, so that a newer file is refused for that and not for its keys.
        #[derive(Deserialize)]
        #[serde(rename = "Project")]
        struct Versioned {
            version: u32,
        }
        let project = layout::options().from_str::<Project>(text);
        let version = match &project {
            Ok(project) => project.version,
            Err(_) => {
                layout::options().from_str::<Versioned>(text).map_or(VERSION, |it| it.version)
            }
        };
        if version != VERSION {
            let at = Location::within(
                name,
                Position::START,
                text.as_bytes(),
                text.find("version").unwrap_or(0),
            );
            let error = Error::new(format!("this project has format version {version}, and this Rowsmith reads version {VERSION}")).at(at);
            return Err(if version > VERSION {
                error.with_help("open it with a newer Rowsmith")
            } else {
                error
            });
        }
        project.map_err(|error| syntax_error(&error, text, name))
    }

    fn check_against(&self, text: &str, name: &str) -> Result<()> {
        let Some(problem) = self.problems().into_iter().next() else { return Ok(()) };
        let at = Location::within(name, Position::START, text.as_bytes(), place_of(&problem, text));
        Err(Error::new(problem.to_string()).at(at))
    }

    /// Moves the project to `folder`, rewriting its file paths so that they name the same files.
    pub(crate) fn move_to(&mut self, folder: &Path) {
        let absolute = |folder: &Path| {
            fs::canonicalize(folder.join("."))
                .or_else(|_| path::absolute(folder))
                .unwrap_or_default()
        };
        let (old, new) = (absolute(&self.folder), absolute(folder));
        self.folder = folder.to_owned();
        let sources = self.source.iter_mut().flat_map(|source| source.paths_mut());
        for text in sources.chain(&mut self.output.to).chain(&mut self.rejects) {
            if text != "-" && !text.contains("://") && !text.starts_with("${") {
                *text = relative_to(&old.join(&*text), &new);
            }
        }
    }

    /// Writes the project file, whole or not at all.
    pub fn save(&self, file: impl AsRef<Path>) -> Result<()> {
        let mut moved = self.clone();
        let folder = file.as_ref().parent().unwrap_or(Path::new(""));
        if folder != self.folder {
            moved.move_to(folder);
        }
        write_atomically(file.as_ref(), moved.to_string().as_bytes())
    }
}

/// `file` as seen from `folder`, or in full where the two have only the root in common.
fn relative_to(file: &Path, folder: &Path) -> String {
    let mut tidy = PathBuf::new();
    for part in file.components() {
        if part != path::Component::ParentDir || !tidy.pop() {
            tidy.push(part);
        }
    }
    let shared = folder.ancestors().enumerate().filter(|(_, it)| it.parent().is_some());
    let mut relative = shared.filter_map(|(up, it)| Some((up, tidy.strip_prefix(it).ok()?)));
    let Some((up, rest)) = relative.next() else { return tidy.display().to_string() };
    let rest = rest.iter().map(|part| part.to_string_lossy());
    let parts: Vec<_> = std::iter::repeat_n("..".into(), up).chain(rest).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

/// Whether saving over `text` would drop comments.
pub fn has_comments(text: &str) -> bool {
    let mut rest = text;
    while let Some(at) = rest.find(['"', '/']) {
        if rest[at..].starts_with('/') {
            return true;
        }
        let mut escaped = false;
        rest = &rest[at + 1..];
        let close = rest.find(|c| {
            let closes = c == '"' && !escaped;
            escaped = c == '\\' && !escaped;
            closes
        });
        rest = close.map_or("", |close| &rest[close + 1..]);
    }
    false
}

fn syntax_error(error: &ron::error::SpannedError, text: &str, name: &str) -> Error {
    let line: usize =
        text.split_inclusive('\n').take(error.span.start.line - 1).map(str::len).sum();
    let column: usize =
        text[line..].chars().take(error.span.start.col - 1).map(char::len_utf8).sum();
    let offset = text.len() - text[line + column..].trim_start().len();
    let unknown = |what: &str, found: &str, expected: &[&str]| {
        Error::new(format!("unknown {what} `{found}`")).with_help(
            match words::nearest(found, expected) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("expected one of {}", expected.join(", ")),
            },
        )
    };
    match &error.code {
        _ if text.trim().is_empty() => Error::new("the project file is empty"),
        _ if text.trim_start().starts_with(['{', '[']) => Error::new(
            "this is JSON, not a project file",
        )
        .with_help("make a project from it with `rowsmith detect`, or use `rowsmith convert`"),
        ron::Error::NoSuchStructField { expected, found, .. } => unknown("key", found, expected),
        ron::Error::NoSuchEnumVariant { expected, found, .. } => unknown("choice", found, expected),
        ron::Error::InvalidEscape(_) => Error::new(error.code.to_string())
            .with_help("write file paths with `/`, or double each `\\`"),
        other => Error::new(other.to_string()),
    }
    .at(Location::within(name, Position::START, text.as_bytes(), offset))
}

/// Where the transaction or field of `problem` is named. The parsed project keeps no positions.
fn place_of(problem: &Problem, text: &str) -> usize {
    [&problem.transaction, &problem.field].into_iter().flatten().fold(0, |from, name| {
        let name = format!("{name:?}");
        let places =
            text[from..].match_indices(&name).map(|(at, _)| from + at).filter(|at| *at > from);
        let mut named =
            places.filter(|at| text[..*at].trim_end_matches([' ', ':']).ends_with("name"));
        named.next().unwrap_or(from)
    })
}
