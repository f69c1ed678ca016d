//! The inputs of a run, and what their source does once the run is committed.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{ByteStream, Input, Store};
use crate::base::error::{Error, Result};
use crate::base::sync::lock;
use crate::project::{Paging, Reading};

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
