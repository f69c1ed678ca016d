//! Work on another thread. Dropping a task cancels it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use eframe::egui;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::sync::lock;

pub struct Task<T> {
    pub control: Control,
    latest: Arc<Mutex<Option<Update<T>>>>,
}

enum Update<T> {
    Interim(T),
    Final(Result<T>),
}

/// Lets running work show a result so far.
pub type Interim<'a, T> = &'a (dyn Fn(T) + Sync);

impl<T: Send + 'static> Task<T> {
    pub fn spawn(
        context: &egui::Context,
        work: impl FnOnce(&Control, Interim<T>) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        let task = Task { control: Control::default(), latest: Arc::default() };
        let (control, latest, context) =
            (task.control.clone(), task.latest.clone(), context.clone());
        let spawned = std::thread::Builder::new()
            .stack_size(crate::base::limits::STACK_BYTES)
            .spawn(move || {
                let publish = |update| {
                    *lock(&latest) = Some(update);
                    context.request_repaint();
                };
                // A bug in the work must not take the window, and unsaved edits, with it.
                let result = catch_unwind(AssertUnwindSafe(|| {
                    work(&control, &|value| publish(Update::Interim(value)))
                }));
                publish(Update::Final(result.unwrap_or_else(|_| {
                    Err(Error::new("Rowsmith hit a bug while reading; your project is unharmed"))
                })));
            });
        if let Err(error) = spawned {
            *lock(&task.latest) = Some(Update::Final(Err(error.into())));
        }
        task
    }

    /// The newest result of the task in `slot`, which is emptied once that is the final one.
    pub fn poll(slot: &mut Option<Task<T>>) -> Option<Result<T>> {
        let update = lock(&slot.as_ref()?.latest).take()?;
        match update {
            Update::Interim(value) => Some(Ok(value)),
            Update::Final(result) => slot.take().map(|_| result),
        }
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

/// Says yes at once and then only now and then, so that showing progress costs little.
pub struct Pace(Option<std::time::Instant>);

impl Pace {
    pub fn new() -> Pace {
        Pace(None)
    }

    pub fn is_due(&mut self) -> bool {
        let due = self.0.is_none_or(|last| last.elapsed().as_millis() > 400);
        self.0 = if due { Some(std::time::Instant::now()) } else { self.0 };
        due
    }
}
