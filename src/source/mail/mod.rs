//! Mail over IMAP with TLS. Messages are addressed by UID and only peeked at.

mod connection;
mod filter;
mod parts;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::{Input, Inputs, Opening, Store};
use crate::base::error::{Error, Result};
use crate::base::secrets::Secrets;
use crate::base::sync::lock;
use crate::project::{Consumption, Email, Project, Reading};
use connection::{ImapConnection, MailboxAccess};

/// How many inputs the editor works on.
const SAMPLE_INPUTS: usize = 20;

const HEADS_AT_ONCE: u32 = 500;

/// Logs in and lists the matching messages. `email` has been expanded.
pub fn open(project: &Project, email: &Email, opening: &Opening) -> Result<Inputs> {
    let mailbox = Arc::new(Mutex::new(Mailbox::open(email, &project.reading, &opening.secrets)?));
    let reading = mailbox.clone();
    let messages = std::iter::from_fn(move || lock(&reading).next().transpose());
    let inputs = Inputs::fetched(messages, opening.most(SAMPLE_INPUTS), &project.reading);
    if !email.delete {
        return Ok(inputs);
    }
    Ok(inputs.consumed_by(Consumption::DeletesMail, move || lock(&mailbox).delete_read()))
}

/// The matching messages of a mailbox, fetched one by one.
struct Mailbox {
    /// It has no placeholders left.
    email: Email,
    reading: Reading,
    secrets: Secrets,
    connection: ImapConnection,
    /// The UIDs of the matching messages that have not been fetched, in the mailbox's order.
    waiting: VecDeque<u32>,
    /// The inputs of the latest message that have not been given yet.
    ready: VecDeque<Input>,
    /// The UIDs of the messages that had input. No other may be deleted.
    read: Vec<u32>,
    store: Store,
}

impl Mailbox {
    fn open(email: &Email, reading: &Reading, secrets: &Secrets) -> Result<Mailbox> {
        let mut connection = ImapConnection::open(email, MailboxAccess::Read, secrets)?;
        let mut waiting = VecDeque::new();
        for first in (1..=connection.message_count).step_by(HEADS_AT_ONCE as usize) {
            let last = connection.message_count.min(first + HEADS_AT_ONCE - 1);
            for head in connection.heads(first..=last)? {
                if !head.is_deleted && filter::is_wanted(email, &head.headers) {
                    waiting.push_back(head.uid);
                }
            }
        }
        Ok(Mailbox {
            email: email.clone(),
            reading: reading.clone(),
            secrets: secrets.clone(),
            connection,
            waiting,
            ready: VecDeque::new(),
            read: Vec::new(),
            store: Store::default(),
        })
    }

    fn next(&mut self) -> Result<Option<Input>> {
        while self.ready.is_empty()
            && let Some(uid) = self.waiting.pop_front()
        {
            let message = self.connection.message(uid)?;
            let url = format!("imap://{}/{};UID={uid}", self.email.host, self.email.mailbox());
            self.ready =
                parts::inputs(&self.email, &self.reading, &url, &message, &self.store)?.into();
            if !self.ready.is_empty() {
                self.read.push(uid);
            }
        }
        if self.read.is_empty() {
            return Err(Error::new(format!(
                "no message on {} matches, or none has {}",
                self.email.host,
                if self.email.body { "a body" } else { "such an attachment" }
            )));
        }
        Ok(self.ready.pop_front())
    }

    fn delete_read(&self) -> Result<()> {
        // The first connection may have timed out during a long run.
        let writer = ImapConnection::open(&self.email, MailboxAccess::Write, &self.secrets)?;
        writer.delete(&self.read, self.connection.uid_validity)
    }
}
