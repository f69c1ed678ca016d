//! Mail over IMAP with TLS. Messages are addressed by UID and only peeked at.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use async_imap::{Client, Session};
use base64::Engine;
use futures_util::TryStreamExt;
use mail_parser::{Message, MessageParser, MimeHeaders};
use tokio::net::TcpStream;
use tokio::runtime::Runtime;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::{Input, Store, unpack};
use crate::error::{Error, Result};
use crate::path::glob_matches;
use crate::project::Email;
use crate::secrets::{self, scrubbed};
use crate::tls::{self, Trust};

const TIMEOUT: Duration = Duration::from_secs(120);

type Failure = Box<dyn std::error::Error>;

/// The matching messages of a mailbox, fetched one by one.
pub struct Mailbox {
    email: Email,
    connection: Connection,
    /// UIDs mean the same messages only while this stays the same.
    validity: Option<u32>,
    waiting: VecDeque<u32>,
    ready: VecDeque<Input>,
    /// The messages that gave input.
    read: Vec<u32>,
    store: Store,
}

struct Connection {
    session: Session<TlsStream<TcpStream>>,
    runtime: Runtime,
}

fn wait<T>(
    runtime: &Runtime,
    email: &Email,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T> {
    let outcome = runtime
        .block_on(async { tokio::time::timeout(TIMEOUT, work).await })
        .unwrap_or_else(|_| Err("it did not answer in time".into()));
    outcome
        .map_err(|error| Error::new(scrubbed(&format!("the mail server {}: {error}", email.host))))
}

impl Connection {
    /// Opens the mailbox read-only unless `writes`, and gives its UID validity.
    fn open(email: &Email, writes: bool) -> Result<(Connection, Option<u32>)> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (user, password) = (
            secrets::expand(&email.user, str::to_owned)?,
            secrets::expand(&email.password, str::to_owned)?,
        );
        secrets::hide(&password);
        let connector = TlsConnector::from(Arc::new(tls::client(Trust::System)?));
        let (session, validity) = wait(&runtime, email, async {
            let mut stream = TcpStream::connect((
                &email.host[..],
                email.port.unwrap_or(if email.starttls { 143 } else { 993 }),
            ))
            .await?;
            if email.starttls {
                let mut plain = Client::new(stream);
                plain.read_response().await?;
                plain.run_command_and_check_ok("STARTTLS", None).await?;
                stream = plain.into_inner();
            }
            let mut client =
                Client::new(connector.connect(email.host.clone().try_into()?, stream).await?);
            if !email.starttls {
                client.read_response().await?;
            }
            let mut session = client
                .login(user, password)
                .await
                .map_err(|(error, _)| format!("it refused the login ({error})"))?;
            // A plain EXPUNGE would also remove what somebody else has marked as deleted.
            if email.delete && !session.capabilities().await?.has_str("UIDPLUS") {
                return Err(
                    "it lacks UIDPLUS, without which single messages cannot be deleted safely"
                        .into(),
                );
            }
            let name = mailbox_name(email.mailbox.as_deref().unwrap_or("INBOX"));
            let mailbox =
                if writes { session.select(name).await? } else { session.examine(name).await? };
            Ok((session, mailbox.uid_validity))
        })?;
        Ok((Connection { session, runtime }, validity))
    }

    fn fetch(
        &mut self,
        email: &Email,
        uids: &str,
        part: &str,
    ) -> Result<Vec<async_imap::types::Fetch>> {
        wait(&self.runtime, email, async {
            Ok(self
                .session
                .uid_fetch(uids, format!("(UID FLAGS BODY.PEEK[{part}])"))
                .await?
                .try_collect()
                .await?)
        })
    }
}

impl Mailbox {
    pub fn open(email: &Email) -> Result<Mailbox> {
        let (mut connection, validity) = Connection::open(email, false)?;
        let mut waiting = wait(&connection.runtime, email, async {
            Ok(Vec::from_iter(connection.session.uid_search("UNDELETED").await?))
        })?;
        waiting.sort_unstable();
        if !waiting.is_empty() && (email.from.is_some() || email.subject.is_some()) {
            let headers = connection.fetch(email, "1:*", "HEADER")?;
            let matches = |fetch: &&async_imap::types::Fetch| {
                fetch
                    .header()
                    .and_then(|it| MessageParser::new().parse_headers(it))
                    .is_some_and(|it| is_wanted(email, &it))
            };
            let wanted: foldhash::HashSet<_> =
                headers.iter().filter(matches).filter_map(|fetch| fetch.uid).collect();
            waiting.retain(|uid| wanted.contains(uid));
        }
        Ok(Mailbox {
            email: email.clone(),
            connection,
            validity,
            waiting: waiting.into(),
            ready: VecDeque::new(),
            read: Vec::new(),
            store: Store::default(),
        })
    }

    pub fn next(&mut self) -> Result<Option<Input>> {
        while let Some(uid) = self.ready.is_empty().then(|| self.waiting.pop_front()).flatten() {
            let fetched = self.connection.fetch(&self.email, &uid.to_string(), "")?;
            // Somebody else may have removed it in the meantime.
            let Some(raw) = fetched
                .iter()
                .filter(|fetch| fetch.uid == Some(uid))
                .find_map(|fetch| fetch.body())
            else {
                continue;
            };
            self.ready = self.inputs(uid, raw)?.into();
            self.read.extend((!self.ready.is_empty()).then_some(uid));
        }
        match self.ready.pop_front() {
            None if self.read.is_empty() => Err(Error::new(format!(
                "no message on {} matches, or none has {}",
                self.email.host,
                if self.email.body { "a body" } else { "such an attachment" }
            ))),
            input => Ok(input),
        }
    }

    fn inputs(&self, uid: u32, raw: &[u8]) -> Result<Vec<Input>> {
        let place = format!(
            "imap://{}/{};UID={uid}",
            self.email.host,
            self.email.mailbox.as_deref().unwrap_or("INBOX")
        );
        let message = MessageParser::new()
            .parse(raw)
            .ok_or_else(|| Error::new(format!("{place} is not a mail message")))?;
        let is_wanted = |name: &&str| {
            self.email
                .attachment
                .as_ref()
                .map_or(unpack::is_input(name), |wanted| is_like(name, wanted))
        };
        let parts: Vec<_> = match self.email.body {
            true => message
                .text_part(0)
                .or(message.part(0).filter(|it| !it.is_multipart()))
                .map(|part| (place.clone(), part))
                .into_iter()
                .collect(),
            false => message
                .attachments()
                .filter_map(|part| {
                    Some((format!("{place}/{}", part.attachment_name().filter(is_wanted)?), part))
                })
                .collect(),
        };
        let mut inputs = Vec::new();
        for (name, part) in parts {
            // The parser writes U+FFFD for what a text part's charset does not explain.
            let is_garbled = part.is_text()
                && memchr::memmem::find(part.contents(), "\u{fffd}".as_bytes()).is_some();
            if part.is_encoding_problem || is_garbled {
                return Err(Error::new(format!(
                    "{name} is damaged, or not in the character set that it claims"
                )));
            }
            inputs.extend(unpack::entries(self.store.put(&name, &mut part.contents())?)?);
        }
        Ok(inputs)
    }

    /// Deletes the messages that gave input, and no others.
    pub fn delete_read(&self) -> Result<()> {
        // The first connection may have timed out during a long run.
        let (Connection { mut session, runtime }, validity) = Connection::open(&self.email, true)?;
        wait(&runtime, &self.email, async {
            if validity != self.validity {
                return Err("it has renumbered the mailbox since it was read".into());
            }
            for uids in self
                .read
                .chunks(500)
                .map(|uids| uids.iter().map(u32::to_string).collect::<Vec<_>>().join(","))
            {
                session
                    .run_command_and_check_ok(format!("UID STORE {uids} +FLAGS.SILENT (\\Deleted)"))
                    .await?;
                session.run_command_and_check_ok(format!("UID EXPUNGE {uids}")).await?;
            }
            Ok(session.logout().await?)
        })
    }
}

fn is_wanted(email: &Email, message: &Message) -> bool {
    let mut senders = message
        .from()
        .into_iter()
        .flat_map(|from| from.iter())
        .filter_map(|sender| sender.address());
    email.from.as_ref().is_none_or(|wanted| senders.any(|sender| is_like(sender, wanted)))
        && email
            .subject
            .as_ref()
            .is_none_or(|wanted| is_like(message.subject().unwrap_or_default(), wanted))
}

/// Ignoring case: with `*` in `wanted`, whether all of `text` matches; without, whether it contains that.
fn is_like(text: &str, wanted: &str) -> bool {
    let (text, wanted) = (text.to_lowercase(), wanted.to_lowercase());
    if wanted.contains('*') {
        glob_matches(wanted.as_bytes(), text.as_bytes())
    } else {
        text.contains(&wanted)
    }
}

/// The modified UTF-7 of RFC 3501, section 5.1.3.
fn mailbox_name(name: &str) -> String {
    let is_printable = |c: &char| (' '..='~').contains(c);
    let characters: Vec<_> = name.chars().collect();
    let run = |run: &[char]| match String::from_iter(run) {
        text if is_printable(&run[0]) => text.replace('&', "&-"),
        text => {
            let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            format!(
                "&{}-",
                base64::engine::general_purpose::STANDARD_NO_PAD.encode(bytes).replace('/', ",")
            )
        }
    };
    characters.chunk_by(|one, other| is_printable(one) == is_printable(other)).map(run).collect()
}
