//! libpq's service file.

use std::path::{Path, PathBuf};

use crate::base::disk::read_text;
use crate::base::error::{Error, Result};

/// Gives the value of an environment variable.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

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
    let personal = variable("PGSERVICEFILE").or(usual);
    let shared = system_folders.iter().map(|folder| folder.join("pg_service.conf"));
    for file in personal.into_iter().chain(shared.filter(|file| file.exists())) {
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

#[cfg(test)]
mod tests {
    use super::*;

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
