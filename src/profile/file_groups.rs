//! A summary for each kind of file name in a sample, to find an export of unlike files.

use std::collections::BTreeMap;

use super::summary::Summary;
use crate::value::as_text;

/// With more kinds of name than this, the names are data and the files are taken to be alike.
const MOST_GROUPS: usize = 200;

/// The files whose names differ only in their digits and folders.
#[derive(Clone, Debug, Default)]
pub struct FileGroup {
    pub root: Summary,
    pub inputs: u64,
    /// The least and the greatest of their whole names. What these two start with, all do.
    pub names: (String, String),
}

#[derive(Clone, Debug, Default)]
pub struct FileGroups {
    /// By a glob for the names. While there is only one, its summary is left to the whole profile.
    by_glob: BTreeMap<String, FileGroup>,
    are_too_many: bool,
}

impl FileGroups {
    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &FileGroup)> {
        self.by_glob.iter().map(|(glob, group)| (&glob[..], group))
    }

    /// `whole` sums up all chunks so far.
    pub(super) fn fill_only_group(&mut self, whole: &Summary) {
        if self.by_glob.len() == 1 {
            self.by_glob.values_mut().next().expect("there is one").root = whole.clone();
        }
    }

    /// `earlier` sums up all chunks before this one.
    pub(super) fn add(&mut self, name: &str, is_first: bool, chunk: &Summary, earlier: &Summary) {
        if self.are_too_many {
            return;
        }
        let glob = glob_for(name);
        if !self.by_glob.contains_key(&glob) {
            self.fill_only_group(earlier);
        }
        let names = (name.to_owned(), name.to_owned());
        self.by_glob.entry(glob.clone()).or_insert(FileGroup { names, ..FileGroup::default() });
        let are_several = self.by_glob.len() > 1;
        let group = self.by_glob.get_mut(&glob).expect("it was just put there");
        if are_several {
            group.root.merge(chunk);
        }
        if is_first {
            group.inputs += 1;
            let (least, greatest) = &group.names;
            group.names = (name.min(least).to_owned(), name.max(greatest).to_owned());
        }
        if self.by_glob.len() > MOST_GROUPS {
            *self = FileGroups { by_glob: BTreeMap::new(), are_too_many: true };
        }
    }
}

/// For the last part of `name`, with any digits in the place of its own.
fn glob_for(name: &str) -> String {
    let file = name.rsplit(['/', '\\']).next().expect("a split has a part");
    let mut glob = String::new();
    for run in file.as_bytes().chunk_by(|one, other| one.is_ascii_digit() == other.is_ascii_digit())
    {
        if run[0].is_ascii_digit() {
            glob += "[0-9]*";
        } else {
            glob += &glob::Pattern::escape(as_text(run));
        }
    }
    glob
}
