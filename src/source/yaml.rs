//! YAML as JSON, made from the parser's events so that numbers keep their spelling. Each value
//! stays on its line, so that later messages point at the right one.

use foldhash::{HashMap, HashSet};
use granit_parser::{Event, Parser, ScalarStyle, Span};

use crate::error::{Error, Location, Position, Result};
use crate::limits;
use crate::words::quoted;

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
    };
    loop {
        match writer.next()? {
            (Event::StreamEnd { .. }, _) => return Ok(writer.json),
            (
                Event::StreamStart { .. } | Event::DocumentStart { .. } | Event::DocumentEnd { .. },
                _,
            ) => writer.json.push(' '),
            // What a closing `---` leaves is no document.
            (Event::Scalar { value, style: ScalarStyle::Plain { implicit, .. }, .. }, _)
                if implicit || value.is_empty() => {}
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
    anchors: HashMap<usize, String>,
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
        let anchor = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                let is_text = tag.map_or(!is_plain, |tag| {
                    !matches!(tag.core_suffix(), Some("int" | "float" | "bool" | "null"))
                });
                self.json += &if is_text { quoted(&value) } else { plain(&value) };
                anchor_id
            }
            Event::Alias { anchor_id, .. } => {
                let Some(json) = self.anchors.get(&anchor_id) else {
                    return self.refuse(span, "an alias cannot stand inside its own anchor");
                };
                if self.json.len() + json.len()
                    > (MOST_GROWTH * self.text.len() + (1 << 20)).min(limits::RECORD_BYTES)
                {
                    return self
                        .refuse(span, "its aliases are past the limit of 100 times its size");
                }
                self.json += json;
                0
            }
            Event::SequenceStart { anchor_id, .. } => {
                self.sequence(depth + 1).map(|()| anchor_id)?
            }
            Event::MappingStart { anchor_id, .. } => self.mapping(depth + 1).map(|()| anchor_id)?,
            _ => return self.refuse(span, "expected a value"),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, self.json[start..].replace('\n', ""));
        }
        Ok(())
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
            let (key, is_merge) = match self.next()? {
                (Event::MappingEnd { .. }, _) => break,
                (Event::Scalar { value, style, .. }, _) => {
                    (value.to_string(), value == "<<" && matches!(style, ScalarStyle::Plain { .. }))
                }
                (_, span) => return self.refuse(span, "JSON has only text as keys"),
            };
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

/// YAML 1.2's core schema, except that a number which JSON cannot spell, such as `007` or `0x1F`,
/// stays text so that nothing of it is lost.
fn plain(text: &str) -> String {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => "null".to_owned(),
        "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => text.to_lowercase(),
        ".nan" | ".NaN" | ".NAN" => "NaN".to_owned(),
        ".inf" | ".Inf" | ".INF" | "+.inf" => "Infinity".to_owned(),
        "-.inf" | "-.Inf" | "-.INF" => "-Infinity".to_owned(),
        _ if text.parse::<serde_json::Number>().is_ok() => text.to_owned(),
        _ => quoted(text),
    }
}
