//! Measures how much some objects have in common.

use foldhash::HashMap;

use crate::profile::Summary;

pub struct Likeness {
    objects: usize,
    /// For each key, how many of the objects have it.
    times: Vec<usize>,
}

impl Likeness {
    pub fn of<'a>(objects: impl IntoIterator<Item = &'a Summary>) -> Likeness {
        let (mut count, mut times) = (0, HashMap::<_, usize>::default());
        for object in objects {
            count += 1;
            for (key, _) in object.fields() {
                *times.entry(key).or_default() += 1;
            }
        }
        Likeness { objects: count, times: times.into_values().collect() }
    }

    pub fn keys(&self) -> usize {
        self.times.len()
    }

    /// The share of the objects that an average key is in.
    pub fn of_average_key(&self) -> f64 {
        self.times.iter().sum::<usize>() as f64 / (self.keys() * self.objects).max(1) as f64
    }

    /// The same for the commonest key.
    pub fn of_commonest_key(&self) -> f64 {
        self.times.iter().max().map_or(0.0, |times| *times as f64 / self.objects as f64)
    }
}

pub fn is_only_objects(value: &Summary) -> bool {
    value.objects > 0 && value.stats.values() == 0 && !value.has_items()
}

/// The members that are more than null.
pub fn filled_members(object: &Summary) -> Vec<&Summary> {
    object.fields().map(|(_, field)| field).filter(|it| it.count() > it.stats.nulls).collect()
}
