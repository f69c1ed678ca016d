//! What the plain values at one place have in common, and the type that follows from it.

use super::format::WELL_KNOWN;
use super::number::{MAX_DIGITS, is_not_finite};
use super::{DateFormat, Digits, Kind, Number, Rules, Type, as_text, integer, time};

const EXAMPLE_BYTES: usize = 200;

/// How detection reads strings: what it trims, takes for NULL, and tries as a date.
#[derive(Clone, Debug)]
pub struct Recognizer {
    cleaning: Rules,
    spellings: Vec<Spelling>,
}

#[derive(Clone, Debug)]
struct Spelling {
    ty: Type,
    format: Option<DateFormat>,
    /// The format as a field must state it; `None` where the project's settings say it already.
    stated: Option<&'static str>,
}

impl Recognizer {
    /// `own` gives the project's format for a type.
    pub fn new(
        cleaning: Rules,
        own: impl Fn(Type) -> Option<DateFormat>,
        well_known: bool,
    ) -> Self {
        let temporal = Type::ALL.into_iter().filter(|ty| ty.is_temporal());
        let mut spellings: Vec<_> =
            temporal.map(|ty| Spelling { ty, format: own(ty), stated: None }).collect();
        spellings.extend(WELL_KNOWN.iter().filter(|_| well_known).map(|&(ty, format)| Spelling {
            ty,
            format: Some(DateFormat::Strftime(format.to_owned())),
            stated: Some(format),
        }));
        Recognizer { cleaning, spellings }
    }
}

/// A type with the settings that detection gives it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Typing {
    pub ty: Type,
    pub digits: Option<Digits>,
    pub format: Option<&'static str>,
    pub nanoseconds: bool,
    /// For a Decimal, whether a float would not give some value back.
    pub exact: bool,
    /// Two formats that both read every value, and read them differently.
    pub ambiguous: Option<[&'static str; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stats {
    pub nulls: u64,
    pub booleans: u64,
    pub numbers: u64,
    pub strings: u64,
    /// The first value, cut short, and whether it is a string.
    pub example: Option<(Box<str>, bool)>,
    whole_digits: i64,
    places: i64,
    not_integer: bool,
    exponent: bool,
    not_finite: bool,
    lost_in_float: bool,
    /// A bit for each of the recognizer's spellings that some string does not match.
    ruled_out: u32,
    finer_than_microseconds: bool,
    beyond_nanoseconds: bool,
}

impl Stats {
    /// How many values are not null.
    pub fn values(&self) -> u64 {
        self.booleans + self.numbers + self.strings
    }

    /// Whether strings can no longer change the type, so that only their number matters.
    #[inline]
    pub fn is_settled_text(&self, recognizer: &Recognizer) -> bool {
        self.ruled_out == u32::MAX && recognizer.cleaning.nulls.is_empty()
    }

    #[inline]
    pub fn observe(&mut self, kind: Kind, text: &[u8], recognizer: &Recognizer) {
        let range = if kind == Kind::Null { None } else { recognizer.cleaning.cleaned(text) };
        let Some(text) = range.map(|range| &text[range]) else {
            self.nulls += 1;
            return;
        };
        if self.example.is_none() {
            let text = as_text(text);
            let short = &text[..text.floor_char_boundary(EXAMPLE_BYTES)];
            self.example = Some((short.into(), kind.is_string()));
        }
        match kind {
            Kind::Boolean => self.booleans += 1,
            Kind::ShortInteger => {
                self.numbers += 1;
                self.whole_digits =
                    self.whole_digits.max((text.len() - usize::from(text[0] == b'-')) as i64);
            }
            Kind::ShortFraction | Kind::Number => self.observe_number(text),
            _ => self.observe_string(text, recognizer),
        }
    }

    fn observe_number(&mut self, text: &[u8]) {
        self.numbers += 1;
        let Some(number) = Number::parse(text) else {
            self.not_finite = is_not_finite(text);
            self.not_integer = true;
            return;
        };
        self.whole_digits = self.whole_digits.max(number.whole_digits());
        self.places = self.places.max(number.places());
        self.exponent |= number.has_exponent;
        self.not_integer =
            self.not_integer || number.has_point || number.has_exponent || integer(text).is_none();
        self.lost_in_float = self.lost_in_float || !number.survives_float(text);
    }

    fn observe_string(&mut self, text: &[u8], recognizer: &Recognizer) {
        self.strings += 1;
        if self.ruled_out == u32::MAX {
            return;
        }
        let iso = time::parse(text);
        let mut matching = 0;
        for (index, spelling) in recognizer.spellings.iter().enumerate() {
            if self.ruled_out & (1 << index) != 0 {
                continue;
            }
            let formatted = spelling.format.as_ref().and_then(|it| it.to_iso(text, spelling.ty));
            let found = formatted.map_or(iso, |it| time::parse(it.as_bytes()));
            if let Some((_, moment)) = found.filter(|(ty, _)| *ty == spelling.ty) {
                matching |= 1 << index;
                self.finer_than_microseconds |= moment.in_microseconds().is_none();
                self.beyond_nanoseconds |= moment.in_nanoseconds().is_none();
            }
        }
        self.ruled_out = !matching;
    }

    pub fn merge(&mut self, other: &Stats) {
        self.nulls += other.nulls;
        self.booleans += other.booleans;
        self.numbers += other.numbers;
        self.strings += other.strings;
        if self.example.is_none() {
            self.example.clone_from(&other.example);
        }
        self.whole_digits = self.whole_digits.max(other.whole_digits);
        self.places = self.places.max(other.places);
        self.not_integer |= other.not_integer;
        self.exponent |= other.exponent;
        self.not_finite |= other.not_finite;
        self.lost_in_float |= other.lost_in_float;
        self.ruled_out |= other.ruled_out;
        self.finer_than_microseconds |= other.finer_than_microseconds;
        self.beyond_nanoseconds |= other.beyond_nanoseconds;
    }

    /// Takes `count` header cells back out, where they are the only strings among other values.
    pub fn discount_header(&mut self, count: u64) {
        if self.strings == count {
            (self.strings, self.example) = (0, None);
        }
    }

    /// Whether a value would be cut by an output that keeps microseconds.
    pub fn needs_nanoseconds(&self) -> bool {
        self.finer_than_microseconds
    }

    /// Whether a float would not give some number back.
    pub fn is_lost_in_float(&self) -> bool {
        self.lost_in_float
    }

    /// The narrowest type that holds every value.
    pub fn typing(&self, recognizer: &Recognizer) -> Typing {
        let ty = match self.values() {
            0 => Type::Text,
            all if all == self.strings => return self.string_typing(recognizer),
            all if all == self.booleans => Type::Boolean,
            all if all != self.numbers => Type::Text,
            _ if !self.not_integer => Type::Integer,
            _ if !self.lost_in_float && (self.exponent || self.not_finite || self.places > 9) => {
                Type::Float
            }
            _ if self.digits(None).is_some() => Type::Decimal,
            _ if !self.lost_in_float => Type::Float,
            _ => Type::Text,
        };
        Typing {
            ty,
            digits: self.digits(None).filter(|_| ty == Type::Decimal),
            exact: ty == Type::Decimal && self.lost_in_float,
            ..Typing::default()
        }
    }

    /// The narrowest type that holds these values and those of `old`, which some do not fit.
    pub fn widened(&self, old: Type, old_digits: Option<Digits>) -> Typing {
        let numeric = old.is_numeric() && self.numbers == self.values();
        let holds_integers =
            (old == Type::Integer).then_some((self.whole_digits.clamp(10, 38) as u8, 0));
        match self.digits(old_digits.or(holds_integers)) {
            digits @ Some(_) if numeric => {
                Typing { ty: Type::Decimal, digits, exact: self.lost_in_float, ..Typing::default() }
            }
            _ if numeric && !self.lost_in_float => Typing { ty: Type::Float, ..Typing::default() },
            _ => Typing::default(),
        }
    }

    pub fn fits_digits(&self, (precision, scale): Digits) -> bool {
        self.places <= scale.into() && self.whole_digits <= i64::from(precision - scale)
    }

    /// Digits with headroom that hold every number, and whatever `also` holds.
    fn digits(&self, also: Option<Digits>) -> Option<Digits> {
        let (precision, scale) = also.unwrap_or_default();
        let whole = self.whole_digits.max((precision - scale).into());
        let places = self.places.max(scale.into());
        if self.not_finite || whole + places > MAX_DIGITS {
            return None;
        }
        let roomy = (self.places + 2).max(4).max(places);
        Some(if whole.max(self.whole_digits + 4) + roomy <= 18 {
            (18, roomy as u8)
        } else {
            (MAX_DIGITS as u8, roomy.min(places + (MAX_DIGITS - whole - places) / 2) as u8)
        })
    }

    fn string_typing(&self, recognizer: &Recognizer) -> Typing {
        let spellings = recognizer.spellings.iter().enumerate();
        let mut possible =
            spellings.filter(|(at, _)| self.ruled_out & (1 << at) == 0).map(|(_, it)| it);
        let (Some(first), second) = (possible.next(), possible.next()) else {
            return Typing::default();
        };
        let day_first = |format: &str| format.starts_with("%d");
        match (first.stated, second.and_then(|it| it.stated)) {
            (Some(one), Some(other)) if day_first(one) != day_first(other) => {
                Typing { ambiguous: Some([one, other]), ..Typing::default() }
            }
            _ if self.finer_than_microseconds && self.beyond_nanoseconds => Typing::default(),
            (format, _) => Typing {
                ty: first.ty,
                format,
                nanoseconds: self.finer_than_microseconds,
                ..Typing::default()
            },
        }
    }
}
