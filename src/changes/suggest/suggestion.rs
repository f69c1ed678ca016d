//! One suggestion, and how it is carried out.

use serde::Serialize;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::words::{counted, shortened};
use crate::changes::hoist::Hoisting;
use crate::changes::reshape::Choice;
use crate::project::{Edit, Extras, Field, Project, Transaction, TransactionId};
use crate::source::Inputs;

/// In the order that they are best applied in, since the first ones change what the later concern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SuggestionKind {
    Header,
    Split,
    Pivot,
    Open,
    Parallel,
    Keyed,
    Fold,
    Timestamp,
    Nulls,
    Type,
    Empty,
    Prefix,
    Key,
}

impl SuggestionKind {
    pub const ALL: [SuggestionKind; 13] = {
        use SuggestionKind::{
            Empty, Fold, Header, Key, Keyed, Nulls, Open, Parallel, Pivot, Prefix, Split,
            Timestamp, Type,
        };
        [
            Header, Split, Pivot, Open, Parallel, Keyed, Fold, Timestamp, Nulls, Type, Empty,
            Prefix, Key,
        ]
    };

    pub fn name(self) -> &'static str {
        match self {
            SuggestionKind::Header => "header",
            SuggestionKind::Split => "split",
            SuggestionKind::Pivot => "pivot",
            SuggestionKind::Open => "open",
            SuggestionKind::Parallel => "parallel",
            SuggestionKind::Keyed => "keyed",
            SuggestionKind::Fold => "fold",
            SuggestionKind::Timestamp => "timestamp",
            SuggestionKind::Nulls => "nulls",
            SuggestionKind::Type => "type",
            SuggestionKind::Empty => "empty",
            SuggestionKind::Prefix => "prefix",
            SuggestionKind::Key => "key",
        }
    }

    /// Whether the sample is as likely to be right without it, so that it is applied only by name.
    pub fn is_a_guess(self) -> bool {
        matches!(self, SuggestionKind::Header | SuggestionKind::Parallel | SuggestionKind::Keyed)
    }

    /// Whether it changes which tables and fields there are.
    pub fn reshapes(self) -> bool {
        self <= SuggestionKind::Fold
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Suggestion {
    pub kind: SuggestionKind,
    #[serde(skip)]
    pub owner: TransactionId,
    /// The owner's name.
    pub table: String,
    /// What the sample shows, as a sentence.
    pub finding: String,
    /// What to do about it, as an order.
    pub offer: &'static str,
    /// What the tables gain and lose by that, as a sentence.
    pub effect: String,
    #[serde(skip)]
    pub(super) remedy: Remedy,
}

#[derive(Clone, Debug)]
pub(super) enum Remedy {
    Edits(Vec<Edit>),
    /// For the owner. It has to read the sample again.
    Choice(Choice),
    /// These transactions, each before its parent.
    Fold(Vec<TransactionId>),
}

impl Suggestion {
    pub(super) fn new(
        kind: SuggestionKind,
        owner: &Transaction,
        (finding, offer, effect): (String, &'static str, String),
        remedy: Remedy,
    ) -> Suggestion {
        Suggestion {
            kind,
            owner: owner.id,
            table: owner.name.clone(),
            finding,
            offer,
            effect,
            remedy,
        }
    }

    pub fn edits(
        &self,
        project: &Project,
        inputs: &Inputs,
        control: &Control,
    ) -> Result<Vec<Edit>> {
        let edits = match &self.remedy {
            Remedy::Edits(edits) => edits.clone(),
            Remedy::Choice(choice) => choice.edits(project, self.owner, inputs, control)?,
            Remedy::Fold(children) => fold(project, children, control)?,
        };
        project.edited(&edits).no_worse_than(project)?;
        Ok(edits)
    }
}

/// A second item on a later night does not fit, and a refresh then offers more columns.
fn fold(project: &Project, children: &[TransactionId], control: &Control) -> Result<Vec<Edit>> {
    let (mut project, mut all) = (project.clone(), Vec::new());
    for child in children {
        control.check()?;
        // Folding an inner list may have put something in the way of the outer.
        let hoisting = project.find(*child).map(|child| Hoisting::new(&project, child));
        if let Some(Ok(hoisting)) = hoisting {
            let edits = hoisting.as_only_item(&project, Extras::Fail)?;
            project.apply(&edits);
            all.extend(edits);
        }
    }
    Ok(all)
}

/// The names of a few fields of a table, or how many they are; and `is` or `are` to go with that.
pub(super) fn subject(table: &Transaction, fields: &[&Field]) -> (String, &'static str) {
    let names: Vec<_> = fields.iter().map(|field| shortened(&field.name, 40)).collect();
    match &names[..] {
        [only] => (format!("{only} of {}", table.name), "is"),
        [one, other] => (format!("{one} and {other} of {}", table.name), "are"),
        _ => (format!("{} of {}", counted(names.len(), "field"), table.name), "are"),
    }
}

/// The first few, with commas between.
pub(super) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MOST: usize = 5;
    let mut names: Vec<_> = names.into_iter().map(|name| shortened(name.as_ref(), 40)).collect();
    let more = names.len().saturating_sub(MOST);
    names.truncate(MOST);
    if more == 0 { names.join(", ") } else { format!("{} and {more} more", names.join(", ")) }
}
