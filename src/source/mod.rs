//! Byte streams to read documents from. Every input can be read more than once.

mod decode;
mod files;
mod http;
mod mail;
mod spool;
mod store;
mod watched;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use crate::base::error::{Context, Error, Result};
use crate::base::limits;
use crate::base::sync::lock;
use crate::json::starts_reject;
use crate::project::{Paging, Reading};
use decode::{encoding, script, unpack, yaml};
pub use files::{expand, move_files};
pub use http::{Log, Web};
pub use mail::Mailbox;
use spool::Spool;
pub use store::Store;
#[cfg(feature = "editor")]
pub use watched::Stamp;

/// Enough to know a rejects file by, also in UTF-16 and indented.
const REJECT_START_BYTES: u64 = 512;

pub type ByteStream = Box<dyn Read + Send>;

/// One file, response or message.
#[derive(Clone)]
pub struct Input {
    pub name: Arc<str>,
    /// How many bytes of JSON it holds, where that is known before reading.
    pub size: Option<u64>,
    pub file: Option<PathBuf>,
    is_yaml: bool,
    /// For a page of a web service, the paging that was found without being set.
    found_paging: Option<Arc<Paging>>,
    content: Content,
    /// The JSON that YAML or a script gave, so that it is made only once.
    converted: Arc<OnceLock<Input>>,
}

#[derive(Clone)]
enum Content {
    Opener(Arc<dyn Fn() -> Result<ByteStream> + Send + Sync>),
    Stream(Arc<Spool>),
}

impl Input {
    pub fn new(name: &str, open: impl Fn() -> Result<ByteStream> + Send + Sync + 'static) -> Input {
        Input::of(name, Content::Opener(Arc::new(open)))
    }

    fn of(name: &str, content: Content) -> Input {
        Input {
            name: name.into(),
            size: None,
            file: None,
            is_yaml: unpack::is_yaml(name),
            found_paging: None,
            content,
            converted: Arc::default(),
        }
    }

    pub fn bytes(name: &str, bytes: impl Into<Arc<[u8]>>) -> Input {
        let bytes = bytes.into();
        let size = Some(bytes.len() as u64);
        Input {
            size,
            ..Input::new(name, move || Ok(Box::new(std::io::Cursor::new(bytes.clone()))))
        }
    }

    /// A stream that comes only once.
    pub fn stream(name: &str, reader: ByteStream) -> Input {
        Input::of(name, Content::Stream(Spool::new(reader)))
    }

    /// Says that the bytes are UTF-8 JSON already, whatever the project's reading options are.
    fn as_converted(&self) -> Input {
        Input { converted: Arc::new(self.clone().into()), ..self.clone() }
    }

    /// The same bytes, without the JSON that has been made of them.
    fn unconverted(&self) -> Input {
        Input { converted: Arc::default(), ..self.clone() }
    }

    /// Decompressed, in UTF-8, and through YAML and the preprocessor.
    fn open_json(&self, again: bool, reading: &Reading, store: &Store) -> Result<ByteStream> {
        if let Some(converted) = self.converted.get() {
            return converted.open_raw(true);
        }
        let (is_yaml, script) = (self.is_yaml || reading.yaml, reading.preprocessor.as_ref());
        let mut raw = unpack::decompressed(self.open_raw(again)?, &self.name)?;
        if is_yaml || script.is_some() || reading.encoding.is_some() {
            let mut start = Vec::new();
            (&mut raw)
                .take(REJECT_START_BYTES)
                .read_to_end(&mut start)
                .context(|| format!("cannot read {}", self.name))?;
            let is_rejects = starts_reject(encoding_rs::UTF_8.decode(&start).0.as_bytes());
            raw = Box::new(std::io::Cursor::new(start).chain(raw));
            // Its records have been through all of that once, and it is UTF-8 whatever they were.
            if is_rejects {
                return encoding::to_utf8(raw, &self.name, None);
            }
        }
        let mut reader = encoding::to_utf8(raw, &self.name, reading.encoding.as_deref())?;
        if !is_yaml && script.is_none() {
            return Ok(reader);
        }
        let mut bytes = Vec::new();
        let size = (&mut reader)
            .take(limits::RECORD_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            .context(|| format!("cannot read {}", self.name))?;
        if size > limits::RECORD_BYTES {
            return Err(Error::new(format!(
                "{} is past the limit of 1 GiB for YAML or a preprocessor",
                self.name
            )));
        }
        let mut text = String::from_utf8(bytes).map_err(|error| {
            let line =
                1 + bytecount::count(&error.as_bytes()[..error.utf8_error().valid_up_to()], b'\n');
            Error::new(format!("line {line} of {} is not UTF-8 text", self.name))
                .with_help("name its encoding, such as `--encoding windows-1252`")
        })?;
        text = if is_yaml { yaml::to_json(&text, &self.name)? } else { text };
        text = script
            .map_or(Ok(None), |script| script::run(script, &text, &self.name).map(Some))?
            .unwrap_or(text);
        let converted = store.put(&self.name, &mut text.as_bytes())?;
        self.converted.get_or_init(|| converted).open_raw(true)
    }

    /// The bytes as they are. Unless `again`, a stream is not kept for another reading.
    fn open_raw(&self, again: bool) -> Result<ByteStream> {
        match &self.content {
            Content::Opener(open) => open(),
            Content::Stream(spool) => Ok(spool.reader(again)),
        }
    }
}

type Pending = Box<dyn Iterator<Item = Result<Input>> + Send>;

type Consume = Box<dyn FnOnce() -> Result<()> + Send>;

/// Lines for a rejects file, with how many they are and why the first is there.
#[derive(Clone, Default)]
pub struct Rejected {
    pub lines: Vec<u8>,
    pub count: u64,
    pub first: Option<Error>,
}

/// The inputs of a run in order. They are fetched as they are first needed, and only once.
pub struct Inputs {
    known: Mutex<Vec<Result<Input>>>,
    /// Locked apart from `known`, which must stay at hand while a page is fetched.
    pending: Mutex<Option<Pending>>,
    is_partial: AtomicBool,
    most: usize,
    reading: Reading,
    again: AtomicBool,
    store: Store,
    /// The files behind the inputs, where `known` does not show them, or not yet.
    files: Option<Vec<PathBuf>>,
    /// What was rejected on the way here, by a project that this source reads.
    pub rejected: Rejected,
    /// What the source does once a run is committed, in words and in deed.
    consumption: Option<(&'static str, Mutex<Option<Consume>>)>,
}

impl Inputs {
    pub fn listed(inputs: Vec<Input>, reading: &Reading) -> Inputs {
        Inputs {
            known: Mutex::new(inputs.into_iter().map(Ok).collect()),
            pending: Mutex::new(None),
            is_partial: AtomicBool::new(false),
            most: usize::MAX,
            reading: reading.clone(),
            again: AtomicBool::new(false),
            store: Store::default(),
            files: None,
            rejected: Rejected::default(),
            consumption: None,
        }
    }

    /// Takes no more than `most` from `inputs`.
    pub fn fetched(
        inputs: impl Iterator<Item = Result<Input>> + Send + 'static,
        most: usize,
        reading: &Reading,
    ) -> Inputs {
        Inputs {
            pending: Mutex::new(Some(Box::new(inputs))),
            most,
            ..Inputs::listed(Vec::new(), reading)
        }
    }

    /// Names all the files that it reads, so that a run can spare or move them.
    pub fn made_from(self, files: Vec<PathBuf>) -> Inputs {
        Inputs { files: Some(files), ..self }
    }

    /// `what` completes "this source …".
    pub fn consumed_by(
        self,
        what: &'static str,
        consume: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Inputs {
        Inputs { consumption: Some((what, Mutex::new(Some(Box::new(consume))))), ..self }
    }

    pub fn consumption(&self) -> Option<&'static str> {
        self.consumption.as_ref().map(|(what, _)| *what)
    }

    /// Only a committed run may call this.
    pub fn consume(&self) -> Result<()> {
        self.consumption
            .as_ref()
            .and_then(|(_, consume)| lock(consume).take())
            .map_or(Ok(()), |consume| consume())
    }

    /// Whether the source may have more than was taken.
    pub fn is_partial(&self) -> bool {
        self.is_partial.load(Ordering::Relaxed)
    }

    /// Must be said before the first reading, if there is to be a second.
    pub fn will_read_again(&self) {
        self.again.store(true, Ordering::Relaxed);
    }

    pub fn get(&self, index: usize) -> Result<Option<Input>> {
        let known = || lock(&self.known).get(index).cloned();
        known()
            .or_else(|| {
                let mut pending = lock(&self.pending);
                if known().is_none() {
                    self.is_partial
                        .fetch_or(index >= self.most && pending.is_some(), Ordering::Relaxed);
                    let next =
                        pending.as_mut().filter(|_| index < self.most).and_then(Iterator::next);
                    pending.take_if(|_| !matches!(next, Some(Ok(_))));
                    lock(&self.known).extend(next);
                }
                known()
            })
            .transpose()
    }

    /// The input as UTF-8 JSON.
    pub fn open(&self, input: &Input) -> Result<ByteStream> {
        input.open_json(self.again.load(Ordering::Relaxed), &self.reading, &self.store)
    }

    /// The inputs that are known so far.
    pub fn known(&self) -> Vec<Input> {
        lock(&self.known).iter().flatten().cloned().collect()
    }

    pub fn first_known(&self) -> Option<Input> {
        lock(&self.known).iter().flatten().next().cloned()
    }

    /// How a web service turned out to page, if that can be said in a project.
    pub fn found_paging(&self) -> Option<Paging> {
        self.first_known()?.found_paging.as_deref().cloned()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        let known = || self.known().into_iter().filter_map(|input| input.file).collect();
        self.files.clone().unwrap_or_else(known)
    }

    /// How many inputs there are and their size, if that is known.
    pub fn extent(&self) -> Option<(usize, u64)> {
        self.pending.try_lock().is_ok_and(|pending| pending.is_none()).then_some(())?;
        let known = lock(&self.known);
        known
            .iter()
            .flatten()
            .map(|input| input.size)
            .sum::<Option<u64>>()
            .map(|size| (known.len(), size))
    }

    pub fn total_size(&self) -> Option<u64> {
        self.extent().map(|(_, size)| size)
    }

    /// What to call a table that has no key to be named after: the file, or the folder of many.
    pub fn stem(&self) -> String {
        let known = self.known();
        let stem = |name: &Path| Some(name.file_prefix()?.to_string_lossy().into_owned());
        let name = match &known[..] {
            [Input { file: Some(file), .. }] => stem(file),
            [Input { file: Some(file), .. }, ..] => {
                std::path::absolute(file).ok().and_then(|it| stem(it.parent()?))
            }
            [first, ..] if first.name.contains("://") => first
                .name
                .split('?')
                .next()
                .and_then(|it| it.splitn(4, '/').nth(3))
                .and_then(|it| stem(Path::new(it))),
            _ => None,
        };
        name.unwrap_or_else(|| "records".to_owned())
    }
}
