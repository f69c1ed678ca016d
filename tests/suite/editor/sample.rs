//! What a click in the sample adds to the project.

use eframe::egui::Key;
use fastrand::Rng;
use serde_json::Value;

use super::Window;
use crate::generate::pick;
use crate::support::{Folder, seeds};

const SHELVES: &str = r#"{"shelves":[
    {"name":"top","books":[{"name":"a"},{"name":"b"}]},
    {"name":"low","books":[{"name":"c"}]}]}"#;

fn window(json: &str, transactions: &str) -> Window {
    Window::on(Folder::mapped(json, transactions, "on_new_field: Ignore"), Some("p.ron"))
}

#[test]
fn a_value_of_an_outer_item_is_that_of_each_rows_own() {
    let mut window = window(
        SHELVES,
        r#"(name: "books", path: "/shelves[]/books[]", fields: [(name: "name", path: "name")])"#,
    );
    assert!(!window.has("Sample /shelves[2]"), "only the record's own shelf is shown");
    window.right_click("Sample /shelves[1]/name").click("Copy its path");
    assert_eq!(window.clipboard, "#via(1)/name");
    window.click("Add as a field /shelves[1]/name");
    assert_eq!(window.tables(), "books:\nname,shelves_name\na,top\nb,top\nc,low\n");
}

#[test]
fn a_child_that_skips_a_list_gets_the_values_of_that_list() {
    let mut window = window(
        SHELVES,
        r##"(name: "rooms", path: "/", fields: [(name: "id", path: "#id")], children: [
            (name: "books", path: "shelves[]/books[]", fields: [(name: "book", path: "name")])])"##,
    );
    window.fill("Search the record", "low").click("Add as a field /shelves[2]/name");
    assert_eq!(window.tables(), "books:\nbook,name\na,top\nb,top\nc,low\nrooms:\nid\n1\n");
}

#[test]
fn a_list_in_one_member_stands_for_that_list_in_every_member() {
    let json = r#"{"desks":{"d1":{"pens":[1],"inks":["red"]},"d2":{"pens":[2],"inks":["blue"]}}}"#;
    let mut window = window(
        json,
        r#"(name: "pens", path: "/desks{}/pens[]", fields: [(name: "n", path: ".")])"#,
    );
    let tables = window.click("Add as a transaction /desks/d1/inks").tables();
    assert!(tables.contains("red") && tables.contains("blue"), "{tables}");
    window.right_click("Sample /desks/d1/inks").click("Use as the entry point");
    assert!(!window.saved().contains("d1"), "{}", window.saved());
}

#[test]
fn a_large_sample_shows_the_outer_items_values_too() {
    let books = |count| vec![format!(r#"{{"text":"{}"}}"#, "x".repeat(1000)); count].join(",");
    let shelves = (0..).zip([2, 700, 2].into_iter().chain([2; 200])).map(|(number, count)| {
        format!(r#"{{"first":"f{number}","books":[{}],"last":"l{number}"}}"#, books(count))
    });
    let json = format!(r#"{{"shelves":[{}]}}"#, shelves.collect::<Vec<_>>().join(","));
    let mut window = window(
        &json,
        r##"(name: "books", path: "/shelves[]/books[]", fields: [(name: "n", path: "#id")])"##,
    );
    for (record, shelf) in [(1, 1), (3, 2), (350, 2), (702, 2), (703, 3), (1104, 203)] {
        window.fill("Record number", &record.to_string()).press(Key::Enter);
        for key in ["first", "last"] {
            window.shows(&format!("Add as a field /shelves[{shelf}]/{key}"));
        }
    }
    assert!(window.click("Add as a field /shelves[203]/last").tables().ends_with("1104,l202\n"));
}

#[test]
fn a_value_that_a_later_one_with_its_key_hides_cannot_be_added() {
    let mut window = window(
        r#"[{"n":1,"twice":"hidden","twice":"read"}]"#,
        r#"(name: "t", fields: [(name: "n", path: "n")])"#,
    );
    assert!(!window.fill("Search the record", "hidden").has("Add as a field"));
    window.fill("Search the record", "read").click("Add as a field /[1]/twice");
    window.shows("twice in row 1: read");
}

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
fn places(value: &Value) -> Vec<Vec<Turn>> {
    let children: Vec<_> = match value {
        Value::Array(items) => (0..).map(Turn::Position).zip(items).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, member)| (Turn::Key(key.clone()), member)).collect()
        }
        _ => Vec::new(),
    };
    let mut all = vec![Vec::new()];
    for (turn, child) in children {
        all.extend(places(child).into_iter().map(|rest| [vec![turn.clone()], rest].concat()));
    }
    all
}

fn text_at<'a>(root: &'a Value, place: &[Turn]) -> Option<&'a str> {
    let value = place.iter().try_fold(root, |value, turn| match turn {
        Turn::Key(key) => value.get(key),
        Turn::Position(position) => value.get(position),
    });
    value?.as_str()
}

/// How many steps of the entry point `place` follows.
fn levels_followed(place: &[Turn], levels: &[Level]) -> usize {
    let follows = |(turn, level): &(&Turn, &Level)| match level {
        Level::Key(key) => **turn == Turn::Key(key.to_string()),
        Level::Items | Level::Members => true,
    };
    place.iter().zip(levels).take_while(follows).count()
}

#[test]
fn whatever_is_clicked_the_new_column_has_that_value_in_that_record() {
    for seed in seeds(12) {
        let mut rng = Rng::with_seed(seed);
        let levels = random_entry(&mut rng);
        let sample = Sampler { rng: rng.fork(), values: 0 }.around(&levels);
        let all = places(&sample);
        let records: Vec<_> = all
            .iter()
            .filter(|it| it.len() == levels.len() && levels_followed(it, &levels) == it.len())
            .collect();
        let (entry, shown) = (entry_text(&levels), rng.usize(..records.len()));
        let mut window = window(
            &sample.to_string(),
            &format!(r##"(name: "t", path: "{entry}", fields: [(name: "n", path: "#id")])"##),
        );
        window.fill("Record number", &(shown + 1).to_string()).press(Key::Enter);

        // The values in the record, and in the containers around it.
        let mut values: Vec<_> = all
            .iter()
            .filter(|place| text_at(&sample, place).is_some())
            .filter(|place| records[shown].starts_with(&place[..levels_followed(place, &levels)]))
            .collect();
        rng.shuffle(&mut values);
        values.truncate(3);
        for place in &values {
            window.fill("Search the record", text_at(&sample, place).unwrap());
            let add = window.labels().into_iter().find(|it| it.starts_with("Add as a field /"));
            window.click(&add.unwrap_or_else(|| panic!("seed {seed}: {place:?} has no button")));
        }

        let tables = window.tables();
        let rows: Vec<_> = tables.lines().skip(2).collect();
        assert_eq!(rows.len(), records.len(), "seed {seed}");
        for (row, record) in rows.iter().zip(&records) {
            // Each row reads the same place of its own items, so the shown one has what was clicked.
            let expected = values.iter().map(|place| {
                let shared = levels_followed(place, &levels);
                text_at(&sample, &[&record[..shared], &place[shared..]].concat()).unwrap_or("")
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

#[test]
fn a_sample_that_changes_on_disk_is_read_again() {
    let mut window = Window::detected(r#"[{"n":1,"m":2}]"#);
    window.folder.write("in.json", r#"[{"n":10,"m":20}]"#);
    window.edit("Path of n", "m").shows("n in row 1: 20").shows("The sample has changed");
    window.folder.write("in.json", r#"[{"n":100,"m":200}]"#);
    window.event(eframe::egui::Event::WindowFocused(true)).shows("n in row 1: 200");
}
