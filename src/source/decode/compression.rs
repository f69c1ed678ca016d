//! gzip and zstd, known by their first bytes.

use std::io::BufReader;

use flate2::bufread::MultiGzDecoder;

use crate::base::error::{Error, Result};
use crate::source::stream::{ByteStream, read_start, unread};

/// Anything that is not compressed passes as it is.
pub fn decompressed(mut raw: ByteStream, name: &str) -> Result<ByteStream> {
    let start = read_start(&mut raw, 4, name)?;
    let whole = unread(start.clone(), raw);
    match start[..] {
        [0x1f, 0x8b, ..] => {
            Ok(Box::new(MultiGzDecoder::new(BufReader::with_capacity(1 << 17, whole))))
        }
        // The second is a skippable frame, with which parallel compressors begin.
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Ok(Box::new(zstd::Decoder::new(whole)?))
        }
        [b'P', b'K', 3, 4] => Err(Error::new(format!("{name} is a zip archive, not JSON"))
            .with_help("an archive is unpacked if it is a file whose name ends in .zip")),
        [0xfd, b'7', b'z', b'X'] => Err(unknown_compression(name, "xz")),
        [b'B', b'Z', b'h', b'1'..=b'9'] => Err(unknown_compression(name, "bzip2")),
        [0x04, 0x22, 0x4d, 0x18] => Err(unknown_compression(name, "lz4")),
        [b'7', b'z', 0xbc, 0xaf] => Err(unknown_compression(name, "7z")),
        _ => Ok(whole),
    }
}

fn unknown_compression(name: &str, program: &str) -> Error {
    Error::new(format!("{name} is compressed with {program}, and only gzip and zstd are read"))
        .with_help("unpack it first, or pipe it unpacked to the input `-`")
}
