//! An export of unlike files: a folder or archive whose files hold different kinds of record.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::profile::{FileGroup, Profile, Summary};
use crate::project::FileChoice;

/// Records of any kind have these.
const COMMON_KEYS: [&str; 12] = [
    "id",
    "_id",
    "name",
    "type",
    "url",
    "title",
    "description",
    "status",
    "created",
    "updated",
    "created_at",
    "updated_at",
];
/// How deep a wrapper may hold its records.
const MOST_WRAPPERS: usize = 3;

/// The files of one kind.
pub struct FileKind {
    pub globs: Vec<String>,
    /// `None` if their names have nothing in common.
    pub name: Option<String>,
    pub profile: Profile,
}

struct Kind<'a> {
    groups: Vec<(&'a str, &'a FileGroup)>,
    keys: BTreeSet<&'a str>,
    has_lists: bool,
    /// The keys of its documents, if they are objects.
    outline: Outline<'a>,
}

/// For each key, those of the objects under it.
type Outline<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

fn outline_of(root: &Summary) -> Outline<'_> {
    let mut outline = Outline::new();
    for (key, field) in root.fields() {
        let holders = if field.has_items() { field.inner().collect() } else { vec![field] };
        outline
            .insert(key, holders.iter().flat_map(|it| it.fields()).map(|(key, _)| key).collect());
    }
    outline
}

/// Documents with the same keys are alike, unless one key holds unlike things.
fn have_one_outline(one: &Outline, other: &Outline) -> bool {
    let shared: Vec<_> =
        one.iter().filter_map(|(key, inner)| Some((inner, other.get(key)?))).collect();
    let agree = |(one, other): &(&BTreeSet<_>, &BTreeSet<_>)| {
        one.is_empty() || other.is_empty() || are_alike(one, other)
    };
    !shared.is_empty()
        && shared.len() * 3 >= one.len().max(other.len()) * 2
        && shared.iter().all(agree)
}

fn are_alike<'a>(one: &BTreeSet<&'a str>, other: &BTreeSet<&'a str>) -> bool {
    let telling =
        |keys: &BTreeSet<&str>| keys.iter().filter(|it| !COMMON_KEYS.contains(it)).count();
    let shared = one & other;
    match telling(one).min(telling(other)) {
        0 => shared.len() * 3 >= one.len().max(other.len()) * 2,
        fewest => telling(&shared) * 2 >= fewest,
    }
}

/// The largest first.
pub fn kinds(profile: &Profile) -> Vec<FileKind> {
    let mut kinds: Vec<Kind> = Vec::new();
    // A file without values needs no table yet.
    for (glob, group) in profile.groups().filter(|(_, it)| it.root.size() > 0) {
        let mut keys = BTreeSet::new();
        let has_lists = add_record_keys(&group.root, 0, &mut keys) || group.root.count() > 1;
        let mut kind =
            Kind { groups: vec![(glob, group)], keys, has_lists, outline: outline_of(&group.root) };
        while let Some(alike) = kinds.iter().position(|other| other.goes_with(&kind)) {
            let other = kinds.remove(alike);
            kind.groups.splice(0..0, other.groups);
            kind.keys.extend(other.keys);
            kind.has_lists |= other.has_lists;
            for (key, inner) in other.outline {
                kind.outline.entry(key).or_default().extend(inner);
            }
        }
        kinds.push(kind);
    }
    let mut kinds: Vec<_> = kinds.iter().map(Kind::described).collect();
    kinds.sort_by_cached_key(|kind| (Reverse(kind.profile.root.size()), kind.globs.clone()));
    kinds
}

impl Kind<'_> {
    fn goes_with(&self, other: &Kind) -> bool {
        let is_alike = if self.has_lists || other.has_lists {
            are_alike(&self.keys, &other.keys)
        } else {
            // One record says little of what others of its kind may have.
            !self.keys.is_disjoint(&other.keys)
        };
        // A file must not be read as two kinds.
        is_alike
            || have_one_outline(&self.outline, &other.outline)
            || self.takes_file_of(other)
            || other.takes_file_of(self)
    }

    fn globs(&self) -> Vec<String> {
        self.groups.iter().map(|(glob, _)| (*glob).to_owned()).collect()
    }

    fn takes_file_of(&self, other: &Kind) -> bool {
        let choice = FileChoice::new(&self.globs()).expect("the names were escaped");
        other.groups.iter().any(|(_, group)| choice.takes(&group.names.0))
    }

    fn described(&self) -> FileKind {
        let names = self.groups.iter().flat_map(|(_, group)| [&group.names.0, &group.names.1]);
        let parts: Vec<Vec<_>> = names.map(|name| name.rsplit(['/', '\\']).collect()).collect();
        let stems: Vec<_> = parts.iter().map(|parts| word_in(parts[0])).collect();
        let folders: Vec<_> =
            parts.iter().map(|parts| parts.get(1).map_or("", |it| word_in(it))).collect();
        let common = |words: &[&str]| {
            let is_common = !words[0].is_empty() && words.iter().all(|word| *word == words[0]);
            is_common.then_some(words[0].to_owned())
        };
        let profile = Profile::of_groups(self.groups.iter().map(|(_, group)| *group));
        FileKind { globs: self.globs(), name: common(&stems).or(common(&folders)), profile }
    }
}

/// The name without its extensions, and without a date or number at either end.
pub fn word_in(file: &str) -> &str {
    file.split('.')
        .next()
        .unwrap_or(file)
        .trim_matches(|character: char| !character.is_alphabetic())
}

/// Adds the keys of the records in `value`, and tells whether they are in a list.
fn add_record_keys<'a>(value: &'a Summary, depth: usize, keys: &mut BTreeSet<&'a str>) -> bool {
    if value.has_items() || value.has_ids_as_keys() {
        for item in value.inner() {
            keys.extend(item.fields().map(|(key, _)| key));
        }
        return true;
    }
    let largest = value.fields().max_by_key(|(key, field)| (field.size(), *key));
    // A wrapper has little beside its records, and their key says as much as theirs do.
    if let Some((key, inner)) = largest
        && depth < MOST_WRAPPERS
        && value.objects <= inner.count().max(1) * 2
        && inner.size() * 2 > value.size()
        && inner.objects + inner.arrays > 0
        && value.field_count() <= 6
    {
        keys.insert(key);
        return add_record_keys(inner, depth + 1, keys);
    }
    keys.extend(value.fields().map(|(key, _)| key));
    false
}
