//! Cuts the text of a formula into its words and signs.

use std::ops::Range;

use super::error::FormulaError;

/// The longer before any that they start with.
const SIGNS: [&str; 24] = [
    "!~*", "<>", "!=", "<=", ">=", "||", "::", "~*", "!~", "+", "-", "*", "/", "%", "^", "=", "<",
    ">", "~", "(", ")", ",", ".", ";",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lexeme {
    /// A name or a keyword, as it is written.
    Word(String),
    /// A name in double quotes, without them.
    Quoted(String),
    Text(String),
    Number(String),
    Sign(&'static str),
    End,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub lexeme: Lexeme,
    pub span: Range<usize>,
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The last is always `End`.
pub fn tokens(text: &str) -> Result<Vec<Token>, FormulaError> {
    let mut tokens = Vec::new();
    let mut start = 0;
    loop {
        start += space_and_comments(&text[start..]);
        let (lexeme, length) = next(&text[start..])
            .map_err(|(length, cause)| FormulaError::new(start..start + length, cause))?;
        let is_last = lexeme == Lexeme::End;
        tokens.push(Token { lexeme, span: start..start + length });
        if is_last {
            return Ok(tokens);
        }
        start += length;
    }
}

fn space_and_comments(text: &str) -> usize {
    let mut rest = text.trim_start();
    loop {
        if rest.starts_with("--") {
            rest = rest.split_once('\n').map_or("", |(_, after)| after).trim_start();
        } else if let Some((_, after)) = rest.strip_prefix("/*").and_then(|it| it.split_once("*/"))
        {
            rest = after.trim_start();
        } else {
            return text.len() - rest.len();
        }
    }
}

/// What `text` starts with, or what is wrong there, each with its length.
fn next(text: &str) -> Result<(Lexeme, usize), (usize, String)> {
    let Some(first) = text.chars().next() else { return Ok((Lexeme::End, 0)) };
    if first == '\'' || first == '"' {
        let Some((inside, length)) = unquoted(text, first) else {
            return Err((text.len(), "this quote is never closed".to_owned()));
        };
        let lexeme = if first == '"' { Lexeme::Quoted(inside) } else { Lexeme::Text(inside) };
        return Ok((lexeme, length));
    }
    let word = |text: &str| text.find(|it| !is_in_word(it)).unwrap_or(text.len());
    if let [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] = text.as_bytes() {
        let length = number_length(text.as_bytes());
        return match word(&text[length..]) {
            0 => Ok((Lexeme::Number(text[..length].to_owned()), length)),
            more => {
                Err((length + more, "put a name that starts with a digit in \"quotes\"".to_owned()))
            }
        };
    }
    if is_in_word(first) {
        return Ok((Lexeme::Word(text[..word(text)].to_owned()), word(text)));
    }
    if text.starts_with("==") {
        return Err((2, "write `=` to compare".to_owned()));
    }
    if let Some(sign) = SIGNS.into_iter().find(|sign| text.starts_with(sign)) {
        return Ok((Lexeme::Sign(sign), sign.len()));
    }
    let cause = match first {
        '‘' | '’' | '“' | '”' | '„' | '`' => "use plain quotes: 'text' or \"a name\"",
        '&' => "write AND, or `||` to join texts",
        '|' => "write OR, or `||` to join texts",
        '!' => "write NOT",
        '[' | '#' | '$' => "a formula names fields, not paths; add a field, which may be hidden",
        _ => "this sign has no meaning here; put a name that has it in \"quotes\"",
    };
    Err((first.len_utf8(), cause.to_owned()))
}

/// What stands between the quotes that `text` starts with, in which two stand for one.
fn unquoted(text: &str, quote: char) -> Option<(String, usize)> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some(inside) = rest.strip_prefix(quote) {
        let (piece, after) = inside.split_once(quote)?;
        pieces.push(piece);
        rest = after;
    }
    Some((pieces.join(&quote.to_string()), text.len() - rest.len()))
}

fn number_length(text: &[u8]) -> usize {
    let after_digits =
        |start: usize| start + text[start..].iter().take_while(|it| it.is_ascii_digit()).count();
    let mut end = after_digits(0);
    if text.get(end) == Some(&b'.') {
        end = after_digits(end + 1);
    }
    match text[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => after_digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => after_digits(end + 2),
        _ => end,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_cut_where_its_words_and_signs_end() {
        let cases = [
            ("a.b<=-1.5e+3", "a . b <= - 1.5e+3"),
            ("'it''s'||\"a\"\"b\"", "'it''s' || \"a\"\"b\""),
            ("größe!~*.5::text", "größe !~* .5 :: text"),
            ("1 -- one\n+ /* two */ 2", "1 + 2"),
        ];
        for (text, expected) in cases {
            let found: Vec<_> =
                tokens(text).unwrap().into_iter().map(|it| &text[it.span]).collect();
            assert_eq!(found.join(" ").trim_end(), expected);
        }
    }
}
