//! Finds the list of records in a page.

use url::Url;

use super::keys;
use super::page::{Page, PageNode};
use crate::path::{Path, Step};
use crate::value::Kind;

/// The records of one page.
pub struct Records {
    /// The token of the list.
    pub list: u32,
    /// The tokens of the records that the page holds; it may be abridged.
    pub held: Vec<u32>,
    /// With those that an abridged page has left out.
    pub count: u64,
}

impl Records {
    /// The records at `steps`, which end in a list step; `None` if the page has no such list.
    pub fn at(page: &mut Page, steps: &[Step]) -> Option<Records> {
        let (last, to_list) = steps.split_last()?;
        let list = *page.select(to_list).first()?;
        let held = page.select(steps);
        let node = page.node(list);
        let is_list = match node.kind() {
            Kind::Array => *last != Step::Members,
            Kind::Object => *last == Step::Members,
            _ => false,
        };
        if !is_list {
            return None;
        }
        Some(Records { list, count: held.len() as u64 + node.omitted(), held })
    }

    /// Services that began with XML send a list of one as the record itself. It is told from a
    /// failure by `known_keys`, those of an earlier record, where there was one.
    pub fn lone(page: &mut Page, steps: &[Step], known_keys: &[String]) -> Option<Records> {
        let (_, to_list) = steps.split_last()?;
        // A whole answer that is an object is a failure or a wrapping, never a list of one.
        if to_list.is_empty() {
            return None;
        }
        let record = *page.select(to_list).first()?;
        let is_known = |member: PageNode| {
            known_keys.is_empty() || known_keys.iter().any(|key| key == member.key())
        };
        if !page.node(record).members().any(is_known) {
            return None;
        }
        Some(Records { list: record, held: vec![record], count: 1 })
    }
}

/// What is known about the records besides the page itself.
pub struct Clues<'a> {
    /// The steps to the records that the project reads.
    pub entry: Option<&'a [Step]>,
    /// The steps to the cursor or link, which stands near its records.
    pub cursor: &'a [Step],
    pub url: &'a Url,
}

pub struct Guess {
    /// To each record.
    pub steps: Vec<Step>,
    /// A list of another length that could as well be it.
    pub rival: Option<Path>,
}

impl Guess {
    pub fn sure(steps: Vec<Step>) -> Guess {
        Guess { steps, rival: None }
    }
}

struct ListCandidate<'a> {
    /// To each item.
    steps: Vec<Step>,
    list: PageNode<'a>,
}

/// What a list holds, from the least to the most likely to be records.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Filling {
    PlainValues,
    Nothing,
    Containers,
}

impl ListCandidate<'_> {
    fn has_usual_name(&self) -> bool {
        self.list.is_in(keys::RECORD_LISTS)
    }

    fn filling(&self) -> Filling {
        match self.list.children().next() {
            Some(first) if first.kind().is_container() => Filling::Containers,
            Some(_) => Filling::PlainValues,
            None => Filling::Nothing,
        }
    }
}

pub fn guess(page: &mut Page, clues: &Clues) -> Option<Guess> {
    let entry =
        clues.entry.filter(|entry| is_one_list(entry) && Records::at(page, entry).is_some());
    let resource = resource_word(clues.url);
    let mut all = candidates(page.root(), &resource);
    if let Some(entry) = entry
        && all.iter().all(|candidate| candidate.steps != entry)
        // Detection takes the largest list first, which may be the side-loaded one.
        && (all.is_empty() || !entry.iter().any(is_side_key))
    {
        return Some(Guess::sure(entry.to_vec()));
    }

    let is_entry = |it: &ListCandidate| Some(&it.steps[..]) == entry;
    let size =
        page.root().members().find(|it| it.is_in(keys::PAGE_SIZES)).and_then(PageNode::number);
    // From the surest clue to the weakest. Each decides only among those that are still level.
    keep_best(&mut all, |it| it.steps.iter().zip(clues.cursor).take_while(|(a, b)| a == b).count());
    keep_best(&mut all, |it| it.has_usual_name() && is_entry(it));
    keep_best(&mut all, |it| it.has_usual_name() && it.filling() == Filling::Containers);
    keep_best(&mut all, |it| it.list.word() == resource);
    keep_best(&mut all, is_entry);
    keep_best(&mut all, ListCandidate::has_usual_name);
    keep_best(&mut all, |it| Some(it.list.count()) == size);
    let best = all.iter().max_by_key(|it| (it.filling(), it.list.range().len()))?;
    let rival = all.iter().find(|other| {
        let is_as_likely = other.filling() == best.filling() || best.list.is_nothing();
        is_as_likely && other.list.count() != best.list.count()
    });
    Some(Guess {
        steps: best.steps.clone(),
        rival: rival.map(|rival| Path::absolute(rival.steps.clone())),
    })
}

/// With stepped requests or nested lists, the project's entry point is not what pages count.
fn is_one_list(entry: &[Step]) -> bool {
    let lists =
        entry.iter().filter(|it| matches!(it, Step::Each | Step::Members | Step::Filter(_)));
    lists.eq([&Step::Each]) || entry.last() == Some(&Step::Members)
}

/// What a URL asks for, as `ships` in `/v1/ships.json`.
fn resource_word(url: &Url) -> String {
    let last_segment = url.path().rsplit('/').find(|segment| !segment.is_empty()).unwrap_or("");
    keys::word(last_segment.split_once('.').map_or(last_segment, |(stem, _)| stem))
}

fn candidates<'a>(root: PageNode<'a>, resource: &str) -> Vec<ListCandidate<'a>> {
    let mut all = Vec::new();
    gather(root, &mut Vec::new(), &mut all);
    // What was asked for is never beside the point, be it links or errors.
    for list in root.members() {
        if list.is_array() && list.word() == resource && list.is_in(keys::SIDE_LISTS) {
            all.push(ListCandidate { steps: vec![Step::key(list.key()), Step::Each], list });
        }
    }
    all
}

fn keep_best<'a, T: Ord>(
    all: &mut Vec<ListCandidate<'a>>,
    score: impl Fn(&ListCandidate<'a>) -> T,
) {
    let best = all.iter().map(&score).max();
    all.retain(|candidate| Some(score(candidate)) == best);
}

fn is_side_key(step: &Step) -> bool {
    step.as_key().is_some_and(|key| keys::SIDE_LISTS.contains(&&*keys::word(key)))
}

/// Adds the outermost lists in `node`, which `steps` lead to.
fn gather<'a>(node: PageNode<'a>, steps: &mut Vec<Step>, all: &mut Vec<ListCandidate<'a>>) {
    if node.is_array() {
        let children: Vec<_> = node.children().take(3).collect();
        // Some services answer with a pair: what they say about the page, and its records.
        let (list, steps) = match children[..] {
            [about, list] if steps.is_empty() && about.is_object() && list.is_array() => {
                (list, vec![Step::Position(2), Step::Each])
            }
            _ => (node, [&steps[..], &[Step::Each]].concat()),
        };
        all.push(ListCandidate { steps, list });
    }
    if is_keyed(node) {
        all.push(ListCandidate { steps: [&steps[..], &[Step::Members]].concat(), list: node });
        return;
    }
    for member in node.members().filter(|it| it.kind().is_container()) {
        let step = Step::key(member.key());
        if !is_side_key(&step) {
            steps.push(step);
            gather(member, steps, all);
            steps.pop();
        }
    }
}

/// Whether an object's members are records under their ids: objects alike, which wrap no page.
fn is_keyed(object: PageNode) -> bool {
    let mut members = object.members();
    let (Some(first), Some(second)) = (members.next(), members.next()) else { return false };
    let is_page_key = |it: PageNode| it.is_array() && it.is_in(keys::RECORD_LISTS);
    object.members().all(|it| it.is_object() && !keys::is_holder(&it.word()))
        && first.members().map(PageNode::key).eq(second.members().map(PageNode::key))
        && !first.members().any(is_page_key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_records_are_told_from_other_lists() {
        for (json, entry, expected) in [
            (r#"[{"a":1}]"#, "", "/[]"),
            (r#"[{"page":1},[{"a":1}]]"#, "", "/[2][]"),
            (r#"{"data":[{}],"included":[{"a":1},{}]}"#, "/included[]", "/data[]"),
            (r#"{"data":[],"columns":[{"a":1}]}"#, "/data[]", "/data[]"),
            (r#"{"ships":[{}],"ports":[{"a":1},{}]}"#, "/ports[]", "/ships[]"),
            (r#"{"a":[{}],"b":[{"a":1},{}]}"#, "/a[]", "/a[]"),
            (r#"{"a":[{}],"b":[{"a":1},{}],"limit":1}"#, "", "/a[]"),
            (r#"{"a":[{}],"b":[{"a":1},{}]}"#, "", "/b[] or /a[]"),
            (r#"{"a":[{}],"tags":["long","longer"]}"#, "", "/a[]"),
            (r#"{"a":{"x":{"l":[1]}}}"#, "/a{}", "/a{}"),
            (r#"{"a":{"x":{"l":[1]},"y":{"l":[]}}}"#, "", "/a{}"),
            (r#"{"a":1,"links":[{}]}"#, "", "none"),
        ] {
            let mut page = Page::parse("", json.into()).unwrap();
            let entry = entry.parse::<Path>().ok().filter(|it| !it.steps.is_empty());
            let url = Url::parse("http://localhost/v1/ships.json").unwrap();
            let clues =
                Clues { entry: entry.as_ref().map(|it| &it.steps[..]), cursor: &[], url: &url };
            let found = guess(&mut page, &clues).map_or("none".to_owned(), |it| {
                let rival = it.rival.map_or(String::new(), |rival| format!(" or {rival}"));
                format!("{}{rival}", Path::absolute(it.steps))
            });
            assert_eq!(found, expected, "{json}");
        }
    }
}
