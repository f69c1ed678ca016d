//! Arithmetic on up to 19 decimal digits, which is nearly every number and worth doing quickly.

/// The most digits that always fit in 64 bits.
pub const MOST: i64 = 19;

const fn powers<const N: usize>(base: u64) -> [u64; N] {
    let (mut powers, mut at) = ([1; N], 1);
    while at < N {
        powers[at] = powers[at - 1] * base;
        at += 1;
    }
    powers
}

pub const TENS: [u64; 20] = powers(10);
const FIVES: [u64; 26] = powers(5);
const EACH_BYTE: u64 = u64::MAX / 255;

/// Appends the digits from `at` on to `value`, which wraps. Gives where they end.
#[inline(always)]
pub fn read(text: &[u8], mut at: usize, value: &mut u64) -> usize {
    loop {
        let word = eight_bytes(text, at) ^ (EACH_BYTE * 0x30);
        let others = (((word & (EACH_BYTE * 0x7f)) + EACH_BYTE * 0x76) | word) & (EACH_BYTE * 0x80);
        // A branch, so that the next word is loaded without waiting for this one's count.
        if others == 0 {
            *value = value.wrapping_mul(TENS[8]).wrapping_add(eight_digits(word));
            at += 8;
            continue;
        }
        let count = others.trailing_zeros() / 8;
        let last = eight_digits(word.unbounded_shl(64 - 8 * count));
        *value = value.wrapping_mul(TENS[count as usize]).wrapping_add(last);
        return at + count as usize;
    }
}

/// The number that has a digit in each byte, the first in the lowest.
#[inline(always)]
fn eight_digits(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// With zeros for what lies past the end. Loads overlap, since a loop's length is hard to predict.
#[inline(always)]
fn eight_bytes(text: &[u8], at: usize) -> u64 {
    let start = at.min(text.len().saturating_sub(8));
    let placed = |at: usize| u64::from(text[at]) << (8 * at);
    let word = match (text[start..].first_chunk(), text.first_chunk().zip(text.last_chunk())) {
        (Some(bytes), _) => u64::from_le_bytes(*bytes),
        (_, Some((first, last))) => {
            u64::from(u32::from_le_bytes(*first))
                | u64::from(u32::from_le_bytes(*last)) << (8 * (text.len() - 4))
        }
        _ if text.is_empty() => 0,
        _ => placed(0) | placed(text.len() / 2) | placed(text.len() - 1),
    };
    word.unbounded_shr(8 * (at - start) as u32)
}

/// The float nearest to `digits / 10^places`, worked out exactly in integers.
pub struct Nearest {
    pub value: f64,
    /// Whether these digits are the shortest that give this float, and of those the closest.
    pub is_shortest: bool,
}

/// `None` outside the range that these integers cover, and on ties, which have rules of their own.
#[inline(always)]
pub fn nearest(digits: u64, places: usize) -> Option<Nearest> {
    // digits / 10^places = (digits × 2^shift / 5^places) × 2^-(shift + places), and the shift
    // makes that quotient 53 bits long.
    let five = *FIVES.get(places).filter(|_| digits > 0)?;
    let (own, its) = (digits.leading_zeros(), five.leading_zeros());
    let shift = (52 + own + u32::from(digits << own < five << its))
        .checked_sub(its)
        .filter(|it| *it < 58)?;
    let scaled = u128::from(digits) << shift;
    let mantissa = ((scaled + u128::from(five / 2)) / u128::from(five)) as u64;
    // In halves: the last digit is worth `2 × unit`, and the next float is `2 × gap` away.
    let (unit, gap) = (1i64 << shift, five as i64);
    let error = 2 * (scaled as u64).wrapping_sub(mantissa.wrapping_mul(five)) as i64;
    let below = error - 2 * unit * (digits % 10) as i64;
    let above = below + 20 * unit;
    if mantissa.is_power_of_two() || error.abs() == unit {
        return None;
    }
    // `gap` is odd, so no distance equals it.
    let is_shortest = (error.abs() < unit) & (below < -gap) & (above > gap);
    let scale = f64::from_bits((1023 - u64::from(shift) - places as u64) << 52);
    Some(Nearest { value: mantissa as i64 as f64 * scale, is_shortest })
}
