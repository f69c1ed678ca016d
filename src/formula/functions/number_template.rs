//! PostgreSQL's templates for numbers, such as `FM999,990.00`.

use super::signature::{DECIMAL, FLOAT, Function, Notation, Parameter, TEXT, function};
use crate::formula::datum::{Datum, Outcome};
use crate::formula::decimal::{Decimal, Rounding};
use crate::formula::error::Failure;

const TEMPLATE: Parameter =
    Parameter::Checked(&Notation { name: "template", read: |text| Template::read(text).map(drop) });

pub const FUNCTIONS: &[Function] = &[
    function("to_char", &[DECIMAL, TEMPLATE], TEXT, |it| {
        write(Some(it[0].decimal()), it[1].text())
    }),
    function("to_char", &[FLOAT, TEMPLATE], TEXT, |it| {
        write(Decimal::from_float(it[0].float()), it[1].text())
    }),
];

struct Template {
    /// `FM`: no spaces, and no zero for a `9` at the end.
    is_bare: bool,
    /// `S` before the digits: a plus is shown too.
    shows_plus: bool,
    /// `9`, `0` and `,`.
    whole: String,
    /// `9` and `0`. `None` without a point.
    fraction: Option<String>,
}

impl Template {
    fn read(text: &str) -> Result<Template, Failure> {
        let text = text.to_ascii_uppercase().replace('G', ",").replace('D', ".");
        let digits = text.strip_prefix("FM").unwrap_or(&text);
        let unsigned = digits.strip_prefix('S').unwrap_or(digits);
        let (whole, fraction) = match unsigned.split_once('.') {
            Some((whole, fraction)) => (whole, Some(fraction)),
            None => (unsigned, None),
        };
        let is_digit = |character| matches!(character, '9' | '0');
        let is_valid =
            whole.split(',').chain(fraction).all(|it| !it.is_empty() && it.chars().all(is_digit));
        if !is_valid || fraction.is_some_and(|fraction| fraction.len() > 38) {
            return Err(Failure::new(
                "write a number's template as in `FM999,990.00`, and join other text with `||`",
            ));
        }
        Ok(Template {
            is_bare: digits.len() < text.len(),
            shows_plus: unsigned.len() < digits.len(),
            whole: whole.to_owned(),
            fraction: fraction.map(str::to_owned),
        })
    }

    /// `digits` have no zero first. `None` if there is no room for them.
    fn whole_part(&self, digits: &str) -> Option<String> {
        let zeros_from = self.whole.find('0').unwrap_or(self.whole.len());
        let mut digits = digits.chars().rev().peekable();
        let mut reversed = Vec::new();
        for (index, place) in self.whole.char_indices().rev() {
            if digits.peek().is_none() && index < zeros_from {
                break;
            }
            reversed.push(if place == ',' { place } else { digits.next().unwrap_or('0') });
        }
        if digits.peek().is_some() { None } else { Some(reversed.into_iter().rev().collect()) }
    }
}

/// Where PostgreSQL would write `###`, the value does not fit.
fn write(number: Option<Decimal>, template: &str) -> Outcome<'static> {
    let template = Template::read(template)?;
    let too_large = || Failure::new("the number has more digits than its template");
    let places = template.fraction.as_ref().map_or(0, String::len);
    let rounded = number.and_then(|it| it.round(places as i64, Rounding::Nearest));
    let rounded = rounded.ok_or_else(too_large)?;
    let digits = Datum::Decimal(rounded.abs()).into_text();
    let (mut whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let mut fraction = format!("{fraction:0<places$}");
    if let Some(places) = &template.fraction {
        if template.is_bare {
            let forced = places.trim_end_matches('9').len();
            fraction.truncate(fraction.trim_end_matches('0').len().max(forced));
        }
        // A lone zero before the point needs a `0` in the template, unless no digit would be left.
        if whole == "0" && !fraction.is_empty() {
            whole = "";
        }
        fraction.insert(0, '.');
    }
    let sign = match rounded.signum() {
        -1 => "-",
        _ if template.shows_plus => "+",
        _ => "",
    };
    let whole = sign.to_owned() + &template.whole_part(whole).ok_or_else(too_large)?;
    let width = if template.is_bare { 0 } else { template.whole.len() + 1 };
    Ok(format!("{whole:>width$}{fraction}").into())
}
