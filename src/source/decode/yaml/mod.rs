//! YAML as JSON, made from the parser's events so that numbers keep their spelling. Each value
//! stays on its line, so that later messages point at the right one.

mod scalar;

use foldhash::{HashMap, HashSet};
use granit_parser::{Event, Parser, ScalarStyle, Span, Tag};

use crate::base::error::{Error, Location, Position, Result};
use crate::base::limits;
use crate::base::words::quoted;
use scalar::{is_padded, typed};

/// Aliases may make a document this many times as long as its text, and a megabyte more.
const MOST_GROWTH: usize = 100;

pub fn to_json(text: &str, name: &str) -> Result<String> {
    let mut writer = Writer {
        text,
        name,
        events: Box::new(Parser::new_from_str(text)),
        json: String::new(),
        line: 1,
        anchors: HashMap::default(),
        anchored_keys: HashMap::default(),
    };
    loop {
        match writer.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(writer.json),
            (
                Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. },
                _,
            ) => writer.json.push(' '),
            // What a closing `---` leaves is no document.
            (
                Event::Scalar {
                    value, style: ScalarStyle::Plain { implicit, .. }, tag: None, ..
                },
                _,
            ) if implicit || value.is_empty() => {}
            (event, span) => writer.value(event, span, 0)?,
        }
    }
}

struct Writer<'a> {
    text: &'a str,
    name: &'a str,
    events: Box<dyn Iterator<Item = Result<(Event<'a>, Span), granit_parser::ScanError>> + 'a>,
    json: String,
    line: usize,
    /// The JSON of each anchor; and of those on a scalar, what it is as a key.
    anchors: HashMap<usize, String>,
    anchored_keys: HashMap<usize, String>,
}

impl<'a> Writer<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span)> {
        loop {
            match self.events.next() {
                Some(Ok((Event::Anchor { .. } | Event::Comment { .. }, _))) => {}
                Some(Ok(event)) => return Ok(event),
                Some(Err(error)) => {
                    return Err(self.broken(
                        error.marker().line(),
                        error.marker().col(),
                        &error.info(),
                    ));
                }
                None => return Err(self.broken(self.line, 0, "it ends early")),
            }
        }
    }

    fn broken(&self, line: usize, column: usize, cause: &str) -> Error {
        let text = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let offset = text.chars().take(column).map(char::len_utf8).sum();
        Error::new(format!("broken YAML: {cause}")).at(Location::within(
            self.name,
            Position { line: line as u64, ..Position::START },
            text.as_bytes(),
            offset,
        ))
    }

    fn refuse<T>(&self, span: Span, cause: &str) -> Result<T> {
        Err(self.broken(span.start.line(), span.start.col(), cause))
    }

    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<()> {
        if depth > limits::NESTING {
            return self.refuse(span, "the nesting is past the limit of 512 levels");
        }
        self.json.extend(std::iter::repeat_n('\n', span.start.line().saturating_sub(self.line)));
        self.line = self.line.max(span.start.line());
        let start = self.json.len();
        let tag = kept_tag(&event);
        if let Some(tag) = &tag {
            self.json += &format!("{{{}:", quoted(tag));
        }
        let anchor = match event {
            Event::Scalar { value, style, anchor_id, tag: own_tag, .. } => {
                self.json += &self.scalar(&value, style, own_tag.as_deref(), span)?;
                if anchor_id != 0 {
                    self.anchored_keys.insert(anchor_id, key(tag.as_deref(), &value));
                }
                anchor_id
            }
            Event::Alias { anchor_id, .. } => {
                let Some(json) = self.anchors.get(&anchor_id) else {
                    return self.refuse(span, "an alias cannot stand inside its own anchor");
                };
                self.check_growth(json.len(), span)?;
                self.json += json;
                0
            }
            Event::SequenceStart { anchor_id, .. } => {
                self.sequence(depth + 1).map(|()| anchor_id)?
            }
            Event::MappingStart { anchor_id, .. } => self.mapping(depth + 1).map(|()| anchor_id)?,
            _ => return self.refuse(span, "expected a value"),
        };
        if tag.is_some() {
            self.json.push('}');
        }
        if anchor != 0 {
            self.anchors.insert(anchor, self.json[start..].replace('\n', ""));
        }
        Ok(())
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
            return Ok(match style {
                ScalarStyle::Plain { .. } if !is_padded(text) => {
                    typed(text).unwrap_or_else(|| quoted(text))
                }
                _ => quoted(text),
            });
        };
        let Some(kind @ ("int" | "float" | "bool" | "null")) = tag.core_suffix() else {
            return Ok(quoted(text));
        };
        let fits = |json: &String| match &json[..] {
            "null" => kind == "null",
            "true" | "false" => kind == "bool",
            number => {
                kind == "float" || (kind == "int" && !number.contains(['.', 'e', 'E', 'N', 'I']))
            }
        };
        match typed(text).filter(fits) {
            Some(json) => Ok(json),
            None => self.refuse(span, &format!("this is no `!!{kind}`")),
        }
    }

    /// The key that `event` is.
    fn key(&mut self, event: Event<'a>, span: Span) -> Result<String> {
        let tag = kept_tag(&event);
        let found = match &event {
            Event::Scalar { value, anchor_id, .. } => {
                let key = key(tag.as_deref(), value);
                if *anchor_id != 0 {
                    // Written only so that its anchor is known.
                    let (start, line) = (self.json.len(), self.line);
                    self.value(event, span, 0)?;
                    self.json.truncate(start);
                    self.line = line;
                }
                Some(key)
            }
            Event::Alias { anchor_id, .. } => self.anchored_keys.get(anchor_id).cloned(),
            _ => None,
        };
        found.map_or_else(|| self.refuse(span, "JSON has only text as keys"), Ok)
    }

    fn sequence(&mut self, depth: usize) -> Result<()> {
        self.json.push('[');
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => break,
                (event, span) => self.value(event, span, depth)?,
            }
            self.json.push(',');
        }
        self.close(']');
        Ok(())
    }

    fn mapping(&mut self, depth: usize) -> Result<()> {
        self.json.push('{');
        let (mut keys, mut merged) = (HashSet::default(), Vec::new());
        loop {
            let (event, span) = self.next()?;
            if let Event::MappingEnd { .. } = event {
                break;
            }
            let is_plain = matches!(event, Event::Scalar { style: ScalarStyle::Plain { .. }, .. });
            let key = self.key(event, span)?;
            let is_merge = is_plain && key == "<<";
            // An alias as a key adds its text again, as one in a value does.
            self.check_growth(key.len(), span)?;
            let (start, line) = (self.json.len(), self.line);
            self.json += &if is_merge { String::new() } else { quoted(&key) + ":" };
            let (event, span) = self.next()?;
            self.value(event, span, depth)?;
            if is_merge {
                self.line = line;
                merged.extend(
                    members(&self.json.split_off(start))
                        .map_or_else(|| self.refuse(span, "`<<` needs mappings"), Ok)?,
                );
            } else {
                self.json.push(',');
                keys.insert(key);
            }
        }
        // The mapping's own keys win, and then the earlier of those merged.
        merged
            .into_iter()
            .filter(|(key, _)| keys.insert(key.clone()))
            .for_each(|(key, json)| self.json += &format!("{}:{json},", quoted(&key)));
        self.close('}');
        Ok(())
    }

    fn close(&mut self, bracket: char) {
        self.json.truncate(self.json.trim_end_matches(',').len());
        self.json.push(bracket);
    }
}

/// The keys and values of an object, or of each object in an array.
fn members(json: &str) -> Option<Vec<(String, String)>> {
    let mut tape = crate::json::Tape::default();
    let text = tape.append(json.as_bytes());
    let root = tape.parse_whole(text)?;
    let objects: Vec<_> = if json.trim_start().starts_with('[') {
        tape.each_child(root).collect()
    } else {
        vec![root]
    };
    let text = |bytes: &[u8]| crate::value::as_text(bytes).replace('\n', "");
    let all = objects.iter().flat_map(|object| tape.each_child(*object)).map(|member| {
        (crate::value::as_text(tape.key(member)).to_owned(), text(tape.bytes(tape.raw(member))))
    });
    objects
        .iter()
        .all(|object| tape[*object].kind == crate::value::Kind::Object)
        .then(|| all.collect())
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

fn key(tag: Option<&str>, text: &str) -> String {
    tag.map_or(text.to_owned(), |tag| format!("{tag} {text}"))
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
        ] {
            assert_eq!(to_json(yaml, "").unwrap().trim(), json);
        }
        for yaml in ["!!int 1.5", "!!bool 1", "{a: &k [], *k : 1}"] {
            assert!(to_json(yaml, "").is_err(), "{yaml}");
        }
    }
}
