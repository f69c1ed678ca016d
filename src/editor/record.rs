//! One record of the sample, in its document, as a tree to show.

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::words::shortened;
use crate::engine::Plan;
use crate::json::{CutPlan, Hit, Owner, Portion, Portions, Reach, Selector, Tape, flag};
use crate::path::Step;
use crate::pipeline::Chunks;
use crate::project::Project;
use crate::source::Inputs;
use crate::value::{Kind, as_text};

const MOST_ITEMS: usize = 100;
const MOST_MEMBERS: usize = 16_000;
const MOST_NODES: usize = 40_000;
/// How far past the record to read for the document's later values.
const MOST_BYTES_AFTER: u64 = 4 << 20;

#[derive(Clone, Debug)]
pub struct Node {
    /// A key or a position. The root has the key "".
    pub step: Step,
    pub kind: Kind,
    pub text: String,
    /// How many items or members it has; `children` may be fewer.
    pub count: usize,
    pub children: Vec<Node>,
    /// It is the record, or a container around it.
    pub leads_to_record: bool,
}

/// The document that holds the first transaction's item `number`, from 0, without its other items.
pub fn load(
    project: &Project,
    inputs: &Inputs,
    number: u64,
    control: &Control,
) -> Result<Option<Node>> {
    let mut document = read_document(project, inputs, number, control)?;
    if let Some(root) = &mut document {
        keep_own_outer_items(root, &project.transactions[0].steps(true));
    }
    Ok(document)
}

/// Of each list that `steps` pass on the way to the record, keeps the item that holds it. The
/// values of the other items belong to other rows.
fn keep_own_outer_items(node: &mut Node, steps: &[Step]) {
    let Some((step, rest)) = steps.split_first().filter(|_| node.leads_to_record) else { return };
    if !step.is_list() && step.as_key().is_none() {
        // A choice of paths or `json()` need not be one level of the tree.
        return;
    }
    if step.is_list() && *step != Step::Members && node.kind != Kind::Array {
        // A single value counts as a list of one.
        return keep_own_outer_items(node, rest);
    }
    if matches!(step, Step::Each | Step::Members) && !rest.is_empty() {
        node.children.retain(|child| child.leads_to_record);
    }
    for child in &mut node.children {
        keep_own_outer_items(child, rest);
    }
}

fn read_document(
    project: &Project,
    inputs: &Inputs,
    number: u64,
    control: &Control,
) -> Result<Option<Node>> {
    let cutting = Plan::compile(project)?.cutting;
    let cutting = CutPlan {
        absolute: Vec::new(),
        inner: Vec::new(),
        rejects: false,
        needs_first_line: false,
        ..cutting
    };
    let steps = project.transactions[0].steps(true);
    let (mut chunks, mut tape, mut selector, mut spare) =
        (Chunks::new(inputs, cutting, control), Tape::default(), Selector::default(), Vec::new());
    let (mut document, mut seen, mut bytes_after, mut budget) = (None, 0, 0, MOST_NODES);
    // Shown if no document has the record, so that an entry point can be picked from it.
    let mut without_records = None;
    while let Some(mut chunk) = chunks.next(&mut spare)? {
        control.check()?;
        tape.text = std::mem::take(&mut chunk.bytes);
        let mut units = Portions::new(&chunk, &mut tape);
        while let Some(unit) = units
            .next(&mut tape)
            .or_else(|broken| broken.line.map(|_| Some(Portion::OuterValues)).ok_or(broken.error))?
        {
            if unit != Portion::OuterValues {
                selector.clear();
                selector.select(&mut tape, &steps, Hit::at(units.root), Reach::Entry);
                let record = number
                    .checked_sub(seen)
                    .and_then(|at| selector.hits.get(at as usize))
                    .map(|hit| hit.token);
                selector
                    .hits
                    .iter()
                    .filter(|hit| Some(hit.token) != record)
                    .for_each(|hit| tape[hit.token].owner = Some(Owner::new(0)));
                seen += selector.hits.len() as u64;
                if record.is_some() || selector.hits.is_empty() {
                    let root =
                        document.get_or_insert_with(|| node(&mut tape, units.root, Step::key("")));
                    budget = if record.is_some() { MOST_NODES } else { budget };
                    add_children(root, &mut tape, units.root, record, &mut budget);
                }
            }
            match unit {
                Portion::Member { .. } => {}
                _ if seen > number => return Ok(document),
                _ => (without_records, budget) = (without_records.or(document.take()), MOST_NODES),
            }
        }
        spare = std::mem::take(&mut tape.text);
        bytes_after += if seen > number { chunk.size } else { 0 };
        if bytes_after > MOST_BYTES_AFTER {
            break;
        }
    }
    Ok(document.or(without_records))
}

fn node(tape: &mut Tape, token: u32, step: Step) -> Node {
    let kind = tape[token].kind;
    let text = (!kind.is_container())
        .then(|| tape.plain(token))
        .map(|text| shortened(as_text(tape.bytes(text)), 2000));
    Node {
        step,
        kind,
        text: text.unwrap_or_default(),
        count: 0,
        children: Vec::new(),
        leads_to_record: false,
    }
}

/// Adds what `token` holds to `parent`, which may have earlier parts of the same container.
fn add_children(
    parent: &mut Node,
    tape: &mut Tape,
    token: u32,
    record: Option<u32>,
    budget: &mut usize,
) {
    let holds_record = |tape: &Tape, token: u32| {
        record.is_some_and(|record| (token..tape[token].next).contains(&record))
    };
    parent.leads_to_record |= holds_record(tape, token);
    let (mut children, mut position) = (tape.children(token), tape.members_before(token) as usize);
    while let Some(child) = children.next(tape) {
        position += 1;
        parent.count = position;
        let (step, most) = match parent.kind {
            Kind::Object => (Step::key(as_text(tape.key(child))), MOST_MEMBERS),
            _ => (Step::Position(position), MOST_ITEMS),
        };
        let continues = tape[child].flags & flag::PARTIAL != 0
            && parent.children.last().is_some_and(|last| last.step == step);
        let has_room = parent.children.len() < most && *budget > 0;
        if !continues && tape[child].owner.is_none() && (has_room || holds_record(tape, child)) {
            *budget = budget.saturating_sub(1);
            parent.children.push(node(tape, child, step));
        } else if !continues {
            continue;
        }
        parent
            .children
            .last_mut()
            .into_iter()
            .for_each(|last| add_children(last, tape, child, record, budget));
    }
}
