//! What a project's `to` names, and which output writes it.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::Output;
use super::arrow::{IpcFiles, ViaArrow};
use super::csv::Csv;
use super::excel::Excel;
use super::file_set::{Destination, FileSet};
use super::json::{JsonLines, NestedJson, Tree};
use super::parquet::ParquetFiles;
use super::postgres::Postgres;
use super::sqlite::Sqlite;
use super::text::TextFiles;
use crate::engine::Table;
use crate::error::{Error, Result};
use crate::project::{self, Format, Mode};
use crate::secrets::ShownUrl;

pub enum Target {
    Files(Destination, Format),
    Excel(PathBuf),
    Sqlite(PathBuf),
    /// The URL, which may have a password in it.
    Postgres(String),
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
            _ if to.starts_with("postgres://") || to.starts_with("postgresql://") => {
                Target::Postgres(to.to_owned())
            }
            _ if to.trim().is_empty()
                || ["://", "password=", "postgres:"].iter().any(|it| to.contains(it)) =>
            {
                return Err(Error::usage(
                    "the target must be a folder, a file, a postgres:// URL or `-`",
                ));
            }
            _ if extension == Some("xlsx") => Target::Excel(path),
            _ if matches!(extension, Some("sqlite" | "sqlite3" | "db")) => Target::Sqlite(path),
            _ if extension == Some("xls") => {
                return Err(Error::usage("the old .xls format is not written")
                    .with_help("name a .xlsx file"));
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
        matches!(self, Target::Sqlite(_) | Target::Postgres(_))
    }

    /// Whether its name leaves the format open.
    pub fn takes_any_format(&self) -> bool {
        matches!(self, Target::Files(Destination::Folder(_) | Destination::Stdout, _))
    }

    /// The file or folder, where there is one.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Target::Files(Destination::Folder(path) | Destination::File(path), _)
            | Target::Excel(path)
            | Target::Sqlite(path) => Some(path),
            _ => None,
        }
    }

    /// Refuses `file` for `what` if the tables could end up under the same name.
    pub fn keep_apart(&self, file: &Path, what: &str) -> Result<()> {
        let is_same = |one: &Path, other: &Path| {
            std::path::absolute(one).ok() == std::path::absolute(other).ok()
        };
        let clashes = match self {
            Target::Files(Destination::Folder(folder), format)
                if !format.extension().starts_with("json") =>
            {
                file.extension().is_some_and(|it| it == format.extension())
                    && file.parent().is_some_and(|it| is_same(it, folder))
            }
            _ => self.path().is_some_and(|path| is_same(path, file)),
        };
        if clashes {
            Err(Error::usage(format!("{} cannot hold both the tables and {what}", file.display())))
        } else {
            Ok(())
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
        let (to, format) = match self {
            Target::Files(to, format) => (to, format),
            Target::Excel(file) => return Ok(Box::new(Excel::open(file, tables, inputs)?)),
            Target::Sqlite(file) => {
                return Ok(Box::new(Sqlite::open(file, &tables, options.mode, inputs)?));
            }
            Target::Postgres(url) => return Ok(Box::new(Postgres::open(url, &tables, options)?)),
        };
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
        match (self, self.path()) {
            (Target::Postgres(url), _) => ShownUrl(url).fmt(f),
            (_, Some(path)) => path.display().fmt(f),
            _ => f.write_str("standard output"),
        }
    }
}
