//! Turns an input into UTF-8. Bytes that are not in the encoding are an error, never U+FFFD.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use crate::base::error::{Context, Error, Result};
use crate::source::ByteStream;

/// A byte order mark wins over `label`; with neither, the input is UTF-8.
pub fn to_utf8(mut raw: ByteStream, name: &str, label: Option<&str>) -> Result<ByteStream> {
    let mut start = Vec::new();
    (&mut raw).take(3).read_to_end(&mut start).context(|| format!("cannot read {name}"))?;
    let named =
        label.map_or(Some(UTF_8), |label| Encoding::for_label_no_replacement(label.as_bytes()));
    let named = named
        .ok_or_else(|| Error::usage(format!("unknown encoding `{}`", label.unwrap_or_default())))?;
    let (encoding, mark) = Encoding::for_bom(&start).unwrap_or((named, 0));
    let bytes = Box::new(Cursor::new(start.split_off(mark)).chain(raw));
    if encoding == UTF_8 {
        // Checked in parallel, where the line and column are known.
        return Ok(bytes);
    }
    let decoder = Some(encoding.new_decoder_without_bom_handling());
    Ok(Box::new(Decoded {
        bytes: BufReader::with_capacity(1 << 16, bytes),
        decoder,
        text: Cursor::default(),
    }))
}

struct Decoded {
    bytes: BufReader<ByteStream>,
    /// `None` once the input has ended.
    decoder: Option<Decoder>,
    text: Cursor<Vec<u8>>,
}

impl Read for Decoded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let (true, Some(decoder)) = (self.text.fill_buf()?.is_empty(), &mut self.decoder) {
            let bytes = self.bytes.fill_buf()?;
            let mut text = String::with_capacity(3 * bytes.len() + 16);
            let (result, used) =
                decoder.decode_to_string_without_replacement(bytes, &mut text, bytes.is_empty());
            if let DecoderResult::Malformed(..) = result {
                return Err(io::Error::other(format!(
                    "it is not valid {}",
                    decoder.encoding().name()
                )));
            }
            if bytes.is_empty() {
                self.decoder = None;
            }
            self.bytes.consume(used);
            self.text = Cursor::new(text.into_bytes());
        }
        self.text.read(buffer)
    }
}
