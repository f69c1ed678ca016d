//! The preprocessor: JavaScript with no files or network, and with limits on time and memory.

mod spellings;

use std::time::{Duration, Instant};

use rquickjs::context::EvalOptions;
use rquickjs::{CatchResultExt, Context, Ctx, Function, Runtime, Value};

use crate::base::error::{Error, ErrorContext as _, Result};

const BASE_SECONDS: u64 = 10;
const BASE_MEMORY: usize = 256 << 20;
const STACK_BYTES: usize = 1 << 20;

/// The text that the script has left in `value`, or the JSON of anything else.
const VALUE_AS_TEXT: &str = "typeof value === 'undefined' ? undefined : \
    typeof value === 'string' ? value : JSON.stringify(value)";

/// Gives what `script` makes `value`, with `message` set to the input's text.
pub fn run(script: &str, message: &str, name: &str) -> Result<String> {
    let failed = || format!("the preprocessor failed on {name}");
    // Larger inputs get more of both.
    let seconds = BASE_SECONDS + 3 * (message.len() >> 20) as u64;
    let memory = BASE_MEMORY + 40 * message.len();
    let deadline = Instant::now() + Duration::from_secs(seconds);
    let runtime = Runtime::new().context(failed)?;
    runtime.set_memory_limit(memory);
    runtime.set_max_stack_size(STACK_BYTES);
    runtime.set_interrupt_handler(Some(Box::new(move || Instant::now() > deadline)));

    let outcome = Context::full(&runtime).context(failed)?.with(|js| {
        evaluate(&js, script, message).catch(&js).map_err(|error| on_one_line(&error.to_string()))
    });
    let cause = match outcome {
        Ok(Some(json)) => return Ok(json),
        Ok(None) => "it did not set `value`".to_owned(),
        Err(_) if Instant::now() > deadline => {
            format!("it ran past its limit of {seconds} seconds")
        }
        // With no memory left, the engine cannot even make the error.
        Err(cause) if cause.contains("out of memory") || cause.ends_with("null") => {
            format!("it is past its limit of {} MiB of memory", memory >> 20)
        }
        Err(cause) => cause,
    };
    Err(Error::new(format!("{}: {cause}", failed())))
}

fn evaluate(js: &Ctx, script: &str, message: &str) -> rquickjs::Result<Option<String>> {
    js.globals().set("message", message)?;
    keep_values(js, message)?;
    let mut options = EvalOptions::default();
    // Scripts assign to `value` without declaring it.
    options.strict = false;
    options.filename = Some("preprocessor".to_owned());
    js.eval_with_options::<Value, _>(script, options)?;
    js.eval(VALUE_AS_TEXT)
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
