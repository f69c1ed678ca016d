//! The driver's client, such that none of its errors repeats a secret.

use std::error::Error as _;

use postgres::Client;

use super::connect::connect;
use crate::base::error::{Error, Result};
use crate::base::secrets::Secrets;

/// It may have secrets in it, and must be scrubbed before it leaves the connection.
impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Error {
        if let Some(server) = error.as_db_error() {
            let mut parts = vec![server.message()];
            parts.extend(server.detail());
            parts.extend(server.where_());
            return Error::new(format!("PostgreSQL: {}", parts.join("; ")))
                .with_any_help(server.hint());
        }
        let mut message = format!("PostgreSQL: {error}");
        for cause in std::iter::successors(error.source(), |cause| (*cause).source()) {
            message += &format!(": {cause}");
        }
        Error::new(message)
    }
}

pub struct PostgresClient {
    client: Client,
    /// It may have a password in it.
    url: String,
    secrets: Secrets,
}

impl PostgresClient {
    pub fn connect(url: &str, secrets: &Secrets) -> Result<PostgresClient> {
        let client = connect(url, secrets)?;
        Ok(PostgresClient { client, url: url.to_owned(), secrets: secrets.clone() })
    }

    /// A second connection to the same database.
    pub fn another(&self) -> Result<PostgresClient> {
        PostgresClient::connect(&self.url, &self.secrets)
    }

    pub fn ask<T, E: Into<Error>>(
        &mut self,
        exchange: impl FnOnce(&mut Client) -> Result<T, E>,
    ) -> Result<T> {
        exchange(&mut self.client).map_err(|error| self.secrets.scrubbed_error(error.into()))
    }
}
