//! JSON that nests the tables again. All rows of a record must come in one batch.

use std::io::Write;
use std::sync::Mutex;

use super::object::{keys, members};
use crate::base::error::{Error, Result};
use crate::base::sync::{self, lock};
use crate::base::words::quoted;
use crate::engine::{Batch, Table, TableRows};
use crate::output::publish::file_set::FileSet;
use crate::output::publish::sink::Sink;
use crate::output::{Committed, Committing, Encoder, Output};
use crate::project::names::Taken;
use crate::project::{Nesting, OutputSettings};

/// What stands between the rows at the top of a file.
const SEPARATOR: &[u8] = b",\n";

/// A table with the tables that nest in it.
pub struct TableTree {
    table: Table,
    keys: Vec<String>,
    /// Each with what stands before it: `,"name":`.
    children: Vec<(String, TableTree)>,
}

impl TableTree {
    /// A tree for each table that has no parent among `tables`.
    pub fn all(tables: &[Table]) -> Vec<TableTree> {
        let tops = tables.iter().filter(|table| TableTree::is_top(table, tables));
        tops.map(|table| TableTree::of(table, tables)).collect()
    }

    pub fn is_top(table: &Table, tables: &[Table]) -> bool {
        !tables.iter().any(|outer| table.is_child_of(outer))
    }

    fn of(table: &Table, tables: &[Table]) -> TableTree {
        let mut taken = Taken::of(table.columns.iter().map(|column| &column.name));
        let mut children = Vec::new();
        for child in tables.iter().filter(|child| child.is_child_of(table)) {
            let key = format!(",{}:", quoted(&taken.take_like(&child.name)));
            children.push((key, TableTree::of(child, tables)));
        }
        TableTree { table: table.clone(), keys: keys(table), children }
    }

    fn highest_index(&self) -> usize {
        let below = self.children.iter().map(|(_, child)| child.highest_index());
        below.fold(self.table.index.0, usize::max)
    }

    /// Writes the table's next row. `next_rows` has the next row of every table, by its index.
    fn write_row(
        &self,
        batch: &Batch,
        nesting: Nesting,
        next_rows: &mut [usize],
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let rows = TableRows::of(&self.table, batch);
        let row = next_rows[self.table.index.0];
        next_rows[self.table.index.0] += 1;
        members(&self.table, &self.keys, rows.row(row), out)?;
        for (key, child) in &self.children {
            let first = next_rows[child.table.index.0];
            let count = TableRows::of(&child.table, batch).count_children(first, rows, row);
            let (open, close) = match Enclosure::of(nesting, count) {
                Some(Enclosure::Null) => ("null", ""),
                Some(Enclosure::Bare) => ("", ""),
                Some(Enclosure::Array) => ("[", "]"),
                None => return Err(too_many(child, "nested_object")),
            };
            out.extend_from_slice(key.as_bytes());
            out.extend_from_slice(open.as_bytes());
            for number in 0..count {
                if number > 0 {
                    out.push(b',');
                }
                child.write_row(batch, nesting, next_rows, out)?;
            }
            out.extend_from_slice(close.as_bytes());
        }
        out.push(b'}');
        Ok(())
    }
}

/// How a list of rows is written.
enum Enclosure {
    Null,
    Bare,
    Array,
}

impl Enclosure {
    /// `None` if `nesting` does not allow so many rows.
    fn of(nesting: Nesting, rows: usize) -> Option<Enclosure> {
        match (nesting, rows) {
            (Nesting::Object, 0) => Some(Enclosure::Null),
            (Nesting::Object | Nesting::Variable, 1) => Some(Enclosure::Bare),
            (Nesting::Object, _) => None,
            _ => Some(Enclosure::Array),
        }
    }
}

fn too_many(tree: &TableTree, setting: &str) -> Error {
    let name = &tree.table.name;
    Error::new(format!("`{name}` has more than one row where `{setting}: Object` allows one"))
        .with_help("use `Array` or `Variable`")
}

pub struct NestedJson {
    trees: Vec<TableTree>,
    options: OutputSettings,
    /// One for each tree.
    files: Mutex<Vec<JsonFile>>,
    set: FileSet,
}

struct JsonFile {
    /// Has nothing until there are two rows, since the start of the file depends on that.
    sink: Sink,
    rows: usize,
    /// The row that is held back while it is the only one, and otherwise empty.
    only_row: Vec<u8>,
}

impl NestedJson {
    pub fn new(
        trees: Vec<TableTree>,
        options: &OutputSettings,
        (set, sinks): (FileSet, Vec<Sink>),
    ) -> NestedJson {
        assert_eq!(trees.len(), sinks.len(), "each tree has a file");
        let files = sinks.into_iter().map(|sink| JsonFile { sink, rows: 0, only_row: Vec::new() });
        NestedJson { trees, options: options.clone(), files: Mutex::new(files.collect()), set }
    }

    /// What stands before and after the rows of a file that has `rows` of them.
    fn frame(&self, tree: &TableTree, rows: usize) -> Result<(String, String)> {
        let (open, close) = match Enclosure::of(self.options.first_object, rows) {
            Some(Enclosure::Null) => ("null", ""),
            Some(Enclosure::Bare) => ("", ""),
            Some(Enclosure::Array) => ("[\n", "\n]"),
            None => return Err(too_many(tree, "first_object")),
        };
        let root_name = self.options.root_name.as_ref();
        let name = match self.options.first_object {
            Nesting::NamedObject => Some(root_name.unwrap_or(&tree.table.name)),
            Nesting::Variable => root_name,
            Nesting::Array | Nesting::Object => None,
        };
        Ok(match name {
            Some(name) => (format!("{{{}:{open}", quoted(name)), format!("{close}}}\n")),
            None => (open.to_owned(), format!("{close}\n")),
        })
    }

    /// `bytes` are `count` rows that each follow `SEPARATOR`.
    fn append(
        &self,
        tree: &TableTree,
        file: &mut JsonFile,
        bytes: &[u8],
        count: usize,
    ) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let bytes = if file.rows == 0 { &bytes[SEPARATOR.len()..] } else { bytes };
        let is_started = file.rows > 1;
        file.rows += count;
        if file.rows == 1 {
            file.only_row = bytes.to_owned();
            return Ok(());
        }
        if !is_started {
            self.start(tree, file)?;
        }
        Ok(file.sink.write_all(bytes)?)
    }

    fn start(&self, tree: &TableTree, file: &mut JsonFile) -> Result<()> {
        let (open, _) = self.frame(tree, file.rows)?;
        file.sink.write_all(open.as_bytes())?;
        Ok(file.sink.write_all(&std::mem::take(&mut file.only_row))?)
    }
}

impl Output for NestedJson {
    fn encoder(&self) -> Box<dyn Encoder + '_> {
        let tables = self.trees.iter().map(|tree| tree.highest_index() + 1).fold(0, usize::max);
        Box::new(NestedEncoder {
            output: self,
            buffers: vec![Vec::new(); self.trees.len()],
            next_rows: vec![0; tables],
        })
    }

    fn commit(self: Box<Self>, run: &Committing) -> Result<Committed> {
        for (tree, file) in self.trees.iter().zip(lock(&self.files).iter_mut()) {
            if file.rows <= 1 {
                self.start(tree, file)?;
            }
            let (_, close) = self.frame(tree, file.rows)?;
            file.sink.write_all(close.as_bytes())?;
        }
        self.set.commit(sync::unwrap(self.files).into_iter().map(|file| file.sink), run)
    }
}

struct NestedEncoder<'a> {
    output: &'a NestedJson,
    /// For each file, rows that each follow `SEPARATOR`.
    buffers: Vec<Vec<u8>>,
    /// By a table's index, how many of the batch's rows are written.
    next_rows: Vec<usize>,
}

impl Encoder for NestedEncoder<'_> {
    fn encode(&mut self, batch: &Batch) -> Result<()> {
        let nesting = self.output.options.nested_object;
        self.next_rows.fill(0);
        for (tree, out) in self.output.trees.iter().zip(&mut self.buffers) {
            out.clear();
            for _ in 0..TableRows::of(&tree.table, batch).len() {
                out.extend_from_slice(SEPARATOR);
                tree.write_row(batch, nesting, &mut self.next_rows, out)?;
            }
        }
        Ok(())
    }

    fn write(&mut self, batch: &Batch) -> Result<()> {
        let mut files = lock(&self.output.files);
        for (index, tree) in self.output.trees.iter().enumerate() {
            let count = TableRows::of(&tree.table, batch).len();
            self.output.append(tree, &mut files[index], &self.buffers[index], count)?;
        }
        Ok(())
    }
}
