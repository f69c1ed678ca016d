//! Turns an input into UTF-8. Bytes that are not in the encoding are an error, never U+FFFD.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use crate::base::error::{Error, Result};
use crate::source::stream::{ByteStream, read_start, unread};

const LONGEST_MARK: usize = 3;

/// A byte order mark wins over `label`; with neither, the input is UTF-8.
pub fn to_utf8(mut raw: ByteStream, name: &str, label: Option<&str>) -> Result<ByteStream> {
    let mut start = read_start(&mut raw, LONGEST_MARK, name)?;
    let labelled = match label {
        Some(label) => Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| Error::usage(format!("unknown encoding `{label}`")))?,
        None => UTF_8,
    };
    let (encoding, mark_length) = Encoding::for_bom(&start).unwrap_or((labelled, 0));
    let bytes = unread(start.split_off(mark_length), raw);
    if encoding == UTF_8 {
        // Checked in parallel, where the line and column are known.
        return Ok(bytes);
    }
    Ok(Box::new(Decoded {
        bytes: BufReader::with_capacity(1 << 16, bytes),
        decoder: Some(encoding.new_decoder_without_bom_handling()),
        text: Cursor::default(),
    }))
}

struct Decoded {
    bytes: BufReader<ByteStream>,
    /// `None` once the input has ended, since a decoder must not be used after that.
    decoder: Option<Decoder>,
    /// What the latest bytes gave. More are decoded only once all of it has been read.
    text: Cursor<Vec<u8>>,
}

impl Read for Decoded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Bytes that are only the start of a character give no text, which must not look like the end.
        while self.text.fill_buf()?.is_empty()
            && let Some(decoder) = &mut self.decoder
        {
            let bytes = self.bytes.fill_buf()?;
            let is_end = bytes.is_empty();
            // No byte gives more than three, and the decoder may hold a few from last time.
            let mut text = String::with_capacity(3 * bytes.len() + 16);
            let (result, used) =
                decoder.decode_to_string_without_replacement(bytes, &mut text, is_end);
            if let DecoderResult::Malformed(..) = result {
                let encoding = decoder.encoding().name();
                return Err(io::Error::other(format!("it is not valid {encoding}")));
            }
            if is_end {
                self.decoder = None;
            }
            self.bytes.consume(used);
            self.text = Cursor::new(text.into_bytes());
        }
        self.text.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_wins_over_the_label_and_nothing_is_replaced() {
        for (bytes, label, expected) in [
            (&b"\xc3\xa9"[..], None, "é"),
            (b"", Some("latin1"), ""),
            (b"\xe9", Some("latin1"), "é"),
            (b"\xef\xbb\xbf\xc3\xa9", Some("latin1"), "é"),
            (b"\xff\xfe\xe9\0", None, "é"),
            (b"\xff\xfe\xe9", None, "it is not valid UTF-16LE"),
            (b"a", Some("morse"), "unknown encoding `morse`"),
        ] {
            let decode = || Ok(io::read_to_string(to_utf8(Box::new(bytes), "", label)?)?);
            assert_eq!(decode().unwrap_or_else(|error: Error| error.to_string()), expected);
        }
    }
}
