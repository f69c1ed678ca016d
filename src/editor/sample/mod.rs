//! What the editor knows about the sample: its profile, and what the current project makes of it.
//! Both fill in while the sample is read, and keep their last good state.

use std::sync::Arc;

use eframe::egui;
use foldhash::HashMap;

use super::detection;
use super::task::{Pace, Task};
use crate::base::error::{Error, ErrorKind};
use crate::changes::{self, Change};
use crate::detect::{self, Candidate};
use crate::drive::DryRun;
use crate::engine::FieldFindings;
use crate::path::Path;
use crate::profile::Profile;
use crate::project::{Edit, Field, Project, Transaction};
use crate::run::{Opening, open};
use crate::source::{Inputs, Stamp};

pub const PREVIEW_ROWS: usize = 1000;

#[derive(Default)]
pub struct Sample {
    pub scanned: Option<Arc<Scanned>>,
    pub tried: Option<Arc<Tried>>,
    /// What a refresh makes of the sample. It is for an earlier project unless `is_compared`.
    pub comparison: Option<Comparison>,
    pub is_compared: bool,
    /// Whether `tried` has the transactions and fields of the current project, names aside.
    pub is_current: bool,
    pub scan_error: Option<Error>,
    pub dry_run_error: Option<Error>,
    /// The source sends requests or runs a script, and the user has not asked for that yet.
    pub awaits_consent: bool,
    /// Rises with every new result.
    pub revision: u64,
    scan: Option<Task<Scanned>>,
    dry_run: Option<Task<Tried>>,
    compare: Option<Task<Comparison>>,
    /// What each was last started with.
    scanning: Option<Project>,
    trying: Option<Project>,
    synced: u64,
}

pub struct Scanned {
    pub inputs: Arc<Inputs>,
    /// How the inputs' files were when they were found.
    stamps: Arc<Vec<Option<Stamp>>>,
    pub profile: Profile,
    pub candidates: Vec<Candidate>,
    /// What gives a mapping to a project that has none yet.
    pub detected: Option<Vec<Edit>>,
}

pub struct Tried {
    pub dry_run: DryRun,
    project: Arc<Project>,
    /// It is complete, and found something for a refresh to look into.
    has_differences: bool,
    /// For each transaction, the path of each field.
    paths: Vec<Vec<Path>>,
}

/// What the toolbar and the grid say of the review's changes before it is opened.
#[derive(Default)]
pub struct Comparison {
    pub listed: usize,
    /// Whether confirming the review as it opens would change the project.
    pub has_effect: bool,
    /// The path that probably took the place of a field's, by transaction and field.
    renamed: HashMap<(usize, usize), Path>,
}

impl Sample {
    /// Reads the source again, as the user has asked.
    pub fn reload(&mut self, context: &egui::Context, project: &Project, detects: bool) {
        self.awaits_consent = false;
        (self.scan_error, self.trying, self.dry_run, self.scanning) =
            (None, None, None, Some(what_scanning_reads(project)));
        (self.scanned, self.compare, self.is_compared) = (None, None, false);
        let settings = project.clone();
        self.scan = Some(Task::spawn(context, move |control, interim| {
            let inputs = Arc::new(open(&settings, &Opening::sample(), control)?);
            inputs.will_read_again();
            let stamps = Arc::new(stamps(&inputs));
            let scanned = |profile: Profile| {
                let mut detected = None;
                if detects {
                    let project = detect::propose(&profile, &settings, &inputs.stem())?;
                    detected = Some(detection::edits(&settings, project));
                }
                Ok(Scanned {
                    inputs: inputs.clone(),
                    stamps: stamps.clone(),
                    candidates: detect::candidates(&profile, &settings),
                    profile,
                    detected,
                })
            };
            let mut pace = Pace::new();
            let is_large = inputs.total_size().is_none_or(|size| size > 8 << 20);
            scanned(Profile::scan(&inputs, &settings, control, |so_far| {
                if is_large && pace.is_due() {
                    scanned(so_far.clone()).into_iter().for_each(interim);
                }
            })?)
        }));
    }

    pub fn cancel(&mut self) {
        (self.scan, self.dry_run, self.compare) = (None, None, None);
    }

    pub fn is_reading(&self) -> bool {
        self.scan.is_some() || self.dry_run.is_some() || self.compare.is_some()
    }

    pub fn progress(&self) -> Option<(u64, Option<u64>)> {
        self.scan
            .as_ref()
            .map(|it| &it.control)
            .or(self.dry_run.as_ref().map(|it| &it.control))
            .or(self.compare.as_ref().map(|it| &it.control))
            .map(|control| control.progress())
    }

    pub fn inputs(&self) -> Option<Arc<Inputs>> {
        self.scanned.as_ref().map(|scanned| scanned.inputs.clone())
    }

    /// Whether a file of the sample has changed since it was found. It cannot be read any more then.
    pub fn is_stale(&self) -> bool {
        let is_stale = |scanned: &Arc<Scanned>| {
            scanned.stamps.iter().zip(stamps(&scanned.inputs)).any(|(then, now)| *then != now)
        };
        self.scan.is_none() && self.scanned.as_ref().is_some_and(is_stale)
    }

    /// Takes finished results. Gives a newly detected mapping, if there is one.
    pub fn poll(&mut self, context: &egui::Context) -> Option<Vec<Edit>> {
        let is_failure = |error: &Error| error.kind() != ErrorKind::Cancelled;
        if let Some(result) = Task::poll(&mut self.dry_run) {
            self.revision += 1;
            self.dry_run_error = result.as_ref().err().cloned().filter(is_failure);
            self.is_current |= result.is_ok();
            if let Ok(tried) = result {
                self.start_comparing(context, &tried);
                self.tried = Some(Arc::new(tried));
            }
        }
        if let Some(result) = Task::poll(&mut self.compare) {
            self.revision += 1;
            self.dry_run_error = result.as_ref().err().cloned().filter(is_failure);
            (self.is_compared, self.comparison) = (result.is_ok(), result.ok());
        }
        let result = Task::poll(&mut self.scan)?;
        self.revision += 1;
        self.scan_error = result.as_ref().err().cloned().filter(is_failure);
        let mut scanned = result.ok()?;
        let detected = scanned.detected.take();
        self.scanned = Some(Arc::new(scanned));
        detected
    }

    /// The review's own comparison, which may read the sample several times more.
    fn start_comparing(&mut self, context: &egui::Context, tried: &Tried) {
        let Some(inputs) = self.inputs().filter(|_| tried.dry_run.complete) else { return };
        if !tried.has_differences {
            (self.comparison, self.is_compared) = (Some(Comparison::default()), true);
            return;
        }
        let project = tried.project.clone();
        self.compare = Some(Task::spawn(context, move |control, _| {
            Ok(Comparison::new(&project, &changes::refresh(&project, &inputs, control)?))
        }));
    }

    /// The path that the review proposes for a field whose own finds nothing.
    pub fn new_path_of(&self, transaction: usize, field: usize) -> Option<&Path> {
        if !self.is_compared {
            return None;
        }
        self.comparison.as_ref()?.renamed.get(&(transaction, field))
    }

    /// Starts again whatever the project's latest edit has made stale.
    pub fn sync(&mut self, context: &egui::Context, project: &Arc<Project>, revision: u64) {
        if std::mem::replace(&mut self.synced, revision) == revision
            && (self.trying.is_some() || self.scanned.is_none())
        {
            return;
        }
        let reads = what_scanning_reads(project);
        if !self.awaits_consent && self.scanning.as_ref() != Some(&reads) {
            self.reload(context, project, project.transactions.is_empty());
        }
        let wanted = what_a_dry_run_reads(project);
        if self.trying.as_ref() == Some(&wanted) && self.dry_run_error.is_none() {
            return;
        }
        (self.is_current, self.is_compared, self.compare) = (false, false, None);
        let Some(inputs) = self.inputs() else { return };
        self.trying = Some(wanted);
        let project = project.clone();
        self.dry_run = Some(Task::spawn(context, move |control, interim| {
            let (mut pace, mut previewed) = (Pace::new(), false);
            let dry_run = DryRun::take(&project, &inputs, PREVIEW_ROWS, control, |progress| {
                if pace.is_due()
                    || (progress.tables.0[0].is_full && !std::mem::replace(&mut previewed, true))
                {
                    interim(Tried::new(&project, progress.snapshot()));
                }
                true
            })?;
            Ok(Tried::new(&project, dry_run))
        }));
    }

    /// The dry run, if it can be read by the current project's numbers.
    pub fn current(&self) -> Option<&DryRun> {
        self.tried.as_ref().filter(|_| self.is_current).map(|it| &it.dry_run)
    }

    /// What the field held, and in how many items. While a new dry run is under way, what it
    /// held in the last one, so that the grid does not flicker.
    pub fn findings(
        &self,
        transaction: usize,
        at: usize,
        field: &Field,
    ) -> Option<(&FieldFindings, u64)> {
        let tried = self.tried.as_ref()?;
        let is_same = *tried.paths.get(transaction)?.get(at)? == field.path;
        is_same.then(|| (&tried.dry_run.fields[transaction][at], tried.dry_run.items(transaction)))
    }
}

impl Tried {
    fn new(project: &Arc<Project>, dry_run: DryRun) -> Tried {
        let has_differences = dry_run.complete && !changes::compare(project, &dry_run).is_empty();
        let paths = project
            .placed()
            .iter()
            .map(|it| it.transaction.fields.iter().map(|field| field.path.clone()).collect())
            .collect();
        Tried { dry_run, project: project.clone(), has_differences, paths }
    }
}

impl Comparison {
    fn new(project: &Project, changes: &[Change]) -> Comparison {
        let new_paths: HashMap<_, _> = changes
            .iter()
            .filter_map(|change| Some(((change.owner?, &change.path), change.renamed_to()?)))
            .collect();
        let mut renamed = HashMap::default();
        for (number, transaction) in project.all_transactions().enumerate() {
            for (index, field) in transaction.fields.iter().enumerate() {
                if let Some(&new) = new_paths.get(&(transaction.id, &field.path)) {
                    renamed.insert((number, index), new.clone());
                }
            }
        }
        let has_effect = changes.iter().any(Change::is_effective);
        Comparison { listed: changes.len(), has_effect, renamed }
    }
}

fn stamps(inputs: &Inputs) -> Vec<Option<Stamp>> {
    inputs.files().iter().map(|file| Stamp::of_file(file)).collect()
}

fn what_scanning_reads(project: &Project) -> Project {
    let mut reads = Project {
        source: project.source.clone(),
        reading: project.reading.clone(),
        on_error: project.on_error,
        folder: project.folder.clone(),
        ..Project::default()
    };
    // Saving elsewhere rewrites the paths, but they name the same files.
    reads.move_to(std::path::Path::new("/"));
    reads.detection.parse_dates = project.detection.parse_dates;
    reads.detection.not_keyed.clone_from(&project.detection.not_keyed);
    reads
}

/// The project without what cannot change a dry run, so that renaming does not read the sample again.
fn what_a_dry_run_reads(project: &Project) -> Project {
    let mut reads = Project {
        output: Default::default(),
        source: None,
        folder: Default::default(),
        file: None,
        rejects: None,
        ..project.clone()
    };
    let blank = &mut |transaction: &mut Transaction| {
        (transaction.name, transaction.note) = Default::default();
        for field in &mut transaction.fields {
            field.path = field.effective_path();
            (field.name, field.note) = Default::default();
        }
    };
    reads.transactions.iter_mut().for_each(|transaction| transaction.visit_mut(blank));
    reads
}
