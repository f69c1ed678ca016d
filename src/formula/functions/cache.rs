//! What a thread has made of the texts that functions get again and again, such as patterns.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use crate::formula::error::Failure;

/// Texts that come from rows may all differ.
const MOST_ENTRIES: usize = 256;

pub struct Cache<T>(RefCell<HashMap<String, Rc<T>>>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Cache(RefCell::default())
    }
}

impl<T> Cache<T> {
    pub fn get(
        &self,
        text: &str,
        make: impl FnOnce(&str) -> Result<T, Failure>,
    ) -> Result<Rc<T>, Failure> {
        if let Some(made) = self.0.borrow().get(text) {
            return Ok(made.clone());
        }
        let made = Rc::new(make(text)?);
        let mut entries = self.0.borrow_mut();
        if entries.len() == MOST_ENTRIES {
            entries.clear();
        }
        entries.insert(text.to_owned(), made.clone());
        Ok(made)
    }
}
