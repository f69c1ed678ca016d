//! Knows whether an object or array at a field's path is mapped by some other path.

use foldhash::HashMap;

use crate::path::Step;

/// All paths of a project by their keys alone.
#[derive(Default)]
pub struct Outline {
    keys: HashMap<String, Outline>,
    members: Option<Box<Outline>>,
    /// The most list steps that any path takes here.
    lists: usize,
    /// Something takes the value here whole: a JSON field, or an ignore pattern.
    whole: bool,
}

impl Outline {
    pub fn add(&mut self, steps: &[Step], whole: bool) {
        let lists = leading_lists(steps);
        self.lists = self.lists.max(lists);
        let rest = steps.get(lists + 1..).unwrap_or_default();
        match steps.get(lists) {
            None => self.whole |= whole,
            Some(Step::Key(key)) => self.keys.entry(key.clone()).or_default().add(rest, whole),
            Some(Step::Either(choices)) => {
                choices.iter().for_each(|choice| self.add(&[choice, rest].concat(), whole))
            }
            Some(Step::Json) => self.add(rest, whole),
            Some(_) => self.members.get_or_insert_default().add(rest, whole),
        }
    }

    pub fn goes_below(&self, steps: &[Step]) -> bool {
        let lists = leading_lists(steps);
        let rest = steps.get(lists + 1..).unwrap_or_default();
        let below_members = || self.members.as_ref().is_some_and(|inner| inner.goes_below(rest));
        self.whole
            || match steps.get(lists) {
                None => self.lists > lists || !self.keys.is_empty() || self.members.is_some(),
                Some(Step::Key(key)) => {
                    self.keys.get(key).is_some_and(|inner| inner.goes_below(rest))
                        || below_members()
                }
                Some(Step::Either(choices)) => {
                    choices.iter().any(|choice| self.goes_below(&[choice, rest].concat()))
                }
                Some(Step::Json) => self.goes_below(rest),
                Some(_) => below_members(),
            }
    }
}

fn leading_lists(steps: &[Step]) -> usize {
    steps.iter().take_while(|step| step.is_list() && **step != Step::Members).count()
}
