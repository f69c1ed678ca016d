//! Mail over IMAP with TLS. Messages are addressed by UID and only peeked at.

mod parts;

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use async_imap::types::{Fetch, Flag};
use async_imap::{Client, Session};
use base64::Engine;
use futures_util::TryStreamExt;
use mail_parser::{Message, MessageParser};
use tokio::net::TcpStream;
use tokio::runtime::Runtime;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::{Input, Store};
use crate::base::error::{Error, Result};
use crate::base::secrets::{self, scrubbed};
use crate::base::tls::{self, Trust};
use crate::path::glob_matches;
use crate::project::Email;

const TIMEOUT: Duration = Duration::from_secs(600);

const HEADERS_AT_ONCE: u32 = 500;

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
    /// Opens the mailbox read-only unless `writes`, and gives its state.
    fn open(email: &Email, writes: bool) -> Result<(Connection, async_imap::types::Mailbox)> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        secrets::hide(&email.password);
        let connector = TlsConnector::from(Arc::new(tls::client(Trust::System)?));
        let (session, mailbox) = wait(&runtime, email, async {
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
                .login(&email.user, &email.password)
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
            Ok((session, mailbox))
        })?;
        Ok((Connection { session, runtime }, mailbox))
    }

    /// The library ends a refused or cut answer as if it were complete, so callers count what came.
    fn headers(&mut self, email: &Email, numbers: RangeInclusive<u32>) -> Result<Vec<Fetch>> {
        wait(&self.runtime, email, async {
            let set = format!("{}:{}", numbers.start(), numbers.end());
            let mut fetched: Vec<Fetch> = self
                .session
                .fetch(set, "(UID FLAGS BODY.PEEK[HEADER])")
                .await?
                .try_collect()
                .await?;
            fetched.retain(|fetch| fetch.uid.is_some() && fetch.header().is_some());
            if fetched.len() == numbers.count() {
                Ok(fetched)
            } else {
                Err("it did not list every message".into())
            }
        })
    }

    fn message(&mut self, email: &Email, uid: u32) -> Result<Vec<u8>> {
        wait(&self.runtime, email, async {
            let fetched: Vec<Fetch> = self
                .session
                .uid_fetch(uid.to_string(), "(UID BODY.PEEK[])")
                .await?
                .try_collect()
                .await?;
            let body = fetched.iter().filter(|fetch| fetch.uid == Some(uid)).find_map(Fetch::body);
            Ok(body.ok_or(format!("it did not send the message with UID {uid}"))?.to_vec())
        })
    }
}

impl Mailbox {
    /// `email` has no placeholders left.
    pub fn open(email: &Email) -> Result<Mailbox> {
        let (mut connection, mailbox) = Connection::open(email, false)?;
        let (mut waiting, validity) = (Vec::new(), mailbox.uid_validity);
        for first in (1..=mailbox.exists).step_by(HEADERS_AT_ONCE as usize) {
            let headers = connection
                .headers(email, first..=mailbox.exists.min(first + HEADERS_AT_ONCE - 1))?;
            let matches = |fetch: &&Fetch| {
                let headers = parts::relabelled(fetch.header().unwrap_or_default());
                let message = MessageParser::new().parse_headers(&headers).unwrap_or_default();
                fetch.flags().all(|flag| flag != Flag::Deleted) && is_wanted(email, &message)
            };
            waiting.extend(headers.iter().filter(matches).filter_map(|fetch| fetch.uid));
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
            let raw = self.connection.message(&self.email, uid)?;
            self.ready = self.inputs(uid, &raw)?.into();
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
        parts::inputs(&self.email, &place, raw, &self.store)
    }

    /// Deletes the messages that gave input, and no others.
    pub fn delete_read(&self) -> Result<()> {
        // The first connection may have timed out during a long run.
        let (Connection { mut session, runtime }, mailbox) = Connection::open(&self.email, true)?;
        wait(&runtime, &self.email, async {
            if mailbox.uid_validity != self.validity {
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
    email.from.as_ref().is_none_or(|wanted| {
        senders.any(|sender| {
            // A whole address must not match a longer one.
            let is_address = !wanted.contains('*') && wanted.find('@').is_some_and(|at| at > 0);
            if is_address { sender.eq_ignore_ascii_case(wanted) } else { is_like(sender, wanted) }
        })
    }) && email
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
