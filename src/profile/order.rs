//! The order of an object's keys across a sample. It follows from where each key came first, so it
//! does not depend on how the sample was cut or in which order the parts were merged.

/// Where a key came first.
#[derive(Clone, Copy, Debug)]
pub struct FirstSight {
    /// Rises through the sample.
    pub place: u64,
    /// The number of the key after it in that object.
    pub follower: Option<usize>,
}

/// The numbers of the keys in order. New keys go before the known key that followed them, and
/// otherwise to the end, so a key that only some objects have lands among its neighbours.
pub fn arranged(keys: &[FirstSight]) -> Vec<usize> {
    let mut by_place: Vec<_> = (0..keys.len()).collect();
    by_place.sort_by_key(|key| keys[*key].place);

    // A list that is linked backwards from `end`.
    let end = keys.len();
    let mut previous = vec![None; end + 1];
    let mut is_placed = vec![false; end];
    // Keys that came first side by side in one object are placed together.
    for run in by_place.chunk_by(|key, next| keys[*key].follower == Some(*next)) {
        let follower = keys[run[run.len() - 1]].follower;
        let anchor = follower.filter(|known| is_placed[*known]).unwrap_or(end);
        for &key in run {
            previous[key] = previous[anchor].replace(key);
            is_placed[key] = true;
        }
    }
    let mut order: Vec<_> = std::iter::successors(previous[end], |key| previous[*key]).collect();
    order.reverse();
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is an object, and each letter a key.
    fn order_of(objects: &str) -> String {
        let (mut names, mut keys) = (Vec::new(), Vec::new());
        for letter in objects.chars().filter(|letter| *letter != ' ') {
            if !names.contains(&letter) {
                names.push(letter);
            }
        }
        for name in &names {
            let place = objects.find(*name).unwrap();
            let next = objects[place..].chars().nth(1);
            let follower = names.iter().position(|name| Some(*name) == next);
            keys.push(FirstSight { place: place as u64, follower });
        }
        arranged(&keys).into_iter().map(|key| names[key]).collect()
    }

    #[test]
    fn new_keys_land_among_their_neighbours() {
        let cases = [
            ("abc", "abc"),
            ("ac abc", "abc"),
            ("ad bcd", "abcd"),
            ("ab c", "abc"),
            ("b ab", "ab"),
            ("ab ba", "ab"),
            ("aba", "ab"),
        ];
        for (objects, expected) in cases {
            assert_eq!(order_of(objects), expected, "{objects}");
        }
    }
}
