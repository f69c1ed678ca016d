//! Shapes, and JSON that has them.

use fastrand::Rng;

use super::SPOILER;
use crate::generate::pick;

/// No list is longer.
pub const MOST_ITEMS: usize = 11;

/// Each type with values that fit it.
const TYPES: [(&str, &[&str]); 9] = [
    ("Text", &[r#""x""#, r#""y""#, r#"" a,\"b\"\n ""#, r#""""#, r#""crème ]},""#, "12", "true"]),
    ("Integer", &["0", "-17", "29.00", "9007199254740993", r#""42""#]),
    ("Decimal", &["1.50", "3", "123456789012345678901.5", r#""0.25""#]),
    ("Float", &["3e-7", "0.1234567890123456", "2", r#""1.5""#]),
    ("Boolean", &["true", "false", r#""true""#]),
    ("Date", &[r#""1999-12-31""#, r#""2031-03-04""#]),
    ("Time", &[r#""23:59:59.5""#, r#""10:20:30""#]),
    ("DateTime", &[r#""2031-03-04T10:00:00""#]),
    ("Timestamp", &[r#""2031-03-04T10:00:00+05:30""#, r#""2031-03-04T10:00:00Z""#]),
];

#[derive(Clone)]
pub enum Shape {
    /// An index into `TYPES`.
    Plain(usize),
    /// Its first member is `kind`, which is text, for filters to match.
    Object(Vec<(String, Shape)>),
    List(Box<Shape>),
    /// An object whose keys are data.
    Keyed(Box<Shape>),
    /// JSON in a string.
    Embedded(Box<Shape>),
    /// A list of objects that each have more of their own kind in `below`.
    Tree(Box<Shape>),
    /// Arrays of these values. Their names are the first row, or else the `Names` before them.
    Rows {
        columns: Vec<usize>,
        has_first_row: bool,
    },
    Names(usize),
}

pub fn type_name(plain: usize) -> &'static str {
    TYPES[plain].0
}

impl Shape {
    pub fn record(rng: &mut Rng, depth: u32) -> Shape {
        let mut members = vec![("kind".to_owned(), Shape::Plain(0))];
        for key in ["a", "b", "c", "d"].into_iter().take(rng.usize(2..=4)) {
            let shape = Shape::any(rng, depth);
            if let Shape::Rows { columns, has_first_row: false } = &shape {
                members.push((format!("{key}_names"), Shape::Names(columns.len())));
            }
            members.push((key.to_owned(), shape));
        }
        Shape::Object(members)
    }

    fn any(rng: &mut Rng, depth: u32) -> Shape {
        let plain = |rng: &mut Rng| rng.usize(..TYPES.len());
        let record = |rng: &mut Rng| Box::new(Shape::record(rng, depth - 1));
        match rng.u32(..if depth == 0 { 7 } else { 17 }) {
            0..6 => Shape::Plain(plain(rng)),
            6 => Shape::List(Box::new(Shape::Plain(plain(rng)))),
            7 => *record(rng),
            8..12 => Shape::List(record(rng)),
            12 => Shape::Keyed(record(rng)),
            13 => Shape::Embedded(record(rng)),
            14 => Shape::Tree(Box::new(Shape::record(rng, 0))),
            _ => Shape::Rows { columns: vec![plain(rng), plain(rng)], has_first_row: rng.bool() },
        }
    }
}

pub struct Writer<'a> {
    pub rng: &'a mut Rng,
    pub repeats_keys: bool,
    /// What follows each comma and opening bracket.
    pub gap: &'static str,
}

impl Writer<'_> {
    /// A value that is not null.
    pub fn whole(&mut self, shape: &Shape) -> String {
        match shape {
            Shape::Plain(plain) => self.plain(*plain),
            Shape::Object(members) => self.object(members, None),
            Shape::List(item) => {
                let items: Vec<_> = (0..self.length(item)).map(|_| self.value(item)).collect();
                self.enclosed('[', &items, ']')
            }
            Shape::Keyed(member) => {
                let keys = 0..self.length(member);
                let members: Vec<_> =
                    keys.map(|key| format!("\"k{key}\":{}", self.value(member))).collect();
                self.enclosed('{', &members, '}')
            }
            Shape::Embedded(inside) => serde_json::to_string(&self.whole(inside)).unwrap(),
            Shape::Tree(item) => self.tree(item, 2),
            Shape::Rows { columns, has_first_row } => {
                let mut rows = Vec::new();
                if *has_first_row {
                    rows.push(self.whole(&Shape::Names(columns.len())));
                }
                for _ in 0..self.rng.u32(..4) {
                    let cells: Vec<_> = columns.iter().map(|plain| self.plain(*plain)).collect();
                    rows.push(self.enclosed('[', &cells, ']'));
                }
                self.enclosed('[', &rows, ']')
            }
            Shape::Names(count) => {
                let names: Vec<_> = (0..*count).map(|at| format!("\"n{at}\"")).collect();
                self.enclosed('[', &names, ']')
            }
        }
    }

    fn value(&mut self, shape: &Shape) -> String {
        let is_null = self.rng.u32(..12) == 0 && !matches!(shape, Shape::Names(_));
        if is_null { "null".to_owned() } else { self.whole(shape) }
    }

    fn plain(&mut self, plain: usize) -> String {
        let values = TYPES[plain].1;
        if plain > 0 && self.rng.u32(..25) == 0 {
            return values[values.len() - 1].replacen('"', &format!("\"{SPOILER}"), 1);
        }
        pick(self.rng, values).to_owned()
    }

    fn length(&mut self, item: &Shape) -> usize {
        let most = if matches!(item, Shape::Plain(_)) { MOST_ITEMS } else { 4 };
        pick(self.rng, &[0, 1, 2, 2, 3, most])
    }

    fn object(&mut self, shapes: &[(String, Shape)], below: Option<String>) -> String {
        let mut members = Vec::from_iter(below.map(|list| format!("\"below\":{list}")));
        for (key, shape) in shapes {
            let times = match self.rng.u32(..30) {
                0..3 if !matches!(shape, Shape::Names(_)) => 0,
                3 if self.repeats_keys => 2,
                _ => 1,
            };
            for _ in 0..times {
                members.push(format!("\"{key}\":{}", self.value(shape)));
            }
        }
        if self.rng.bool() {
            self.rng.shuffle(&mut members);
        }
        self.enclosed('{', &members, '}')
    }

    fn tree(&mut self, item: &Shape, depth: u32) -> String {
        let Shape::Object(members) = item else { unreachable!("a tree's items are objects") };
        let mut items = Vec::new();
        for _ in 0..self.rng.u32(..3) {
            let below = if depth > 0 { Some(self.tree(item, depth - 1)) } else { None };
            items.push(self.object(members, below));
        }
        self.enclosed('[', &items, ']')
    }

    fn enclosed(&self, open: char, parts: &[String], close: char) -> String {
        format!("{open}{}{}{close}", self.gap, parts.join(&format!(",{}", self.gap)))
    }
}
