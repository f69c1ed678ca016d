//! Work on another thread. Dropping a task cancels it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use eframe::egui;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::limits::STACK_BYTES;
use crate::base::sync::lock;

pub struct Task<T> {
    pub control: Control,
    /// What has not been polled yet. Nothing follows a final update.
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
        let control = task.control.clone();
        let latest = task.latest.clone();
        let context = context.clone();
        let spawned = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let publish = |update| {
                *lock(&latest) = Some(update);
                context.request_repaint();
            };
            // A bug in the work must not take the window, and unsaved edits, with it.
            let caught = catch_unwind(AssertUnwindSafe(|| {
                work(&control, &|value| publish(Update::Interim(value)))
            }));
            let result = caught.unwrap_or_else(|_| {
                Err(Error::new("Rowsmith hit a bug while reading; your project is unharmed"))
            });
            publish(Update::Final(result));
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
            Update::Final(result) => {
                *slot = None;
                Some(result)
            }
        }
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

/// From 0 to 1, for a progress bar. It stays at 0 where the size is not known.
pub fn share_done(control: &Control) -> f32 {
    match control.progress() {
        (done, Some(total)) => done as f32 / total as f32,
        (_, None) => 0.0,
    }
}

/// Says yes at once and then only now and then, so that showing progress costs little.
#[derive(Default)]
pub struct Pace {
    last_due: Option<Instant>,
}

impl Pace {
    const INTERVAL: Duration = Duration::from_millis(400);

    pub fn is_due(&mut self) -> bool {
        if self.last_due.is_some_and(|last| last.elapsed() <= Pace::INTERVAL) {
            return false;
        }
        self.last_due = Some(Instant::now());
        true
    }
}
