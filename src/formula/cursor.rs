//! Steps through the tokens of a formula, for the parser.

use std::ops::Range;

use super::error::FormulaError;
use super::syntax::{Form, Name, Syntax};
use super::token::{Lexeme, Token, is_in_word, tokens};
use crate::base::limits;

/// These words are a name only in quotes, or after a transaction's name.
pub const KEYWORDS: [&str; 22] = [
    "AND",
    "AS",
    "BETWEEN",
    "CASE",
    "CAST",
    "CURRENT_DATE",
    "CURRENT_TIMESTAMP",
    "DISTINCT",
    "ELSE",
    "END",
    "FALSE",
    "FROM",
    "ILIKE",
    "IN",
    "IS",
    "LIKE",
    "NOT",
    "NULL",
    "OR",
    "THEN",
    "TRUE",
    "WHEN",
];

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// `name` as a formula must spell it.
pub fn spelled(name: &str) -> String {
    let is_word = name.chars().all(is_in_word) && name.starts_with(|it: char| !it.is_ascii_digit());
    if is_word && !is_keyword(name) {
        name.to_owned()
    } else {
        format!("\"{}\"", name.replace('"', "\"\""))
    }
}

pub type Parsed<T = Syntax> = Result<T, FormulaError>;

pub struct Cursor {
    tokens: Vec<Token>,
    /// Never past the last, which is `End`.
    next: usize,
    /// How many expressions are being read, one inside another.
    pub nesting: usize,
}

impl Cursor {
    pub fn new(text: &str) -> Parsed<Cursor> {
        Ok(Cursor { tokens: tokens(text)?, next: 0, nesting: 0 })
    }

    pub fn peek(&self, ahead: usize) -> &Token {
        &self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token {
        let token = self.peek(0).clone();
        self.next = (self.next + 1).min(self.tokens.len() - 1);
        token
    }

    pub fn start(&self) -> usize {
        self.peek(0).span.start
    }

    /// From `start` to the end of what has been read.
    pub fn span_from(&self, start: usize) -> Range<usize> {
        start..self.tokens[self.next - 1].span.end
    }

    /// Whether these keywords and signs, with a space between each two, come next.
    pub fn sees(&self, expected: &str) -> bool {
        expected.split(' ').enumerate().all(|(ahead, wanted)| match &self.peek(ahead).lexeme {
            Lexeme::Word(word) => word.eq_ignore_ascii_case(wanted),
            Lexeme::Sign(sign) => *sign == wanted,
            _ => false,
        })
    }

    pub fn eat(&mut self, expected: &str) -> bool {
        let is_there = self.sees(expected);
        if is_there {
            self.next += expected.split(' ').count();
        }
        is_there
    }

    pub fn expect(&mut self, expected: &str) -> Parsed<()> {
        if self.eat(expected) { Ok(()) } else { self.fail(format!("expected `{expected}`")) }
    }

    pub fn fail<T>(&self, cause: impl Into<String>) -> Parsed<T> {
        Err(FormulaError::new(self.peek(0).span.clone(), cause))
    }

    /// What has been read from `start` on. Every walk over it recurses, so its depth is limited.
    pub fn syntax(&self, start: usize, form: Form, parts: Vec<Syntax>) -> Parsed {
        let depth = 1 + parts.iter().map(|part| part.depth).max().unwrap_or(0);
        if depth > limits::FORMULA_DEPTH {
            return Err(too_deep(self.span_from(start)));
        }
        Ok(Syntax { form, parts, span: self.span_from(start), depth })
    }

    /// A function that has an operator or special words for its spelling.
    pub fn call(&self, start: usize, name: &str, parts: Vec<Syntax>) -> Parsed {
        let name = Name { text: name.to_owned(), span: self.span_from(start) };
        self.syntax(start, Form::Call(name), parts)
    }
}

pub fn too_deep(span: Range<usize>) -> FormulaError {
    let limit = limits::FORMULA_DEPTH;
    let cause =
        format!("it is nested past the limit of {limit} levels; move a part to a hidden field");
    FormulaError::new(span, cause)
}
