//! Reads what a formula's operators join: constants, names, calls, `CASE` and `CAST`.

use super::aggregate::Summary;
use super::cursor::{Cursor, Parsed, is_keyword};
use super::parse::Binding;
use super::syntax::{Form, Name, Reference, Syntax};
use super::token::{Lexeme, Token};
use super::types::{CastTarget, Sort};
use crate::base::words::nearest;

const INTERVAL_UNITS: [&str; 6] = ["year", "month", "day", "hour", "minute", "second"];

impl Cursor {
    pub fn operand(&mut self) -> Parsed {
        let start = self.start();
        let form = match self.peek(0).lexeme.clone() {
            Lexeme::Number(digits) => Form::Number(digits),
            Lexeme::Text(text) => Form::Text(text),
            Lexeme::Quoted(_) => return self.reference(),
            Lexeme::Word(word) => return self.starting_with_word(&word),
            Lexeme::Sign("(") => {
                self.advance();
                let inner = self.expression()?;
                self.expect(")")?;
                return Ok(Syntax { span: self.span_from(start), ..inner });
            }
            Lexeme::Sign("*") => return self.fail("name what to count, as in count(lines.*)"),
            Lexeme::Sign(_) | Lexeme::End => return self.fail("expected a value"),
        };
        self.advance();
        self.syntax(start, form, Vec::new())
    }

    fn starting_with_word(&mut self, word: &str) -> Parsed {
        let start = self.start();
        let constants =
            [("NULL", Form::Null), ("TRUE", Form::Boolean(true)), ("FALSE", Form::Boolean(false))];
        for (keyword, form) in constants {
            if self.eat(keyword) {
                return self.syntax(start, form, Vec::new());
            }
        }
        if self.eat("CURRENT_TIMESTAMP") {
            return self.call(start, "now", Vec::new());
        }
        if self.eat("CURRENT_DATE") {
            let now = self.call(start, "now", Vec::new())?;
            return self.cast_of(start, now, Sort::Date.into(), false);
        }
        if self.eat("CASE") {
            return self.case(start);
        }
        let is_try = self.eat("TRY_CAST (");
        if is_try || self.eat("CAST (") {
            let value = self.expression()?;
            self.expect("AS")?;
            let target = self.cast_target()?;
            self.expect(")")?;
            return self.cast_of(start, value, target, is_try);
        }
        if is_keyword(word) {
            return self.fail(format!("expected a value; a field of this name is \"{word}\""));
        }
        match (&self.peek(1).lexeme, Sort::named(word)) {
            (Lexeme::Sign("("), _) => self.function(),
            (Lexeme::Text(_), Some(sort)) => self.typed_constant(sort),
            _ => self.reference(),
        }
    }

    fn cast_of(&self, start: usize, value: Syntax, target: CastTarget, is_try: bool) -> Parsed {
        self.syntax(start, Form::Cast { target, is_try }, vec![value])
    }

    /// `date '2031-01-02'`, `interval '3' day`.
    fn typed_constant(&mut self, sort: Sort) -> Parsed {
        let start = self.advance().span.start;
        let mut constant = self.operand()?;
        if let (Sort::Interval, Form::Text(text)) = (sort, &mut constant.form)
            && let Some(unit) = INTERVAL_UNITS.into_iter().find(|unit| self.eat(unit))
        {
            *text = format!("{text} {unit}");
        }
        self.cast_of(start, constant, sort.into(), false)
    }

    fn name(&mut self) -> Parsed<Name> {
        let Token { lexeme: Lexeme::Word(text) | Lexeme::Quoted(text), span } =
            self.peek(0).clone()
        else {
            return self.fail("expected a name");
        };
        self.advance();
        Ok(Name { text, span })
    }

    fn reference(&mut self) -> Parsed {
        let start = self.start();
        let first = Some(self.name()?);
        let reference = if self.eat(". *") {
            Reference { transaction: first, field: None }
        } else if self.eat(".") {
            Reference { transaction: first, field: Some(self.name()?) }
        } else {
            Reference { transaction: None, field: first }
        };
        self.syntax(start, Form::Reference(reference), Vec::new())
    }

    fn case(&mut self, start: usize) -> Parsed {
        let mut parts = Vec::new();
        let has_subject = !self.sees("WHEN");
        if has_subject {
            parts.push(self.expression()?);
        }
        self.expect("WHEN")?;
        loop {
            parts.push(self.expression()?);
            self.expect("THEN")?;
            parts.push(self.expression()?);
            if !self.eat("WHEN") {
                break;
            }
        }
        if self.eat("ELSE") {
            parts.push(self.expression()?);
        } else {
            parts.push(self.syntax(start, Form::Null, Vec::new())?);
        }
        self.expect("END")?;
        self.syntax(start, Form::Case { has_subject }, parts)
    }

    pub fn cast_target(&mut self) -> Parsed<CastTarget> {
        let Lexeme::Word(word) = &self.peek(0).lexeme else { return self.fail("expected a type") };
        let Some(sort) = Sort::named(word) else {
            return self.fail(match nearest(word, Sort::NAMES.map(|(name, _)| name)) {
                Some(near) => format!("unknown type; did you mean `{near}`?"),
                None => "unknown type; try text, integer, numeric, date or timestamptz".to_owned(),
            });
        };
        self.advance();
        let mut target = CastTarget::from(sort);
        match sort {
            Sort::Float => _ = self.eat("PRECISION"),
            Sort::DateTime if self.eat("WITH TIME ZONE") => target.sort = Sort::Timestamp,
            Sort::DateTime => _ = self.eat("WITHOUT TIME ZONE"),
            Sort::Text if self.eat("(") => {
                target.length = Some(self.size(1, u32::MAX)?);
                self.expect(")")?;
            }
            Sort::Decimal if self.eat("(") => {
                let precision = self.size(1, 38)?;
                let scale = if self.eat(",") { self.size(0, precision)? } else { 0 };
                target.digits = Some((precision as u8, scale as u8));
                self.expect(")")?;
            }
            _ => {}
        }
        Ok(target)
    }

    fn size(&mut self, least: u32, most: u32) -> Parsed<u32> {
        if let Lexeme::Number(digits) = &self.peek(0).lexeme
            && let Some(size) = digits.parse().ok().filter(|size| (least..=most).contains(size))
        {
            self.advance();
            return Ok(size);
        }
        self.fail(format!("expected a whole number from {least} to {most}"))
    }

    fn function(&mut self) -> Parsed {
        let mut name = self.name()?;
        name.text = name.text.to_lowercase();
        self.expect("(")?;
        if Summary::named(&name.text).is_some() {
            return self.aggregate(name);
        }
        let parts = match &name.text[..] {
            _ if self.sees(")") => Vec::new(),
            "extract" => self.extract_arguments(&mut name)?,
            "position" => {
                let sought = self.tighter_than(Binding::Membership)?;
                self.expect("IN")?;
                "strpos".clone_into(&mut name.text);
                vec![self.expression()?, sought]
            }
            "substring" => self.substring_arguments()?,
            "overlay" => self.arguments_after(&["PLACING", "FROM", "FOR"])?,
            "trim" => self.trim_arguments(&mut name)?,
            _ => self.list()?,
        };
        self.close_call()?;
        self.syntax(name.span.start, Form::Call(name), parts)
    }

    fn close_call(&mut self) -> Parsed<()> {
        if self.sees(";") {
            return self.fail("put `,` between arguments");
        }
        if self.sees("ORDER BY") {
            return self.fail("items are always taken in the source's order");
        }
        self.expect(")")
    }

    fn aggregate(&mut self, function: Name) -> Parsed {
        let is_distinct = self.eat("DISTINCT");
        let mut parts = self.list()?;
        self.close_call()?;
        let has_filter = self.eat("FILTER ( WHERE");
        if has_filter {
            parts.push(self.expression()?);
            self.expect(")")?;
        }
        let start = function.span.start;
        self.syntax(start, Form::Aggregate { function, is_distinct, has_filter }, parts)
    }

    fn extract_arguments(&mut self, name: &mut Name) -> Parsed<Vec<Syntax>> {
        let (Lexeme::Word(part) | Lexeme::Text(part)) = self.peek(0).lexeme.clone() else {
            return self.fail("expected a part, as in extract(year FROM day)");
        };
        let start = self.advance().span.start;
        let part = self.syntax(start, Form::Text(part), Vec::new())?;
        self.expect("FROM")?;
        "date_part".clone_into(&mut name.text);
        Ok(vec![part, self.expression()?])
    }

    /// Arguments that have either commas between them, or these words.
    fn arguments_after(&mut self, words: &[&str]) -> Parsed<Vec<Syntax>> {
        let mut parts = self.list()?;
        for word in words {
            if !self.eat(word) {
                break;
            }
            parts.push(self.expression()?);
        }
        Ok(parts)
    }

    fn substring_arguments(&mut self) -> Parsed<Vec<Syntax>> {
        let mut parts = self.arguments_after(&["FROM", "FOR"])?;
        let start = self.start();
        if parts.len() == 1 && self.eat("FOR") {
            parts.push(self.syntax(start, Form::Number("1".to_owned()), Vec::new())?);
            parts.push(self.expression()?);
        }
        Ok(parts)
    }

    fn trim_arguments(&mut self, name: &mut Name) -> Parsed<Vec<Syntax>> {
        let sides = [("LEADING", "ltrim"), ("TRAILING", "rtrim"), ("BOTH", "trim")];
        // Before a comma or the bracket, such a word is a field.
        if !matches!(self.peek(1).lexeme, Lexeme::Sign("," | ")"))
            && let Some((_, function)) = sides.into_iter().find(|(side, _)| self.eat(side))
        {
            function.clone_into(&mut name.text);
        }
        if self.eat("FROM") {
            return self.list();
        }
        let mut parts = self.list()?;
        if self.eat("FROM") {
            parts.insert(0, self.expression()?);
        }
        Ok(parts)
    }
}
