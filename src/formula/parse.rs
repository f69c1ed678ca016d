//! Reads a formula's operators, which bind as they do in PostgreSQL. `parse_operands` reads the rest.

use super::cursor::{Cursor, Parsed, too_deep};
use super::syntax::{Form, Syntax};
use super::token::Lexeme;
use crate::base::limits;

/// From the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Nothing,
    Or,
    And,
    Not,
    Is,
    Comparison,
    /// `IN`, `BETWEEN` and `LIKE`.
    Membership,
    /// `||` and `~`.
    Other,
    Sum,
    Product,
    Power,
    Zone,
    Sign,
    Cast,
}

pub fn parse(text: &str) -> Parsed {
    let mut cursor = Cursor::new(text)?;
    let syntax = cursor.expression()?;
    match cursor.peek(0).lexeme {
        Lexeme::End => Ok(syntax),
        Lexeme::Sign(")") => cursor.fail("this bracket was never opened"),
        Lexeme::Word(_) => {
            cursor.fail("expected an operator; put a name with spaces in \"quotes\"")
        }
        _ => cursor.fail("expected an operator"),
    }
}

impl Cursor {
    pub fn expression(&mut self) -> Parsed {
        self.tighter_than(Binding::Nothing)
    }

    /// An operand with all the operators that bind more tightly than `outer`.
    pub fn tighter_than(&mut self, outer: Binding) -> Parsed {
        self.nesting += 1;
        if self.nesting > limits::FORMULA_DEPTH {
            return Err(too_deep(self.peek(0).span.clone()));
        }
        let start = self.start();
        let mut left = self.prefixed()?;
        let mut last = Binding::Nothing;
        while let Some(binding) = self.next_binding().filter(|binding| *binding > outer) {
            if binding == Binding::Comparison && last == binding {
                return self.fail("join two comparisons with AND, or use BETWEEN");
            }
            left = self.operator(start, left, binding)?;
            last = binding;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn prefixed(&mut self) -> Parsed {
        let start = self.start();
        if self.eat("NOT") {
            let operand = self.tighter_than(Binding::Not)?;
            return self.call(start, "NOT", vec![operand]);
        }
        let Some(sign) = ["-", "+"].into_iter().find(|sign| self.eat(sign)) else {
            return self.operand();
        };
        let operand = self.tighter_than(Binding::Sign)?;
        match &operand.form {
            // The least integer has no positive twin.
            Form::Number(digits) if sign == "-" && !digits.starts_with('-') => {
                self.syntax(start, Form::Number(format!("-{digits}")), Vec::new())
            }
            _ => self.call(start, sign, vec![operand]),
        }
    }

    fn next_binding(&self) -> Option<Binding> {
        let is_membership = |word: &str| self.sees(word) || self.sees(&format!("NOT {word}"));
        Some(match self.peek(0).lexeme {
            Lexeme::Sign("=" | "<>" | "!=" | "<" | "<=" | ">" | ">=") => Binding::Comparison,
            Lexeme::Sign("||" | "~" | "~*" | "!~" | "!~*") => Binding::Other,
            Lexeme::Sign("+" | "-") => Binding::Sum,
            Lexeme::Sign("*" | "/" | "%") => Binding::Product,
            Lexeme::Sign("^") => Binding::Power,
            Lexeme::Sign("::") => Binding::Cast,
            _ if self.sees("OR") => Binding::Or,
            _ if self.sees("AND") => Binding::And,
            _ if self.sees("IS") => Binding::Is,
            _ if self.sees("AT TIME ZONE") => Binding::Zone,
            _ if ["IN", "BETWEEN", "LIKE", "ILIKE"].into_iter().any(is_membership) => {
                Binding::Membership
            }
            _ => return None,
        })
    }

    fn operator(&mut self, start: usize, left: Syntax, binding: Binding) -> Parsed {
        match binding {
            Binding::Or => self.chain(start, left, ("OR", Form::Or), binding),
            Binding::And => self.chain(start, left, ("AND", Form::And), binding),
            Binding::Is => self.is(start, left),
            Binding::Membership => {
                let is_negated = self.eat("NOT");
                let test = self.membership(start, left)?;
                self.negated_if(is_negated, start, test)
            }
            Binding::Zone => {
                self.expect("AT TIME ZONE")?;
                let zone = self.tighter_than(binding)?;
                self.call(start, "timezone", vec![zone, left])
            }
            Binding::Cast => {
                self.advance();
                let target = self.cast_target()?;
                self.syntax(start, Form::Cast { target, is_try: false }, vec![left])
            }
            _ => {
                let Lexeme::Sign(sign) = self.advance().lexeme else { unreachable!("it was seen") };
                let right = self.tighter_than(binding)?;
                self.call(start, if sign == "!=" { "<>" } else { sign }, vec![left, right])
            }
        }
    }

    /// All on one level, so that a long row of conditions is not deep.
    fn chain(&mut self, start: usize, first: Syntax, joint: (&str, Form), own: Binding) -> Parsed {
        let (word, form) = joint;
        let mut parts = vec![first];
        while self.eat(word) {
            parts.push(self.tighter_than(own)?);
        }
        self.syntax(start, form, parts)
    }

    fn negated_if(&self, is_negated: bool, start: usize, test: Syntax) -> Parsed {
        if is_negated { self.call(start, "NOT", vec![test]) } else { Ok(test) }
    }

    fn is(&mut self, start: usize, left: Syntax) -> Parsed {
        self.expect("IS")?;
        let is_negated = self.eat("NOT");
        let test = if self.eat("DISTINCT FROM") {
            let right = self.tighter_than(Binding::Is)?;
            self.call(start, "IS DISTINCT FROM", vec![left, right])?
        } else if self.eat("NULL") || self.eat("UNKNOWN") {
            self.call(start, "IS NULL", vec![left])?
        } else if self.eat("TRUE") {
            self.call(start, "IS TRUE", vec![left])?
        } else if self.eat("FALSE") {
            self.call(start, "IS FALSE", vec![left])?
        } else {
            return self.fail("expected NULL, TRUE, FALSE or DISTINCT FROM; write `=` to compare");
        };
        self.negated_if(is_negated, start, test)
    }

    fn membership(&mut self, start: usize, left: Syntax) -> Parsed {
        let mut parts = vec![left];
        if self.eat("IN") {
            self.expect("(")?;
            parts.extend(self.list()?);
            self.expect(")")?;
            return self.syntax(start, Form::In, parts);
        }
        if self.eat("BETWEEN") {
            parts.push(self.tighter_than(Binding::Membership)?);
            self.expect("AND")?;
            parts.push(self.tighter_than(Binding::Membership)?);
            return self.syntax(start, Form::Between, parts);
        }
        let name = if self.sees("LIKE") { "LIKE" } else { "ILIKE" };
        self.advance();
        parts.push(self.tighter_than(Binding::Membership)?);
        if self.eat("ESCAPE") {
            parts.push(self.tighter_than(Binding::Membership)?);
        }
        self.call(start, name, parts)
    }

    /// One expression or more, with commas between them.
    pub fn list(&mut self) -> Parsed<Vec<Syntax>> {
        let mut parts = vec![self.expression()?];
        while self.eat(",") {
            parts.push(self.expression()?);
        }
        Ok(parts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With brackets around each operator and its operands.
    fn grouped(text: &str, syntax: &Syntax) -> String {
        let parts: Vec<_> = syntax.parts.iter().map(|part| grouped(text, part)).collect();
        match &syntax.form {
            _ if parts.is_empty() => text[syntax.span.clone()].to_owned(),
            Form::Call(name) => format!("({} {})", name.text, parts.join(" ")),
            Form::Cast { target, .. } => format!("({} {})", target.sort, parts[0]),
            form => format!("({form:?} {})", parts.join(" ")),
        }
    }

    #[test]
    fn operators_bind_as_in_postgresql() {
        let cases = [
            ("a + b * c ^ d", "(+ a (* b (^ c d)))"),
            ("a - b - c", "(- (- a b) c)"),
            ("-a ^ 2", "(^ (- a) 2)"),
            ("a || b + 1 = c", "(= (|| a (+ b 1)) c)"),
            ("NOT a = b AND c OR d OR e", "(Or (And (NOT (= a b)) c) d e)"),
            ("a = b IS NOT NULL", "(NOT (IS NULL (= a b)))"),
            ("a NOT BETWEEN 1 AND 2 AND b", "(And (NOT (Between a 1 2)) b)"),
            ("a LIKE b || '%'", "(LIKE a (|| b '%'))"),
            ("a + b::text::date AT TIME ZONE z", "(+ a (timezone z (Date (Text b))))"),
            ("position(a IN b || c)", "(strpos (|| b c) a)"),
            ("trim(LEADING '0' FROM a)", "(ltrim a '0')"),
            ("date > date '2031-01-02'", "(> date (Date '2031-01-02'))"),
            ("t.end + interval '1' day", "(+ t.end (Interval '1'))"),
        ];
        for (text, expected) in cases {
            assert_eq!(grouped(text, &parse(text).unwrap()), expected);
        }
    }

    #[test]
    fn a_mistake_has_its_place_and_cause() {
        let cases = [
            ("", "", "expected a value"),
            ("a +", "", "expected a value"),
            ("unit price", "price", "a name with spaces"),
            ("a == 1", "==", "write `=`"),
            ("1 < a < 3", "<", "BETWEEN"),
            ("(a", "", "expected `)`"),
            ("a)", ")", "never opened"),
            ("a || 'b", "'b", "never closed"),
            ("2nd", "2nd", "starts with a digit"),
            ("from + 1", "from", "\"from\""),
            ("lines[1]", "[", "not paths"),
            ("a::dat", "dat", "did you mean `date`"),
            ("CASE WHEN a THEN 1", "", "expected `END`"),
        ];
        for (text, place, cause) in cases {
            let error = parse(text).unwrap_err();
            assert_eq!(&text[error.span.clone()], place, "{error:?}");
            assert!(error.cause.contains(cause), "{error:?}");
        }
    }

    #[test]
    fn too_deep_a_formula_is_refused_however_it_nests() {
        let many = 100_000;
        let cases = [
            "(".repeat(many),
            "NOT ".repeat(many),
            "- ".repeat(many),
            "abs(".repeat(many),
            "CASE ".repeat(many),
            "1 + ".repeat(many),
            format!("1{}", "::text".repeat(many)),
        ];
        for text in cases {
            assert!(parse(&text).unwrap_err().cause.contains("past the limit"), "{}", &text[..9]);
        }
        assert!(parse(&format!("{}b", "a OR ".repeat(many))).is_ok());
    }
}
