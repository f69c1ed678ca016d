//! A random project for a shape.

use fastrand::Rng;

use super::shape::{MOST_ITEMS, Shape, type_name};
use crate::generate::pick;

pub struct Mapper<'a> {
    rng: &'a mut Rng,
    names: usize,
    /// The root's shape, if it is an object.
    root: Option<Shape>,
    pub has_first_row_at_top: bool,
}

/// The parts of a transaction, in RON.
#[derive(Default)]
struct Parts {
    fields: Vec<String>,
    hoisted: Vec<String>,
    children: Vec<String>,
    /// Whether it is a tree, whose children have tables of their own.
    recurs: bool,
}

/// Where a transaction's items are.
#[derive(Clone, Copy)]
struct Place<'a> {
    path: &'a str,
    /// The item of each list that `path` passes through.
    via: &'a [&'a Shape],
    parent: Option<&'a Shape>,
    may_repeat: bool,
}

fn joined(path: &str, step: &str) -> String {
    if path.is_empty() || path == "/" { format!("{path}{step}") } else { format!("{path}/{step}") }
}

impl<'a> Mapper<'a> {
    pub fn new(rng: &'a mut Rng) -> Mapper<'a> {
        Mapper { rng, names: 0, root: None, has_first_row_at_top: false }
    }

    pub fn top_level(&mut self, root: &Shape) -> String {
        let at = |path| Place { path, via: &[], parent: None, may_repeat: false };
        let Shape::Object(members) = root else {
            let Shape::List(item) = root else { unreachable!("a root is an object or a list") };
            return self.transaction(item, at("/"), "");
        };
        self.root = Some(root.clone());
        let mut all = Vec::new();
        for (key, shape) in members {
            // Now and then a list has two transactions, or none.
            for _ in 0..pick(self.rng, &[0, 1, 1, 1, 2]) {
                let path = format!("/{key}");
                all.extend(
                    self.list(
                        shape,
                        Place { path: &path, via: &[], parent: None, may_repeat: false },
                    ),
                );
            }
        }
        if all.is_empty() || self.rng.u32(..6) == 0 {
            all.push(self.transaction(root, at("/"), ""));
        } else if self.rng.bool() {
            let plain = members.iter().filter(|(_, shape)| matches!(shape, Shape::Plain(_)));
            all.push(self.transaction(&Shape::Object(plain.cloned().collect()), at("/"), ""));
        }
        all.join(",\n")
    }

    /// A transaction for the items of `shape`, which is at `place.path`, if it has items.
    fn list(&mut self, shape: &Shape, place: Place) -> Option<String> {
        let (step, item, settings) = match shape {
            Shape::List(item) if matches!(**item, Shape::Object(_)) => (
                pick(self.rng, &["[]", "[]", "[]", "[kind='x']", "[kind!='x']", "[2]"]),
                &**item,
                "",
            ),
            Shape::List(item) => ("[]", &**item, ""),
            Shape::Keyed(member) => ("{}", &**member, ""),
            Shape::Tree(item) => ("[]", &**item, r#"recurs: "below[]","#),
            Shape::Rows { columns, has_first_row } => {
                return Some(self.rows(columns, *has_first_row, place));
            }
            _ => return None,
        };
        let path = format!("{}{step}", place.path);
        if let (Shape::Object(members), "", 0) = (item, settings, self.rng.u32(..3)) {
            let (key, inner) = pick(self.rng, members);
            let (path, via) = (joined(&path, &key), [place.via, &[item]].concat());
            if let Some(deeper) = self.list(&inner, Place { path: &path, via: &via, ..place }) {
                return Some(deeper);
            }
        }
        Some(self.transaction(item, Place { path: &path, ..place }, settings))
    }

    fn rows(&mut self, columns: &[usize], has_first_row: bool, place: Place) -> String {
        let header = if has_first_row {
            self.has_first_row_at_top |= place.parent.is_none();
            "header: FirstRow,".to_owned()
        } else {
            let names = match (place.via.len(), place.parent) {
                (0, None) => place.path.to_owned(),
                (0, Some(_)) => format!("../{}", place.path),
                (list, _) => format!("#via({list})/{}", place.path.rsplit('/').next().unwrap()),
            };
            format!(r#"header: From("{names}_names[]"),"#)
        };
        let columns = columns.iter().enumerate();
        let item = columns.map(|(at, plain)| (format!("n{at}"), Shape::Plain(*plain))).collect();
        let path = format!("{}[]", place.path);
        self.transaction(&Shape::Object(item), Place { path: &path, ..place }, &header)
    }

    fn transaction(&mut self, item: &Shape, place: Place, settings: &str) -> String {
        let mut parts = Parts { recurs: settings.contains("recurs"), ..Parts::default() };
        let repeats = place.may_repeat && !parts.recurs && self.rng.u32(..4) == 0;
        let name = self.name("t");
        // The links are named so that a reader of the tables can follow them.
        let mut link = |column: String, path: &str| {
            parts.fields.push(format!("(name: {column:?}, path: {path:?}, type: Integer)"));
        };
        link(format!("{name} id"), "#id");
        if place.parent.is_some() && !repeats {
            link(format!("{name} parent"), "#parent");
        }
        if settings.contains("recurs") {
            link(format!("{name} above"), "#above");
            link(format!("{name}_depth"), "#depth");
        }
        for (path, ty) in
            [("#index", "Integer"), ("#key", "Text"), ("#document", "Integer"), ("#source", "Text")]
        {
            if self.rng.bool() {
                self.field(path, ty, &mut parts);
            }
        }
        self.spread(item, "", item, &mut parts);
        self.reach_out(place, &mut parts);
        let filter =
            if self.rng.u32(..3) == 0 { self.compute(&name, &mut parts) } else { String::new() };
        format!(
            "(name: {name:?}, path: {:?}, repeats_parent: {repeats}, {settings} {filter}\nfields: [{}],\nhoisted: [{}], children: [{}])",
            place.path,
            parts.fields.join(", "),
            parts.hoisted.join(", "),
            parts.children.join(",\n")
        )
    }

    /// Adds a formula over the item's position and its children. Gives a filter, or nothing.
    fn compute(&mut self, name: &str, parts: &mut Parts) -> String {
        let position = format!("{name}_position");
        parts.fields.push(format!(
            r##"(name: "{position}", path: "#index", type: Integer, hidden: true)"##
        ));
        let mut formula = format!("{position} * 2");
        for child in &parts.children {
            if self.rng.bool() {
                formula += &format!(" + count({}.*)", child.split('"').nth(1).unwrap());
            }
        }
        parts.fields.push(format!("(name: {:?}, formula: {formula:?})", self.name("f")));
        if self.rng.bool() {
            format!(r#"where: "{position} IS DISTINCT FROM 2","#)
        } else {
            String::new()
        }
    }

    /// Fields that read the root, the parent and the items that the path passes through.
    fn reach_out(&mut self, place: Place, parts: &mut Parts) {
        let mut starts = Vec::from_iter(self.root.clone().map(|root| ("/".to_owned(), root)));
        starts.extend(place.parent.map(|parent| ("..".to_owned(), parent.clone())));
        for (list, item) in (1..).zip(place.via) {
            starts.push((format!("#via({list})"), (*item).clone()));
            let meta = pick(self.rng, &["#index", "#key"]);
            self.field(&format!("#via({list})/{meta}"), "Text", parts);
        }
        for (start, shape) in starts {
            if let (Shape::Object(members), true) = (shape, self.rng.bool()) {
                let (key, shape) = pick(self.rng, &members);
                self.summary(&shape, &joined(&start, &key), parts);
            }
        }
    }

    /// Maps `shape`, which is at `path` in `item`.
    fn spread(&mut self, shape: &Shape, path: &str, item: &Shape, parts: &mut Parts) {
        match (shape, self.rng.u32(..10)) {
            (Shape::Object(members), _) => {
                for (key, inner) in members {
                    self.spread(inner, &joined(path, key), item, parts);
                }
            }
            (Shape::Embedded(inside), 1..) => {
                self.spread(inside, &joined(path, "json()"), item, parts);
            }
            (Shape::Plain(_), _) if path.is_empty() => self.summary(shape, ".", parts),
            (Shape::Names(_), _) | (_, 0) => {}
            (Shape::Plain(_), _) | (_, 1 | 2) => self.summary(shape, path, parts),
            (Shape::List(inner), 3 | 4) => {
                let (count, extras) = pick(self.rng, &[(2, "Drop"), (MOST_ITEMS, "Fail")]);
                parts
                    .hoisted
                    .push(format!(r#"(path: "{path}[]", count: {count}, extras: {extras})"#));
                for position in 1..=2 {
                    self.summary(inner, &format!("{path}[{position}]"), parts);
                }
            }
            _ => {
                let place = Place { path, via: &[], parent: Some(item), may_repeat: !parts.recurs };
                let child = self.list(shape, place);
                parts.children.extend(child);
            }
        }
    }

    /// One field for all of `shape`, or for a part of it.
    fn summary(&mut self, shape: &Shape, path: &str, parts: &mut Parts) {
        match (shape, self.rng.u32(..6)) {
            (Shape::Plain(plain), _) => self.field(path, type_name(*plain), parts),
            (Shape::Object(members), 1..) => {
                let (key, inner) = pick(self.rng, members);
                let step = match self.rng.u32(..4) {
                    0 => format!("gone|{key}"),
                    1 => format!("(gone/too|{key})"),
                    _ => key,
                };
                self.summary(&inner, &joined(path, &step), parts);
            }
            (Shape::List(_), 1) => self.field(&format!("{path}[]/count()"), "Integer", parts),
            (Shape::List(_), 2) => self.field(&format!("{path}[]/join('+')"), "Text", parts),
            (Shape::List(item), 3..) => {
                let step = pick(self.rng, &["[]", "[2]", "[-1]", "[kind='y']"]);
                let step =
                    if !path.contains('#') && self.rng.u32(..5) == 0 { "[#index]" } else { step };
                self.summary(item, &format!("{path}{step}"), parts);
            }
            (Shape::Keyed(member), 1..) => self.summary(member, &format!("{path}{{}}"), parts),
            (Shape::Embedded(inside), 1..) => self.summary(inside, &joined(path, "json()"), parts),
            _ => self.field(path, "Json", parts),
        }
    }

    fn field(&mut self, path: &str, ty: &str, parts: &mut Parts) {
        let settings = pick(self.rng, &["", "", "", "", ", trim: true", r#", nulls: ["y"]"#]);
        let name = self.name("f");
        parts.fields.push(format!("(name: {name:?}, path: {path:?}, type: {ty}{settings})"));
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }
}
