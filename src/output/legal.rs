//! Names that a file system, a spreadsheet or a database accepts: different and stable.

use crate::project::names::Taken;

/// Makes each name fit `limit` by `size`. A name that is cut ends in a hash of the whole, so it
/// does not depend on which other names there are.
pub fn shortened_names(
    names: impl Iterator<Item = String>,
    limit: usize,
    size: fn(char) -> usize,
) -> Vec<String> {
    let mut taken = Taken::default();
    let fit = |name: String| {
        let whole = name.chars().map(size).sum::<usize>() <= limit && taken.take(&name);
        let marked = (0u32..).map(|attempt| {
            let hash = crate::base::words::stable_hash(&format!("{name}{attempt}"));
            let mut room = limit - 7;
            let start: String = name
                .chars()
                .take_while(|c| room.checked_sub(size(*c)).inspect(|left| room = *left).is_some())
                .collect();
            format!("{start}_{:06x}", hash & 0xff_ffff)
        });
        marked
            .take_while(|_| !whole)
            .find(|candidate| taken.take(candidate))
            .unwrap_or(name.clone())
    };
    names.map(fit).collect()
}

/// File names, without extension, that stay inside their folder on every system.
pub fn file_stems<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let stem = |name: &String| {
        let safe = name.replace(|c: char| c.is_control() || "/\\:*?\"<>|".contains(c), "_");
        let safe = safe.trim_start_matches(['.', ' ', '-']).trim_end_matches(['.', ' ']);
        let first = safe.split('.').next().unwrap_or_default().to_ascii_uppercase();
        let is_port = first.len() == 4
            && (first.starts_with("COM") || first.starts_with("LPT"))
            && first.ends_with(|c: char| c.is_ascii_digit());
        let is_device = is_port || ["", "CON", "PRN", "AUX", "NUL"].contains(&&*first);
        if is_device { format!("_{safe}") } else { safe.to_owned() }
    };
    shortened_names(names.map(stem), 120, char::len_utf8)
}
