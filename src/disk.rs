//! Reading a small file, and writing one without harm to what is there.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, path};

use crate::error::{Context, Error, Result};

/// UTF-8, unless a byte order mark says otherwise.
pub fn read_text(file: &Path) -> Result<String> {
    match encoding_rs::UTF_8.decode(&fs::read(file).cannot("read", file)?) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::new(format!("{} is not UTF-8 text; save it as UTF-8", file.display()))),
    }
}

/// Replaces `file` in one step, through a link and with the permissions that it had.
pub fn write_atomically(file: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let file = fs::canonicalize(file).or_else(|_| path::absolute(file))?;
        let folder = file.parent().unwrap_or(&file);
        if fs::metadata(&file).is_ok_and(|it| !it.is_file()) {
            return fs::write(&file, bytes);
        }
        fs::create_dir_all(folder)?;
        let mut draft =
            tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
        if let Ok(old) = fs::metadata(&file) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(&file)?;
        Ok(())
    };
    write().cannot("write", file)
}

/// Creates `wanted`; or if that exists, the same name with `-2`, `-3` and so on before its extension.
pub fn create_unused(wanted: &Path) -> io::Result<(fs::File, PathBuf)> {
    let name = wanted.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let (mut path, mut number) = (wanted.to_owned(), 1);
    loop {
        match fs::File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            created => return Ok((created?, path)),
        }
        path = wanted.with_file_name(format!("{stem}-{number}{extension}"));
    }
}
