//! Hands keys and clicks to the window one at a time, however many arrive between two frames.
//!
//! egui gives all of a frame's events to whatever had the focus when the frame began, and a widget
//! needs a frame to appear and another to claim the arrow keys. So what follows an Enter, a click or
//! a shortcut waits here until the window has caught up with it.

use std::collections::VecDeque;

use eframe::egui::{self, Event, Id, LayerId, Plugin, Popup, RawInput, SurrenderFocusOn, Ui};

/// A window that never comes to rest must still get its input.
const MOST_FRAMES_TO_SETTLE: u32 = 8;

#[derive(Default)]
struct Pacing {
    /// In the order of their arrival, each with its time.
    waiting: VecDeque<(Event, f64)>,
    /// Who would have got the keys when the last frame began.
    key_target: KeyTarget,
    /// The last frame started something that the next one has to finish.
    is_held: bool,
    /// For how many frames in a row the window has been changing while input waited.
    frames_waited: u32,
}

#[derive(Default, PartialEq)]
struct KeyTarget {
    focus: Option<Id>,
    dialog: Option<LayerId>,
    has_open_menu: bool,
}

/// What the window can take in the next frame.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Readiness {
    Changing,
    Ready,
    /// A text box has the focus, which no character can move.
    ReadyForText,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Effect {
    /// It changes nothing about who gets the next event.
    Passive,
    Movement,
    /// A key that comes with a character, which is the next event.
    CharacterKey,
    Character,
    Action,
}

pub fn install(context: &egui::Context) {
    context.add_plugin(Pacing::default());
    // What is being typed is then taken a frame before the click that ends the typing acts.
    context.options_mut(|options| {
        options.input_options.surrender_focus_on = SurrenderFocusOn::Presses;
    });
}

/// Keeps input out of the next frame, in which something is yet to appear or to take the focus.
pub fn hold(context: &egui::Context) {
    context.with_plugin(|pacing: &mut Pacing| pacing.is_held = true);
    context.request_repaint();
}

pub fn has_waiting_input(context: &egui::Context) -> bool {
    context.with_plugin(|pacing: &mut Pacing| !pacing.waiting.is_empty()).unwrap_or(false)
}

impl Pacing {
    fn receive(&mut self, event: Event, time: f64) {
        // A key that is held repeats no faster than the window follows, so it stops when let go.
        let is_repeat = matches!(event, Event::Key { pressed: true, .. })
            && self.waiting.back().is_some_and(|(last, since)| *last == event && *since < time);
        if !is_repeat {
            self.waiting.push_back((event, time));
        }
    }

    fn readiness(&mut self, context: &egui::Context) -> Readiness {
        let key_target = KeyTarget {
            focus: context.memory(|memory| memory.focused()),
            dialog: context.memory(|memory| memory.top_modal_layer()),
            has_open_menu: Popup::is_any_open(context),
        };
        let is_changing = std::mem::take(&mut self.is_held) || key_target != self.key_target;
        self.key_target = key_target;
        if is_changing && self.frames_waited < MOST_FRAMES_TO_SETTLE {
            if !self.waiting.is_empty() {
                self.frames_waited += 1;
            }
            return Readiness::Changing;
        }
        self.frames_waited = 0;
        if context.text_edit_focused() { Readiness::ReadyForText } else { Readiness::Ready }
    }

    fn effects(&self) -> impl Iterator<Item = Effect> {
        self.waiting.iter().enumerate().map(|(index, (event, _))| match event {
            Event::Key { pressed: true, .. } => match self.waiting.get(index + 1) {
                Some((Event::Text(_), _)) => Effect::CharacterKey,
                _ => Effect::Action,
            },
            Event::Text(_) | Event::Ime(_) => Effect::Character,
            Event::PointerMoved(_) => Effect::Movement,
            Event::PointerButton { .. }
            | Event::Copy
            | Event::Cut
            | Event::Paste(_)
            | Event::MiddleClickPaste { .. }
            | Event::AccessKitActionRequest(_) => Effect::Action,
            _ => Effect::Passive,
        })
    }
}

/// How many of the waiting events go into the next frame.
fn batch_length(effects: impl Iterator<Item = Effect>, readiness: Readiness) -> usize {
    let mut length = 0;
    let mut has_moved = false;
    let mut has_typed = false;
    for effect in effects {
        match effect {
            Effect::Passive => {}
            Effect::Movement => has_moved = true,
            _ if readiness == Readiness::Changing => break,
            Effect::CharacterKey => {}
            Effect::Character if readiness == Readiness::ReadyForText => has_typed = true,
            Effect::Character => return length + 1,
            // The window must have seen the text that a key ends, and the place that a drop is on.
            Effect::Action if has_typed || has_moved => break,
            Effect::Action => return length + 1,
        }
        length += 1;
    }
    length
}

impl Plugin for Pacing {
    fn debug_name(&self) -> &'static str {
        "pacing"
    }

    fn input_hook(&mut self, context: &egui::Context, input: &mut RawInput) {
        let predicted = || context.input(|last| last.time) + f64::from(input.predicted_dt);
        let now = input.time.unwrap_or_else(predicted);
        for event in input.events.drain(..) {
            self.receive(event, now);
        }
        // The clock waits with the events, so that slow frames cannot pull a click or a double click apart.
        if let Some((_, arrival)) = self.waiting.front() {
            input.time = Some(arrival.max(context.input(|last| last.time)));
        }
        let readiness = self.readiness(context);
        let length = batch_length(self.effects(), readiness);
        input.events.extend(self.waiting.drain(..length).map(|(event, _)| event));
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        if !self.waiting.is_empty() {
            ui.ctx().request_repaint();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Effect::{Action, Character, CharacterKey, Movement, Passive};
    use super::Readiness::{Changing, Ready, ReadyForText};
    use super::*;

    #[test]
    fn a_frame_gets_one_action_or_a_run_of_text() {
        let word = [CharacterKey, Character, Passive, CharacterKey, Character, Passive, Action];
        let cases: [(&[Effect], Readiness, usize); 8] = [
            (&[], Ready, 0),
            (&word, ReadyForText, 6),
            (&word, Ready, 2),
            (&word, Changing, 0),
            (&[Passive, Action, Passive, Action], Ready, 2),
            (&[Action, Character], ReadyForText, 1),
            (&[Movement, Movement, Action, Action], Ready, 2),
            (&[Passive, Movement, Action], Changing, 2),
        ];
        for (effects, readiness, length) in cases {
            let found = batch_length(effects.iter().copied(), readiness);
            assert_eq!(found, length, "{effects:?} when {readiness:?}");
        }
    }
}
