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
        is_list.then(|| Records { list, count: held.len() as u64 + node.omitted(), held })
    }

    /// Services that began with XML send a list of one as the record itself. It is told from a
    /// failure by `known_keys`, those of an earlier record, where there was one.
    pub fn lone(page: &mut Page, steps: &[Step], known_keys: &[String]) -> Option<Records> {
        let (_, to_list) = steps.split_last().filter(|(_, to_list)| !to_list.is_empty())?;
        let record = *page.select(to_list).first()?;
        let is_known = |member: PageNode| {
            known_keys.is_empty() || known_keys.iter().any(|key| key == member.key())
        };
        let is_record = page.node(record).members().any(is_known);
        is_record.then(|| Records { list: record, held: vec![record], count: 1 })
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

struct Candidate<'a> {
    /// To each item.
    steps: Vec<Step>,
    list: PageNode<'a>,
}

impl Candidate<'_> {
    fn has_usual_name(&self) -> bool {
        keys::RECORD_LISTS.contains(&&*self.list.word())
    }

    /// Objects and arrays are likelier records than none, and none than plain values.
    fn rank(&self) -> u8 {
        match self.list.children().next() {
            Some(first) if first.kind().is_container() => 2,
            None => 1,
            Some(_) => 0,
        }
    }
}

pub fn guess(page: &mut Page, clues: &Clues) -> Option<Guess> {
    // With stepped requests or nested lists, the project's entry point is not what pages count.
    let is_one_list = |steps: &&[Step]| {
        let lists =
            steps.iter().filter(|it| matches!(it, Step::Each | Step::Members | Step::Filter(_)));
        lists.eq([&Step::Each]) || steps.last() == Some(&Step::Members)
    };
    let entry = clues.entry.filter(is_one_list).filter(|steps| Records::at(page, steps).is_some());
    let mut all = Vec::new();
    gather(page.root(), &mut Vec::new(), &mut all);
    let last_segment = clues.url.path().rsplit('/').find(|it| !it.is_empty()).unwrap_or_default();
    let resource = keys::word(last_segment.split('.').next().unwrap_or_default());
    // What was asked for is never beside the point, be it links or errors.
    for list in page.root().members().filter(|it| it.is_array() && it.word() == resource) {
        if is_side_key(&Step::key(list.key())) {
            all.push(Candidate { steps: vec![Step::key(list.key()), Step::Each], list });
        }
    }
    if let Some(entry) = entry.filter(|entry| all.iter().all(|it| it.steps != *entry)) {
        // Detection takes the largest list first, which may be the side-loaded one.
        if all.is_empty() || !entry.iter().any(is_side_key) {
            return Some(Guess { steps: entry.to_vec(), rival: None });
        }
    }
    let is_entry = |it: &Candidate| Some(&it.steps[..]) == entry;
    let size = page.root().members().find(|it| keys::PAGE_SIZES.contains(&&*it.word()));
    let size = size.and_then(PageNode::number);
    keep_best(&mut all, |it| it.steps.iter().zip(clues.cursor).take_while(|(a, b)| a == b).count());
    keep_best(&mut all, |it| it.has_usual_name() && is_entry(it));
    keep_best(&mut all, |it| it.has_usual_name() && it.rank() == 2);
    keep_best(&mut all, |it| it.list.word() == resource);
    keep_best(&mut all, is_entry);
    keep_best(&mut all, Candidate::has_usual_name);
    keep_best(&mut all, |it| Some(it.list.count()) == size);
    let best = all.iter().max_by_key(|it| (it.rank(), it.list.range().len()))?;
    let rival = all.iter().find(|it| {
        let is_as_likely = it.rank() == best.rank() || best.list.is_nothing();
        is_as_likely && it.list.count() != best.list.count()
    });
    Some(Guess {
        steps: best.steps.clone(),
        rival: rival.map(|it| Path::absolute(it.steps.clone())),
    })
}

fn keep_best<'a, T: Ord>(all: &mut Vec<Candidate<'a>>, score: impl Fn(&Candidate<'a>) -> T) {
    let best = all.iter().map(&score).max();
    all.retain(|it| Some(score(it)) == best);
}

fn is_side_key(step: &Step) -> bool {
    step.as_key().is_some_and(|key| keys::SIDE_LISTS.contains(&&*keys::word(key)))
}

/// Adds the outermost lists in `node`, which `steps` lead to.
fn gather<'a>(node: PageNode<'a>, steps: &mut Vec<Step>, all: &mut Vec<Candidate<'a>>) {
    if node.is_array() {
        let children: Vec<_> = node.children().take(3).collect();
        // Some services answer with a pair: what they say about the page, and its records.
        let (list, steps) = match children[..] {
            [about, list] if steps.is_empty() && about.is_object() && list.is_array() => {
                (list, vec![Step::Position(2), Step::Each])
            }
            _ => (node, [&steps[..], &[Step::Each]].concat()),
        };
        all.push(Candidate { steps, list });
    }
    if is_keyed(node) {
        all.push(Candidate { steps: [&steps[..], &[Step::Members]].concat(), list: node });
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
    let is_page_key = |it: PageNode| it.is_array() && keys::RECORD_LISTS.contains(&&*it.word());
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
