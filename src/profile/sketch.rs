//! For tests: the summary of a text, and a summary as a text.

use super::scan::Profile;
use super::summary::Summary;
use crate::project::Project;

impl Summary {
    pub fn of(documents: &str) -> Summary {
        Profile::of_text("sample", documents, &Project::default()).unwrap().root
    }

    /// The counts of plain values, nulls, objects and arrays, as in `2v 1n 1o 1a`; then
    /// `<labels>`, `{members}` and `[items]`, with a `*` before what is pooled.
    pub fn sketch(&self) -> String {
        let mut words = Vec::new();
        let counts = [self.stats.values(), self.stats.nulls, self.objects, self.arrays];
        for (count, letter) in counts.into_iter().zip("vnoa".chars()) {
            if count > 0 {
                words.push(format!("{count}{letter}"));
            }
        }
        if let Some(labels) = self.labels() {
            let varies = if labels.vary { " varies" } else { "" };
            words.push(format!("<{}{varies}>", labels.names.join(" ")));
        }
        if let Some(members) = self.members.pooled() {
            words.push(format!("{{*{}}}", members.sketch()));
        } else if self.has_members() {
            let fields: Vec<_> =
                self.fields().map(|(key, field)| format!("{key}: {}", field.sketch())).collect();
            words.push(format!("{{{}}}", fields.join(", ")));
        }
        if let Some(items) = self.items.pooled() {
            words.push(format!("[*{}]", items.sketch()));
        } else if self.has_items() {
            let positions: Vec<_> = self.columns().iter().map(Summary::sketch).collect();
            words.push(format!("[{}]", positions.join(", ")));
        }
        words.join(" ")
    }
}
