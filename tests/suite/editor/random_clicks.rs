//! Random samples and entry points, with clicks on random values.

use eframe::egui::Key;
use fastrand::Rng;
use serde_json::Value;

use super::sample::window;
use crate::generate::pick;
use crate::support::seeds;

/// A key of an object, or a position in an array from 0.
#[derive(Clone, Debug, PartialEq)]
enum Turn {
    Key(String),
    Position(usize),
}

/// One step of an entry point.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Key(&'static str),
    Items,
    Members,
}

fn random_entry(rng: &mut Rng) -> Vec<Level> {
    let mut levels = Vec::new();
    for _ in 0..rng.usize(1..=3) {
        for _ in 0..pick(rng, &[0, 1, 1, 1, 2]) {
            levels.push(Level::Key(pick(rng, &["rows", "parts"])));
        }
        levels.push(pick(rng, &[Level::Items, Level::Items, Level::Members]));
    }
    levels
}

fn entry_text(levels: &[Level]) -> String {
    let mut text = String::new();
    for level in levels {
        match level {
            Level::Key(key) => text += &format!("/{key}"),
            Level::Items => text += "[]",
            Level::Members => text += "{}",
        }
    }
    format!("/{}", text.trim_start_matches('/'))
}

/// Makes a sample around an entry point, in which no two values are alike.
struct Sampler {
    rng: Rng,
    values: usize,
}

impl Sampler {
    fn text(&mut self) -> Value {
        self.values += 1;
        format!("v{}w", self.values).into()
    }

    fn object(&mut self, inner: Option<(&str, Value)>) -> Value {
        let mut members = vec![("label", self.text())];
        if self.rng.bool() {
            members.push(("site", Value::from_iter([("label", self.text())])));
        }
        if self.rng.bool() {
            members.push(("marks", vec![self.text(), self.text()].into()));
        }
        members.extend(inner);
        self.rng.shuffle(&mut members);
        members.into_iter().collect()
    }

    fn around(&mut self, levels: &[Level]) -> Value {
        let count = self.rng.usize(1..=3);
        match levels {
            [] => self.object(None),
            [Level::Key(key), rest @ ..] => {
                let inner = self.around(rest);
                self.object(Some((key, inner)))
            }
            [Level::Items, rest @ ..] => (0..count).map(|_| self.around(rest)).collect(),
            [Level::Members, rest @ ..] => {
                (0..count).map(|number| (format!("m{number}"), self.around(rest))).collect()
            }
        }
    }
}

/// The way to every value, containers too, in the order of the document.
fn ways(value: &Value) -> Vec<Vec<Turn>> {
    let children: Vec<_> = match value {
        Value::Array(items) => (0..).map(Turn::Position).zip(items).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, member)| (Turn::Key(key.clone()), member)).collect()
        }
        _ => Vec::new(),
    };
    let mut all = vec![Vec::new()];
    for (turn, child) in children {
        all.extend(ways(child).into_iter().map(|rest| [vec![turn.clone()], rest].concat()));
    }
    all
}

fn text_at<'a>(root: &'a Value, way: &[Turn]) -> Option<&'a str> {
    let value = way.iter().try_fold(root, |value, turn| match turn {
        Turn::Key(key) => value.get(key),
        Turn::Position(position) => value.get(position),
    });
    value?.as_str()
}

/// How many steps of the entry point `way` follows.
fn levels_followed(way: &[Turn], levels: &[Level]) -> usize {
    let follows = |(turn, level): &(&Turn, &Level)| match level {
        Level::Key(key) => **turn == Turn::Key(key.to_string()),
        Level::Items | Level::Members => true,
    };
    way.iter().zip(levels).take_while(follows).count()
}

#[test]
fn whatever_is_clicked_the_new_column_has_that_value_in_that_record() {
    for seed in seeds(12) {
        let mut rng = Rng::with_seed(seed);
        let levels = random_entry(&mut rng);
        let sample = Sampler { rng: rng.fork(), values: 0 }.around(&levels);
        let all = ways(&sample);
        let records: Vec<_> = all
            .iter()
            .filter(|way| way.len() == levels.len() && levels_followed(way, &levels) == way.len())
            .collect();
        let entry = entry_text(&levels);
        let shown = rng.usize(..records.len());
        let mut window = window(
            &sample.to_string(),
            &format!(r##"(name: "t", path: "{entry}", fields: [(name: "n", path: "#id")])"##),
        );
        window.fill("Record number", &(shown + 1).to_string()).press(Key::Enter);

        // The values in the record, and in the containers around it.
        let mut values: Vec<_> = all
            .iter()
            .filter(|way| text_at(&sample, way).is_some())
            .filter(|way| records[shown].starts_with(&way[..levels_followed(way, &levels)]))
            .collect();
        rng.shuffle(&mut values);
        values.truncate(3);
        for way in &values {
            window.fill("Search the record", text_at(&sample, way).unwrap());
            let add = window.labels().into_iter().find(|it| it.starts_with("Add as a field /"));
            window.click(&add.unwrap_or_else(|| panic!("seed {seed}: {way:?} has no button")));
        }

        let tables = window.tables();
        let rows: Vec<_> = tables.lines().skip(2).collect();
        assert_eq!(rows.len(), records.len(), "seed {seed}");
        for (row, record) in rows.iter().zip(&records) {
            // Each row goes the same way from its own items, so the shown one has what was clicked.
            let expected = values.iter().map(|way| {
                let shared = levels_followed(way, &levels);
                text_at(&sample, &[&record[..shared], &way[shared..]].concat()).unwrap_or("")
            });
            assert_eq!(
                row.split(',').skip(1).collect::<Vec<_>>(),
                expected.collect::<Vec<_>>(),
                "seed {seed}: {entry} in {sample}\n{}",
                window.folder.read("p.ron")
            );
        }
    }
}
