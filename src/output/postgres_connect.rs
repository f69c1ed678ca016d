//! Connects as libpq would: the URL, then the `PG*` variables, then the defaults.

use std::collections::BTreeMap;
use std::time::Duration;

use postgres::config::SslMode;
use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::error::{Error, Result};
use crate::secrets::{self, ShownUrl, percent_decoded};
use crate::tls::{self, Trust};

const VARIABLES: [(&str, &str); 11] = [
    ("host", "PGHOST"),
    ("port", "PGPORT"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("dbname", "PGDATABASE"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("channel_binding", "PGCHANNELBINDING"),
];

pub fn connect(url: &str) -> Result<Client> {
    let refuse = |why: String| Error::new(format!("cannot connect to {}: {why}", ShownUrl(url)));
    let mut settings = settings(url).map_err(refuse)?;
    settings.get("password").inspect(|password| secrets::hide(password));
    // The driver knows neither of these two.
    let (mode, root) =
        (settings.remove("sslmode"), settings.remove("sslrootcert").filter(|it| it != "system"));
    let (ssl, verifies) = match mode.as_deref().unwrap_or("prefer") {
        "disable" => (SslMode::Disable, false),
        "allow" | "prefer" => (SslMode::Prefer, false),
        "require" => (SslMode::Require, root.is_some()),
        "verify-ca" | "verify-full" => (SslMode::Require, true),
        other => return Err(refuse(format!("unknown sslmode `{other}`"))),
    };
    let trust = if verifies {
        root.map_or(Trust::System, |file| Trust::File(file.into()))
    } else {
        Trust::Anyone
    };
    let pairs: Vec<_> = settings
        .iter()
        .map(|(key, value)| format!("{key}='{}'", value.replace('\\', "\\\\").replace('\'', "\\'")))
        .collect();
    let mut config: Config = pairs
        .join(" ")
        .parse()
        .map_err(|error: postgres::Error| refuse(Error::from(error).to_string()))?;
    config.ssl_mode(ssl).keepalives_idle(Duration::from_secs(60));
    config.connect(MakeRustlsConnect::new(tls::client(trust)?)).map_err(|error| {
        refuse(Error::from(error).message().trim_start_matches("PostgreSQL: ").to_owned())
    })
}

fn settings(url: &str) -> Result<BTreeMap<String, String>, String> {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (credentials, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let (address, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (host, port) =
        address.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).unwrap_or((address, ""));
    let in_url = [
        ("user", user),
        ("password", password),
        ("host", host.trim_matches(['[', ']'])),
        ("port", port),
        ("dbname", database),
    ];
    let parameters = query.split('&').filter(|it| !it.is_empty()).map(|pair| {
        pair.split_once('=')
            .filter(|(key, _)| key.chars().all(|c| c.is_ascii_lowercase() || c == '_'))
            .ok_or("a parameter is malformed")
    });
    let given = in_url
        .into_iter()
        .chain(parameters.collect::<Result<Vec<_>, _>>()?)
        .map(|(key, value)| (key, percent_decoded(value)));
    let defaults =
        [("host", "localhost"), ("application_name", "rowsmith"), ("connect_timeout", "30")]
            .map(|(key, value)| (key, value.to_owned()));
    let variables =
        VARIABLES.iter().filter_map(|(key, name)| Some((*key, std::env::var(name).ok()?)));
    Ok(defaults
        .into_iter()
        .chain(variables)
        .chain(given)
        .filter(|(_, value)| !value.is_empty())
        .map(|(key, value)| (key.to_owned(), value))
        .collect())
}
