//! What a target remembers of a run: which tables belong together, and which path each column holds.
//!
//! Row numbers link only the tables of one job, so two jobs must never share a table. A job has no
//! name of its own, since `convert` has no project: it is known by its first table and its paths.

use std::path::PathBuf;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::base::error::Error;
use crate::base::words::stable_hash;
use crate::engine::Table;
use crate::path::{End, Meta, Path, Step};
use crate::project::{Field, Mode, OutputSettings, Placed, Project, is_url, steps_from_root};
use crate::source::Inputs;

/// A path with more choices than this is remembered by the first of them.
const MOST_CHOICES: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    pub origin: Origin,
    /// Parents come before their children, and the main table first.
    pub tables: Vec<JobTable>,
    pub documents: Documents,
    /// Whether it may have tables from before jobs were recorded, which nobody has been asked about.
    pub may_have_strays: bool,
}

/// Which numbers `#document` has had. The rows cannot show that: a rejected document may have none,
/// and yet come back with its number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Documents {
    pub highest: u64,
    /// The highest that a rejects file may have.
    pub rejected: u64,
    /// The rows of these, and of all lower ones, were replaced.
    pub replaced: u64,
}

/// Where a run comes from. Places are kept as hashes, since they are nobody else's business.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// Of the project file, or without one the first input.
    pub name: String,
    /// Where that is. A pipe is nowhere.
    place: Option<u32>,
    /// The first input's place without digits, which the dated files of one feed have in common.
    series: Option<u32>,
    is_project: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JobTable {
    pub name: String,
    /// From the document's root to its items, as for a column.
    pub paths: Vec<String>,
    pub parent: Option<String>,
    /// Its column for the parent's row, and the parent's column that it matches.
    pub link: Option<(String, String)>,
    /// Whether it has the document's loose values, which look alike in every job of a service.
    pub is_loose: bool,
    pub columns: Vec<JobColumn>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JobColumn {
    pub name: String,
    /// From the document's root, without `[]`: one for each choice of `a|b`.
    pub paths: Vec<String>,
    /// Whether it is known to have only nulls, which bind it to no path.
    pub is_blank: bool,
    /// What it says about its own row, such as `#id`.
    pub meta: Option<String>,
}

impl Origin {
    pub fn of(project: &Project, inputs: &Inputs) -> Origin {
        let whole_path = |file: &PathBuf| {
            std::fs::canonicalize(file).unwrap_or(file.clone()).display().to_string()
        };
        let first = inputs.first_known();
        let first_file = first.as_ref().and_then(|input| input.file.as_ref());
        let input = match (first_file, &first) {
            (Some(file), _) => Some(whole_path(file)),
            (None, Some(input)) if is_url(&input.name) => {
                input.name.split('?').next().map(str::to_owned)
            }
            _ => None,
        };
        let name = project.file.as_ref().or(first_file).and_then(|file| file.file_name());
        Origin::at(
            &name.unwrap_or_default().to_string_lossy(),
            project.file.as_ref().map(whole_path).as_deref(),
            input.as_deref(),
        )
    }

    fn at(name: &str, project: Option<&str>, input: Option<&str>) -> Origin {
        let series = input.map(|place| place.replace(|c: char| c.is_ascii_digit(), ""));
        Origin {
            name: name.to_owned(),
            place: project.or(input).map(stable_hash),
            series: series.as_deref().map(stable_hash),
            is_project: project.is_some(),
        }
    }

    fn is(&self, other: &Origin) -> bool {
        self.place.is_some() && self.place == other.place
    }
}

impl JobTable {
    /// Whether both have the same list's items, whatever they are called.
    pub fn has_items_of(&self, other: &JobTable) -> bool {
        self.paths.iter().any(|path| other.paths.contains(path))
    }

    /// Whether a run with these options puts it first in a folder or workbook, or may have done so.
    pub fn may_come_first(&self, options: &OutputSettings) -> bool {
        let is_chosen = |name: &String| name.to_lowercase() == self.name.to_lowercase();
        self.parent.is_none() || options.table.as_ref().is_some_and(is_chosen)
    }

    fn is_named_as(&self, other: &JobTable) -> bool {
        self.name.to_lowercase() == other.name.to_lowercase()
    }

    pub fn column(&self, name: &str) -> Option<&JobColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn column_of(&self, meta: Meta) -> Option<&JobColumn> {
        let meta = meta.to_string();
        self.columns.iter().find(|column| column.meta.as_ref() == Some(&meta))
    }

    pub fn has(&self, meta: Meta) -> bool {
        self.column_of(meta).is_some()
    }

    pub fn is_child_of(&self, parent: &str) -> bool {
        self.parent.as_deref() == Some(parent)
    }

    fn values(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().flat_map(JobColumn::values)
    }

    fn columns_shared_with(&self, other: &JobTable) -> usize {
        let values: HashSet<_> = other.values().collect();
        let is_shared = |column: &&JobColumn| column.values().any(|path| values.contains(path));
        self.columns.iter().filter(is_shared).count()
    }

    /// Whether `other` has a column for each of its values, be they null tonight or not.
    fn is_within(&self, other: &JobTable) -> bool {
        let paths: HashSet<_> = other.columns.iter().flat_map(|column| &column.paths).collect();
        let mut columns = self.columns.iter().filter(|it| it.paths.iter().any(|it| is_value(it)));
        columns.all(|column| column.paths.iter().any(|path| paths.contains(path)))
    }

    fn value_columns(&self) -> usize {
        self.columns.iter().filter(|column| column.values().next().is_some()).count()
    }
}

impl JobColumn {
    /// Its paths, if they lead to the source's own values.
    fn values(&self) -> impl Iterator<Item = &String> {
        self.held_paths().iter().filter(|path| is_value(path))
    }

    pub fn held_paths(&self) -> &[String] {
        if self.is_blank { &[] } else { &self.paths }
    }
}

impl Job {
    /// `tables` are all of the project's. Each table and column is at the same index here.
    pub fn new(project: &Project, tables: &[Table], origin: Origin) -> Job {
        let placed = project.placed();
        let described = tables.iter().map(|table| JobTable {
            name: table.name.clone(),
            parent: table.parent.map(|(parent, _)| tables[parent].name.clone()),
            paths: item_paths(&placed[table.transaction].steps),
            link: None,
            is_loose: table.is_loose,
            columns: table
                .columns
                .iter()
                .map(|column| {
                    let (at, field) = column.field;
                    let field = &placed[at].transaction.fields[field];
                    JobColumn {
                        name: column.name.clone(),
                        paths: paths_of(&placed, at, field),
                        // A saved project's sample says nothing about tonight's values.
                        is_blank: field.untyped && !origin.is_project,
                        meta: column.meta.map(|meta| meta.to_string()),
                    }
                })
                .collect(),
        });
        let tables = described.collect();
        Job { origin, tables, ..Job::default() }
    }

    /// A job that was written before any was recorded, of which only the main table is known.
    pub fn of_table(name: &str) -> Job {
        Job {
            tables: vec![JobTable { name: name.to_owned(), ..JobTable::default() }],
            ..Job::default()
        }
    }

    pub fn table(&self, name: &str) -> Option<&JobTable> {
        self.tables.iter().find(|table| table.name == name)
    }

    pub fn has_table(&self, name: &str) -> bool {
        self.table(name).is_some()
    }

    /// Whether this run carries on from `earlier`, with which it has a table in common. With
    /// `adopt`, the user has said that a main table of the same name is the same table.
    pub fn continues(&self, earlier: &Job, options: &OutputSettings) -> bool {
        let Some(first) = earlier.tables.first() else { return true };
        let own_first = self.top_level(first);
        let is_vouched_for = options.adopt || self.origin.is(&earlier.origin);
        if (own_first.is_some() && is_vouched_for) || self.has_same_source(earlier) {
            return true;
        }
        // Which list detection takes for the main one may change from night to night.
        let both_saved = self.origin.is_project && earlier.origin.is_project;
        let (own, old) = match (own_first, earlier.top_level(&self.tables[0])) {
            (Some(own), _) if !both_saved || *own == self.tables[0] => (own, first),
            (None, Some(old)) if !self.origin.is_project && !old.is_loose => (&self.tables[0], old),
            _ => return false,
        };
        let fewest_columns = own.value_columns().min(old.value_columns());
        if fewest_columns == 0 && !both_saved {
            return true;
        }
        // Many services call their list `results`, and their records look much alike. So a likeness
        // is enough only if both came the same way. Two pipes count as that.
        let is_same_series = self.origin.series == earlier.origin.series;
        if is_same_series && !both_saved {
            return own.columns_shared_with(old) * 2 > fewest_columns;
        }
        // A project was moved if it has kept its name, and renamed if it has kept its source.
        let may_be_same_project = is_same_series || self.origin.name == earlier.origin.name;
        if both_saved && !may_be_same_project && !options.mode.is_some_and(Mode::keeps_rows) {
            return false;
        }
        own.is_within(old) && old.is_within(own)
    }

    /// Its top-level table with the name of `other`.
    fn top_level(&self, other: &JobTable) -> Option<&JobTable> {
        self.tables.iter().find(|table| table.parent.is_none() && table.is_named_as(other))
    }

    /// Whether both read the same values from the same place, whatever their tables are called.
    pub fn has_same_source(&self, other: &Job) -> bool {
        self.origin.is(&other.origin) && (self.has_values_of(other) || other.has_values_of(self))
    }

    /// Records that gain a list may be taken for loose values, so those count on this side.
    fn has_values_of(&self, other: &Job) -> bool {
        let values = other.values();
        self.tables.iter().flat_map(JobTable::values).any(|path| values.contains(path))
    }

    /// Whether tonight's detection found nothing of the main table of `earlier`. In an answer
    /// without records it finds only what stands around them, and takes that for the records.
    pub fn lacks_records_of(&self, earlier: &Job) -> bool {
        let (Some(main), false) = (earlier.tables.first(), self.origin.is_project) else {
            return false;
        };
        let values = self.values();
        !main.paths.is_empty()
            && !self.tables.iter().any(|table| table.has_items_of(main))
            && !main.values().any(|path| values.contains(path))
    }

    /// The refusal for `lacks_records_of`. `target` has the earlier job's rows.
    pub fn without_records(&self, target: impl std::fmt::Display) -> Error {
        let main = &self.tables[0];
        Error::new(format!("the input has no records at `{}`, which {target} has as `{}`", main.paths.join("|"), main.name))
            .with_help("pass `--allow-empty` if that is right; a saved project gives the same tables every night")
    }

    fn values(&self) -> HashSet<&String> {
        self.tables.iter().filter(|table| !table.is_loose).flat_map(JobTable::values).collect()
    }

    /// The refusal to let `run` write `what`, which is this earlier job's.
    pub fn owns(&self, what: &str, run: &Job, remedy: &str) -> Error {
        let remedy = match self.tables.first() {
            Some(main) if run.top_level(main).is_some() => {
                format!("if it is the same job, pass `--adopt`; otherwise {remedy}")
            }
            Some(main) if !run.values().is_disjoint(&self.values()) => format!(
                "if it is the same feed, save a project whose first transaction is named `{}`; otherwise {remedy}",
                main.name
            ),
            _ => remedy.to_owned(),
        };
        let first = self.tables.first().map_or("", |table| &table.name);
        let from = match &self.origin.name[..] {
            "" => String::new(),
            name => format!(" from {name}"),
        };
        Error::new(format!("{what} belongs to another job, the one that wrote `{first}`{from}"))
            .with_help(remedy)
    }
}

/// Whether a recorded path leads to one of the source's own values, rather than to `#id` or its like.
fn is_value(path: &str) -> bool {
    !path.contains("/#")
}

fn item_paths(steps: &[Step]) -> Vec<String> {
    let steps: Vec<_> =
        steps.iter().filter(|step| !matches!(step, Step::Filter(_))).cloned().collect();
    each_choice(&steps).into_iter().map(|steps| Path::absolute(steps).to_string()).collect()
}

/// What `field` of `placed[at]` reads. A list and a single value are the same thing here, and
/// neither a filter on the table's rows, the level of a tree nor a hoist makes a value another.
fn paths_of(placed: &[Placed], at: usize, field: &Field) -> Vec<String> {
    let path = field.effective_path();
    let start = Path { base: path.base, ..Path::default() };
    let Some(mut to_item) = steps_from_root(placed, at, &start) else {
        return Vec::new();
    };
    to_item.retain(|step| !matches!(step, Step::Filter(_)));
    let mut routes = vec![[&to_item[..], &path.steps].concat()];
    if let (Some(recurs), true) = (&placed[at].transaction.recurs, field.reads_item()) {
        routes.push([&to_item[..], &recurs.steps, &path.steps].concat());
    }
    for hoist in placed[at].transaction.hoisted.iter().filter(|_| field.reads_item()) {
        let list = hoist.path.list_steps();
        let agree = |(own, step): (&Step, &Step)| {
            own == step || (*own == Step::Each && matches!(step, Step::Position(_)))
        };
        if path.steps.len() >= list.len() && list.iter().zip(&path.steps).all(agree) {
            routes.push([&to_item[..], &list, &path.steps[list.len()..]].concat());
        }
    }
    let end = match path.end {
        End::Join(_) => End::Value,
        other => other,
    };
    let choices = routes.iter().flat_map(|steps| each_choice(steps));
    choices.map(|steps| Path { end: end.clone(), ..Path::absolute(steps) }.to_string()).collect()
}

fn each_choice(steps: &[Step]) -> Vec<Vec<Step>> {
    let mut all = vec![Vec::new()];
    for step in steps {
        match step {
            Step::Each => {}
            Step::Either(choices) => {
                let ends: Vec<_> = choices.iter().flat_map(|choice| each_choice(choice)).collect();
                let longer =
                    all.iter().flat_map(|start| ends.iter().map(|end| [&start[..], end].concat()));
                all = longer.take(MOST_CHOICES).collect();
            }
            _ => {
                for start in &mut all {
                    start.push(step.clone());
                }
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Plan;

    /// A job of tables that are each a name, a path and the keys of its fields, such as `t /l[] a b`.
    fn job(origin: &str, tables: &[&str]) -> Job {
        let transaction = |table: &&str| {
            let words: Vec<_> = table.split(' ').collect();
            let fields = words[2..].iter().map(|key| format!("(name: {key:?}, path: {key:?}),"));
            format!(
                "(name: {:?}, path: {:?}, fields: [{}]),",
                words[0],
                words[1],
                fields.collect::<String>()
            )
        };
        let transactions: String = tables.iter().map(transaction).collect();
        let project: Project =
            format!("Project(version: 1, transactions: [{transactions}])").parse().unwrap();
        let origin = match origin {
            "-" => Origin::at("", None, None),
            "shop.ron" => Origin::at(origin, Some(origin), Some("shop.json")),
            _ if origin.ends_with(".ron") => Origin::at(origin, Some(origin), Some("in.json")),
            _ => Origin::at(origin, None, Some(origin)),
        };
        Job::new(&project, &Plan::compile(&project).unwrap().tables, origin)
    }

    #[test]
    fn a_job_is_known_by_its_main_table_and_its_paths() {
        let earlier = ["results /results[] id a b c", "tags /tags[] v", "document / total"];
        let cases: [(&str, &str, &[&str], bool); 20] = [
            ("a.ron", "shop.ron", &["results /results[] id a b c"], false),
            ("day1.json", "day2.json", &["results /results[] id a b x"], true),
            ("a.ron", "a.ron", &["results /other[] x"], true),
            ("a.ron", "a.ron", &["renamed /results[] id", "document / total"], true),
            ("a.ron", "copy.ron", &["Results /results|rows[] id a b c"], true),
            ("a.ron", "b.ron", &["results /results[] id a b c x"], false),
            ("a.ron", "b.ron", &["results /results[] id x y z"], false),
            ("mon.json", "tue.json", &["results /results[] c b a id"], true),
            ("people.json", "parts.json", &["results /results[] id a b c x"], false),
            ("people.json", "parts.json", &["results /results[] id a b"], false),
            ("in.json", "a.ron", &["results /results[] id a"], true),
            ("-", "-", &["results /results[] id a b x y z"], true),
            ("day1.json", "day2.json", &["results /results[] id x y z"], false),
            ("people.json", "parts.json", &["results /results[] id x y z"], false),
            ("-", "-", &["results /results[] id x y z"], false),
            ("day1.json", "day2.json", &["tags /tags[] v", "results /results[] id"], true),
            ("mon.json", "other.json", &["results /results[] x"], false),
            ("mon.json", "tue.json", &["tags /tags[] v"], true),
            ("a.ron", "b.ron", &["tags /tags[] v"], false),
            ("mon.json", "mon.json", &["returns /returns[] id", "document / total"], false),
        ];
        for (old, new, tables, expected) in cases {
            let continues =
                job(new, tables).continues(&job(old, &earlier), &OutputSettings::default());
            assert_eq!(continues, expected, "{tables:?} from {new} after {old}");
        }
    }
}
