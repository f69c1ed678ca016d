//! One file, response or message, which can be read more than once.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::decode::file_names;
use super::spool::Spool;
use super::stream::ByteStream;
use crate::base::error::Result;
use crate::project::Paging;

/// One file, response or message.
#[derive(Clone)]
pub struct Input {
    pub name: Arc<str>,
    /// How many bytes of JSON it holds, where that is known before reading.
    pub size: Option<u64>,
    pub file: Option<PathBuf>,
    pub(super) is_yaml: bool,
    /// For a page of a web service, the paging that was found without being set.
    pub(super) found_paging: Option<Arc<Paging>>,
    pub(super) content: Content,
    /// The JSON that YAML or a script gave, so that it is made only once.
    pub(super) converted: Arc<OnceLock<Input>>,
}

#[derive(Clone)]
pub(super) enum Content {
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
            is_yaml: file_names::is_yaml(name),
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
    pub(super) fn as_converted(&self) -> Input {
        Input { converted: Arc::new(self.clone().into()), ..self.clone() }
    }

    /// The same bytes, without the JSON that has been made of them.
    pub(super) fn unconverted(&self) -> Input {
        Input { converted: Arc::default(), ..self.clone() }
    }

    /// The bytes as they are. Unless `again`, a stream is not kept for another reading.
    pub(super) fn open_raw(&self, again: bool) -> Result<ByteStream> {
        match &self.content {
            Content::Opener(open) => open(),
            Content::Stream(spool) => Ok(spool.reader(again)),
        }
    }
}
