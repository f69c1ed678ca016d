//! The preprocessor: JavaScript with no files or network, and with limits on time and memory.

mod spellings;

use std::time::{Duration, Instant};

use rquickjs::context::EvalOptions;
use rquickjs::{CatchResultExt, Context, Ctx, Function, Runtime, Value};

use crate::base::error::{Context as _, Error, Result};

const BASE_SECONDS: u64 = 10;
const BASE_MEMORY: usize = 256 << 20;

/// Gives what `script` makes `value`, with `message` set to the input's text.
pub fn run(script: &str, message: &str, name: &str) -> Result<String> {
    let failed = || format!("the preprocessor failed on {name}");
    // Larger inputs get more of both.
    let (seconds, memory) =
        (BASE_SECONDS + 3 * (message.len() >> 20) as u64, BASE_MEMORY + 40 * message.len());
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let runtime = Runtime::new().context(failed)?;
    runtime.set_memory_limit(memory);
    runtime.set_max_stack_size(1 << 20);
    runtime.set_interrupt_handler(Some(Box::new(move || Instant::now() > deadline)));
    let outcome = Context::full(&runtime).context(failed)?.with(|js| {
        let evaluate = || {
            js.globals().set("message", message)?;
            keep_values(&js, message)?;
            let mut options = EvalOptions::default();
            // Scripts assign to `value` without declaring it.
            (options.strict, options.filename) = (false, Some("preprocessor".to_owned()));
            js.eval_with_options::<Value, _>(script, options)?;
            js.eval::<Option<String>, _>("typeof value === 'undefined' ? undefined : typeof value === 'string' ? value : JSON.stringify(value)")
        };
        evaluate().catch(&js).map_err(|error| on_one_line(&error.to_string()))
    });
    match outcome {
        Ok(Some(json)) => Ok(json),
        Ok(None) => Err(Error::new(format!("{}: it did not set `value`", failed()))),
        Err(_) if Instant::now() > deadline => {
            Err(Error::new(format!("{}: it ran past its limit of {seconds} seconds", failed())))
        }
        // With no memory left, the engine cannot even make the error.
        Err(cause) if cause.contains("out of memory") || cause.ends_with("null") => {
            Err(Error::new(format!(
                "{}: it is past its limit of {} MiB of memory",
                failed(),
                memory >> 20
            )))
        }
        Err(cause) => Err(Error::new(format!("{}: {cause}", failed()))),
    }
}

/// An error with the script's own part of its stack.
fn on_one_line(error: &str) -> String {
    let is_foreign = |line: &str| line.contains("eval_script:") || line.ends_with("(native)");
    let lines = error.lines().filter(|line| !(line.trim().starts_with("at ") && is_foreign(line)));
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// Mends the two ways in which JavaScript changes values that a script only passes on.
fn keep_values(js: &Ctx, message: &str) -> rquickjs::Result<()> {
    js.eval::<(), _>(include_str!("utc.js"))?;
    let marked = Function::new(js.clone(), |json: String| spellings::marked(&json))?;
    let unmarked = Function::new(js.clone(), |json: String| spellings::unmarked(&json))?;
    let odd = spellings::odd_spellings(message);
    let odd_in_message = Function::new(js.clone(), move || odd.clone())?;
    let is_held_as_integer = Function::new(js.clone(), |value: Value| value.is_int())?;
    js.eval::<Function, _>(include_str!("numbers.js"))?.call((
        spellings::MARK,
        marked,
        unmarked,
        odd_in_message,
        is_held_as_integer,
    ))
}
