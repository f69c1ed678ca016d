//! Where formulas and paths name fields and transactions, so that the names can follow an edit.

use std::ops::Range;

use foldhash::HashMap;

use super::directory::Directory;
use super::{Edit, FieldEdit, FieldId, Project, TransactionEdit, TransactionId, TransactionIndex};
use crate::formula::{self, spelled};
use crate::path::Path;

/// What has a formula: a field, or a transaction for its `where`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Field(FieldId),
    Transaction(TransactionId),
}

/// A formula, or the `$name` of a path, with all that it names.
pub struct Mentioning {
    pub holder: Subject,
    pub owner: TransactionId,
    pub text: String,
    /// For a `$name`, the path that has it. The text is then that name alone.
    path: Option<Path>,
    /// In the order of the text. Names that stand for nothing are left out.
    pub mentions: Vec<Mention>,
}

#[derive(Clone)]
pub struct Mention {
    /// Without any `.*`.
    pub span: Range<usize>,
    pub transaction: TransactionId,
    /// Whether the transaction's name is written.
    pub is_qualified: bool,
    /// `None` for `*`.
    pub field: Option<FieldId>,
}

impl Mentioning {
    /// Its text with what `replacement` gives in the place of a mention.
    pub fn rewritten(&self, mut replacement: impl FnMut(&Mention) -> Option<String>) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for mention in &self.mentions {
            if let Some(new) = replacement(mention) {
                text += &self.text[done..mention.span.start];
                text += &new;
                done = mention.span.end;
            }
        }
        text + &self.text[done..]
    }

    pub fn is_path(&self) -> bool {
        self.path.is_some()
    }

    /// The path of a field that has `text` in the place of its own.
    pub fn path_with(&self, text: String) -> Path {
        match &self.path {
            Some(path) => path.with_key_field(text),
            None => Path::formula(text),
        }
    }

    pub fn edit(&self, text: String) -> Edit {
        match self.holder {
            Subject::Field(id) => Edit::Field(id, FieldEdit::Path(self.path_with(text))),
            Subject::Transaction(id) => Edit::Transaction(id, TransactionEdit::Filter(Some(text))),
        }
    }
}

impl Project {
    pub(crate) fn computes(&self) -> bool {
        self.all_transactions().any(|transaction| transaction.computes())
    }

    pub(crate) fn mentionings(&self) -> Vec<Mentioning> {
        if !self.computes() {
            return Vec::new();
        }
        let placed = self.placed();
        let directory = Directory::new(&placed);
        let mut all = Vec::new();
        for (index, transaction) in self.indexed_transactions() {
            let owner = transaction.id;
            let of_formula = |holder, text: &str| {
                let mentions = mentions_in(text, &directory, index);
                Mentioning { holder, owner, text: text.to_owned(), path: None, mentions }
            };
            all.extend(
                transaction.filter.iter().map(|it| of_formula(Subject::Transaction(owner), it)),
            );
            for field in &transaction.fields {
                let holder = Subject::Field(field.id);
                if let Some(text) = field.formula() {
                    all.push(of_formula(holder, text));
                } else if let Some(name) = field.path.key_field()
                    && let Some(key) = directory.field(index, name)
                {
                    let key = Some(transaction.fields[key.field].id);
                    let mention = Mention {
                        span: 0..name.len(),
                        transaction: owner,
                        is_qualified: false,
                        field: key,
                    };
                    let (text, path) = (name.to_owned(), Some(field.path.clone()));
                    all.push(Mentioning { holder, owner, text, path, mentions: vec![mention] });
                }
            }
        }
        all
    }

    /// Names something that `edited` has lost, although a formula that it still has reads it.
    pub(super) fn lost_but_read(&self, edited: &Project) -> Option<String> {
        let (names, remaining) = (self.names(), edited.names());
        let mentionings = self.mentionings();
        for mentioning in mentionings.iter().filter(|it| remaining.contains_key(&it.holder)) {
            for mention in &mentioning.mentions {
                let mut read = std::iter::once(Subject::Transaction(mention.transaction))
                    .chain(mention.field.map(Subject::Field));
                if let Some(lost) = read.find(|subject| !remaining.contains_key(subject)) {
                    let part = match mentioning.holder {
                        Subject::Field(_) => "field",
                        Subject::Transaction(_) => "filter of",
                    };
                    let (reader, lost) = (&names[&mentioning.holder], &names[&lost]);
                    return Some(format!(
                        "this would break the {part} `{reader}`, which reads `{lost}`; hide that instead"
                    ));
                }
            }
        }
        None
    }

    fn names(&self) -> HashMap<Subject, String> {
        let mut names = HashMap::default();
        for transaction in self.all_transactions() {
            names.insert(Subject::Transaction(transaction.id), transaction.name.clone());
            names.extend(
                transaction.fields.iter().map(|it| (Subject::Field(it.id), it.name.clone())),
            );
        }
        names
    }
}

fn mentions_in(text: &str, directory: &Directory, own: TransactionIndex) -> Vec<Mention> {
    let Ok(syntax) = formula::parse(text) else { return Vec::new() };
    let mut mentions = Vec::new();
    for reference in syntax.references() {
        let Ok((transaction, field)) = directory.find(own, reference) else { continue };
        let transaction = directory.placed[transaction].transaction;
        mentions.push(Mention {
            span: reference.span(),
            transaction: transaction.id,
            is_qualified: reference.transaction.is_some(),
            field: field.map(|field| transaction.fields[field].id),
        });
    }
    mentions
}

/// What the formulas of a project named before some edits.
pub struct Named {
    mentionings: Vec<Mentioning>,
    names: HashMap<Subject, String>,
}

impl Named {
    /// `None` if the project has no formula.
    pub fn in_project(project: &Project) -> Option<Named> {
        let mentionings = project.mentionings();
        if mentionings.is_empty() {
            None
        } else {
            Some(Named { mentionings, names: project.names() })
        }
    }

    /// The edits that give them the names of `edited`. A formula that was itself edited is left alone.
    pub fn renames(&self, edited: &Project) -> Vec<Edit> {
        let names = edited.names();
        let texts: HashMap<_, _> =
            edited.mentionings().into_iter().map(|it| (it.holder, it.text)).collect();
        let paths: HashMap<_, _> = edited
            .all_transactions()
            .flat_map(|transaction| &transaction.fields)
            .map(|field| (Subject::Field(field.id), &field.path))
            .collect();
        let mut edits = Vec::new();
        for old in &self.mentionings {
            let is_as_it_was = match &old.path {
                Some(path) => paths.get(&old.holder) == Some(&path),
                None => texts.get(&old.holder) == Some(&old.text),
            };
            let text = old.rewritten(|mention| self.respelled(mention, &names, old.is_path()));
            if is_as_it_was && text != old.text {
                edits.push(old.edit(text));
            }
        }
        edits
    }

    /// `None` if its names are the same, or what it names is gone.
    fn respelled(
        &self,
        mention: &Mention,
        names: &HashMap<Subject, String>,
        is_bare: bool,
    ) -> Option<String> {
        let transaction = mention.is_qualified.then_some(Subject::Transaction(mention.transaction));
        let (mut parts, mut has_changed) = (Vec::new(), false);
        for subject in transaction.into_iter().chain(mention.field.map(Subject::Field)) {
            let name = names.get(&subject)?;
            has_changed |= *name != self.names[&subject];
            parts.push(if is_bare { name.clone() } else { spelled(name) });
        }
        has_changed.then_some(parts.join("."))
    }
}
