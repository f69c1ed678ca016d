//! What the editor knows about the sample: its profile, and what the current project makes of it.
//! Both fill in while the sample is read, and keep their last good state.

use std::sync::Arc;

use eframe::egui;

use super::task::{Pace, Task};
use crate::changes::{self, Change};
use crate::detect::{self, Candidate};
use crate::engine::FieldFindings;
use crate::error::{Error, ErrorKind};
use crate::profile::Profile;
use crate::project::{Field, Project, Transaction};
use crate::run::{Opening, open};
use crate::source::Inputs;
use crate::survey::Survey;

pub const PREVIEW_ROWS: usize = 1000;

#[derive(Default)]
pub struct Sample {
    pub scanned: Option<Arc<Scanned>>,
    pub surveyed: Option<Arc<Surveyed>>,
    /// Whether `surveyed` has the transactions and fields of the current project, names aside.
    pub is_current: bool,
    pub scan_error: Option<Error>,
    pub survey_error: Option<Error>,
    /// The source sends requests or runs a script, and the user has not asked for that yet.
    pub awaits_consent: bool,
    /// Rises with every new result.
    pub revision: u64,
    scan: Option<Task<Scanned>>,
    survey: Option<Task<Surveyed>>,
    /// What each was last started with.
    scanning: Option<Project>,
    surveying: Option<Project>,
    synced: u64,
}

pub struct Scanned {
    pub inputs: Arc<Inputs>,
    pub profile: Profile,
    pub candidates: Vec<Candidate>,
    /// The mapping for a sample that has none yet.
    pub detected: Option<Project>,
}

pub struct Surveyed {
    pub survey: Survey,
    /// How many changes a refresh would apply, and how many it would list.
    pub changes: (usize, usize),
    /// For each transaction, the path of each field.
    paths: Vec<Vec<crate::path::Path>>,
}

impl Sample {
    /// Reads the source again, as the user has asked.
    pub fn reload(&mut self, context: &egui::Context, project: &Project, detects: bool) {
        self.awaits_consent = false;
        (self.scan_error, self.surveying, self.survey, self.scanning) =
            (None, None, None, Some(what_scanning_reads(project)));
        self.scanned = None;
        let settings = project.clone();
        self.scan = Some(Task::spawn(context, move |control, interim| {
            let inputs = Arc::new(open(&settings, &Opening::sample(), control)?);
            inputs.will_read_again();
            let scanned = |profile: Profile| {
                let detected = detects
                    .then(|| detect::propose(&profile, &settings, &inputs.stem()))
                    .transpose()?;
                Ok(Scanned {
                    inputs: inputs.clone(),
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
        (self.scan, self.survey) = (None, None);
    }

    pub fn is_reading(&self) -> bool {
        self.scan.is_some() || self.survey.is_some()
    }

    pub fn progress(&self) -> Option<(u64, Option<u64>)> {
        self.scan
            .as_ref()
            .map(|it| &it.control)
            .or(self.survey.as_ref().map(|it| &it.control))
            .map(|control| control.progress())
    }

    pub fn inputs(&self) -> Option<Arc<Inputs>> {
        self.scanned.as_ref().map(|scanned| scanned.inputs.clone())
    }

    /// Takes finished results. Gives a newly detected mapping, if there is one.
    pub fn poll(&mut self) -> Option<Project> {
        let is_failure = |error: &Error| error.kind() != ErrorKind::Cancelled;
        if let Some(result) = Task::poll(&mut self.survey) {
            self.revision += 1;
            self.survey_error = result.as_ref().err().cloned().filter(is_failure);
            self.is_current |= result.is_ok();
            self.surveyed = result.ok().map(Arc::new).or(self.surveyed.take());
        }
        let result = Task::poll(&mut self.scan)?;
        self.revision += 1;
        self.scan_error = result.as_ref().err().cloned().filter(is_failure);
        let mut scanned = result.ok()?;
        let detected = scanned.detected.take();
        self.scanned = Some(Arc::new(scanned));
        detected
    }

    /// Starts again whatever the project's latest edit has made stale.
    pub fn sync(&mut self, context: &egui::Context, project: &Arc<Project>, revision: u64) {
        if std::mem::replace(&mut self.synced, revision) == revision
            && (self.surveying.is_some() || self.scanned.is_none())
        {
            return;
        }
        let reads = what_scanning_reads(project);
        if !self.awaits_consent && self.scanning.as_ref() != Some(&reads) {
            self.reload(context, project, project.transactions.is_empty());
        }
        let wanted = what_surveying_reads(project);
        if self.surveying.as_ref() == Some(&wanted) && self.survey_error.is_none() {
            return;
        }
        self.is_current = false;
        let Some(inputs) = self.inputs() else { return };
        self.surveying = Some(wanted);
        let project = project.clone();
        self.survey = Some(Task::spawn(context, move |control, interim| {
            let (mut pace, mut previewed) = (Pace::new(), false);
            let survey = Survey::take(&project, &inputs, PREVIEW_ROWS, control, |progress| {
                if pace.is_due()
                    || (progress.tables[0].is_full && !std::mem::replace(&mut previewed, true))
                {
                    interim(Surveyed::new(&project, progress.snapshot()));
                }
                true
            })?;
            Ok(Surveyed::new(&project, survey))
        }));
    }

    /// The survey, if it can be read by the current project's numbers.
    pub fn current(&self) -> Option<&Survey> {
        self.surveyed.as_ref().filter(|_| self.is_current).map(|it| &it.survey)
    }

    /// What the field held, and in how many items. While a new survey is under way, what it
    /// held in the last one, so that the grid does not flicker.
    pub fn findings(
        &self,
        transaction: usize,
        at: usize,
        field: &Field,
    ) -> Option<(&FieldFindings, u64)> {
        let surveyed = self.surveyed.as_ref()?;
        let is_same = *surveyed.paths.get(transaction)?.get(at)? == field.path;
        is_same
            .then(|| (&surveyed.survey.fields[transaction][at], surveyed.survey.items[transaction]))
    }
}

impl Surveyed {
    fn new(project: &Project, survey: Survey) -> Surveyed {
        let changes = if survey.complete { changes::compare(project, &survey) } else { Vec::new() };
        let paths = project
            .placed()
            .iter()
            .map(|it| it.transaction.fields.iter().map(|field| field.path.clone()).collect())
            .collect();
        Surveyed {
            changes: (changes.iter().filter(|it| Change::is_effective(it)).count(), changes.len()),
            survey,
            paths,
        }
    }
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

/// The project without what cannot change a survey, so that renaming does not read the sample again.
fn what_surveying_reads(project: &Project) -> Project {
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
