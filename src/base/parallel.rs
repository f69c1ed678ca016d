//! Does the same work on many items, several at a time.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use super::error::Result;
use super::limits;
use super::sync::{self, lock};

/// What `work` makes of each item, in the items' order. The calling thread is one of the `threads`.
///
/// Items are begun in order, and none once one has failed. So the error is that of the first item
/// that fails, however the threads happen to run.
pub fn map<I, T>(
    items: impl IntoIterator<Item = I, IntoIter: Send>,
    threads: usize,
    work: impl Fn(I) -> Result<T> + Sync,
) -> Result<Vec<T>>
where
    T: Send,
{
    let queue = Mutex::new(items.into_iter().enumerate());
    let outcomes = Mutex::new(Vec::new());
    let has_failed = AtomicBool::new(false);
    let take_turns = || {
        while !has_failed.load(Ordering::Relaxed) {
            let Some((index, item)) = lock(&queue).next() else { break };
            let outcome = work(item);
            if outcome.is_err() {
                has_failed.store(true, Ordering::Relaxed);
            }
            lock(&outcomes).push((index, outcome));
        }
    };
    thread::scope(|scope| {
        let mut helpers = Vec::new();
        for _ in 1..threads {
            let builder = thread::Builder::new().stack_size(limits::STACK_BYTES);
            // If the system has no more threads to give, those that there are do all the work.
            let Ok(helper) = builder.spawn_scoped(scope, take_turns) else { break };
            helpers.push(helper);
        }
        take_turns();
        for helper in helpers {
            if let Err(panic) = helper.join() {
                resume_unwind(panic);
            }
        }
    });
    let mut outcomes = sync::unwrap(outcomes);
    outcomes.sort_by_key(|(index, _)| *index);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Error;

    #[test]
    fn results_keep_their_order() {
        for threads in [0, 1, 4] {
            let doubled = map(0..500, threads, |number| Ok(2 * number)).unwrap();
            assert_eq!(doubled, Vec::from_iter((0..1000).step_by(2)));
        }
    }

    #[test]
    fn the_first_failure_ends_even_endless_work() {
        for threads in [1, 4] {
            let fails_from_50 = |number: u64| {
                if number < 50 { Ok(()) } else { Err(Error::new(number.to_string())) }
            };
            assert_eq!(map(0.., threads, fails_from_50).unwrap_err().message(), "50");
        }
    }
}
