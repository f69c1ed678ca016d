//! Whether a connection is encrypted, and what the server has to prove.

use std::path::{Path, PathBuf};

use postgres::config::SslMode;
use rustls::ClientConfig;

use super::parameters::{Parameters, Server};
use crate::base::error::{Error, Result};
use crate::base::tls::{self, Authorities, Identity, Trust};

/// libpq's `sslmode`, from the weakest.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Encryption {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Debug)]
pub struct Security {
    mode: Encryption,
    /// The user has set no mode.
    is_default: bool,
    trust: Trust,
    identity: Option<Identity>,
}

impl Encryption {
    fn named(name: &str) -> Result<Encryption> {
        Ok(match name {
            "disable" => Encryption::Disable,
            "allow" => Encryption::Allow,
            "prefer" => Encryption::Prefer,
            "require" => Encryption::Require,
            "verify-ca" => Encryption::VerifyCa,
            "verify-full" => Encryption::VerifyFull,
            other => return Err(Error::new(format!("unknown sslmode `{other}`"))),
        })
    }
}

impl Security {
    pub fn choose(
        server: &Server,
        parameters: &Parameters,
        exists: &dyn Fn(&Path) -> bool,
    ) -> Result<Security> {
        let chosen = parameters.get("sslmode").map(Encryption::named).transpose()?;
        let trusts_system = parameters.get("sslrootcert") == Some("system");
        if trusts_system && chosen.is_some_and(|mode| mode != Encryption::VerifyFull) {
            return Err(Error::new("`sslrootcert=system` needs `sslmode=verify-full`").with_help(
                "anyone can get a certificate that the system trusts, for a name of their own",
            ));
        }
        let mode = if server.is_socket() {
            Encryption::Disable
        } else if let Some(mode) = chosen {
            mode
        } else if server.is_local() && !trusts_system {
            Encryption::Prefer
        } else {
            Encryption::VerifyFull
        };
        let file = |key: &str, name: &str| -> Option<PathBuf> {
            let usual = if cfg!(windows) { name.to_owned() } else { format!(".postgresql/{name}") };
            // Where TLS is a must, a slip in a file's name must not turn a check off.
            let is_demanded = parameters.get(key).is_some() && mode >= Encryption::Require;
            parameters.file(key, &usual).filter(|file| is_demanded || exists(file))
        };
        let trust = match file("sslrootcert", "root.crt") {
            _ if trusts_system => Trust::System,
            Some(certificates) => Trust::File(Authorities {
                certificates,
                revocations: file("sslcrl", "root.crl"),
                checks_name: mode == Encryption::VerifyFull,
            }),
            // libpq stops here. Hosted databases mostly have a certificate that the system trusts.
            None if mode >= Encryption::VerifyCa => Trust::System,
            None => Trust::Anyone,
        };
        let identity = file("sslcert", "postgresql.crt").map(|certificate| Identity {
            key: file("sslkey", "postgresql.key").unwrap_or_else(|| certificate.clone()),
            certificate,
        });
        Ok(Security { mode, is_default: chosen.is_none(), trust, identity })
    }

    /// What to ask of the driver, in turn.
    pub fn attempts(&self) -> &'static [SslMode] {
        match self.mode {
            Encryption::Disable => &[SslMode::Disable],
            Encryption::Allow => &[SslMode::Disable, SslMode::Prefer],
            Encryption::Prefer => &[SslMode::Prefer, SslMode::Disable],
            Encryption::Require | Encryption::VerifyCa | Encryption::VerifyFull => {
                &[SslMode::Require]
            }
        }
    }

    pub fn tls(&self) -> Result<ClientConfig> {
        let mut config = tls::client_as(&self.trust, self.identity.as_ref())?;
        // A server takes `sslnegotiation=direct` only with this.
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(config)
    }

    /// What to do when TLS has failed.
    pub fn help(&self) -> Option<String> {
        if !self.is_default || self.mode != Encryption::VerifyFull {
            return None;
        }
        let help = "without an `sslmode`, the server must have a trusted certificate for its name. Give its \
             authority's file as `sslrootcert`; or set `sslmode=require` to encrypt without a check, \
             or `sslmode=disable` for a server without TLS";
        Some(help.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::super::parameters::tests::parameters;
    use super::*;

    fn chosen(place: &str, has_root_file: bool) -> Result<(Encryption, &'static str)> {
        let parameters = parameters(&format!("postgres://{place}"), &[]);
        let exists = |file: &Path| has_root_file && file.ends_with("root.crt");
        let Security { mode, trust, .. } =
            Security::choose(&parameters.servers()?[0], &parameters, &exists)?;
        let check = match trust {
            Trust::Anyone => "none",
            Trust::System => "system and name",
            Trust::File(Authorities { checks_name: true, .. }) => "file and name",
            Trust::File(_) => "file",
        };
        Ok((mode, check))
    }

    #[test]
    fn another_machine_is_verified_unless_a_mode_is_set() {
        for (place, has_root_file, mode, check) in [
            ("db.example", false, Encryption::VerifyFull, "system and name"),
            ("db.example", true, Encryption::VerifyFull, "file and name"),
            ("db.example?sslrootcert=ca.pem", false, Encryption::VerifyFull, "file and name"),
            ("localhost?hostaddr=192.0.2.1", false, Encryption::VerifyFull, "system and name"),
            ("db.example?sslmode=prefer", false, Encryption::Prefer, "none"),
            ("db.example?sslmode=disable", false, Encryption::Disable, "none"),
            ("db.example?ssl=true", false, Encryption::Require, "none"),
            ("db.example?sslmode=require", true, Encryption::Require, "file"),
            ("db.example?sslmode=require&sslrootcert=gone", false, Encryption::Require, "file"),
            ("db.example?sslmode=verify-ca", true, Encryption::VerifyCa, "file"),
            ("db.example?sslmode=verify-ca", false, Encryption::VerifyCa, "system and name"),
            ("localhost", false, Encryption::Prefer, "none"),
            ("localhost", true, Encryption::Prefer, "file"),
            ("localhost?sslrootcert=system", true, Encryption::VerifyFull, "system and name"),
            ("%2Ftmp?sslmode=require", false, Encryption::Disable, "none"),
        ] {
            assert_eq!(chosen(place, has_root_file).unwrap(), (mode, check), "{place}");
        }
        for place in ["db?sslrootcert=system&sslmode=require", "db?sslmode=verify"] {
            assert!(chosen(place, false).is_err(), "{place}");
        }
    }
}
