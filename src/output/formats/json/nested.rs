//! JSON that nests the tables again.

use std::io::Write;
use std::sync::Mutex;

use super::object::{keys, members};
use crate::base::error::{Error, Result};
use crate::base::sync::{self, lock};
use crate::base::words::quoted;
use crate::engine::{Batch, Table};
use crate::output::publish::file_set::FileSet;
use crate::output::publish::sink::Sink;
use crate::output::{Committed, Committing, Encoder, Output};
use crate::project::names::Taken;
use crate::project::{self, Nesting};

/// A table with the tables that nest in it.
pub struct Tree {
    table: Table,
    keys: Vec<String>,
    /// Each with what stands before it: `,"name":`.
    children: Vec<(String, Tree)>,
}

impl Tree {
    /// A tree for each table that has no parent among `tables`.
    pub fn all(tables: &[Table]) -> Vec<Tree> {
        let tops = tables.iter().filter(|table| Tree::is_top(table, tables));
        tops.map(|table| Tree::of(table, tables)).collect()
    }

    pub fn is_top(table: &Table, tables: &[Table]) -> bool {
        tables.iter().all(|outer| table.parent != Some((outer.index, outer.transaction)))
    }

    fn of(table: &Table, tables: &[Table]) -> Tree {
        let mut taken = Taken::of(table.columns.iter().map(|column| &column.name));
        let inner = tables.iter().filter(|it| it.parent == Some((table.index, table.transaction)));
        let children = inner
            .map(|it| (format!(",{}:", quoted(&taken.take_like(&it.name))), Tree::of(it, tables)))
            .collect();
        Tree { table: table.clone(), keys: keys(table), children }
    }

    fn name(&self) -> &String {
        &self.table.name
    }

    /// Writes the table's next row. `next` has the next row of every table.
    fn row(
        &self,
        batch: &Batch,
        nesting: Nesting,
        next: &mut [usize],
        out: &mut Vec<u8>,
    ) -> Result<()> {
        let (rows, row, width) =
            (&batch.tables[self.table.index], next[self.table.index], self.keys.len());
        next[self.table.index] += 1;
        members(&self.table, &self.keys, batch, &rows.cells[row * width..][..width], out)?;
        for (key, child) in &self.children {
            let links = &batch.tables[child.table.index].links[next[child.table.index]..];
            let count = links.iter().take_while(|link| link.parent == rows.links[row].id).count();
            let (open, close) = match (nesting, count) {
                (Nesting::Object, 0) => ("null", ""),
                (Nesting::Object | Nesting::Variable, 1) => ("", ""),
                (Nesting::Object, _) => return Err(too_many(child, "nested_object")),
                _ => ("[", "]"),
            };
            out.extend_from_slice(key.as_bytes());
            out.extend_from_slice(open.as_bytes());
            for number in 0..count {
                out.extend((number > 0).then_some(b','));
                child.row(batch, nesting, next, out)?;
            }
            out.extend_from_slice(close.as_bytes());
        }
        out.push(b'}');
        Ok(())
    }
}

fn too_many(tree: &Tree, setting: &str) -> Error {
    Error::new(format!(
        "`{}` has more than one row where `{setting}: Object` allows one",
        tree.name()
    ))
    .with_help("use `Array` or `Variable`")
}

pub struct NestedJson {
    trees: Vec<Tree>,
    options: project::OutputSettings,
    files: Mutex<Vec<JsonFile>>,
    set: FileSet,
}

struct JsonFile {
    sink: Sink,
    rows: usize,
    /// The first row, held back until it is known whether it is the only one.
    first: Vec<u8>,
}

impl NestedJson {
    pub fn new(
        trees: Vec<Tree>,
        options: &project::OutputSettings,
        (set, sinks): (FileSet, Vec<Sink>),
    ) -> NestedJson {
        let files =
            sinks.into_iter().map(|sink| JsonFile { sink, rows: 0, first: Vec::new() }).collect();
        NestedJson { trees, options: options.clone(), files: Mutex::new(files), set }
    }

    /// What stands before and after the rows of a file that has `rows` of them.
    fn frame(&self, tree: &Tree, rows: usize) -> Result<(String, String)> {
        let (open, close) = match (self.options.first_object, rows) {
            (Nesting::Object, 0) => ("null", ""),
            (Nesting::Object | Nesting::Variable, 1) => ("", ""),
            (Nesting::Object, _) => return Err(too_many(tree, "first_object")),
            _ => ("[\n", "\n]"),
        };
        let name = match self.options.first_object {
            Nesting::NamedObject => self.options.root_name.as_ref().or(Some(tree.name())),
            Nesting::Variable => self.options.root_name.as_ref(),
            _ => None,
        };
        Ok(name.map_or((open.to_owned(), format!("{close}\n")), |name| {
            (format!("{{{}:{open}", quoted(name)), format!("{close}}}\n"))
        }))
    }
}

impl Output for NestedJson {
    fn encoder(&self) -> Box<dyn Encoder + '_> {
        Box::new(NestedEncoder { output: self, buffers: vec![Vec::new(); self.trees.len()] })
    }

    fn commit(self: Box<Self>, run: &Committing) -> Result<Committed> {
        for (tree, file) in self.trees.iter().zip(lock(&self.files).iter_mut()) {
            let (open, close) = self.frame(tree, file.rows)?;
            let start =
                if file.rows <= 1 { [open.as_bytes(), &file.first].concat() } else { Vec::new() };
            file.sink.write_all(&[&start, close.as_bytes()].concat())?;
        }
        self.set.commit(sync::unwrap(self.files).into_iter().map(|file| file.sink), run)
    }
}

struct NestedEncoder<'a> {
    output: &'a NestedJson,
    /// For each file, rows that each follow `SEPARATOR`.
    buffers: Vec<Vec<u8>>,
}

const SEPARATOR: &[u8] = b",\n";

impl Encoder for NestedEncoder<'_> {
    fn encode(&mut self, batch: &Batch) -> Result<()> {
        let mut next = vec![0; batch.tables.len()];
        for (tree, out) in self.output.trees.iter().zip(&mut self.buffers) {
            out.clear();
            for _ in &batch.tables[tree.table.index].links {
                out.extend_from_slice(SEPARATOR);
                tree.row(batch, self.output.options.nested_object, &mut next, out)?;
            }
        }
        Ok(())
    }

    fn write(&mut self, batch: &Batch) -> Result<()> {
        for ((tree, file), bytes) in
            self.output.trees.iter().zip(lock(&self.output.files).iter_mut()).zip(&self.buffers)
        {
            let before = file.rows;
            file.rows += batch.tables[tree.table.index].links.len();
            if before > 1 {
                file.sink.write_all(bytes)?;
                continue;
            }
            file.first.extend_from_slice(if before == 0 {
                bytes.strip_prefix(SEPARATOR).unwrap_or_default()
            } else {
                bytes
            });
            if file.rows > 1 {
                file.sink.write_all(self.output.frame(tree, file.rows)?.0.as_bytes())?;
                file.sink.write_all(&std::mem::take(&mut file.first))?;
            }
        }
        Ok(())
    }
}
