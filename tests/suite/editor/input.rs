//! Input that comes faster than frames are drawn.

use eframe::egui::{Event, Key, Modifiers, PointerButton};

use super::Window;

const SAMPLE: &str = r#"[{"a":1,"b":2,"c":3,"list":[4]}]"#;

fn chord(modifiers: Modifiers, key: Key) -> Vec<Event> {
    let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
    vec![
        Event::ModifiersChanged(modifiers),
        event(true),
        event(false),
        Event::ModifiersChanged(Modifiers::NONE),
    ]
}

fn key(key: Key) -> Vec<Event> {
    chord(Modifiers::NONE, key)
}

/// As a keyboard sends it: for each character a press, the text and a release.
fn typed(text: &str) -> Vec<Event> {
    let stroke = |character: char| {
        let mut events = key(Key::from_name(&character.to_string()).unwrap());
        events.insert(2, Event::Text(character.to_string()));
        events
    };
    text.chars().flat_map(stroke).collect()
}

impl Window {
    fn in_one_frame(&mut self, events: &[Vec<Event>]) -> &mut Window {
        self.harness.input_mut().events.extend(events.concat());
        self.settle()
    }

    /// Gives each group of events a frame, with no idle frame between them.
    fn frame_by_frame(&mut self, groups: &[Vec<Event>]) -> &mut Window {
        for group in groups {
            self.harness.input_mut().events.extend_from_slice(group);
            self.step();
        }
        self.settle()
    }

    #[track_caller]
    fn tap_on(&self, label: &str) -> Vec<Event> {
        let pos = self.node(label).rect().center();
        let button = PointerButton::Primary;
        let event =
            |pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        vec![Event::PointerMoved(pos), event(true), event(false)]
    }

    /// Presses and releases within one frame, as a touchpad does.
    #[track_caller]
    fn tap(&mut self, label: &str) -> &mut Window {
        self.in_one_frame(&[self.tap_on(label)])
    }

    #[track_caller]
    fn has_header(&mut self, header: &str) {
        let tables = self.tables();
        assert!(tables.lines().any(|line| line == header), "no {header} in {tables}");
    }
}

fn three_renames() -> Vec<Vec<Event>> {
    let rename = |name| [typed(name), key(Key::Enter)];
    ["first", "second one", "third"].into_iter().flat_map(rename).collect()
}

#[test]
fn no_key_is_lost_when_all_come_in_one_frame() {
    let mut window = Window::detected(SAMPLE);
    window.click("Name of a").in_one_frame(&three_renames());
    window.has_header("_id,first,second one,third");
}

#[test]
fn no_key_is_lost_when_every_frame_has_some() {
    let mut window = Window::detected(SAMPLE);
    window.click("Name of a").frame_by_frame(&three_renames());
    window.has_header("_id,first,second one,third");
}

#[test]
fn keys_follow_a_click_and_each_arrow_counts() {
    let mut window = Window::detected(SAMPLE);
    let (click, down) = (window.tap_on("Name of a"), key(Key::ArrowDown));
    window.in_one_frame(&[click, down.clone(), down, typed("z"), key(Key::Enter)]);
    window.has_header("_id,a,b,z");
}

#[test]
fn keys_wait_for_a_dialog_and_return_to_the_grid_after_it() {
    let mut window = Window::detected(SAMPLE);
    window.click("Name of a").in_one_frame(&[
        chord(Modifiers::COMMAND, Key::I),
        key(Key::Escape),
        typed("x"),
        key(Key::Enter),
        chord(Modifiers::COMMAND, Key::P),
        typed("add field"),
        key(Key::Enter),
        typed("c"),
        key(Key::Enter),
    ]);
    window.has_header("_id,x,b,c_2,c");
}

#[test]
fn a_click_elsewhere_keeps_what_was_being_typed() {
    let mut window = Window::detected(SAMPLE);
    window.click("Name of a").write("kept").tap("Transaction list");
    window.has_header("_id,kept,b,c");
}

#[test]
fn a_new_field_out_of_sight_gets_its_keys() {
    let members: Vec<_> = ('a'..='z').map(|key| format!(r#""{key}":1,"{key}{key}":2"#)).collect();
    let mut window = Window::detected(&format!("[{{{}}}]", members.join(",")));
    window.in_one_frame(&[chord(Modifiers::COMMAND, Key::N), typed("zz"), key(Key::Enter)]);
    window.saves(r#"(name: "zz_2", path: "zz""#);
}

#[test]
fn a_list_in_a_dialog_opens_every_time() {
    let mut window = Window::detected(SAMPLE);
    window.click("Output settings");
    for format in ["TSV", "Parquet", "JSON Lines"] {
        window.tap("Format").tap(format).tap("Target");
    }
    window.click("OK").saves("format: Jsonl");
}

#[test]
fn escape_closes_only_the_open_list() {
    let mut window = Window::detected(SAMPLE);
    window.click("Output settings").fill("Target", "elsewhere").click("Format").press(Key::Escape);
    window.lacks("Parquet").click("OK").saves("elsewhere");
    window.click("Output settings").press(Key::Escape).lacks("Project settings");
}

#[test]
fn a_name_being_typed_and_a_tick_in_the_same_frame_both_count() {
    for ticked in ["Key of a", "Key of b", "Key of c"] {
        let mut window = Window::detected(SAMPLE);
        let project = window.click("Name of b").write("mine").tap(ticked).saved();
        assert!(project.contains("\"mine\"") && project.contains("key: true"), "{project}");
    }
}
