//! Drives the editor by labels, keys and drags, and checks the saved project or the tables.

mod arrays;
mod building;
mod columns;
mod describing;
mod files;
mod formulas;
mod grid;
mod input;
mod many;
mod moving;
mod panels;
mod previewing;
mod random_clicks;
mod replacing;
mod review;
mod sample;
mod secrets;
mod settings;
mod speed;
mod suggestions;

use std::time::{Duration, Instant};

use eframe::egui::{Event, Key, Modifiers, OutputCommand, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use rowsmith::editor::Editor;

use crate::support::Folder;

pub struct Window {
    harness: Harness<'static, Editor>,
    pub folder: Folder,
    pub clipboard: String,
}

impl Window {
    pub fn on(folder: Folder, file: Option<&str>) -> Window {
        let home = folder.path("home");
        let file = file.map(|file| folder.path(file));
        let harness = Harness::builder()
            .with_size([1440.0, 900.0])
            .with_step_dt(0.4)
            .allow_missing_glyphs()
            .build_eframe(|creation| Editor::new(&creation.egui_ctx, home, file));
        let mut window = Window { harness, folder, clipboard: String::new() };
        window.settle();
        window
    }

    /// On the detected project of `json`, in `p.ron`.
    pub fn detected(json: &str) -> Window {
        Window::on(Folder::detected(json), Some("p.ron"))
    }

    /// Draws frames until the work in the background has ended and shown.
    pub fn settle(&mut self) -> &mut Window {
        let deadline = Instant::now() + Duration::from_secs(120);
        let mut quiet_frames = 0;
        while quiet_frames < 5 {
            assert!(Instant::now() < deadline, "the editor never came to rest");
            self.step();
            if self.harness.state().is_busy() {
                quiet_frames = 0;
                std::thread::sleep(Duration::from_millis(2));
            } else {
                quiet_frames += 1;
            }
        }
        self
    }

    fn step(&mut self) {
        self.harness.step();
        for command in &self.harness.output().platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                self.clipboard.clone_from(text);
            }
        }
    }

    /// The last with this label, which is the one in a dialog or menu if there are two.
    #[track_caller]
    fn node<'a>(&'a self, label: &'a str) -> Node<'a> {
        self.harness
            .query_all_by_label(label)
            .last()
            .unwrap_or_else(|| panic!("no {label:?} among {:?}", self.labels()))
    }

    fn labels(&self) -> Vec<String> {
        self.harness
            .root()
            .children_recursive()
            .flat_map(|node| [node.accesskit_node().label(), node.accesskit_node().value()])
            .flatten()
            .collect()
    }

    pub fn has(&self, words: &str) -> bool {
        self.labels().iter().any(|label| label.contains(words))
    }

    #[track_caller]
    pub fn shows(&mut self, words: &str) -> &mut Window {
        assert!(self.has(words), "no {words:?} among {:?}", self.labels());
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, words: &str) -> &mut Window {
        assert!(!self.has(words), "{words:?} is among {:?}", self.labels());
        self
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) -> &mut Window {
        self.node(label).click();
        self.settle()
    }

    #[track_caller]
    pub fn click_with(&mut self, label: &str, modifiers: Modifiers) -> &mut Window {
        self.node(label).click_modifiers(modifiers);
        self.settle()
    }

    /// Scrolls a form to the control first.
    #[track_caller]
    pub fn reach(&mut self, label: &str) -> &mut Window {
        self.node(label).scroll_to_me();
        self.settle().click(label)
    }

    #[track_caller]
    pub fn right_click(&mut self, label: &str) -> &mut Window {
        self.node(label).click_secondary();
        self.settle()
    }

    #[track_caller]
    pub fn drag(&mut self, from: &str, to: &str) -> &mut Window {
        let from = self.node(from).rect().center();
        // Above the middle, so that a field lands before the one that it is dropped on.
        let to = self.node(to).rect().center() - vec2(0.0, 3.0);
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        self.harness.hover_at(from.lerp(to, 0.5));
        self.harness.hover_at(to);
        self.harness.drop_at(to);
        self.settle()
    }

    pub fn press(&mut self, key: Key) -> &mut Window {
        self.press_with(Modifiers::NONE, key)
    }

    pub fn press_with(&mut self, modifiers: Modifiers, key: Key) -> &mut Window {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle()
    }

    pub fn event(&mut self, event: Event) -> &mut Window {
        self.harness.event(event);
        self.settle()
    }

    pub fn write(&mut self, text: &str) -> &mut Window {
        self.event(Event::Text(text.to_owned()))
    }

    /// Replaces the text of a text box.
    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) -> &mut Window {
        self.reach(label).press_with(Modifiers::COMMAND, Key::A).write(text)
    }

    /// Types into a cell of the grid.
    #[track_caller]
    pub fn edit(&mut self, cell: &str, text: &str) -> &mut Window {
        self.click(cell).write(text).press(Key::Enter)
    }

    pub fn command(&mut self, words: &str) -> &mut Window {
        self.press_with(Modifiers::COMMAND, Key::P).write(words).press(Key::Enter)
    }

    pub fn saved(&mut self) -> String {
        self.press_with(Modifiers::COMMAND, Key::S).folder.read("p.ron")
    }

    #[track_caller]
    pub fn saves(&mut self, text: &str) -> &mut Window {
        let project = self.saved();
        assert!(project.contains(text), "no {text:?} in {project}");
        self
    }

    /// `name` starts at the test's folder.
    pub fn save_as(&mut self, name: &str) -> &mut Window {
        let file = self.folder.path(name);
        self.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
        self.fill("Path", file.to_str().unwrap()).press(Key::Enter)
    }

    /// What the command line makes of the saved project.
    #[track_caller]
    pub fn tables(&mut self) -> String {
        self.saved();
        self.folder.tables_of("run p.ron", 0)
    }
}
