//! Writes a project as RON that diffs well: one field a line, defaults left out, stable order.

use std::fmt::{self, Write};

use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::Serialize;

use super::{Project, Transaction, is_default};

/// A setting that is longer than this gets a line for each of its parts.
const WIDTH: usize = 96;

pub(super) fn options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
        .with_recursion_limit(8 * crate::base::limits::NESTING)
}

impl fmt::Display for Project {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Destructured so that a new setting cannot be forgotten here.
        let Project {
            version,
            source,
            reading,
            detection,
            transactions,
            ignore,
            on_error,
            max_rejects,
            rejects,
            on_new_field,
            output,
            folder: _,
            file: _,
        } = self;
        let mut layout = Layout { out, depth: 0 };
        layout.block("Project(", ")", |it| {
            it.setting("version", version)?;
            it.setting("source", source)?;
            it.setting("reading", reading)?;
            it.setting("detection", detection)?;
            it.block("transactions: [", "],", |it| it.transactions(transactions))?;
            it.setting("ignore", ignore)?;
            it.setting("on_error", on_error)?;
            it.setting("max_rejects", max_rejects)?;
            it.setting("rejects", rejects)?;
            it.setting("on_new_field", on_new_field)?;
            it.setting("output", output)
        })
    }
}

struct Layout<'a> {
    out: &'a mut dyn Write,
    depth: usize,
}

impl Layout<'_> {
    fn transactions(&mut self, transactions: &[Transaction]) -> fmt::Result {
        transactions.iter().try_for_each(|transaction| {
            let Transaction {
                name,
                path,
                note,
                repeats_parent,
                recurs,
                header,
                fields,
                hoisted,
                children,
            } = transaction;
            self.block("(", "),", |it| {
                it.line(&format!("name: {},", ron_text(name, 0)?))?;
                it.line(&format!("path: {},", ron_text(path, 0)?))?;
                it.setting("note", note)?;
                it.setting("repeats_parent", repeats_parent)?;
                it.setting("recurs", recurs)?;
                it.setting("header", header)?;
                it.block("fields: [", "],", |it| {
                    fields.iter().try_for_each(|field| it.line(&(ron_text(field, 0)? + ",")))
                })?;
                it.setting("hoisted", hoisted)?;
                if children.is_empty() {
                    return Ok(());
                }
                it.block("children: [", "],", |it| it.transactions(children))
            })
        })
    }

    fn setting<T: Serialize + Default + PartialEq>(
        &mut self,
        name: &str,
        value: &T,
    ) -> fmt::Result {
        if is_default(value) {
            return Ok(());
        }
        let mut text = ron_text(value, 0)?;
        if text.len() + name.len() + 4 * self.depth > WIDTH {
            text = ron_text(value, 1)?;
        }
        format!("{name}: {text},").lines().try_for_each(|line| self.line(line))
    }

    fn block(
        &mut self,
        open: &str,
        close: &str,
        inside: impl FnOnce(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        self.line(open)?;
        self.depth += 1;
        inside(self)?;
        self.depth -= 1;
        self.line(close)
    }

    fn line(&mut self, text: &str) -> fmt::Result {
        writeln!(self.out, "{:indent$}{text}", "", indent = 4 * self.depth)
    }
}

fn ron_text(value: &impl Serialize, broken_levels: usize) -> Result<String, fmt::Error> {
    let style = PrettyConfig::new().depth_limit(broken_levels).new_line("\n");
    let text = options().to_string_pretty(value, style).map_err(|_| fmt::Error)?;
    // RON escapes the single quotes of filters, which need no escape and read badly with one.
    Ok(text.split("\\\\").map(|piece| piece.replace("\\'", "'")).collect::<Vec<_>>().join("\\\\"))
}
