//! The library's forward-only reader: typed rows or Arrow batches, from any JSON.

use std::io::Read;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use arrow_array::RecordBatch;

use super::rows::{RowOutput, Rows};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::drive::feed;
use crate::engine::{Purpose, Table};
use crate::output::{ArrowOutput, Committed, Committing, Output, ViaArrow};
use crate::project::{OnError, Project};
use crate::run::{Report, chosen_tables, committing, impose_limits, with_new_fields};
use crate::source::{Input, Inputs};

/// Reads JSON as tables, without writing anything.
///
/// ```
/// let json = r#"[{"id": 7, "address": {"city": "Ghent"}}]"#;
/// for row in rowsmith::Reader::from_text(json).rows()? {
///     let row = row?;
///     assert_eq!(row.get("id"), Some(rowsmith::Value::Integer(7)));
///     assert_eq!(row.get("address_city"), Some(rowsmith::Value::Text("Ghent")));
/// }
/// # Ok::<(), rowsmith::Error>(())
/// ```
///
/// Without a project, the mapping is detected from the whole input first. With one, a value that
/// does not fit or is left behind ends the stream with an error, so none is lost unnoticed;
/// `on_new_field: Ignore` and `Add` work as in a run.
pub struct Reader {
    input: Input,
    project: Option<Project>,
    table: Option<String>,
    control: Control,
}

impl Reader {
    /// Reads a copy of `json`.
    pub fn from_text(json: &str) -> Reader {
        Reader::from_bytes(json.as_bytes())
    }

    /// Reads bytes in UTF-8, or in UTF-16 with a byte order mark.
    pub fn from_bytes(json: impl Into<Arc<[u8]>>) -> Reader {
        Reader::new(Input::bytes("the input", json))
    }

    /// Reads a stream. Where it must be read twice, it is copied to a private temporary file.
    pub fn from_reader(json: impl Read + Send + 'static) -> Reader {
        Reader::new(Input::stream("the input", Box::new(json)))
    }

    fn new(input: Input) -> Reader {
        Reader { input, project: None, table: None, control: Control::default() }
    }

    /// Maps with `project` instead of detecting. Its source and output are not used.
    pub fn project(self, project: Project) -> Reader {
        Reader { project: Some(project), ..self }
    }

    /// Gives only this table. Otherwise the tables come interleaved, parents before their children.
    pub fn table(self, name: &str) -> Reader {
        Reader { table: Some(name.to_owned()), ..self }
    }

    /// Sets the threads, and lets another thread watch or cancel.
    pub fn control(self, control: Control) -> Reader {
        Reader { control, ..self }
    }

    /// The rows, each with the name of its table.
    pub fn rows(self) -> Result<Rows> {
        let blocks = self.start(|tables, sender| {
            Box::new(RowOutput { tables: tables.into_iter().map(Arc::new).collect(), sender })
        })?;
        Ok(Rows::new(blocks))
    }

    /// The rows as Arrow batches, each with the name of its table.
    pub fn batches(self) -> Result<Batches> {
        self.start(|tables, sender| {
            let names = tables.iter().map(|table| table.name.clone()).collect();
            Box::new(ViaArrow::new(tables, BatchOutput { names, sender }))
        })
        .map(Batches)
    }

    /// Starts the engine on its own thread. It stops when the receiver is dropped.
    fn start<T: Send + 'static>(
        self,
        output: impl FnOnce(Vec<Table>, SyncSender<Result<T>>) -> Box<dyn Output> + Send + 'static,
    ) -> Result<Receiver<Result<T>>> {
        let Reader { input, project, table, control } = self;
        let inputs = Inputs::listed(
            vec![input],
            &project.as_ref().map(|it| it.reading.clone()).unwrap_or_default(),
        );
        let detected = || {
            inputs.will_read_again();
            crate::detect::detect(&inputs, &Project::default(), &control)
        };
        // A reader has nowhere to keep rejects.
        let project = Project { on_error: OnError::Abort, ..project.map_or_else(detected, Ok)? };
        let (project, mut plan, _) = with_new_fields(&project, &inputs, &control)?;
        let project = project.into_owned();
        let tables = chosen_tables(&plan, table.as_deref())?;
        let (sender, receiver) = sync_channel(2);
        std::thread::Builder::new().spawn(move || {
            let output = output(tables.clone(), sender.clone());
            impose_limits(&mut plan, &tables, &*output);
            let read = || {
                let totals = feed(&plan, Purpose::Run, &inputs, &*output, &control, |_, _| Ok(()))?;
                committing(&project, &plan, &totals, &control)?;
                let report = Report::new(&project, &plan, &tables, &totals, &Committed::default());
                let paths: Vec<_> =
                    report.left_behind.iter().take(5).map(|it| &it.path[..]).collect();
                if paths.is_empty() {
                    Ok(())
                } else {
                    Err(Error::new(format!("values were left behind at {}", paths.join(", "))))
                }
            };
            // Without this, a panic would look like the end of the rows.
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
            if let Err(error) =
                outcome.unwrap_or_else(|_| Err(Error::new("the reader failed unexpectedly")))
            {
                let _ = sender.send(Err(error));
            }
        })?;
        Ok(receiver)
    }
}

/// The stream of [`Reader::batches`].
pub struct Batches(Receiver<Result<(String, RecordBatch)>>);

impl Iterator for Batches {
    type Item = Result<(String, RecordBatch)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.recv().ok()
    }
}

struct BatchOutput {
    names: Vec<String>,
    sender: SyncSender<Result<(String, RecordBatch)>>,
}

impl ArrowOutput for BatchOutput {
    type Later = ();

    fn take(&self, batches: Vec<(usize, RecordBatch)>) -> Result<Option<()>> {
        let sent = batches
            .into_iter()
            .try_for_each(|(at, batch)| self.sender.send(Ok((self.names[at].clone(), batch))).ok());
        sent.map(|()| None).ok_or_else(Error::cancelled)
    }

    fn commit(self, _: &Committing) -> Result<Committed> {
        Ok(Committed::default())
    }
}
