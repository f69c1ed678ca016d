//! YAML as JSON, made from the parser's events so that numbers keep their spelling. Each value
//! stays on its line, so that later messages point at the right one.

mod scalar;

use foldhash::{HashMap, HashSet};
use granit_parser::{Event, Parser, ScalarStyle, Span, Tag};

use crate::base::error::{Error, Location, Position, Result};
use crate::base::limits;
use crate::base::words::quoted;
use crate::json::Tape;
use crate::value::{Kind, as_text};

/// Aliases may make a document this many times as long as its text, and a megabyte more.
const MOST_GROWTH: usize = 100;

/// The parser's id for the anchor of a node that has none.
const NO_ANCHOR: usize = 0;

pub fn to_json(text: &str, name: &str) -> Result<String> {
    let mut translator = YamlTranslator {
        text,
        name,
        events: Box::new(Parser::new_from_str(text)),
        json: String::new(),
        line: 1,
        anchors: HashMap::default(),
        anchored_keys: HashMap::default(),
    };
    loop {
        let (event, span) = translator.next()?;
        match event {
            Event::StreamEnd { .. } => return Ok(translator.json),
            // Two documents that are numbers must not run together.
            Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. } => {
                translator.json.push(' ');
            }
            // What a closing `---` leaves is no document.
            Event::Scalar {
                value, style: ScalarStyle::Plain { implicit, .. }, tag: None, ..
            } if implicit || value.is_empty() => {}
            event => translator.value(event, span, 0)?,
        }
    }
}

struct YamlTranslator<'a> {
    text: &'a str,
    name: &'a str,
    events: Box<dyn Iterator<Item = Result<(Event<'a>, Span), granit_parser::ScanError>> + 'a>,
    json: String,
    /// The line that `json` ends on. Whatever cuts `json` back must set this back too.
    line: usize,
    /// The JSON of each anchor whose node has ended. It is on one line, so that an alias moves
    /// nothing after it.
    anchors: HashMap<usize, String>,
    /// For each anchor on a scalar, what that is as a key.
    anchored_keys: HashMap<usize, String>,
}

impl<'a> YamlTranslator<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span)> {
        loop {
            match self.events.next() {
                Some(Ok((Event::Anchor { .. } | Event::Comment { .. }, _))) => {}
                Some(Ok(event)) => return Ok(event),
                Some(Err(error)) => {
                    let marker = error.marker();
                    return Err(self.broken(marker.line(), marker.col(), &error.info()));
                }
                None => return Err(self.broken(self.line, 0, "it ends early")),
            }
        }
    }

    fn broken(&self, line: usize, column: usize, cause: &str) -> Error {
        // A text that ends early is broken on a line after its last.
        let text = self.text.lines().nth(line.saturating_sub(1)).unwrap_or("");
        let offset = text.chars().take(column).map(char::len_utf8).sum();
        let line_start = Position { line: line as u64, ..Position::START };
        let location = Location::within(self.name, line_start, text.as_bytes(), offset);
        Error::new(format!("broken YAML: {cause}")).at(location)
    }

    fn refuse<T>(&self, span: Span, cause: &str) -> Result<T> {
        Err(self.broken(span.start.line(), span.start.col(), cause))
    }

    /// Writes the node that begins with `event`. One with a tag becomes `{"!tag": node}`.
    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<()> {
        if depth > limits::NESTING {
            return self.refuse(span, "the nesting is past the limit of 512 levels");
        }
        while self.line < span.start.line() {
            self.json.push('\n');
            self.line += 1;
        }
        let start = self.json.len();
        let kept_tag = kept_tag(&event);
        if let Some(tag) = &kept_tag {
            self.json += &format!("{{{}:", quoted(tag));
        }
        let anchor = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                self.json += &self.scalar(&value, style, tag.as_deref(), span)?;
                if anchor_id != NO_ANCHOR {
                    self.anchored_keys.insert(anchor_id, tagged_key(kept_tag.as_deref(), &value));
                }
                anchor_id
            }
            Event::Alias { anchor_id, .. } => {
                let Some(json) = self.anchors.get(&anchor_id) else {
                    return self.refuse(span, "an alias cannot stand inside its own anchor");
                };
                self.check_growth(json.len(), span)?;
                self.json += json;
                NO_ANCHOR
            }
            Event::SequenceStart { anchor_id, .. } => {
                self.sequence(depth + 1)?;
                anchor_id
            }
            Event::MappingStart { anchor_id, .. } => {
                self.mapping(depth + 1)?;
                anchor_id
            }
            _ => return self.refuse(span, "expected a value"),
        };
        if kept_tag.is_some() {
            self.json.push('}');
        }
        if anchor != NO_ANCHOR {
            self.anchors.insert(anchor, self.json[start..].replace('\n', ""));
        }
        Ok(())
    }

    /// Like `value`, but gives the JSON instead of keeping it. Its anchors stay known.
    fn value_apart(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<String> {
        let start = self.json.len();
        let line = self.line;
        self.value(event, span, depth)?;
        self.line = line;
        Ok(self.json.split_off(start))
    }

    fn check_growth(&self, added: usize, span: Span) -> Result<()> {
        let most = (MOST_GROWTH * self.text.len() + (1 << 20)).min(limits::RECORD_BYTES);
        if self.json.len() + added > most {
            return self.refuse(span, "its aliases are past the limit of 100 times its size");
        }
        Ok(())
    }

    fn scalar(
        &self,
        text: &str,
        style: ScalarStyle,
        tag: Option<&Tag>,
        span: Span,
    ) -> Result<String> {
        let Some(tag) = tag else {
            if matches!(style, ScalarStyle::Plain { .. })
                && !scalar::is_padded(text)
                && let Some(json) = scalar::typed(text)
            {
                return Ok(json);
            }
            return Ok(quoted(text));
        };
        let Some(type_name @ ("int" | "float" | "bool" | "null")) = tag.core_suffix() else {
            return Ok(quoted(text));
        };
        match scalar::typed(text) {
            Some(json) if scalar::has_type(&json, type_name) => Ok(json),
            _ => self.refuse(span, &format!("this is no `!!{type_name}`")),
        }
    }

    /// The key that `event` is.
    fn key(&mut self, event: Event<'a>, span: Span) -> Result<String> {
        match &event {
            Event::Scalar { value, anchor_id, .. } => {
                let key = tagged_key(kept_tag(&event).as_deref(), value);
                if *anchor_id != NO_ANCHOR {
                    // An alias may use it as a value.
                    self.value_apart(event, span, 0)?;
                }
                Ok(key)
            }
            Event::Alias { anchor_id, .. } if let Some(key) = self.anchored_keys.get(anchor_id) => {
                Ok(key.clone())
            }
            _ => self.refuse(span, "JSON has only text as keys"),
        }
    }

    fn sequence(&mut self, depth: usize) -> Result<()> {
        self.json.push('[');
        loop {
            let (event, span) = self.next()?;
            if let Event::SequenceEnd { .. } = event {
                break;
            }
            self.value(event, span, depth)?;
            self.json.push(',');
        }
        self.close(']');
        Ok(())
    }

    fn mapping(&mut self, depth: usize) -> Result<()> {
        self.json.push('{');
        let mut keys = HashSet::default();
        let mut merged = Vec::new();
        loop {
            let (event, span) = self.next()?;
            if let Event::MappingEnd { .. } = event {
                break;
            }
            let is_plain = matches!(event, Event::Scalar { style: ScalarStyle::Plain { .. }, .. });
            let key = self.key(event, span)?;
            // An alias as a key adds its text again, as one in a value does.
            self.check_growth(key.len(), span)?;
            let (event, span) = self.next()?;
            if is_plain && key == "<<" {
                match members(&self.value_apart(event, span, depth)?) {
                    Some(members) => merged.extend(members),
                    None => return self.refuse(span, "`<<` needs mappings"),
                }
            } else {
                self.json += &quoted(&key);
                self.json.push(':');
                self.value(event, span, depth)?;
                self.json.push(',');
                keys.insert(key);
            }
        }
        // The mapping's own keys win, and then the earlier of those merged.
        for (key, json) in merged {
            if !keys.contains(&key) {
                self.json += &format!("{}:{json},", quoted(&key));
                keys.insert(key);
            }
        }
        self.close('}');
        Ok(())
    }

    fn close(&mut self, bracket: char) {
        if self.json.ends_with(',') {
            self.json.pop();
        }
        self.json.push(bracket);
    }
}

/// The keys and values of an object, or of each object in an array. Each value is on one line.
fn members(json: &str) -> Option<Vec<(String, String)>> {
    let mut tape = Tape::default();
    let text = tape.append(json.as_bytes());
    let root = tape.parse_whole(text)?;
    let objects = match tape[root].kind {
        Kind::Array => tape.each_child(root).collect(),
        _ => vec![root],
    };
    let mut members = Vec::new();
    for object in objects {
        if tape[object].kind != Kind::Object {
            return None;
        }
        for member in tape.each_child(object) {
            let key = as_text(tape.key(member)).to_owned();
            let value = as_text(tape.bytes(tape.raw(member))).replace('\n', "");
            members.push((key, value));
        }
    }
    Some(members)
}

/// The node's tag as it is written, unless JSON has a type that says the same.
fn kept_tag(event: &Event) -> Option<String> {
    let (Event::Scalar { tag, .. }
    | Event::SequenceStart { tag, .. }
    | Event::MappingStart { tag, .. }) = event
    else {
        return None;
    };
    let tag = tag.as_ref().filter(|tag| tag.core_suffix().is_none())?.original();
    // A lone `!` only says that a scalar is text, and `<<` is a merge with or without its tag.
    Some(tag).filter(|tag| tag != "!" && tag != "!!merge")
}

fn tagged_key(tag: Option<&str>, text: &str) -> String {
    match tag {
        Some(tag) => format!("{tag} {text}"),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_follow_the_core_schema_and_keep_their_tags() {
        for (yaml, json) in [
            (
                "[0xFF, 0o17, .5, -.5e3, +1, 1., +.INF, 0, -0.10]",
                "[255,15,0.5,-0.5e3,1,1.0,Infinity,0,-0.10]",
            ),
            (
                "[007, -0x1, 0x, 0x+1, ., +, 1_000, e3, +-1]",
                r#"["007","-0x1","0x","0x+1",".","+","1_000","e3","+-1"]"#,
            ),
            ("[yes, '1', ! 1, !!str 1, !!int '007', !!float 1]", r#"["yes","1","1","1",7,1]"#),
            ("a: !Ref 12", r#"{"a":{"!Ref":"12"}}"#),
            (
                "[!Join [a, !Ref b], !Set {}, !!map {}]",
                r#"[{"!Join":["a",{"!Ref":"b"}]},{"!Set":{}},{}]"#,
            ),
            ("[&t !!binary aGk=, *t]", r#"[{"!!binary":"aGk="},{"!!binary":"aGk="}]"#),
            ("{!Ref a: 1, &k 2: 3, b: *k}", r#"{"!Ref a":1,"2":3,"b":2}"#),
            ("{a: &k b, *k : 1}", r#"{"a":"b","b":1}"#),
            ("{<<: [{a: 1, b: 1}, {b: 2, c: 2}], a: 0}", r#"{"a":0,"b":1,"c":2}"#),
            ("<<:\n  a:\n    - 1\nb:\n  2", "{\"b\":\n\n\n\n2,\"a\":[1]}"),
        ] {
            assert_eq!(to_json(yaml, "").unwrap().trim(), json);
        }
        for yaml in ["!!int 1.5", "!!bool 1", "{a: &k [], *k : 1}", "{<<: [1]}"] {
            assert!(to_json(yaml, "").is_err(), "{yaml}");
        }
    }
}
