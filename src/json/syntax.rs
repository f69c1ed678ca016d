//! Syntax errors: a kind and a byte offset, put into words only when one is shown.

use crate::base::error::Error;
use crate::base::limits;
use crate::base::words::shortened;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Syntax {
    pub fault: Fault,
    pub at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Value,
    Key,
    Colon,
    CommaOrClose(u8),
    TrailingComma,
    Number,
    Escape,
    ControlInString,
    OpenString,
    TooDeep,
    NotUtf8,
    CutLine,
}

impl Fault {
    pub fn at<T>(self, at: usize) -> Result<T, Syntax> {
        Err(Syntax { fault: self, at })
    }

    /// `rest` is the text from the fault onwards.
    pub fn explain(self, rest: &[u8]) -> Error {
        let rest = String::from_utf8_lossy(&rest[..rest.len().min(24)]);
        let expected = match self {
            Fault::Value => "a value".to_owned(),
            Fault::Key => "a key in double quotes".to_owned(),
            Fault::Colon => "`:` after the key".to_owned(),
            Fault::CommaOrClose(close) => format!("`,` or `{}`", char::from(close)),
            Fault::TrailingComma => return Error::new("broken JSON: a trailing comma").with_help("remove it"),
            Fault::Number => return Error::new("broken JSON: a malformed number").with_help("JSON has no leading zeros and needs digits on both sides of a point; put a code in quotes"),
            Fault::Escape => return Error::new("broken JSON: an unknown escape in a string").with_help("a backslash is written `\\\\`"),
            Fault::ControlInString if rest.starts_with(['\n', '\r']) => return Error::new("broken JSON: a line ends inside a string").with_help("close the string, or write the line break as `\\n`"),
            Fault::ControlInString => return Error::new("broken JSON: a tab or control character in a string").with_help("write it as an escape, such as `\\t`"),
            Fault::OpenString => return Error::new("broken JSON: the input is cut off inside a string"),
            Fault::CutLine => return Error::new("broken JSON: this line is cut off before its value ends"),
            Fault::TooDeep => return Error::new(format!("the nesting is past the limit of {} levels", limits::NESTING)),
            Fault::NotUtf8 => return Error::new("the text is not UTF-8").with_help("name its encoding with `--encoding`, or with `reading: (encoding: \"windows-1252\")` in the project"),
        };
        let Some(found) = rest.chars().next() else {
            return Error::new(format!(
                "broken JSON: the input is cut off where {expected} should follow"
            ));
        };
        let is_python = ["True", "False", "None"].iter().any(|word| rest.starts_with(word));
        let (what, help) = match found {
            '<' => {
                return Error::new("this is HTML or XML, not JSON")
                    .with_help("the source may have sent an error page");
            }
            '/' if rest.starts_with("//") || rest.starts_with("/*") => {
                ("a comment".to_owned(), Some("JSON has no comments; remove it"))
            }
            '\'' => ("a single quote".to_owned(), Some("JSON needs double quotes")),
            '“' | '”' | '‘' | '’' | '„' => {
                ("a curly quote".to_owned(), Some("JSON needs straight double quotes"))
            }
            '\u{a0}' => ("a no-break space".to_owned(), Some("replace it with an ordinary space")),
            '\0' => (
                "a zero byte".to_owned(),
                Some(
                    "if the text is UTF-16 without a byte order mark, say so with `--encoding utf-16le`",
                ),
            ),
            _ if is_python => {
                ("a Python literal".to_owned(), Some("JSON spells them true, false and null"))
            }
            _ => (
                format!(
                    "`{}`",
                    shortened(rest.split([' ', '\r', '\n']).next().unwrap_or_default(), 12)
                ),
                None,
            ),
        };
        let error = Error::new(format!("broken JSON: expected {expected}, found {what}"));
        help.into_iter().fold(error, Error::with_help)
    }
}
