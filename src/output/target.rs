//! What a project's `to` names, and which output writes it.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::formats::arrow::{self, IpcFiles, ViaArrow};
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
use crate::engine::{Column, Table};
use crate::project::{self, Format, Mode};
use crate::value::Limit;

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

    /// What it could not hold in a column that the run makes. Nothing is opened to find that out,
    /// so a database's existing column may hold more or less: `Output::limit` knows.
    pub fn limit(&self, _table: &Table, column: &Column) -> Option<Limit> {
        match self.family() {
            Family::Files(_, Format::Parquet | Format::Arrow) => arrow::limit(column),
            Family::Files(
                _,
                Format::Csv | Format::ExcelCsv | Format::Tsv | Format::Jsonl | Format::Json,
            ) => None,
            Family::Excel(_) => excel::limit(column),
            Family::Database(database) => database.dialect().limit(column, None),
        }
    }

    /// Whether it needs all the rows of a record at once.
    pub fn needs_whole_records(&self) -> bool {
        matches!(self, Target::Files(_, Format::Json))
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
    let indexes: Vec<_> = with_files(tables, format).iter().map(|table| table.index.0).collect();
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Plan;
    use crate::output::{Job, Origin};
    use crate::project::{OutputSettings, Project};

    /// Each field is named for its type.
    fn project() -> Project {
        let field = |ty| format!(r#"(name: "{ty}", path: "{ty}", type: {ty}),"#);
        let fields = crate::value::Type::ALL.map(field).concat();
        let transaction = format!(r#"(name: "t", fields: [{fields}])"#);
        format!("Project(version: 1, transactions: [{transaction}])").parse().unwrap()
    }

    #[test]
    fn a_target_knows_its_limits_without_being_opened() {
        let long = "x".repeat(40_000);
        let cases = [
            ("a.csv", "Text", "a\0", None),
            ("a.xlsx", "Text", &long, Some("32,767")),
            ("a.parquet", "Decimal", "1e-15", None),
            ("a.parquet", "Decimal", "1e-16", Some("`digits`")),
            ("a.arrow", "Time", "10:00:00.0000001", Some("microseconds")),
            ("a.db", "Text", "007", None),
            ("a.db", "Decimal", "0.12345678901234567891", Some("`exact: true`")),
            ("postgres://", "Decimal", "0.12345678901234567891", None),
            ("postgres://", "Text", "a\0", Some("U+0000")),
            ("postgres://", "Json", "[NaN]", Some("no NaN")),
            ("postgres://", "Time", "10:00:00.0000001", Some("microseconds")),
        ];
        let folder = tempfile::tempdir().unwrap();
        let table = &Plan::compile(&project()).unwrap().tables.0[0];
        for (to, field, text, expected) in cases {
            let target = Target::new(to, &OutputSettings::default(), folder.path()).unwrap();
            let column = table.columns.iter().find(|column| column.name == field).unwrap();
            let limit = target.limit(table, column);
            let cause = limit.and_then(|limit| limit.check(text.as_bytes()).err());
            match (&cause, expected) {
                (Some(cause), Some(words)) => assert!(cause.contains(words), "{to}: {cause}"),
                _ => assert_eq!(cause.as_deref(), expected, "{field} in {to}"),
            }
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }

    #[test]
    fn a_new_output_has_the_limits_of_its_target() {
        let folder = tempfile::tempdir().unwrap();
        let project = project();
        let tables = Plan::compile(&project).unwrap().tables.0;
        let job = Job::new(&project, &tables, Origin::default());
        let request =
            Request { tables, job: &job, options: &project.output, inputs: &[], threads: 1 };
        let table = &request.tables[0];
        for extension in ["csv", "tsv", "jsonl", "json", "parquet", "arrow", "xlsx", "db"] {
            let to = format!("a.{extension}");
            let target = Target::new(&to, &project.output, folder.path()).unwrap();
            let output = target.open(&request).unwrap();
            for column in &table.columns {
                assert_eq!(output.limit(table, column), target.limit(table, column), "{to}");
            }
        }
    }
}
