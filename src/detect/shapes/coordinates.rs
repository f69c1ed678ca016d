//! Coordinates: two to four numbers in an array, which get a column each.

use super::found::{ValueShape, by_position};
use super::rows::are_rows;
use super::site::{Site, is_named};
use crate::profile::Summary;

const COORDINATE_WORDS: [&str; 9] =
    ["coord", "bbox", "point", "pos", "lat", "lon", "loc", "xy", "bounds"];

pub fn recognise<'a>(site: &Site<'a, '_>) -> Option<ValueShape<'a>> {
    let positions = site.value.positions();
    if !are_rows(site.value) || positions.len() > 4 || !positions.iter().all(is_numbers) {
        return None;
    }
    // One array alone does not show that the length is fixed.
    if site.value.arrays == 1 && !is_named(site.steps, &COORDINATE_WORDS) {
        return None;
    }
    Some(ValueShape::Parts(by_position(positions)))
}

fn is_numbers(position: &Summary) -> bool {
    let stats = &position.stats;
    stats.numbers > 0 && stats.numbers + stats.nulls == position.count()
}

#[cfg(test)]
mod tests {
    use crate::detect::shapes::cases::check;

    #[test]
    fn coordinates_are_a_few_numbers_of_one_length() {
        check(&[
            (r#"[{"a":[1,2]},{"a":[3,null]}]"#, "/(a[1] a[2])"),
            (r#"[{"bbox":[1,2,3,4]}]"#, "/(bbox[1] bbox[2] bbox[3] bbox[4])"),
            (r#"[{"a":[1,2]}]"#, "/(a[](.))"),
            (r#"[{"bbox":[1,2,3,4,5]}]"#, "/(bbox[](.))"),
            (r#"[{"a":[1,2]},{"a":[3,4,5]}]"#, "/(a[](.))"),
            (r#"[{"a":[1,2]},{"a":[3,"x"]}]"#, "/(a[](.))"),
            (r#"[{"a":[1,2]},{"a":[3,4]},{"a":5}]"#, "/(a[](.))"),
        ]);
    }
}
