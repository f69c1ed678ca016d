//! libpq's service file and password file.

use std::path::{Path, PathBuf};

use super::settings::{Environment, Settings};
use crate::base::disk::read_text;
use crate::base::error::{Error, Result};

/// Where the usual builds of libpq keep the service file that is for all users.
const SYSTEM_FOLDERS: [&str; 4] =
    ["/etc/postgresql-common", "/etc/sysconfig/pgsql", "/usr/local/pgsql/etc", "/etc"];

/// Reads `key=value`.
pub fn parameter(text: &str) -> Option<(&str, &str)> {
    let is_key =
        |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    text.split_once('=').filter(|(key, _)| is_key(key))
}

/// The parameters of a service: from the user's file if that has it, and else from the system's.
pub fn service(
    name: &str,
    home: Option<&Path>,
    environment: Environment,
) -> Result<Vec<(String, String)>> {
    let variable = |name| environment(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let system_folders = match variable("PGSYSCONFDIR") {
        Some(folder) => vec![folder],
        None => SYSTEM_FOLDERS.map(PathBuf::from).into(),
    };
    // A file that was named must be there; the usual ones need not.
    let usual = home.map(|home| home.join(".pg_service.conf")).filter(|file| file.exists());
    let own = variable("PGSERVICEFILE").or(usual);
    let shared = system_folders.iter().map(|folder| folder.join("pg_service.conf"));
    for file in own.into_iter().chain(shared.filter(|file| file.exists())) {
        let section = section_in(&read_text(&file)?, name).map_err(|line| {
            Error::new(format!("line {line} of {} is not a parameter of a service", file.display()))
        })?;
        if let Some(parameters) = section {
            return Ok(parameters);
        }
    }
    Err(Error::new(format!("no service file defines the service `{name}`"))
        .with_help("PGSERVICEFILE names the file, which is otherwise ~/.pg_service.conf"))
}

/// An error is the number of a line, whose text may hold a password.
fn section_in(text: &str, name: &str) -> Result<Option<Vec<(String, String)>>, usize> {
    let heading = format!("[{name}]");
    let mut lines = (1_usize..).zip(text.lines().map(str::trim));
    if !lines.any(|(_, line)| line.starts_with(&heading)) {
        return Ok(None);
    }
    let mut parameters = Vec::new();
    for (number, line) in lines.take_while(|(_, line)| !line.starts_with('[')) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (key, value) = parameter(line).filter(|(key, _)| *key != "service").ok_or(number)?;
        parameters.push((key.to_owned(), value.to_owned()));
    }
    Ok(Some(parameters))
}

pub enum PasswordFile {
    /// Empty where there is no file to read.
    Lines(String),
    /// Others may read or change it, so libpq would not use it.
    TooOpen(PathBuf),
}

impl PasswordFile {
    pub fn read(settings: &Settings) -> PasswordFile {
        let usual = if cfg!(windows) { "pgpass.conf" } else { ".pgpass" };
        let Some(file) = settings.file("passfile", usual).filter(|file| file.is_file()) else {
            return PasswordFile::Lines(String::new());
        };
        #[cfg(unix)]
        if std::fs::metadata(&file)
            .is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o077 != 0)
        {
            return PasswordFile::TooOpen(file);
        }
        // The server may need no password, so a file that cannot be read is no error yet.
        let bytes = std::fs::read(&file).unwrap_or_default();
        PasswordFile::Lines(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// The password on the first line whose host, port, database and user match `login`.
pub fn password_in(lines: &str, login: [String; 4]) -> Option<String> {
    let password_on = |line: &str| {
        let mut rest = line;
        for wanted in &login {
            let (field, after) = first_field(rest);
            if field != *wanted && !rest.starts_with("*:") {
                return None;
            }
            rest = after?;
        }
        Some(first_field(rest).0)
    };
    lines.lines().filter(|line| !line.starts_with('#')).find_map(password_on)
}

/// The text up to a `:` that no `\` escapes, and what follows that.
fn first_field(line: &str) -> (String, Option<&str>) {
    let (mut field, mut characters) = (String::new(), line.chars());
    while let Some(character) = characters.next() {
        match character {
            ':' => return (field, Some(characters.as_str())),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            other => field.push(other),
        }
    }
    (field, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_matching_line_gives_the_password() {
        for (lines, password) in [
            ("\\:\\:1:5432:shop:me:one", Some("one")),
            ("*:*:*:you:one\r\n*:*:*:me:two\r\n*:*:*:*:three", Some("two")),
            ("*:*:*:*:a\\:b\\\\c:rest", Some("a:b\\c")),
            ("#*:*:*:*:one\n*:5433:*:*:two\n*:*:sho:*:three", None),
            ("\\*:*:*:*:one", None),
            ("*:*:*:me", None),
        ] {
            let login = ["::1", "5432", "shop", "me"].map(str::to_owned);
            assert_eq!(password_in(lines, login).as_deref(), password, "{lines}");
        }
    }

    #[test]
    fn a_service_is_its_own_section_and_no_more() {
        let text =
            "[one]\nnonsense\n [two] \n# a remark\n\nport=1\noptions=-c a=b\n[three]\nservice=two";
        let two =
            [("port", "1"), ("options", "-c a=b")].map(|(key, value)| (key.into(), value.into()));
        assert_eq!(section_in(text, "two"), Ok(Some(two.into())));
        assert_eq!(section_in(text, "tw"), Ok(None));
        assert_eq!(section_in(text, "one"), Err(2));
        assert_eq!(section_in(text, "three"), Err(9));
    }
}
