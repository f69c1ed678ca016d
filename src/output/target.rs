//! What a project's `to` names, and which output writes it.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::Output;
use super::arrow::{IpcFiles, ViaArrow};
use super::csv::Csv;
use super::file_set::{Destination, FileSet};
use super::json::{JsonLines, NestedJson, Tree};
use super::parquet::ParquetFiles;
use super::text::TextFiles;
use crate::engine::Table;
use crate::error::{Error, Result};
use crate::project::{self, Format, Mode};

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Files(Destination, Format),
}

impl Target {
    /// `to` has no placeholders left. A relative path starts at `folder`.
    pub fn new(to: &str, options: &project::Output, folder: &Path) -> Result<Target> {
        let path = folder.join(to);
        let is_folder = to.ends_with(['/', '\\']) || path.is_dir();
        let extension =
            path.extension().filter(|_| !is_folder).map(|it| it.to_string_lossy().to_lowercase());
        let extension = extension.as_deref().map(|it| if it == "ndjson" { "jsonl" } else { it });
        let named = Format::value_variants()
            .iter()
            .copied()
            .find(|format| Some(format.extension()) == extension);
        let target = match (named, options.format) {
            _ if to == "-" => {
                Target::Files(Destination::Stdout, options.format.unwrap_or_default())
            }
            _ if to.trim().is_empty() || to.contains("://") => {
                return Err(Error::usage(
                    "the target must be a folder, a file, a postgres:// URL or `-`",
                ));
            }
            (None, format) => Target::Files(Destination::Folder(path), format.unwrap_or_default()),
            (Some(named), Some(format)) if named.extension() != format.extension() => {
                return Err(Error::usage(format!(
                    "{to} is a .{} file, but the format is {}",
                    named.extension(),
                    format.extension()
                )));
            }
            (Some(named), format) => {
                Target::Files(Destination::File(path), format.unwrap_or(named))
            }
        };
        if matches!(options.mode, Some(Mode::Append | Mode::Merge)) && !target.is_database() {
            return Err(Error::usage("`append` and `merge` are for databases")
                .with_help("to keep earlier files, put `{run}` in the target's name"));
        }
        Ok(target)
    }

    pub fn is_database(&self) -> bool {
        false
    }

    /// Whether its name leaves the format open.
    pub fn takes_any_format(&self) -> bool {
        matches!(self, Target::Files(Destination::Folder(_) | Destination::Stdout, _))
    }

    /// The file or folder, where there is one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Target::Files(Destination::Folder(path) | Destination::File(path), _) => Some(path),
            _ => None,
        }
    }

    /// The folder that files which belong with the output go into.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Target::Files(Destination::Folder(folder), _) => Some(folder),
            _ => self.path()?.parent(),
        }
    }

    /// None of the files that it writes may be one of `inputs`.
    pub fn open(
        &self,
        tables: Vec<Table>,
        options: &project::Output,
        inputs: &[PathBuf],
        threads: usize,
    ) -> Result<Box<dyn Output>> {
        let Target::Files(to, format) = self;
        let create = |names: Vec<&String>| FileSet::create(to, &names, format.extension(), inputs);
        let per_table = || create(tables.iter().map(|table| &table.name).collect());
        Ok(match format {
            Format::Csv | Format::ExcelCsv | Format::Tsv => Box::new(TextFiles::new(
                Csv::new(*format, options.delimiter),
                tables.clone(),
                per_table()?,
            )?),
            Format::Jsonl => Box::new(TextFiles::new(JsonLines, tables.clone(), per_table()?)?),
            Format::Parquet => Box::new(ViaArrow::new(
                tables.clone(),
                ParquetFiles::new(&tables, threads, per_table()?)?,
            )),
            Format::Arrow => {
                Box::new(ViaArrow::new(tables.clone(), IpcFiles::new(&tables, per_table()?)?))
            }
            Format::Json => {
                let trees = Tree::all(&tables);
                let files = create(trees.iter().map(Tree::name).collect())?;
                Box::new(NestedJson::new(trees, options, files))
            }
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            Some(path) => path.display().fmt(f),
            None => f.write_str("standard output"),
        }
    }
}
