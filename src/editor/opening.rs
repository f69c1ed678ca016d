//! The ways to start: each gives a document.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::document::Document;
use super::examples::ExampleProject;
use super::home::Unsaved;
use super::targets::Proposed;
use crate::base::disk::write_atomically;
use crate::base::error::{Context, Error, Result};
use crate::project::{Project, Source, has_comments};

/// Where the editor's own folder keeps the samples that have no file of the user's.
const PASTED: &str = "pasted";
const EXAMPLES: &str = "examples";

#[derive(Clone)]
pub enum Start {
    /// One project; or samples: files, folders or globs.
    Paths(Vec<PathBuf>),
    /// A source that was filled in by hand.
    Settings(Box<Project>),
    Pasted(String),
    Example(&'static ExampleProject),
    Recovered(Unsaved),
}

impl Start {
    /// What a person typed or pasted as a place to open.
    pub fn typed(text: &str) -> Start {
        let text = text.trim();
        if crate::project::is_url(text) {
            return Start::Settings(Box::new(for_sample(
                Source::named(&[text.to_owned()]),
                PathBuf::new(),
            )));
        }
        Start::Paths(vec![typed_path(text)])
    }

    /// A project without transactions is one whose sample is yet to be detected.
    pub fn document(&self, home: &Path) -> Result<Document> {
        let stored = |folder: PathBuf, name: &str, text: &str| {
            write_atomically(&folder.join(name), text.as_bytes()).map(|()| folder)
        };
        let mut document = match self {
            Start::Paths(paths) if matches!(&paths[..], [file] if is_project(file)) => {
                let (mut project, text) = Project::load_unchecked(&paths[0])?;
                project.hide_secrets();
                let mut document = Document::new(project, Some(paths[0].clone()));
                document.has_comments = has_comments(&text);
                document
            }
            Start::Paths(paths) => {
                let first = std::path::absolute(
                    paths.first().ok_or_else(|| Error::new("no file was given"))?,
                )
                .cannot("open", &paths[0])?;
                let mut project = for_sample(
                    Source::files(paths.iter().map(|it| it.display().to_string()).collect()),
                    PathBuf::new(),
                );
                let folder =
                    first.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(&first);
                project.move_to(folder);
                propose_target(&mut project);
                Document::new(project, None)
            }
            Start::Settings(project) => Document::new((**project).clone(), None),
            Start::Pasted(text) => {
                let folder = stored(
                    home.join(PASTED).join(jiff::Timestamp::now().as_millisecond().to_string()),
                    "pasted.json",
                    text,
                )?;
                Document::new(
                    for_sample(Source::files(vec!["pasted.json".to_owned()]), folder),
                    None,
                )
            }
            Start::Example(example) => {
                let folder = stored(
                    home.join(EXAMPLES).join(example.title),
                    example.sample_name,
                    example.sample,
                )?;
                let mut project = Project { folder, ..example.project.parse()? };
                propose_target(&mut project);
                Document::new(project, None)
            }
            Start::Recovered(unsaved) => Document::recovered(
                Project {
                    folder: unsaved.folder.clone(),
                    file: unsaved.file.clone(),
                    ..Project::parse(&unsaved.text, "the unsaved work")?
                },
                unsaved.file.clone(),
            ),
        };
        document.is_in_editors_folder = [PASTED, EXAMPLES]
            .iter()
            .any(|folder| document.project.folder.starts_with(home.join(folder)));
        Ok(document)
    }
}

/// File managers copy paths in quotes, and people type `~/` from habit.
pub fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches('"');
    text.strip_prefix("~/")
        .and_then(|rest| Some(std::env::home_dir()?.join(rest)))
        .unwrap_or_else(|| text.into())
}

pub fn for_sample(source: Source, folder: PathBuf) -> Project {
    let mut project = Project { source: Some(source), folder, ..Project::default() };
    propose_target(&mut project);
    project
}

pub fn propose_target(project: &mut Project) {
    project.output.to = Some(Proposed::for_source(project.source.as_ref()).folder);
}

fn is_project(file: &Path) -> bool {
    let mut start = [0; 8];
    let starts_as_one = file.is_file()
        && std::fs::File::open(file).and_then(|mut it| it.read_exact(&mut start)).is_ok()
        && start == *b"Project(";
    starts_as_one || file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}
