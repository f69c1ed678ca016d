//! Folds a child transaction into its parent as numbered columns, and back.

use super::edit::Edit;
use super::{Action, Change, ChangeKind};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::words::{counted, grouped};
use crate::path::{Base, End, Meta, Path, Step, name_parts};
use crate::project::{Extras, Field, Hoist, Project, Transaction};
use crate::source::Inputs;

/// A hoist that is being considered.
#[derive(Clone, Debug)]
pub struct Hoisting {
    pub parent: String,
    pub child: Transaction,
    /// How many lists in the sample reach each position.
    reached: Vec<u64>,
    /// The path to one item for each position of the outer lists, which are hoisted already.
    outer: Vec<Vec<Step>>,
}

impl Hoisting {
    /// Says why, if the transaction cannot be hoisted whatever the sample holds.
    pub fn check(project: &Project, name: &str) -> Result<Hoisting> {
        let refuse = |why: &str| Err(Error::new(format!("`{name}` cannot be hoisted: {why}")));
        let Some(child) = project.transaction(name) else {
            if project
                .placed()
                .iter()
                .flat_map(|it| &it.transaction.hoisted)
                .any(|hoist| hoist.child_name(&project.detection) == name)
            {
                return refuse("it is hoisted already; restore it first to change its count");
            }
            let names = project.placed().into_iter().map(|it| it.transaction.name.clone());
            let error = Error::new(format!("there is no transaction `{name}`"));
            return Err(crate::base::words::nearest(name, names)
                .into_iter()
                .fold(error, |error, near| error.with_help(format!("did you mean `{near}`?"))));
        };
        let Some(parent) = project.parent_of(name) else { return refuse("it has no parent") };
        let steps = child.path.list_steps();
        let mut outer = vec![Vec::new()];
        for (at, step) in steps.iter().enumerate() {
            let hoist = parent.hoisted.iter().find(|hoist| hoist.path.list_steps() == steps[..=at]);
            let choices = match (step, hoist) {
                (Step::Each, _) if at + 1 == steps.len() => break,
                (Step::Each, Some(hoist)) => (1..=hoist.count).map(Step::Position).collect(),
                (Step::Each, None) => {
                    return refuse(
                        "its path goes through another list, which must be hoisted first",
                    );
                }
                _ if at + 1 == steps.len() || matches!(step, Step::Members | Step::Filter(_)) => {
                    return refuse("only the items of a whole array have positions to number");
                }
                _ => vec![step.clone()],
            };
            outer = outer
                .iter()
                .flat_map(|start| {
                    choices
                        .iter()
                        .map(move |step| [&start[..], std::slice::from_ref(step)].concat())
                })
                .collect();
        }
        match child {
            Transaction { recurs: Some(_), .. } => refuse("a tree has no fixed number of columns"),
            Transaction { header: Some(_), .. } => refuse("its keys come from a header"),
            _ => Ok(Hoisting {
                parent: parent.name.clone(),
                child: child.clone(),
                reached: Vec::new(),
                outer,
            }),
        }
    }

    /// Reads the sample to see how many items there are.
    pub fn new(
        project: &Project,
        name: &str,
        inputs: &Inputs,
        control: &Control,
    ) -> Result<Hoisting> {
        let mut hoisting = Hoisting::check(project, name)?;
        let mut positions = Vec::new();
        super::distinct::each_value(
            project,
            name,
            &Field::link(Meta::Index),
            inputs,
            control,
            |index, _| {
                let index: usize = index.and_then(|it| it.parse().ok()).unwrap_or(1);
                positions.resize(positions.len().max(index), 0);
                positions[index - 1] += 1;
            },
        )?;
        hoisting.reached = positions;
        Ok(hoisting)
    }

    /// The most items seen, which is the default count.
    pub fn most(&self) -> usize {
        self.reached.len().max(1)
    }

    /// How many items in the sample `count` would drop.
    pub fn dropped(&self, count: usize) -> u64 {
        self.reached.iter().skip(count).sum()
    }

    pub fn changes(&self, project: &Project, count: usize) -> Result<Vec<Change>> {
        let Hoisting { parent, child, .. } = self;
        let own: Vec<_> = child.fields.iter().filter(|field| field.reads_item()).collect();
        let aside: Vec<_> = child
            .fields
            .iter()
            .cloned()
            .enumerate()
            .filter(|(_, field)| !field.reads_item() || field.key || field.required)
            .collect();
        let columns = own.len().saturating_mul(count).saturating_mul(self.outer.len());
        if count == 0
            || columns.saturating_add(project.transaction(parent).map_or(0, |it| it.fields.len()))
                > limits::FIELDS
        {
            let limit = grouped(limits::FIELDS as u64);
            return Err(Error::new(format!(
                "a count of {count} gives {}; it must be at least 1 and stay within the limit of {limit} fields",
                counted(columns, "column")
            )));
        }
        let steps = child.path.list_steps();
        let hoist = Hoist {
            path: Path::relative(steps.clone()),
            count,
            extras: if count < self.reached.len() { Extras::Drop } else { Extras::Fail },
            name: Some(child.name.clone()).filter(|name| {
                *name != project.detection.name(name_parts(&steps).pop().as_slice())
            }),
            aside: Some(aside).filter(|aside| *aside != usual_links(!child.children.is_empty())),
        };
        let mut changes = Vec::new();
        let mut taken = project.column_names(parent);
        for (start, position) in
            self.outer.iter().flat_map(|start| (1..=count).map(move |position| (start, position)))
        {
            let item = [&start[..], &[Step::Position(position)]].concat();
            for &field in &own {
                let path =
                    Path { steps: [&item[..], &field.path.steps].concat(), ..field.path.clone() };
                let name = taken.take_like(&column_name(project, child, &item, field));
                // Most parents lack the higher positions, so none can be required.
                let field = Field {
                    name: name.clone(),
                    path: path.clone(),
                    key: false,
                    required: false,
                    ..field.clone()
                };
                let choices = vec![
                    (Action::Apply, vec![Edit::AddField { to: parent.clone(), field }]),
                    (Action::Skip, Vec::new()),
                ];
                let records = self.reached.get(position - 1).copied().unwrap_or(0);
                changes.push(Change {
                    detail: format!("as {name}"),
                    records,
                    ..Change::new(ChangeKind::NewField, parent, path, choices)
                });
            }
        }
        let mut edits = vec![Edit::RemoveTransaction(child.name.clone())];
        for inner in &child.hoisted {
            edits.push(Edit::AddHoist {
                to: parent.clone(),
                hoist: Hoist {
                    path: Path::relative([steps.clone(), inner.path.list_steps()].concat()),
                    ..inner.clone()
                },
            });
        }
        edits.extend(child.children.iter().map(|inner| Edit::AddTransaction {
            to: Some(parent.clone()),
            transaction: lifted(project, &hoist, inner),
        }));
        edits.push(Edit::AddHoist { to: parent.clone(), hoist });
        let deletion = Change::new(
            ChangeKind::DeleteTransaction,
            &child.name,
            &child.path,
            vec![(Action::Force, edits)],
        );
        changes.push(Change { records: self.dropped(0), ..deletion });
        Ok(changes)
    }
}

fn usual_links(has_children: bool) -> Vec<(usize, Field)> {
    [Meta::Id, Meta::Parent, Meta::Index]
        .into_iter()
        .skip(usize::from(!has_children))
        .map(Field::link)
        .enumerate()
        .collect()
}

/// `charges_1_amount`; and `tags_1` for plain items.
fn column_name(project: &Project, child: &Transaction, item: &[Step], field: &Field) -> String {
    let mut parts = prefix_parts(&child.name, item);
    parts.extend(
        (!field.path.steps.is_empty()
            || ![crate::project::names::VALUE, &child.name].contains(&&field.name[..]))
        .then(|| field.name.clone()),
    );
    project.detection.name(&parts)
}

/// A list directly inside an item has no key to name its columns after.
fn prefix_parts(child: &str, item: &[Step]) -> Vec<String> {
    item.iter()
        .all(Step::is_list)
        .then(|| child.to_owned())
        .into_iter()
        .chain(name_parts(item))
        .collect()
}

fn lists_in(steps: &[Step]) -> usize {
    steps.iter().filter(|step| step.is_list()).count()
}

/// The field that tells which hoisted item a row of one of that item's children came from.
pub fn outer_index(project: &Project, hoist: &Hoist) -> Field {
    let steps = hoist.path.list_steps();
    let name = project.detection.name(&[name_parts(&steps), vec!["index".to_owned()]].concat());
    Field {
        name,
        path: Path { base: Base::Via(lists_in(&steps)), ..Path::meta(Meta::Index) },
        ..Field::link(Meta::Index)
    }
}

/// A child of the hoisted transaction as a child of the parent, reading what it read before.
fn lifted(project: &Project, hoist: &Hoist, inner: &Transaction) -> Transaction {
    let steps = hoist.path.list_steps();
    let lists = lists_in(&steps);
    let mut lifted = Transaction {
        path: Path::relative([steps, inner.path.list_steps()].concat()),
        ..inner.clone()
    };
    rebase(&mut lifted, 0, &|path, level| match path.base {
        Base::Via(list) if level == 0 => Base::Via(list + lists),
        Base::Up(1)
            if level == 0
                && !matches!(path.end, End::Meta(meta) if !matches!(meta, Meta::Index | Meta::Key)) =>
        {
            Base::Via(lists)
        }
        Base::Up(up) if up > level + 1 => Base::Up(up - 1),
        base => base,
    });
    let mut index = outer_index(project, hoist);
    index.name = crate::project::names::Taken::of(inner.fields.iter().map(|field| &field.name))
        .take_like(&index.name);
    let after_parent =
        lifted.fields.iter().position(|field| field.is(Meta::Parent)).map_or(0, |at| at + 1);
    lifted.fields.insert(after_parent, index);
    lifted
}

/// Rewrites where the paths of a family start. `level` is how far below its top they are.
fn rebase(transaction: &mut Transaction, level: usize, base: &dyn Fn(&Path, usize) -> Base) {
    transaction.fields.iter_mut().for_each(|field| field.path.base = base(&field.path, level));
    transaction.children.iter_mut().for_each(|child| rebase(child, level + 1, base));
}

/// If `steps` go into one of the hoist's positions: that position, and the index of its step.
pub fn position_in(hoist: &Hoist, steps: &[Step]) -> Option<(usize, usize)> {
    let list = hoist.path.list_steps();
    let agree = |(own, step): (&Step, &Step)| {
        own == step || (*own == Step::Each && matches!(step, Step::Position(_)))
    };
    match steps.get(list.len() - 1)? {
        Step::Position(position) if list.iter().zip(steps).all(agree) => {
            Some((*position, list.len() - 1))
        }
        _ => None,
    }
}

/// `field` for another position, which is its step `at`. A name that has the number gets the new one.
pub fn numbered(project: &Project, field: &Field, at: usize, position: usize) -> Field {
    let mut copy = Field { note: String::new(), key: false, required: false, ..field.clone() };
    copy.path.steps[at] = Step::Position(position);
    let prefix = |field: &Field| project.detection.name(&name_parts(&field.path.steps[..=at]));
    copy.name = match field.name.split_once(&prefix(field)) {
        Some((before, after)) => format!("{before}{}{after}", prefix(&copy)),
        None if copy.path == field.path => copy.name,
        None => project.detection.name(&name_parts(&copy.path.steps)),
    };
    copy
}

/// Adds columns like those of the highest position, after the hoist's last one.
pub fn raise_count(project: &mut Project, of: &str, path: &Path, count: usize) -> Option<()> {
    let transaction = project.transaction(of)?;
    let number = transaction.hoisted.iter().position(|hoist| hoist.path == *path)?;
    let hoist = &transaction.hoisted[number];
    let own: Vec<_> = transaction
        .fields
        .iter()
        .enumerate()
        .filter_map(|(index, field)| {
            Some((
                index,
                field,
                position_in(hoist, &field.path.steps).filter(|_| field.reads_item())?,
            ))
        })
        .collect();
    let highest = own.iter().map(|(.., (position, _))| *position).max().unwrap_or(0);
    let models = own.iter().filter(|(.., (position, _))| *position == highest);
    let copies = (hoist.count.max(highest) + 1..=count).flat_map(|position| {
        models.clone().map(move |(_, field, (_, at))| (*field, *at, position))
    });
    let fields =
        copies.map(|(field, at, position)| numbered(project, field, at, position)).collect();
    let after = own.last().map(|(index, ..)| index + 1);
    project.add_fields(of, after, fields);
    project.transaction_mut(of)?.hoisted[number].count = count;
    Some(())
}

/// Turns a hoist back into a child transaction, and gives the child's name.
pub fn restore(project: &mut Project, of: &str, path: &Path) -> Option<String> {
    let naming = project.detection.clone();
    let parent = project.transaction_mut(of)?;
    let hoist = parent.hoisted.remove(parent.hoisted.iter().position(|hoist| hoist.path == *path)?);
    let steps = hoist.path.list_steps();
    let mut child = Transaction::new(hoist.child_name(&naming), hoist.path.clone());
    for mut field in parent.fields.extract_if(.., |field| {
        field.reads_item() && position_in(&hoist, &field.path.steps).is_some()
    }) {
        let item: Vec<_> = field.path.steps.drain(..steps.len()).collect();
        let prefix = naming.name(&prefix_parts(&child.name, &item));
        let rest = field.name.strip_prefix(&prefix).map(|rest| {
            rest.strip_prefix(naming.separator()).unwrap_or(crate::project::names::VALUE)
        });
        field.name = rest.unwrap_or(&field.name).to_owned();
        // One column must now hold what all the positions held.
        match child.fields.iter_mut().find(|known| known.path == field.path) {
            Some(known) if known.untyped => *known = Field { name: known.name.clone(), ..field },
            Some(known) => known.widen_to_hold(&field),
            None => child.fields.push(field),
        }
    }
    let below = |path: &Path| {
        path.steps
            .strip_prefix(&steps[..])
            .filter(|rest| !rest.is_empty())
            .map(|rest| Path::relative(rest.to_vec()))
    };
    let lists = lists_in(&steps);
    let is_outer_index =
        |field: &Field| field.path == Path { base: Base::Via(lists), ..Path::meta(Meta::Index) };
    let lower = |path: &Path, level: usize| match path.base {
        Base::Via(list) if level == 0 && list > lists => Base::Via(list - lists),
        Base::Via(_) if level == 0 => Base::Up(1),
        Base::Up(up) if up > level => Base::Up(up + 1),
        base => base,
    };
    for mut inner in parent.hoisted.extract_if(.., |inner| below(&inner.path).is_some()) {
        for aside in inner.aside.iter_mut() {
            let gone = aside
                .extract_if(.., |(_, field)| is_outer_index(field))
                .last()
                .map_or(usize::MAX, |(at, _)| at);
            aside.iter_mut().for_each(|(at, field)| {
                (*at, field.path.base) = (*at - usize::from(*at > gone), lower(&field.path, 0))
            });
        }
        child.hoisted.push(Hoist { path: below(&inner.path)?, ..inner });
    }
    for inner in parent.children.extract_if(.., |inner| below(&inner.path).is_some()) {
        let mut lowered = Transaction { path: below(&inner.path)?, ..inner };
        lowered.fields.retain(|field| !is_outer_index(field));
        rebase(&mut lowered, 0, &lower);
        child.children.push(lowered);
    }
    for (at, field) in hoist.aside.unwrap_or_else(|| usual_links(!child.children.is_empty())) {
        match child.fields.iter_mut().find(|known| known.path == field.path) {
            Some(known) if field.reads_item() => {
                (known.key, known.required) = (field.key, field.required)
            }
            _ if field.reads_item() => {}
            _ => child.fields.insert(at.min(child.fields.len()), field),
        }
    }
    crate::project::names::Taken::default()
        .settle(child.fields.iter_mut().map(|field| &mut field.name));
    Some(project.add_transaction(Some(of), child))
}
