//! What the functions in a path would give, worked out from a summary.

use super::copy_on_write::CopyOnWrite;
use super::items::Items;
use super::members::Members;
use super::summary::Summary;
use crate::json::Wrapped;
use crate::path::View;
use crate::value::Stats;

impl Summary {
    /// What `unwrap()` gives. An object that has a wrapper's key is taken to have no other.
    pub fn unwrapped(&self) -> Summary {
        let mut found = self.clone();
        for (key, field) in self.fields() {
            let inner = match Wrapped::under(key.as_bytes()) {
                None | Some(Wrapped::Container(_)) => continue,
                Some(Wrapped::Null) => {
                    let mut nulls = Stats::default();
                    nulls.nulls = field.count();
                    nulls
                }
                Some(Wrapped::Instant) => field.unwrapped().stats,
                Some(Wrapped::Number) => field.stats.unquoted().unwrap_or(field.stats.clone()),
                Some(Wrapped::Text | Wrapped::Boolean) => field.stats.clone(),
            };
            found.stats.merge(&inner);
            found.objects = found.objects.saturating_sub(field.count());
        }
        found
    }

    pub fn viewed(&self, view: View) -> Option<Summary> {
        match view {
            View::Transpose => self.transposed(),
            View::Cube => self.as_cube(),
        }
    }

    fn transposed(&self) -> Option<Summary> {
        let mut row = Summary::default();
        for (place, (key, column)) in (0..).zip(self.fields()) {
            if column.objects > 0 {
                let cells = column.member();
                row.objects = row.objects.max(cells.count());
                *row.member_mut(key.as_bytes(), place) = cells.into_owned();
            }
        }
        let members = Members::Pooled(CopyOnWrite::new(row.has_members().then_some(row)?));
        Some(Summary { objects: self.objects, members, ..Summary::default() })
    }

    fn as_cube(&self) -> Option<Summary> {
        let values = values_in(self.field("value")?);
        let count = values.count();
        let object = || Summary { objects: count, ..Summary::default() };
        let texts = || Summary { stats: Stats::of_words(count), ..Summary::default() };
        let mut category = object();
        *category.member_mut(b"label", 0) = texts();
        *category.member_mut(b"code", 1) = texts();

        let by_id = self.field("dimension")?;
        let mut keys: Vec<_> =
            by_id.fields().filter(|it| it.1.field("category").is_some()).collect();
        if let Some(ids) = self.field("id").or(by_id.field("id")).and_then(Summary::labels) {
            keys.sort_by_key(|(key, _)| ids.names.iter().position(|id| id == key));
        }
        let mut dimensions = object();
        for (place, (key, _)) in (0..).zip(keys) {
            *dimensions.member_mut(key.as_bytes(), place) = category.clone();
        }
        let mut row = object();
        *row.member_mut(b"dimension", 0) = dimensions;
        *row.member_mut(b"value", 1) = values;
        if let Some(status) = self.field("status") {
            *row.member_mut(b"status", 2) = values_in(status);
        }
        let items = Items::Pooled(CopyOnWrite::new(row));
        Some(Summary { arrays: self.objects, longest: count, items, ..Summary::default() })
    }
}

/// A cube has its values in an array, or in an object by their positions.
fn values_in(list: &Summary) -> Summary {
    let mut values = Summary { stats: list.stats.clone(), ..Summary::default() };
    values.merge(&list.items.all().unwrap_or_default());
    values.merge(&list.member());
    values
}
