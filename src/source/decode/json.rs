//! Takes an input through the stages of decoding that it needs.

use std::io::Read;

use super::{compression, encoding, script, yaml};
use crate::base::error::{Context, Error, Result};
use crate::base::limits;
use crate::json::starts_reject;
use crate::project::Reading;
use crate::source::{ByteStream, Input, Store};

/// Enough to know a rejects file by, also in UTF-16 and indented.
const REJECT_START_BYTES: u64 = 512;

impl Input {
    /// Decompressed, in UTF-8, and through YAML and the preprocessor.
    pub(in crate::source) fn open_json(
        &self,
        again: bool,
        reading: &Reading,
        store: &Store,
    ) -> Result<ByteStream> {
        if let Some(converted) = self.converted.get() {
            return converted.open_raw(true);
        }
        let (is_yaml, script) = (self.is_yaml || reading.yaml, reading.preprocessor.as_ref());
        let mut raw = compression::decompressed(self.open_raw(again)?, &self.name)?;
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
}
