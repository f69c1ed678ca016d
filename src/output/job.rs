//! What a target remembers of a run: which tables belong together, and which path each column holds.
//!
//! Row numbers link only the tables of one job, so two jobs must never share a table. A job has no
//! name of its own, since `convert` has no project: it is known by its first table and its paths.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::engine::Table;
use crate::error::Error;
use crate::path::{End, Meta, Path, Step};
use crate::project::{Field, Placed, Project, steps_from_root};
use crate::source::Inputs;
use crate::words::stable_hash;

/// A path with more choices than this is remembered by the first of them.
const MOST_CHOICES: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    pub origin: Origin,
    /// Parents come before their children, and the main table first.
    pub tables: Vec<JobTable>,
    /// The highest `#document` so far. A rejected document may have no row to show its number.
    pub documents: u64,
}

/// The project file, or without one the first input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub name: String,
    /// A hash of its whole path, which is nobody else's business.
    place: u32,
    is_project: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JobTable {
    pub name: String,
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
    /// From the document's root, without `[]`: one for each choice of `a|b`. None for a field that
    /// has had only nulls.
    pub paths: Vec<String>,
    /// What it says about its own row, such as `#id`.
    pub meta: Option<String>,
}

impl Origin {
    pub fn of(project: &Project, inputs: &Inputs) -> Origin {
        let first = inputs.known().into_iter().next();
        let file = project.file.as_ref().or(first.as_ref().and_then(|input| input.file.as_ref()));
        let (name, place) = match (file, &first) {
            (Some(file), _) => (
                file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                std::fs::canonicalize(file).unwrap_or(file.clone()).display().to_string(),
            ),
            (None, Some(input)) => {
                (String::new(), input.name.split('?').next().unwrap_or_default().to_owned())
            }
            (None, None) => Default::default(),
        };
        Origin { name, place: stable_hash(&place), is_project: project.file.is_some() }
    }
}

impl JobTable {
    pub fn column(&self, name: &str) -> Option<&JobColumn> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn column_of(&self, meta: Meta) -> Option<&JobColumn> {
        let meta = meta.to_string();
        self.columns.iter().find(|column| column.meta.as_ref() == Some(&meta))
    }

    /// The paths of the source's own values in it.
    fn values(&self) -> impl Iterator<Item = &String> {
        self.columns.iter().flat_map(|column| &column.paths).filter(|path| !path.contains("/#"))
    }
}

impl Job {
    /// `tables` are all of the project's. Each table and column is at the same index here.
    pub fn new(project: &Project, tables: &[Table], origin: Origin) -> Job {
        let placed = project.placed();
        let described = tables.iter().map(|table| JobTable {
            name: table.name.clone(),
            parent: table.parent.map(|(parent, _)| tables[parent].name.clone()),
            link: None,
            is_loose: table.is_loose,
            columns: table
                .columns
                .iter()
                .map(|column| {
                    let (at, field) = column.field;
                    JobColumn {
                        name: column.name.clone(),
                        paths: paths_of(&placed, at, &placed[at].transaction.fields[field]),
                        meta: column.meta.map(|meta| meta.to_string()),
                    }
                })
                .collect(),
        });
        Job { origin, tables: described.collect(), documents: 0 }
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

    /// Whether this run carries on from `earlier`, with which it has a table in common. With
    /// `adopts`, the user has said that a main table of the same name is the same table.
    pub fn continues(&self, earlier: &Job, adopts: bool) -> bool {
        let Some(first) = earlier.tables.first() else { return true };
        let is_first = |table: &JobTable| table.name.to_lowercase() == first.name.to_lowercase();
        let Some(at) = self.tables.iter().position(|it| it.parent.is_none() && is_first(it)) else {
            return self.has_same_source(earlier);
        };
        if adopts || self.origin == earlier.origin {
            return true;
        }
        // Many services call their list `results`.
        let (own, old): (HashSet<_>, HashSet<_>) =
            (self.tables[at].values().collect(), first.values().collect());
        let (shared, fewest) = (own.intersection(&old).count(), own.len().min(old.len()));
        if self.origin.is_project && earlier.origin.is_project {
            at == 0 && shared * 2 >= fewest
        } else {
            shared > 0 || fewest == 0
        }
    }

    /// Whether both read the same values from the same place, whatever their tables are called.
    pub fn has_same_source(&self, other: &Job) -> bool {
        self.origin == other.origin && !self.values().is_disjoint(&other.values())
    }

    fn values(&self) -> HashSet<&String> {
        self.tables.iter().filter(|table| !table.is_loose).flat_map(JobTable::values).collect()
    }

    /// The refusal to write `what`, which is this earlier job's.
    pub fn owns(&self, what: &str, remedy: &str) -> Error {
        let first = self.tables.first().map_or("", |table| &table.name);
        let from = match &self.origin.name[..] {
            "" => String::new(),
            name => format!(" from {name}"),
        };
        Error::new(format!("{what} belongs to another job, the one that wrote `{first}`{from}"))
            .with_help(remedy)
    }
}

/// What `field` of `placed[at]` reads. A list and a single value are the same thing here, and
/// neither a filter on the table's rows nor the level of a tree makes a value another.
fn paths_of(placed: &[Placed], at: usize, field: &Field) -> Vec<String> {
    let path = field.effective_path();
    let start = Path { base: path.base, ..Path::default() };
    let Some(mut to_item) = steps_from_root(placed, at, &start).filter(|_| !field.untyped) else {
        return Vec::new();
    };
    to_item.retain(|step| !matches!(step, Step::Filter(_)));
    let mut routes = vec![[&to_item[..], &path.steps].concat()];
    if let (Some(recurs), true) = (&placed[at].transaction.recurs, field.reads_item()) {
        routes.push([&to_item[..], &recurs.steps, &path.steps].concat());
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
        let origin = Origin {
            name: origin.into(),
            place: stable_hash(origin),
            is_project: origin.ends_with(".ron"),
        };
        Job::new(&project, &Plan::compile(&project).unwrap().tables, origin)
    }

    #[test]
    fn a_job_is_known_by_its_main_table_and_its_paths() {
        let earlier = ["results /results[] id a b c", "tags /tags[] v", "document / total"];
        let cases: [(&str, &str, &[&str], bool); 9] = [
            ("a.ron", "a.ron", &["results /other[] x"], true),
            ("a.ron", "a.ron", &["renamed /results[] id", "document / total"], true),
            ("a.ron", "copy.ron", &["Results /results|rows[] id a x"], true),
            ("a.ron", "b.ron", &["results /results[] id x y z"], false),
            ("mon.json", "tue.json", &["results /results[] id x y z"], true),
            ("mon.json", "tue.json", &["tags /tags[] v", "results /results[] id"], true),
            ("mon.json", "other.json", &["results /results[] x"], false),
            ("mon.json", "other.json", &["tags /tags[] v"], false),
            ("mon.json", "mon.json", &["returns /returns[] id", "document / total"], false),
        ];
        for (old, new, tables, expected) in cases {
            let continues = job(new, tables).continues(&job(old, &earlier), false);
            assert_eq!(continues, expected, "{tables:?} from {new} after {old}");
        }
    }
}
