//! Byte streams to read documents from. Every input can be read more than once.

mod decode;
mod files;
mod spool;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::error::Result;
use crate::project::Reading;
use crate::sync::lock;
pub use files::expand;
use spool::Spool;

pub type Reader = Box<dyn Read + Send>;

/// One file, response or message.
#[derive(Clone)]
pub struct Input {
    pub name: Arc<str>,
    /// How many bytes of JSON it holds, where that is known before reading.
    pub size: Option<u64>,
    pub file: Option<PathBuf>,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Opener(Arc<dyn Fn() -> Result<Reader> + Send + Sync>),
    Stream(Arc<Spool>),
}

impl Input {
    pub fn new(name: &str, open: impl Fn() -> Result<Reader> + Send + Sync + 'static) -> Input {
        Input {
            name: name.into(),
            size: None,
            file: None,
            content: Content::Opener(Arc::new(open)),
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
    pub fn stream(name: &str, reader: Reader) -> Input {
        Input {
            name: name.into(),
            size: None,
            file: None,
            content: Content::Stream(Spool::new(reader)),
        }
    }

    /// The bytes as they are. Unless `again`, a stream is not kept for another reading.
    pub fn open_raw(&self, again: bool) -> Result<Reader> {
        match &self.content {
            Content::Opener(open) => open(),
            Content::Stream(spool) => Ok(spool.reader(again)),
        }
    }
}

type Pending = Box<dyn Iterator<Item = Result<Input>> + Send>;

/// The inputs of a run in order. They are fetched as they are first needed, and only once.
pub struct Inputs {
    state: Mutex<(Vec<Result<Input>>, Pending)>,
    reading: Reading,
    again: AtomicBool,
}

impl Inputs {
    pub fn listed(inputs: Vec<Input>, reading: &Reading) -> Inputs {
        let inputs = inputs.into_iter().map(Ok).collect();
        let state = Mutex::new((inputs, Box::new(std::iter::empty()) as Pending));
        Inputs { state, reading: reading.clone(), again: AtomicBool::new(false) }
    }

    /// Must be said before the first reading, if there is to be a second.
    pub fn will_read_again(&self) {
        self.again.store(true, Ordering::Relaxed);
    }

    pub fn get(&self, index: usize) -> Result<Option<Input>> {
        let (known, pending) = &mut *lock(&self.state);
        if index == known.len() && known.last().is_none_or(Result::is_ok) {
            known.extend(pending.next());
        }
        known.get(index).cloned().transpose()
    }

    /// The input as UTF-8 JSON.
    pub fn open(&self, input: &Input) -> Result<Reader> {
        let raw = input.open_raw(self.again.load(Ordering::Relaxed))?;
        decode::to_utf8(raw, &input.name, self.reading.encoding.as_deref())
    }

    /// The inputs that are known so far.
    pub fn known(&self) -> Vec<Input> {
        lock(&self.state).0.iter().flatten().cloned().collect()
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.known().into_iter().filter_map(|input| input.file).collect()
    }

    pub fn total_size(&self) -> Option<u64> {
        self.known().iter().map(|input| input.size).sum::<Option<u64>>().filter(|size| *size > 0)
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
