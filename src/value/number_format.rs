//! Numbers as people write them, read by an example such as `$1,234.56`.

use super::as_text;

const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\u{2009}'];
const APOSTROPHES: [char; 2] = ['\'', '’'];
const MINUS_SIGNS: [char; 2] = ['-', '−'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NumberFormat {
    point: Option<char>,
    /// The mark between groups of digits. Any space or apostrophe stands for the others.
    group: Option<char>,
    /// How many digits the groups before the last have: 3, or 2 in India.
    group_size: usize,
    /// A currency or another unit, before or after the digits. It may be empty.
    unit: String,
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

fn usual_mark(mark: char) -> char {
    match mark {
        _ if SPACES.contains(&mark) => ' ',
        _ if APOSTROPHES.contains(&mark) => '\'',
        _ => mark,
    }
}

impl NumberFormat {
    /// `Err` says what is wrong with the example. A `#` may stand for a digit, as in a spreadsheet.
    pub fn new(example: &str, is_whole: bool) -> Result<NumberFormat, String> {
        let bad = |cause: &str| format!("bad format `{example}`: {cause}");
        // No number has a group of thousands that starts with a zero.
        let starts_with_zero =
            example.trim_start_matches(|it| !is_digit(it) && it != '#').starts_with('0');
        let example = example.replace('#', "0");
        let (Some(start), Some(end)) = (example.find(is_digit), example.rfind(is_digit)) else {
            return Err(bad("give an example of the numbers, such as `$1,234.56` or `1.234,56`"));
        };
        if matches!(example[..start].trim_start_matches(['(', '-', '+']), "." | ",") {
            return Err(bad("write a digit before its point"));
        }
        let around = [&example[..start], &example[end + 1..]].concat();
        let unit = around.replace(['(', ')', '-', '+'], "").trim().to_owned();
        let digits = &example[start..=end];
        let marks: Vec<char> = digits.chars().filter(|it| !is_digit(*it)).map(usual_mark).collect();
        let groups: Vec<usize> = digits.split(|it| !is_digit(it)).map(str::len).collect();
        let (grouping, point) = match marks[..] {
            [mark @ ('.' | ',')] if starts_with_zero && groups[0] == 1 => (&marks[..0], Some(mark)),
            ['.' | ','] if groups[1] == 3 && groups[0] <= 3 && !is_whole => {
                return Err(bad("its mark may be a point or part thousands; show two places"));
            }
            ['.' | ','] if groups[1] == 3 && groups[0] <= 3 => (&marks[..], None),
            [.., last @ ('.' | ',')] if !marks[..marks.len() - 1].contains(&last) => {
                (&marks[..marks.len() - 1], Some(last))
            }
            _ => (&marks[..], None),
        };
        let group = grouping.first().copied();
        let group_size = if grouping.len() > 1 { groups[1] } else { 3 };
        let format = NumberFormat { point, group, group_size, unit };
        let has_usual_marks = marks.iter().all(|mark| ".,' ".contains(*mark));
        // It must read itself, whatever its digits are.
        if !has_usual_marks || format.plain_digits(&digits.replace(is_digit, "1")).is_none() {
            return Err(bad("write it as in `1,234.56`, `1.234,56` or `1 234,56`"));
        }
        Ok(format)
    }

    pub fn is_percent(&self) -> bool {
        self.unit == "%"
    }

    /// The number as JSON spells it. A percentage becomes a fraction.
    pub fn to_plain(&self, text: &[u8]) -> Result<String, &'static str> {
        let mut text = as_text(text).trim();
        let (mut signs, mut is_negative, mut has_unit) = (0, false, self.unit.is_empty());
        // Sign and unit come in any order: `-$5`, `$-5`, `($5)` and `5 € -`.
        loop {
            let in_brackets = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
            let after_minus = text.strip_prefix(MINUS_SIGNS).or(text.strip_suffix(MINUS_SIGNS));
            let without_unit = text.strip_prefix(&self.unit).or(text.strip_suffix(&self.unit));
            if !has_unit && let Some(rest) = without_unit {
                has_unit = true;
                text = rest.trim();
            } else if let Some(rest) = in_brackets.or(after_minus).or(text.strip_prefix('+')) {
                signs += 1;
                is_negative = in_brackets.or(after_minus).is_some();
                text = rest.trim();
            } else {
                break;
            }
        }
        let digits = if signs > 1 { None } else { self.plain_digits(text) };
        let (mut whole, mut fraction) = digits.ok_or("it does not match the format")?;
        if self.is_percent() {
            if !has_unit {
                return Err("without its `%` it may be a fraction or a percentage");
            }
            whole.insert_str(0, "00");
            fraction.insert_str(0, &whole.split_off(whole.len() - 2));
        }
        let sign = if is_negative { "-" } else { "" };
        let point = if fraction.is_empty() { "" } else { "." };
        Ok(format!("{sign}{:0>1}{point}{fraction}", whole.trim_start_matches('0')))
    }

    /// The digits before and after the point.
    fn plain_digits(&self, text: &str) -> Option<(String, String)> {
        let (whole, fraction) = self.point.and_then(|it| text.split_once(it)).unwrap_or((text, ""));
        let groups: Vec<_> = whole.split(|mark| Some(usual_mark(mark)) == self.group).collect();
        if let [first, middle @ .., last] = &groups[..] {
            // `0.200` and `1.2` are no thousands, whatever the format says.
            let is_regular = (1..=self.group_size).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| group.len() == self.group_size)
                && last.len() == 3;
            if !is_regular {
                return None;
            }
        }
        let whole = groups.concat();
        let is_number = whole.chars().chain(fraction.chars()).all(is_digit);
        if is_number && whole.len() + fraction.len() > 0 {
            Some((whole, fraction.to_owned()))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_by_its_example_or_refused() {
        let cases = [
            ("$1,234.56", "$3,950.56", Some("3950.56")),
            ("$1,234.56", "-$ 3950", Some("-3950")),
            ("$#,##0.00", "($.50)", Some("-0.50")),
            ("$1,234.56", "12", Some("12")),
            ("$1,234.56", "€12", None),
            ("1,234.56", "(12.00)", Some("-12.00")),
            ("1,234.56", "12.00-", Some("-12.00")),
            ("1,234.56", "(-12)", None),
            ("1,234.56", "1.200,50", None),
            ("1,234.56", "1,20", None),
            ("1,234.56", "", None),
            ("1.234,56", "1.200,50", Some("1200.50")),
            ("1.234,56", "1.200", Some("1200")),
            ("1.234,56", "0.200", None),
            ("1.234,56", "12.5", None),
            ("1 234,56 kr.", "12\u{a0}000,5 kr.", Some("12000.5")),
            ("1'234.56", "1’200.5", Some("1200.5")),
            ("12,34,567.00", "1,00,000", Some("100000")),
            ("1,234,567", "1,200", Some("1200")),
            ("1,234,567", "1.5", None),
            ("0,5", "1.200", None),
            ("1.4%", "1.4%", Some("0.014")),
            ("1.4%", "-250 %", Some("-2.50")),
            ("1.4%", "1.4", None),
        ];
        for (example, text, expected) in cases {
            let read = NumberFormat::new(example, false).unwrap().to_plain(text.as_bytes());
            assert_eq!(read.ok().as_deref(), expected, "{text} by {example}");
        }
    }

    #[test]
    fn an_example_that_leaves_its_marks_open_is_refused() {
        for example in ["1,234", "1.234", "money", "1,23,4", "1.234.5,6,7", "1x234", "dd/MM/yyyy"] {
            assert!(NumberFormat::new(example, false).is_err(), "{example}");
        }
        assert_eq!(NumberFormat::new("1.234", true).unwrap().to_plain(b"2.000").unwrap(), "2000");
    }
}
