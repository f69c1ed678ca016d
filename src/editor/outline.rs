//! A record's tree as lines, each knowing what in the project maps it.

use foldhash::HashMap;

use super::record::Node;
use crate::path::{Base, End, Filter, Literal, Step};
use crate::project::{Placed, Project, steps_from_root};
use crate::value::{Kind, Number, Type};

#[derive(Clone, Debug)]
pub struct Line {
    pub step: Step,
    pub kind: Kind,
    pub text: String,
    pub count: usize,
    pub depth: usize,
    pub parent: Option<usize>,
    /// The line after everything inside this one.
    pub end: usize,
    pub leads_to_record: bool,
    /// The transaction and field that read it.
    pub field: Option<(usize, usize)>,
    /// The transaction that it is an item of.
    pub item_of: Option<usize>,
    /// Every transaction whose rows can start a path here.
    pub anchors: Vec<Anchor>,
    /// Its key is data: a transaction takes it as one of the members of a `{}`.
    pub is_member: bool,
    /// A later member of its object has the same key, and is the one that a path finds.
    pub is_shadowed: bool,
    pub is_hoisted: bool,
    /// It has a cell, or something in it has.
    pub is_mapped: bool,
}

/// An item that a transaction's fields can be read from: its own, or one that its path passes.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub transaction: usize,
    pub base: Base,
}

#[derive(Clone, Copy)]
enum Goal {
    Field {
        transaction: usize,
        field: usize,
        is_whole: bool,
    },
    Item(Anchor),
    Hoist,
    /// It is read, but not by one field: a row under a header, or what a filter compares.
    Cell,
}

/// A path of the project, as far as it is still to be followed.
#[derive(Clone, Copy)]
struct Way<'a> {
    steps: &'a [Step],
    /// What follows the choice that `steps` belongs to.
    then: &'a [Step],
    goal: Goal,
}

pub fn lines(root: &Node, project: &Project) -> Vec<Line> {
    let placed = project.placed();
    let mut paths = Vec::new();
    for (transaction, own) in placed.iter().enumerate() {
        let mut own_paths = anchors(&placed, transaction);
        for (field, it) in own.transaction.fields.iter().enumerate() {
            let goal = Goal::Field {
                transaction,
                field,
                is_whole: it.ty == Type::Json || it.path.end != End::Value,
            };
            own_paths.extend(
                steps_from_root(&placed, transaction, &it.effective_path())
                    .map(|steps| (steps, goal)),
            );
        }
        own_paths.extend(own.transaction.hoisted.iter().map(|hoist| {
            (
                [&own.steps, &hoist.path.list_steps()[..hoist.path.list_steps().len() - 1]]
                    .concat(),
                Goal::Hoist,
            )
        }));
        own_paths.extend(
            own.transaction
                .header
                .is_some()
                .then(|| ([&own.steps[..], &[Step::Each]].concat(), Goal::Cell)),
        );
        paths.extend(own_paths);
    }
    // The levels of a tree are spelled out, as deep as anyone unfolds them.
    for tree in placed.iter().rev() {
        let Some(down) = tree.transaction.recurs.as_ref().map(|path| path.list_steps()) else {
            continue;
        };
        let inside: Vec<_> = paths
            .iter()
            .filter_map(|(steps, goal)| {
                Some((steps.strip_prefix(&tree.steps[..])?.to_vec(), *goal))
            })
            .take(2000)
            .collect();
        for levels in 1..=8 {
            let top = [tree.steps.clone(), vec![down.clone(); levels].concat()].concat();
            paths.extend(inside.iter().map(|(rest, goal)| ([&top[..], rest].concat(), *goal)));
        }
    }
    let mut lines = Vec::new();
    add(
        root,
        paths.iter().map(|(steps, goal)| Way { steps, then: &[], goal: *goal }).collect(),
        None,
        false,
        &mut lines,
    );
    lines
}

/// The steps from the root to the transaction's items, and to each outer item on its own path.
fn anchors(placed: &[Placed], transaction: usize) -> Vec<(Vec<Step>, Goal)> {
    let own = &placed[transaction];
    let goal = |base| Goal::Item(Anchor { transaction, base });
    let mut anchors = vec![(own.steps.clone(), goal(Base::Item))];
    let inherited = own.parent.map_or(0, |parent| placed[parent].steps.len());
    let lists =
        (inherited..own.steps.len().saturating_sub(1)).filter(|at| own.steps[*at].is_list());
    for (number, at) in (1..).zip(lists) {
        // One position is the same item for every row, so a path from further out reaches it too.
        if !matches!(own.steps[at], Step::Position(_)) {
            anchors.push((own.steps[..=at].to_vec(), goal(Base::Via(number))));
        }
    }
    anchors
}

fn add(
    node: &Node,
    mut ways: Vec<Way>,
    parent: Option<usize>,
    mut is_covered: bool,
    lines: &mut Vec<Line>,
) {
    let at = lines.len();
    let depth = parent.map_or(0, |parent| lines[parent].depth + 1);
    let Node { step, kind, text, count, leads_to_record, .. } = node;
    let mut line = Line {
        step: step.clone(),
        kind: *kind,
        text: text.clone(),
        count: *count,
        depth,
        parent,
        end: 0,
        leads_to_record: *leads_to_record,
        field: None,
        item_of: None,
        anchors: Vec::new(),
        is_member: false,
        is_shadowed: false,
        is_hoisted: false,
        is_mapped: false,
    };
    let (mut by_key, mut others): (HashMap<&str, Vec<Way>>, Vec<Way>) = Default::default();
    while let Some(way) = ways.pop() {
        let Some((step, rest)) = way.steps.split_first() else {
            match way.goal {
                _ if !way.then.is_empty() => ways.push(Way { steps: way.then, then: &[], ..way }),
                Goal::Field { transaction, field, is_whole, .. }
                    if is_whole || !kind.is_container() =>
                {
                    (line.field, is_covered) = (Some((transaction, field)), true)
                }
                Goal::Field { .. } => {}
                Goal::Item(anchor) => {
                    if anchor.base == Base::Item {
                        line.item_of = Some(anchor.transaction);
                    }
                    line.anchors.push(anchor);
                }
                Goal::Hoist => line.is_hoisted = true,
                Goal::Cell => is_covered = true,
            }
            continue;
        };
        let next = Way { steps: rest, ..way };
        match step {
            Step::Key(key) => by_key.entry(key).or_default().push(next),
            Step::Either(choices) => {
                ways.extend(choices.iter().map(|steps| Way { steps, then: rest, ..way }))
            }
            Step::Json if kind.is_string() => is_covered = true,
            Step::Json => ways.push(next),
            Step::Members => others.extend((*kind == Kind::Object).then_some(way)),
            _ if *kind == Kind::Array => others.push(way),
            _ => ways.extend(takes(step, node, 1).then_some(next)),
        }
    }
    lines.push(line);
    let mut is_mapped = is_covered;
    let has_members =
        others.iter().any(|way| way.steps[0] == Step::Members && matches!(way.goal, Goal::Item(_)));
    let mut line_of_key = HashMap::default();
    for child in &node.children {
        let position = if let Step::Position(position) = child.step { position } else { 0 };
        let mut inner =
            child.step.as_key().and_then(|key| by_key.get(key)).cloned().unwrap_or_default();
        for way in others.iter().filter(|way| takes(&way.steps[0], child, position)) {
            inner.push(Way { steps: &way.steps[1..], ..*way });
            // The value that a filter compares is in the name of the column.
            if let (Step::Filter(filter), Goal::Field { .. }) = (&way.steps[0], way.goal) {
                inner.extend((!filter.negated).then_some(Way {
                    steps: &filter.steps,
                    then: &[],
                    goal: Goal::Cell,
                }));
            }
        }
        let first = lines.len();
        add(child, inner, Some(at), is_covered, lines);
        lines[first].is_member = has_members;
        if let Some(earlier) = child.step.as_key().and_then(|key| line_of_key.insert(key, first)) {
            lines[earlier].is_shadowed = true;
        }
        is_mapped |= lines[first].is_mapped;
    }
    (lines[at].end, lines[at].is_mapped) = (lines.len(), is_mapped);
}

fn takes(step: &Step, item: &Node, position: usize) -> bool {
    match step {
        Step::Position(wanted) => *wanted == position,
        Step::Filter(filter) => equals(filter, item) != filter.negated,
        _ => true,
    }
}

fn equals(filter: &Filter, item: &Node) -> bool {
    let found = filter
        .steps
        .iter()
        .try_fold(item, |node, step| node.children.iter().find(|child| child.step == *step));
    match (&filter.literal, found.filter(|node| node.kind != Kind::Null)) {
        (_, Some(node)) if node.kind.is_container() => false,
        (Literal::Text(text), Some(node)) => node.text == *text,
        (Literal::Number(number), Some(node)) => {
            Number::parse(node.text.as_bytes()) == Number::parse(number.as_bytes())
        }
        (literal, found) => *literal == Literal::Null && found.is_none(),
    }
}
