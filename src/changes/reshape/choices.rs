//! The other things that an array, an object or a string can become, each in one step.

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::changes::edit::Edit;
use crate::changes::hoist::Hoisting;
use crate::changes::refresh::refresh;
use crate::changes::{Change, applied};
use crate::drive::DryRun;
use crate::path::{Base, End, Meta, Path, Pattern, Step, name_parts};
use crate::project::{Extras, Field, Header, Project, Transaction};
use crate::source::Inputs;
use crate::value::Type;

const PROBE: &str = "\0";

/// What to make of a transaction's items. The last two concern a part of them.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// A table of its own, linked to the parent.
    Table,
    RepeatParent,
    Json,
    Join {
        field: String,
        separator: String,
    },
    Count,
    First,
    /// A column for each value of the field `name`.
    Pivot {
        name: String,
    },
    /// A transaction for each value of the field `by`.
    Split {
        by: String,
    },
    /// Items that are arrays: by header, or else a column for each position.
    Columns(Option<Header>),
    /// The child `child` is the same thing as its parent, to any depth.
    Tree {
        child: String,
    },
    /// The members of `{}` become columns.
    MembersAsColumns,
    /// The members of the object at these steps in the item become rows.
    MembersAsRows(Vec<Step>),
    /// The field holds JSON, as text or as a subtree, which is mapped as if it were nested.
    Open {
        field: String,
    },
}

impl Choice {
    pub fn apply(
        &self,
        project: &Project,
        name: &str,
        inputs: &Inputs,
        control: &Control,
    ) -> Result<Project> {
        inputs.will_read_again();
        let missing = |what: &str| Error::new(format!("there is no `{what}`"));
        let own = project.transaction(name).ok_or_else(|| missing(name))?.clone();
        let steps = project.steps_to(name).unwrap_or_default();
        let parent = project.parent_of(name).map(|it| it.name.clone());
        let mut work = Work {
            before: project,
            project: project.clone(),
            own: &own,
            steps,
            parent,
            inputs,
            control,
        };
        let field =
            |name: &str| own.field(name).filter(|it| it.reads_item()).ok_or_else(|| missing(name));
        match self {
            Choice::Table => work.set_repeating(false)?,
            Choice::RepeatParent => work.set_repeating(true)?,
            Choice::Json => {
                work.replace_by(work.column(work.list().to_vec(), End::Value, Type::Json))?
            }
            Choice::Count => {
                work.replace_by(Field {
                    name: work.name_with("count"),
                    ..work.column(own.path.list_steps(), End::Count, Type::Integer)
                })?;
                work.project.add_ignore(&work.steps);
            }
            Choice::Join { field: joined, separator } => work.join(field(joined)?, separator)?,
            Choice::First => work.first()?,
            Choice::Pivot { name } => work.pivot(field(name)?)?,
            Choice::Split { by } => work.split(field(by)?)?,
            Choice::Columns(header) => work.columns(header.clone())?,
            Choice::Tree { child } => {
                work.tree(project.transaction(child).ok_or_else(|| missing(child))?)?
            }
            Choice::MembersAsColumns => work.members_as_columns()?,
            Choice::MembersAsRows(object) => work.members_as_rows(object)?,
            Choice::Open { field: opened } => work.open(field(opened)?)?,
        }
        match work.project.problems().first() {
            Some(problem) => Err(Error::new(problem.to_string())),
            None => Ok(work.project),
        }
    }
}

/// A choice that is being carried out on `own`.
pub(super) struct Work<'a> {
    pub before: &'a Project,
    pub project: Project,
    pub own: &'a Transaction,
    /// From the root to each item.
    pub steps: Vec<Step>,
    pub parent: Option<String>,
    pub inputs: &'a Inputs,
    pub control: &'a Control,
}

impl Work<'_> {
    pub fn parent(&self) -> Result<String> {
        self.parent.clone().ok_or_else(|| {
            Error::new(format!("`{}` has no parent to take the column", self.own.name))
        })
    }

    /// From the parent's item to the list itself.
    pub fn list(&self) -> &[Step] {
        let steps = &self.own.path.steps[..];
        if let [list @ .., Step::Each | Step::Members] = steps { list } else { steps }
    }

    pub fn name_with(&self, last: &str) -> String {
        self.project.detection.name(&[name_parts(self.list()), vec![last.to_owned()]].concat())
    }

    pub fn column(&self, steps: Vec<Step>, end: End, ty: Type) -> Field {
        Field::new(
            self.project.detection.name(&name_parts(&steps)),
            Path { end, ..Path::relative(steps) },
            ty,
        )
    }

    fn edit(&mut self, edit: impl FnOnce(&mut Transaction)) {
        self.project.transaction_mut(&self.own.name).map(edit);
    }

    pub fn remove(&mut self, name: &str) {
        self.project.siblings_mut(name).map(|(siblings, at)| siblings.remove(at));
    }

    fn replace_by(&mut self, field: Field) -> Result<()> {
        if field.path.end == End::Value
            && field
                .path
                .steps
                .iter()
                .any(|step| matches!(step, Step::Each | Step::Members | Step::Filter(_)))
        {
            return Err(Error::new(format!(
                "`{}` has no single value in its parent that holds all its items",
                self.own.name
            )));
        }
        self.project.add_fields(&self.parent()?, None, vec![field]);
        self.remove(&self.own.name);
        Ok(())
    }

    /// Gives types to the fields just made, and fields to the values that have just lost theirs.
    /// What a refresh would have proposed anyway is left for the review.
    pub fn settle(&mut self) -> Result<()> {
        let identity =
            |change: &Change| (change.kind, change.transaction.clone(), change.path.clone());
        let pending: Vec<_> = crate::changes::compare(
            self.before,
            &DryRun::whole(self.before, self.inputs, self.control)?,
        )
        .iter()
        .map(identity)
        .collect();
        if let Some(bare) =
            self.project.transaction_mut(&self.own.name).filter(|it| it.fields.is_empty())
        {
            bare.fields.push(Field::link(Meta::Index));
        }
        let changes = refresh(&self.project, self.inputs, self.control)?;
        self.project = applied(
            &self.project,
            changes.iter().filter(|change| !pending.contains(&identity(change))),
        );
        let dry_run = DryRun::whole(&self.project, self.inputs, self.control)?;
        crate::changes::refresh::types::confirm_text(&mut self.project, &dry_run);
        Ok(())
    }

    fn set_repeating(&mut self, repeats: bool) -> Result<()> {
        let (parent, own) = (self.parent()?, self.own);
        let mut changed = Transaction { repeats_parent: repeats, ..own.clone() };
        let prefix = self.project.detection.name(std::slice::from_ref(&own.name));
        let separator = self.project.detection.separator();
        if repeats {
            changed.fields.retain(|field| !field.is(Meta::Parent) && !field.is(Meta::Index));
            for field in &mut changed.fields {
                let is_plain = field.reads_item() && field.path.steps.is_empty();
                field.name = if is_plain {
                    prefix.clone()
                } else {
                    format!("{prefix}{separator}{}", field.name.trim_start_matches('_'))
                };
            }
        } else {
            for field in &mut changed.fields {
                field.name = match field
                    .name
                    .strip_prefix(&prefix)
                    .map(|rest| rest.strip_prefix(separator))
                {
                    _ if field.is(Meta::Id) => Field::link(Meta::Id).name,
                    Some(None) if field.name == prefix => crate::project::names::VALUE.to_owned(),
                    rest => rest.flatten().unwrap_or(&field.name).to_owned(),
                };
            }
            let after_id =
                usize::from(changed.fields.first().is_some_and(|field| field.is(Meta::Id)));
            changed.fields.splice(after_id..after_id, [Meta::Parent, Meta::Index].map(Field::link));
            crate::project::names::Taken::default()
                .settle(changed.fields.iter_mut().map(|field| &mut field.name));
        }
        let place = self.project.siblings_mut(&own.name).map_or(0, |(_, at)| at);
        self.remove(&own.name);
        self.project.add_transaction(Some(&parent), changed);
        self.project
            .transaction_mut(&parent)
            .into_iter()
            .for_each(|it| it.children[place..].rotate_right(1));
        Ok(())
    }

    fn join(&mut self, field: &Field, separator: &str) -> Result<()> {
        let steps = [self.own.path.list_steps(), field.path.steps.clone()].concat();
        self.project.add_fields(
            &self.parent()?,
            None,
            vec![self.column(steps, End::Join(separator.to_owned()), Type::Text)],
        );
        self.edit(|own| own.fields.retain(|other| other.name != field.name));
        // Its other fields keep their table: joining one must not drop them.
        if self.own.children.is_empty()
            && self.own.fields.iter().filter(|it| it.reads_item()).count() == 1
        {
            self.remove(&self.own.name);
        }
        Ok(())
    }

    fn first(&mut self) -> Result<()> {
        let hoisting = Hoisting::check(&self.project, &self.own.name)?;
        let mut changes = hoisting.changes(&self.project, 1)?;
        for edit in changes.iter_mut().flat_map(|change| &mut change.choices[0].1) {
            match edit {
                Edit::AddField { field, .. } => {
                    let keys: Vec<_> = field
                        .path
                        .steps
                        .iter()
                        .filter_map(Step::as_key)
                        .map(str::to_owned)
                        .collect();
                    field.name = self.project.detection.name(&keys);
                }
                Edit::AddHoist { hoist, .. } if hoist.path.steps == self.own.path.list_steps() => {
                    hoist.extras = Extras::Drop
                }
                _ => {}
            }
        }
        self.project = applied(&self.project, &changes);
        Ok(())
    }

    fn columns(&mut self, header: Option<Header>) -> Result<()> {
        let by_position = header.is_none();
        let first = Field {
            untyped: true,
            ..Field::new("column_1", Path::relative(vec![Step::Position(1)]), Type::Text)
        };
        self.edit(|own| {
            own.fields.retain(|field| !field.reads_item());
            own.fields.extend(by_position.then_some(first));
            own.children.clear();
            own.header = header;
        });
        self.settle()
    }

    fn tree(&mut self, child: &Transaction) -> Result<()> {
        self.remove(&child.name);
        self.edit(|own| own.recurs = Some(child.path.clone()));
        let links = [Meta::Id, Meta::Above, Meta::Depth]
            .into_iter()
            .filter(|meta| !self.own.fields.iter().any(|field| field.is(*meta)));
        let after_links =
            self.own.fields.iter().take_while(|field| field.path.as_meta().is_some()).count();
        self.project.add_fields(
            &self.own.name,
            Some(after_links),
            links.map(Field::link).collect(),
        );
        self.settle()
    }

    fn members_as_columns(&mut self) -> Result<()> {
        let object = Pattern::covering(&self.steps[..self.steps.len() - 1]);
        self.project.detection.keyed.retain(|it| *it != object);
        self.project.detection.not_keyed.push(object);
        if self.parent.is_some() || self.project.transactions[0].name != self.own.name {
            self.remove(&self.own.name);
        } else {
            let path = if self.list().is_empty() {
                Path { base: Base::Document, ..Path::default() }
            } else {
                Path::absolute(self.list().to_vec())
            };
            self.edit(|own| *own = Transaction::new(&own.name, path));
        }
        self.settle()
    }

    fn members_as_rows(&mut self, object: &[Step]) -> Result<()> {
        let pattern = Pattern::covering(&[&self.steps[..], object].concat());
        self.project.detection.not_keyed.retain(|it| *it != pattern);
        self.project.detection.keyed.push(pattern);
        let is_inside =
            |path: &Path| path.steps.len() > object.len() && path.steps.starts_with(object);
        self.edit(|own| {
            own.fields.retain(|field| !field.reads_item() || !is_inside(&field.path));
            own.children.retain(|child| !is_inside(&child.path));
        });
        self.settle()
    }

    fn open(&mut self, field: &Field) -> Result<()> {
        if field.ty == Type::Json {
            let own = Pattern::covering(&[&self.steps[..], &field.path.steps].concat());
            self.project.detection.keep_json.retain(|it| *it != own);
            self.project.detection.arrays = Default::default();
        }
        // A path into the string, to a key that no document has, makes the dry run see what is there.
        let inside =
            Path::relative([&field.path.steps[..], &[Step::Json, Step::key(PROBE)]].concat());
        self.edit(|own| {
            own.field_mut(&field.name)
                .into_iter()
                .for_each(|field| *field = Field::new(PROBE, inside.clone(), Type::Text))
        });
        self.settle()?;
        self.edit(|own| own.fields.retain(|field| field.name != PROBE));
        self.project.detection.arrays = self.before.detection.arrays;
        let own = self.project.transaction(&self.own.name);
        let mut paths = own.iter().flat_map(|own| {
            own.fields.iter().map(|it| &it.path).chain(own.children.iter().map(|it| &it.path))
        });
        if !paths.any(|path| {
            path.steps.len() > field.path.steps.len() && path.steps.starts_with(&field.path.steps)
        }) {
            return Err(Error::new(format!("`{}` holds no JSON in this sample", field.name)));
        }
        Ok(())
    }
}
