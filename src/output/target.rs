//! What a project's `to` names, and which output writes it.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::formats::arrow::{IpcFiles, ViaArrow};
use super::formats::csv::Csv;
use super::formats::excel::{self, Excel};
use super::formats::json::{JsonLines, NestedJson, TableTree};
use super::formats::parquet::ParquetFiles;
use super::formats::text::TextFiles;
use super::legal::file_stems;
use super::publish::file_set::{Destination, FileSet, is_stream};
use super::sql::postgres::PostgresServer;
use super::sql::sqlite::SqliteFile;
use super::sql::{Database, LEDGER};
use super::{Output, Request};
use crate::base::disk::Access;
use crate::base::error::{Error, Result};
use crate::base::words::grouped;
use crate::engine::Table;
use crate::project::{self, Format, Mode};

pub enum Target {
    Files(Destination, Format),
    Excel(PathBuf),
    Sqlite(SqliteFile),
    Postgres(PostgresServer),
}

/// A target, with all databases alike.
enum Family<'a> {
    Files(&'a Destination, Format),
    Excel(&'a Path),
    Database(&'a dyn Database),
}

impl Target {
    /// `to` has no placeholders left. A relative path starts at `folder`.
    pub fn new(to: &str, options: &project::OutputSettings, folder: &Path) -> Result<Target> {
        let path = folder.join(to);
        let is_folder = to.ends_with(['/', '\\']) || path.is_dir();
        let extension = if is_folder { None } else { path.extension() };
        let extension = extension.map(|it| it.to_string_lossy().to_lowercase());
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
                Target::Postgres(PostgresServer::new(to))
            }
            _ if to.trim().is_empty()
                || ["://", "password=", "postgres:"].iter().any(|it| to.contains(it)) =>
            {
                return Err(Error::usage(
                    "the target must be a folder, a file, a postgres:// URL or `-`",
                ));
            }
            _ if extension == Some("xlsx") => Target::Excel(path),
            _ if matches!(extension, Some("sqlite" | "sqlite3" | "db")) => {
                Target::Sqlite(SqliteFile::new(path))
            }
            _ if extension == Some("xls") => {
                return Err(Error::usage("the old .xls format is not written")
                    .with_help("name a .xlsx file"));
            }
            (None, format) if is_stream(&path) => {
                Target::Files(Destination::File(path), format.unwrap_or_default())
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
        if options.mode.is_some_and(Mode::keeps_rows) && !target.is_database() {
            return Err(Error::usage("`append` and `merge` are for databases")
                .with_help("to keep earlier files, put `{run}` in the target's name"));
        }
        Ok(target)
    }

    fn family(&self) -> Family<'_> {
        match self {
            Target::Files(destination, format) => Family::Files(destination, *format),
            Target::Excel(file) => Family::Excel(file),
            Target::Sqlite(database) => Family::Database(database),
            Target::Postgres(database) => Family::Database(database),
        }
    }

    pub fn is_database(&self) -> bool {
        matches!(self.family(), Family::Database(_))
    }

    /// Whether its name leaves the format open.
    pub fn takes_any_format(&self) -> bool {
        matches!(self, Target::Files(Destination::Folder(_) | Destination::Stdout, _))
    }

    /// The file or folder, where there is one.
    pub fn path(&self) -> Option<&Path> {
        match self.family() {
            Family::Files(Destination::Folder(path) | Destination::File(path), _) => Some(path),
            Family::Files(Destination::Stdout, _) => None,
            Family::Excel(file) => Some(file),
            Family::Database(database) => database.file(),
        }
    }

    /// Refuses `file` for `what` if the tables could end up under the same name.
    pub fn keep_apart(&self, file: &Path, what: &str) -> Result<()> {
        let is_same = |one: &Path, other: &Path| {
            std::path::absolute(one).ok() == std::path::absolute(other).ok()
        };
        let clashes = match self {
            // Rejects and reports are JSON themselves, and must be allowed beside JSON tables.
            Target::Files(Destination::Folder(folder), format)
                if !matches!(format, Format::Json | Format::Jsonl) =>
            {
                file.extension().is_some_and(|extension| extension == format.extension())
                    && file.parent().is_some_and(|parent| is_same(parent, folder))
            }
            _ => self.path().is_some_and(|path| is_same(path, file)),
        };
        if clashes {
            let message = format!("{} cannot hold both the tables and {what}", file.display());
            return Err(Error::usage(message));
        }
        Ok(())
    }

    /// The folder that files which belong with the output go into.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Target::Files(Destination::Folder(folder), _) => Some(folder),
            _ => self.path().filter(|path| !is_stream(path))?.parent(),
        }
    }

    /// The files that `tables` go into, whether or not they exist yet.
    pub fn files(&self, tables: &[Table]) -> Vec<PathBuf> {
        let Target::Files(Destination::Folder(folder), format) = self else {
            return Vec::from_iter(self.path().map(Path::to_owned));
        };
        let stems = file_stems(tables.iter().map(|table| &table.name));
        stems.iter().map(|stem| folder.join(format!("{stem}.{}", format.extension()))).collect()
    }

    /// That of the most private file which `tables` are in already.
    pub fn access(&self, tables: &[Table]) -> Option<Access> {
        Access::narrowest(self.files(tables).into_iter())
    }

    /// Refuses tables that it could not take, whatever it has in it.
    pub fn check(&self, tables: &[Table]) -> Result<()> {
        match self.family() {
            Family::Files(Destination::Folder(_), _) => {}
            Family::Files(_, format) => check_one_file(tables, format)?,
            Family::Excel(_) => {
                for table in tables {
                    check_width(table, "Excel", excel::MOST_COLUMNS)?;
                }
            }
            Family::Database(database) => {
                database.check()?;
                let dialect = database.dialect();
                for table in tables {
                    check_width(table, dialect.name(), dialect.most_columns())?;
                    check_is_not_ledger(table)?;
                }
            }
        }
        Ok(())
    }

    /// The request's tables must have passed `check`.
    pub fn open(&self, request: &Request) -> Result<Box<dyn Output>> {
        match self.family() {
            Family::Files(destination, format) => open_files(destination, format, request),
            Family::Excel(file) => Ok(Box::new(Excel::open(file, request)?)),
            Family::Database(database) => database.open(request),
        }
    }
}

fn open_files(to: &Destination, format: Format, request: &Request) -> Result<Box<dyn Output>> {
    let Request { tables, options, threads, .. } = request;
    let indexes: Vec<_> = with_files(tables, format).iter().map(|table| table.index).collect();
    let files = FileSet::create(to, request, &indexes, format.extension())?;
    Ok(match format {
        Format::Csv | Format::ExcelCsv | Format::Tsv => {
            let csv = Csv::new(format, options.delimiter);
            Box::new(TextFiles::new(csv, tables.clone(), files)?)
        }
        Format::Jsonl => Box::new(TextFiles::new(JsonLines, tables.clone(), files)?),
        Format::Parquet => {
            Box::new(ViaArrow::new(tables.clone(), ParquetFiles::new(tables, *threads, files)?))
        }
        Format::Arrow => Box::new(ViaArrow::new(tables.clone(), IpcFiles::new(tables, files)?)),
        Format::Json => Box::new(NestedJson::new(TableTree::all(tables), options, files)),
    })
}

/// The tables that get a file of their own.
fn with_files(tables: &[Table], format: Format) -> Vec<&Table> {
    let has_file = |table: &&Table| format != Format::Json || TableTree::is_top(table, tables);
    tables.iter().filter(has_file).collect()
}

fn check_one_file(tables: &[Table], format: Format) -> Result<()> {
    const SHOWN: usize = 6;
    let tables = with_files(tables, format);
    if tables.len() == 1 {
        return Ok(());
    }
    let mut names: Vec<_> = tables.iter().take(SHOWN).map(|table| &table.name[..]).collect();
    if tables.len() > SHOWN {
        names.push("…");
    }
    let message = format!(
        "there are {} tables ({}), and this target takes one",
        tables.len(),
        names.join(", ")
    );
    Err(Error::usage(message).with_help(
        "name a folder, pick one with `--table`, or detect one flat table with `--arrays rows`",
    ))
}

fn check_width(table: &Table, holder: &str, most_columns: usize) -> Result<()> {
    if table.columns.len() > most_columns {
        return Err(Error::new(format!(
            "`{}` has {} columns, which is past {holder}'s limit of {}",
            table.name,
            grouped(table.columns.len() as u64),
            grouped(most_columns as u64)
        )));
    }
    Ok(())
}

fn check_is_not_ledger(table: &Table) -> Result<()> {
    if table.name.eq_ignore_ascii_case(LEDGER) {
        return Err(Error::new(format!("the table `{LEDGER}` is where Rowsmith records its jobs"))
            .with_help("rename the transaction"));
    }
    Ok(())
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Family::Database(database) = self.family() {
            return database.fmt(f);
        }
        match self.path() {
            Some(path) => path.display().fmt(f),
            None => f.write_str("standard output"),
        }
    }
}
