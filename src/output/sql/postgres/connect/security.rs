//! Whether a connection is encrypted, and what the server has to prove.

use std::path::{Path, PathBuf};

use postgres::config::SslMode;
use rustls::ClientConfig;

use super::settings::{Server, Settings};
use crate::base::error::{Error, Result};
use crate::base::tls::{self, Authorities, Identity, Trust};

/// libpq's `sslmode`, from the weakest.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Debug)]
pub struct Security {
    mode: Mode,
    /// The user has set no mode.
    is_default: bool,
    trust: Trust,
    identity: Option<Identity>,
}

impl Mode {
    fn named(name: &str) -> Result<Mode> {
        Ok(match name {
            "disable" => Mode::Disable,
            "allow" => Mode::Allow,
            "prefer" => Mode::Prefer,
            "require" => Mode::Require,
            "verify-ca" => Mode::VerifyCa,
            "verify-full" => Mode::VerifyFull,
            other => return Err(Error::new(format!("unknown sslmode `{other}`"))),
        })
    }
}

impl Security {
    pub fn choose(
        server: &Server,
        settings: &Settings,
        exists: &dyn Fn(&Path) -> bool,
    ) -> Result<Security> {
        let chosen = settings.get("sslmode").map(Mode::named).transpose()?;
        let trusts_system = settings.get("sslrootcert") == Some("system");
        if trusts_system && chosen.is_some_and(|mode| mode != Mode::VerifyFull) {
            return Err(Error::new("`sslrootcert=system` needs `sslmode=verify-full`").with_help(
                "anyone can get a certificate that the system trusts, for a name of their own",
            ));
        }
        let mode = match chosen {
            _ if server.is_socket() => Mode::Disable,
            Some(mode) => mode,
            None if server.is_local() && !trusts_system => Mode::Prefer,
            None => Mode::VerifyFull,
        };
        let file = |key: &str, name: &str| -> Option<PathBuf> {
            let usual = if cfg!(windows) { name.to_owned() } else { format!(".postgresql/{name}") };
            // Where TLS is a must, a slip in a file's name must not turn a check off.
            let is_demanded = settings.get(key).is_some() && mode >= Mode::Require;
            settings.file(key, &usual).filter(|file| is_demanded || exists(file))
        };
        let trust = match file("sslrootcert", "root.crt") {
            _ if trusts_system => Trust::System,
            Some(certificates) => Trust::File(Authorities {
                certificates,
                revocations: file("sslcrl", "root.crl"),
                checks_name: mode == Mode::VerifyFull,
            }),
            // libpq stops here. Hosted databases mostly have a certificate that the system trusts.
            None if mode >= Mode::VerifyCa => Trust::System,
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
            Mode::Disable => &[SslMode::Disable],
            Mode::Allow => &[SslMode::Disable, SslMode::Prefer],
            Mode::Prefer => &[SslMode::Prefer, SslMode::Disable],
            Mode::Require | Mode::VerifyCa | Mode::VerifyFull => &[SslMode::Require],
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
        (self.is_default && self.mode == Mode::VerifyFull).then(|| {
            "without an `sslmode`, the server must have a trusted certificate for its name. Give its \
             authority's file as `sslrootcert`; or set `sslmode=require` to encrypt without a check, \
             or `sslmode=disable` for a server without TLS"
                .to_owned()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::settings::tests::settings;
    use super::*;

    fn chosen(place: &str, has_root_file: bool) -> Result<(Mode, &'static str)> {
        let settings = settings(&format!("postgres://{place}"), &[]);
        let exists = |file: &Path| has_root_file && file.ends_with("root.crt");
        let Security { mode, trust, .. } =
            Security::choose(&settings.servers()?[0], &settings, &exists)?;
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
            ("db.example", false, Mode::VerifyFull, "system and name"),
            ("db.example", true, Mode::VerifyFull, "file and name"),
            ("db.example?sslrootcert=ca.pem", false, Mode::VerifyFull, "file and name"),
            ("localhost?hostaddr=192.0.2.1", false, Mode::VerifyFull, "system and name"),
            ("db.example?sslmode=prefer", false, Mode::Prefer, "none"),
            ("db.example?sslmode=disable", false, Mode::Disable, "none"),
            ("db.example?ssl=true", false, Mode::Require, "none"),
            ("db.example?sslmode=require", true, Mode::Require, "file"),
            ("db.example?sslmode=require&sslrootcert=gone", false, Mode::Require, "file"),
            ("db.example?sslmode=verify-ca", true, Mode::VerifyCa, "file"),
            ("db.example?sslmode=verify-ca", false, Mode::VerifyCa, "system and name"),
            ("localhost", false, Mode::Prefer, "none"),
            ("localhost", true, Mode::Prefer, "file"),
            ("localhost?sslrootcert=system", true, Mode::VerifyFull, "system and name"),
            ("%2Ftmp?sslmode=require", false, Mode::Disable, "none"),
        ] {
            assert_eq!(chosen(place, has_root_file).unwrap(), (mode, check), "{place}");
        }
        for place in ["db?sslrootcert=system&sslmode=require", "db?sslmode=verify"] {
            assert!(chosen(place, false).is_err(), "{place}");
        }
    }
}
