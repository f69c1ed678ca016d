//! Reads the text of a path.

use std::fmt;
use std::str::FromStr;

use super::{Base, End, Filter, Literal, Meta, Path, Step, View};
use crate::base::{limits, words};

/// The characters that end a key unless it is quoted.
pub(super) const SPECIAL: &str = "/[]{}|()\"";
/// Inside a filter these end a key too.
pub(super) const COMPARISON: &str = "=!<>";

/// How deep filters and choices may lie in one another. Parsing them recurses.
const MOST_BRACKETS: usize = 16;

/// Why a text is not a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathError {
    pub text: String,
    /// The byte at which it goes wrong.
    pub offset: usize,
    pub cause: String,
}

impl fmt::Display for PathError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let character = self.text[..self.offset].chars().count() + 1;
        let text = words::shortened(&self.text, 80);
        write!(f, "bad path `{text}` at character {character}: {}", self.cause)
    }
}

impl std::error::Error for PathError {}

impl FromStr for Path {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Path, PathError> {
        PathParser::new(text, false).path()
    }
}

pub(super) struct PathParser<'a> {
    text: &'a str,
    /// The first byte that is not yet read. Always at the start of a character.
    offset: usize,
    /// Whether `*` in a bare key matches anything, as it does in a pattern.
    globs: bool,
    /// Whether any of the open brackets is a filter's.
    in_filter: bool,
    /// How many filters and choices are open.
    depth: usize,
}

impl<'a> PathParser<'a> {
    pub fn new(text: &'a str, globs: bool) -> PathParser<'a> {
        PathParser { text: text.trim(), offset: 0, globs, in_filter: false, depth: 0 }
    }

    pub fn path(mut self) -> Result<Path, PathError> {
        if self.text == "/." {
            return Ok(Path { base: Base::Document, ..Path::default() });
        }
        let base = self.base()?;
        let mut path = Path { base, ..Path::default() };
        while !self.rest().is_empty() {
            if let Some(end) = self.end(&path)? {
                path.end = end;
                if !self.rest().is_empty() {
                    return self.fail("nothing can follow here");
                }
                break;
            }
            self.segment(&mut path.steps)?;
            if !self.rest().is_empty() && !self.eat("/") {
                return self.fail("expected `/`; put a key with special characters in \"quotes\"");
            }
        }
        debug_assert!(self.depth == 0 && !self.in_filter, "a bracket is still open");
        // A level may take two steps, as a string that is opened does.
        if path.steps.len() > 2 * limits::NESTING {
            return self.fail("the path is longer than the nesting limit allows");
        }
        Ok(path)
    }

    fn base(&mut self) -> Result<Base, PathError> {
        if self.eat("/") {
            return Ok(Base::Root);
        }
        if self.eat("#via(") {
            let list = self.position()?;
            self.expect(")")?;
            self.eat("/");
            return Ok(Base::Via(list));
        }
        if self.rest() != "#above/" && self.eat("#above/") {
            return Ok(Base::Above);
        }
        let mut levels = 0;
        while self.eat("../") || (self.rest() == ".." && self.eat("..")) {
            levels += 1;
        }
        Ok(if levels == 0 { Base::Item } else { Base::Up(levels) })
    }

    fn end(&mut self, path: &Path) -> Result<Option<End>, PathError> {
        if self.eat("count()") {
            return Ok(Some(End::Count));
        }
        if self.eat("join(") {
            return Ok(Some(End::Join(self.separator("join")?)));
        }
        if !self.rest().starts_with('#') {
            return Ok(None);
        }
        let name = self.rest();
        if name.starts_with("#above/") {
            return self.fail("`#above/` can only start a path, and only once");
        }
        match Meta::NAMES.iter().find(|(known, _)| *known == name) {
            Some(_) if !path.steps.is_empty() || path.base == Base::Root => {
                self.fail(&format!("`{name}` belongs to a row, so only `../` can stand before it"))
            }
            Some((_, meta)) => {
                self.offset = self.text.len();
                Ok(Some(End::Meta(*meta)))
            }
            None => self.fail(&match words::nearest(name, Meta::NAMES.map(|(name, _)| name)) {
                Some(near) => format!("unknown name; did you mean `{near}`?"),
                None => "put a key that starts with `#` in \"quotes\"".to_owned(),
            }),
        }
    }

    /// With the bracket after it.
    fn separator(&mut self, function: &str) -> Result<String, PathError> {
        let Some(separator) = self.text_literal()? else {
            return self.fail(&format!("expected the separator in quotes, as in {function}(', ')"));
        };
        self.expect(")")?;
        Ok(separator)
    }

    /// The steps of a filter or of one choice in brackets.
    fn inner_steps(&mut self) -> Result<Vec<Step>, PathError> {
        self.depth += 1;
        if self.depth > MOST_BRACKETS {
            return self.fail("brackets are nested too deeply");
        }
        let mut steps = Vec::new();
        self.segment(&mut steps)?;
        while self.eat("/") {
            self.segment(&mut steps)?;
        }
        self.depth -= 1;
        Ok(steps)
    }

    /// What stands between two slashes: a key or choice, then any list steps.
    fn segment(&mut self, steps: &mut Vec<Step>) -> Result<(), PathError> {
        if self.eat("json()") {
            steps.push(Step::Json);
        } else if self.eat("unwrap()") {
            steps.push(Step::Unwrap);
        } else if let Some(view) = View::ALL.into_iter().find(|view| self.eat(view.spelling())) {
            steps.push(Step::View(view));
        } else if self.eat("split(") {
            let separator = self.separator("split")?;
            if separator.is_empty() {
                return self.fail("the separator of split() cannot be empty");
            }
            steps.push(Step::Split(separator));
        } else if self.eat("(") {
            let mut choices = vec![self.inner_steps()?];
            while self.eat("|") {
                choices.push(self.inner_steps()?);
            }
            self.expect(")")?;
            steps.extend(either(choices));
        } else if !self.rest().starts_with(['[', '{']) {
            let mut choices = vec![Vec::from_iter(self.key()?)];
            // Inside brackets, a `|` ends the whole choice and not just this key.
            while self.depth == 0 && self.eat("|") {
                choices.push(Vec::from_iter(self.key()?));
            }
            steps.extend(either(choices));
        }
        loop {
            if self.eat("{") {
                self.expect("}")?;
                steps.push(Step::Members);
            } else if self.eat("[") {
                steps.push(self.selector()?);
                self.expect("]")?;
            } else {
                return Ok(());
            }
        }
    }

    /// `None` for `.`, which goes nowhere.
    fn key(&mut self) -> Result<Option<Step>, PathError> {
        if self.rest().starts_with('"') {
            return Ok(Some(Step::Key(self.json_string()?)));
        }
        let in_filter = self.in_filter;
        let ends = |c| SPECIAL.contains(c) || (in_filter && COMPARISON.contains(c));
        let written = self.up_to(ends);
        let key = written.trim();
        let step = match key {
            "" => return self.fail("expected a key"),
            ".." => return self.fail("`..` can only stand at the start"),
            "." => None,
            _ if self.rest()[written.len()..].starts_with('(') => {
                return self.fail(
                    "the functions are json(), split(', '), unwrap(), transpose(), cube(), count() \
                     and join(', '); put a key with brackets in \"quotes\"",
                );
            }
            _ if self.globs && key.contains('*') => Some(Step::Glob(key.to_owned())),
            _ => Some(Step::key(key)),
        };
        self.offset += written.len();
        Ok(step)
    }

    fn selector(&mut self) -> Result<Step, PathError> {
        let inside = self.up_to(|c| c == ']');
        if inside.is_empty() || inside == "*" {
            self.offset += inside.len();
            return Ok(Step::Each);
        }
        if inside.bytes().all(|byte| byte.is_ascii_digit()) {
            return self.position().map(Step::Position);
        }
        if inside.strip_prefix('-').is_some_and(|it| it.bytes().all(|byte| byte.is_ascii_digit())) {
            self.offset += 1;
            return self.position().map(Step::FromEnd);
        }
        if inside == "#index" {
            self.offset += inside.len();
            return Ok(Step::OwnPosition);
        }
        let outer = std::mem::replace(&mut self.in_filter, true);
        let steps = self.inner_steps()?;
        self.in_filter = outer;
        self.skip_spaces();
        let negated = self.eat("!=");
        if !negated && !self.eat("=") {
            return self.fail("expected `]`, a position, or a filter with `=` or `!=`");
        }
        self.skip_spaces();
        if negated && self.rest().starts_with('$') {
            return self.fail("only `=` compares with a field");
        }
        let literal = self.literal()?;
        self.skip_spaces();
        Ok(Step::Filter(Box::new(Filter { steps, negated, literal })))
    }

    fn literal(&mut self) -> Result<Literal, PathError> {
        if let Some(text) = self.text_literal()? {
            return Ok(Literal::Text(text));
        }
        if self.eat("$") {
            return self.field_name().map(Literal::Field);
        }
        let word = self.up_to(|c| c == ']' || c == ' ');
        let literal = match word {
            "null" => Literal::Null,
            "true" | "false" => Literal::Text(word.to_owned()),
            _ if word.parse::<serde_json::Number>().is_ok() => Literal::Number(word.to_owned()),
            _ => {
                return self
                    .fail("expected 'text' in quotes, a number, true, false, null or $field");
            }
        };
        self.offset += word.len();
        Ok(literal)
    }

    fn field_name(&mut self) -> Result<String, PathError> {
        if self.rest().starts_with('"') {
            return self.json_string();
        }
        let written = self.up_to(|c| c == ']');
        if written.trim().is_empty() {
            return self.fail("expected the name of a field");
        }
        self.offset += written.len();
        Ok(written.trim().to_owned())
    }

    /// `'it''s'` or `"it's"`.
    fn text_literal(&mut self) -> Result<Option<String>, PathError> {
        if self.rest().starts_with('"') {
            return self.json_string().map(Some);
        }
        // A doubled quote closes one piece and opens the next.
        let mut pieces = Vec::new();
        while let Some(inside) = self.rest().strip_prefix('\'') {
            let Some((piece, _)) = inside.split_once('\'') else {
                return self.fail("this quote is never closed");
            };
            pieces.push(piece);
            self.offset += piece.len() + 2;
        }
        if pieces.is_empty() { Ok(None) } else { Ok(Some(pieces.join("'"))) }
    }

    fn json_string(&mut self) -> Result<String, PathError> {
        let mut strings = serde_json::Deserializer::from_str(self.rest()).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else {
            return self.fail("this is not a complete JSON string");
        };
        self.offset += strings.byte_offset();
        Ok(text)
    }

    fn position(&mut self) -> Result<usize, PathError> {
        let digits = self.up_to(|c| !c.is_ascii_digit());
        match digits.parse::<u32>() {
            Ok(0) => self.fail("positions count from 1"),
            Ok(position) => {
                self.offset += digits.len();
                Ok(position as usize)
            }
            Err(_) => self.fail("expected a position"),
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// The rest of the text, up to the first character that `ends` it.
    fn up_to(&self, ends: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(ends).unwrap_or(rest.len())]
    }

    fn skip_spaces(&mut self) {
        while self.eat(" ") {}
    }

    fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        if found {
            self.offset += expected.len();
        }
        found
    }

    fn expect(&mut self, expected: &str) -> Result<(), PathError> {
        if self.eat(expected) { Ok(()) } else { self.fail(&format!("expected `{expected}`")) }
    }

    fn fail<T>(&self, cause: &str) -> Result<T, PathError> {
        Err(PathError { text: self.text.to_owned(), offset: self.offset, cause: cause.to_owned() })
    }
}

/// One choice alone is no choice, but its own steps.
fn either(mut choices: Vec<Vec<Step>>) -> Vec<Step> {
    if choices.len() == 1 { choices.remove(0) } else { vec![Step::Either(choices)] }
}

impl TryFrom<String> for Path {
    type Error = PathError;

    fn try_from(text: String) -> Result<Path, PathError> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_give_their_steps() {
        let key = Step::key;
        let filter = |negated, literal| {
            Step::Filter(Box::new(Filter { steps: vec![key("a")], negated, literal }))
        };
        let cases = [
            (" a / b c ", vec![key("a"), key("b c")]),
            ("./a/", vec![key("a")]),
            (r#""a/\u0062"/x=y/*"#, vec![key("a/b"), key("x=y"), key("*")]),
            ("[][*]{}[2]", vec![Step::Each, Step::Each, Step::Members, Step::Position(2)]),
            ("a/json()", vec![key("a"), Step::Json]),
            ("a|b/c", vec![Step::Either(vec![vec![key("a")], vec![key("b")]]), key("c")]),
            ("(a|b/c)", vec![Step::Either(vec![vec![key("a")], vec![key("b"), key("c")]])]),
            ("(a/b)", vec![key("a"), key("b")]),
            ("[a = 'it''s' ]", vec![filter(false, Literal::Text("it's".into()))]),
            ("[a=true]", vec![filter(false, Literal::Text("true".into()))]),
            ("[a!=1.50]", vec![filter(true, Literal::Number("1.50".into()))]),
            ("[a=null]", vec![filter(false, Literal::Null)]),
        ];
        for (text, steps) in cases {
            assert_eq!(text.parse(), Ok(Path::relative(steps)), "{text}");
        }
    }

    #[test]
    fn texts_give_their_base_and_end() {
        let cases = [
            ("/", Base::Root, End::Value),
            ("/.", Base::Document, End::Value),
            ("../..", Base::Up(2), End::Value),
            ("#via(2)/#key", Base::Via(2), End::Meta(Meta::Key)),
            ("a/count()", Base::Item, End::Count),
            ("../a/join('')", Base::Up(1), End::Join(String::new())),
        ];
        for (text, base, end) in cases {
            let path: Path = text.parse().unwrap();
            assert_eq!((path.base, path.end), (base, end), "{text}");
        }
    }

    #[test]
    fn a_mistake_has_its_place_and_cause() {
        let deep = "(".repeat(MOST_BRACKETS + 1);
        let cases = [
            ("a//b", 2, "expected a key"),
            ("a/../b", 2, "only stand at the start"),
            ("a[0]", 2, "count from 1"),
            ("a[b>1]", 3, "a filter with"),
            ("a[b=c]", 4, "in quotes"),
            ("a[b='c]", 4, "never closed"),
            ("a[]b", 3, "expected `/`"),
            ("\"a", 0, "complete JSON string"),
            ("sum()", 0, "the functions are"),
            ("count()/a", 7, "nothing can follow"),
            ("a/#id", 2, "belongs to a row"),
            ("#indx", 0, "did you mean `#index`"),
            (&deep, deep.len(), "nested too deeply"),
        ];
        for (text, offset, cause) in cases {
            let error = text.parse::<Path>().unwrap_err();
            assert_eq!(error.offset, offset, "{error}");
            assert!(error.cause.contains(cause), "{error}");
        }
    }
}
