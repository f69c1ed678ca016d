//! gzip and zstd, known by their first bytes.

use std::io::{BufReader, Cursor, Read};

use crate::base::error::{Context, Error, Result};
use crate::source::ByteStream;

pub fn decompressed(mut raw: ByteStream, name: &str) -> Result<ByteStream> {
    let mut start = Vec::new();
    (&mut raw).take(4).read_to_end(&mut start).context(|| format!("cannot read {name}"))?;
    let whole = Cursor::new(start.clone()).chain(raw);
    Ok(match start[..] {
        [0x1f, 0x8b, ..] => {
            Box::new(flate2::bufread::MultiGzDecoder::new(BufReader::with_capacity(1 << 17, whole)))
        }
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            Box::new(zstd::Decoder::new(whole)?)
        }
        [b'P', b'K', 3, 4] => {
            return Err(Error::new(format!("{name} is a zip archive, not JSON"))
                .with_help("an archive is unpacked if it is a file whose name ends in .zip"));
        }
        _ => Box::new(whole),
    })
}
