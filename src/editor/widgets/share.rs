//! How full a field is, as a percentage.

/// Rounding must not make a few values look like none, or a few gaps like none.
pub fn percent(filled: u64, items: u64) -> f32 {
    let exact = filled as f32 / items as f32 * 100.0;
    if filled > 0 && filled < items { exact.clamp(1.0, 99.0) } else { exact }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_none_is_0_percent_and_only_all_is_100() {
        for (filled, expected) in [(0, 0.0), (1, 1.0), (500, 50.0), (999, 99.0), (1000, 100.0)] {
            assert_eq!(percent(filled, 1000), expected);
        }
    }
}
