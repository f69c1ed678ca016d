//! What the preview reads for itself, once the first rows are shown: more rows, and the charts of
//! its columns.

use std::sync::Arc;

use foldhash::HashMap;

use super::chart::Chart;
use super::tables::{MoreRows, PreviewTables};
use crate::drive::Distribution;
use crate::editor::context::Context;
use crate::editor::sample::more_rows;
use crate::editor::task::Task;
use crate::engine::TableIndex;
use crate::project::{FieldId, Project};
use crate::source::Inputs;

/// Each reading starts over, so the rows grow by this factor.
const GROWTH: usize = 10;
/// With their children, more would take hundreds of megabytes.
const MOST_ROWS: usize = 50_000;

#[derive(Default)]
pub struct Further {
    /// They stay while the next are counted, so that nothing flickers.
    pub charts: HashMap<FieldId, Chart>,
    pub more_rows: Option<Arc<MoreRows>>,
    /// What the rest is for.
    basis: Option<(Arc<Project>, Arc<Inputs>, TableIndex)>,
    counting: Option<Task<HashMap<FieldId, Chart>>>,
    is_counted: bool,
    fetching: Option<Task<MoreRows>>,
    /// How many rows were last asked for.
    asked: usize,
}

impl Further {
    pub fn is_busy(&self) -> bool {
        self.counting.is_some() || self.fetching.is_some()
    }

    /// Tells whether there are other rows now. The problems list has the cause of any failure.
    pub fn update(&mut self, cx: &Context, tables: &PreviewTables) -> bool {
        let Some(inputs) = cx.sample.inputs() else {
            let had_more_rows = self.more_rows.is_some();
            *self = Further { charts: std::mem::take(&mut self.charts), ..Further::default() };
            return had_more_rows;
        };
        let project = tables.tried.project.clone();
        let is_same = self.basis.as_ref().is_some_and(|(old, read, table)| {
            Arc::ptr_eq(old, &project) && Arc::ptr_eq(read, &inputs) && *table == tables.top
        });
        if !is_same {
            let basis = Some((project.clone(), inputs.clone(), tables.top));
            *self =
                Further { charts: std::mem::take(&mut self.charts), basis, ..Further::default() };
        }
        if !cx.sample.is_current {
            // An edit's own preview must not wait for these.
            self.is_counted &= self.counting.take().is_none();
        } else if !self.is_counted && !cx.sample.is_reading() && tables.tried.dry_run.complete {
            self.is_counted = true;
            let columns = &tables.rows[tables.top].table.columns;
            let fields: Vec<_> = columns.iter().map(|column| column.field).collect();
            self.counting = Some(Task::spawn(cx.egui, move |control, _| {
                let placed = project.placed();
                let mut charts = HashMap::default();
                for (index, found) in Distribution::of_columns(&project, &fields, &inputs, control)?
                {
                    let field = &placed[index.transaction].transaction.fields[index.field];
                    charts.insert(field.id, Chart::of(&found));
                }
                Ok(charts)
            }));
        }
        if let Some(charts) = Task::poll(&mut self.counting) {
            self.charts = charts.unwrap_or_default();
        }
        let Some(Ok(rows)) = Task::poll(&mut self.fetching) else { return !is_same };
        self.more_rows = Some(Arc::new(rows));
        true
    }

    /// Reads more rows, unless all are shown or no more may be kept.
    pub fn ask_for_more(&mut self, cx: &Context, tables: &PreviewTables) {
        let shown = tables.row_count(tables.top);
        let Some((project, inputs, top)) = self.basis.clone() else { return };
        let has_more = (shown as u64) < tables.tried.dry_run.totals.rows[top];
        if !has_more
            || shown >= MOST_ROWS
            || shown < self.asked.max(tables.most_rows)
            || !cx.sample.is_current
        {
            return;
        }
        self.asked = (shown * GROWTH).min(MOST_ROWS);
        let (most, secrets) = (self.asked, cx.secrets.clone());
        self.fetching = Some(Task::spawn(cx.egui, move |control, _| {
            let read = more_rows(&project, (top, most), &inputs, &secrets, control)?;
            Ok(MoreRows { tables: read.tables, most })
        }));
    }
}
