//! Decides which lists become top-level transactions, and what is left for `document`.

use super::candidate::Candidate;
use super::links::link_top_level;
use super::lists::outermost_lists;
use super::proposer::{Proposal, Proposer};
use super::shapes::{
    self, DocumentShape, ListHolder, ListSite, RootSite, envelope, main_list, page,
};
use crate::path::{Base, Path, Step};
use crate::profile::{Profile, Summary};
use crate::project::Transaction;
use crate::project::names::Taken;

impl Proposer<'_> {
    pub(super) fn whole_document(&self, profile: &Profile) -> Vec<Transaction> {
        let root = &profile.root;
        let mut lists = outermost_lists(&self.preferences, root, &[]);
        let main = match main_list::choose(&lists) {
            Some(index) => Some(lists.remove(index)),
            None => page::awaited_list(root, &self.preferences),
        };
        match (shapes::of_documents(&RootSite { profile, main: main.as_ref() }), main) {
            (Some(DocumentShape::Rows), _) => vec![self.documents_as_rows(profile)],
            (None, Some(main)) if !self.needs_whole_document(profile, &main, &lists) => {
                lists.insert(0, main);
                self.lists_and_loose_values(root, &lists)
            }
            (Some(DocumentShape::Records) | None, _) => vec![self.each_document(root)],
        }
    }

    /// A flat table can start at a list only if that is the one list of the one document. Then the
    /// loose values can be repeated on its rows without holding the document.
    fn needs_whole_document(
        &self,
        profile: &Profile,
        main: &Candidate,
        others: &[Candidate],
    ) -> bool {
        if !self.preferences.is_flat() {
            return false;
        }
        let list = profile.root.follow(main.list());
        let may_be_missing = list.is_some_and(|list| list.arrays < profile.documents());
        !others.is_empty() || profile.is_series() || may_be_missing
    }

    /// The entry point `/`.
    pub(super) fn each_document(&self, root: &Summary) -> Transaction {
        let nothing_around = Summary::default();
        let transaction = self.list(root, &[Step::Each], &ListHolder::document(&nothing_around));
        Transaction { path: Path::absolute(Vec::new()), ..transaction }
    }

    /// The entry point `/.`, where each input is a list of rows without its brackets.
    fn documents_as_rows(&self, profile: &Profile) -> Transaction {
        let mut list = Summary::default();
        list.arrays = profile.inputs;
        let shape = shapes::of_items(&ListSite {
            list: &list,
            item: &profile.root,
            steps: &[],
            holder: &ListHolder::document(&list),
            preferences: &self.preferences,
        });
        let mut transaction = self.shaped_contents(&profile.root, &[], shape);
        transaction.path = Path { base: Base::Document, ..Path::default() };
        link_top_level(&mut transaction, &self.preferences);
        transaction
    }

    /// `lists` starts with the main list.
    fn lists_and_loose_values(&self, root: &Summary, lists: &[Candidate]) -> Vec<Transaction> {
        let mut transactions = self.top_level(root, lists);
        let mut loose = self.loose_values(root, lists);
        if self.preferences.is_flat() {
            let table = &mut transactions[0];
            for mut field in loose.fields {
                field.relative = false;
                table.fields.push(field);
            }
            link_top_level(table, &self.preferences);
        } else if !loose.fields.is_empty() {
            loose.name = "document".to_owned();
            transactions.push(loose);
            // However few documents the sample has, a later run may have many.
            for transaction in &mut transactions {
                transaction.link_to_document();
            }
        }
        transactions
    }

    /// The transactions for the lists in `root`, and a nameless one for the loose values.
    pub fn outside_records(&self, root: &Summary) -> (Vec<Transaction>, Transaction) {
        let lists = outermost_lists(&self.preferences, root, &[]);
        (self.top_level(root, &lists), self.loose_values(root, &lists))
    }

    fn top_level(&self, root: &Summary, lists: &[Candidate]) -> Vec<Transaction> {
        let holder = ListHolder::document(root);
        let mut transactions = Vec::new();
        for candidate in lists {
            if candidate.steps == [Step::Each] {
                transactions.push(self.each_document(root));
            } else if let Some(list) = root.follow(candidate.list()) {
                transactions.push(self.list(&list, &candidate.steps, &holder));
            }
        }
        transactions
    }

    /// A nameless transaction for what is in none of `lists`.
    fn loose_values(&self, root: &Summary, lists: &[Candidate]) -> Transaction {
        let mut draft = Proposal::new(root, &[]);
        draft.elsewhere = lists.iter().map(Candidate::list).collect();
        if envelope::is_envelope(root) {
            draft.transaction.path = Path { base: Base::Document, ..Path::default() };
            self.add_parts(shapes::by_position(root.positions()), &mut draft);
            // A position in an envelope is no column, so the keys alone make the name.
            for field in &mut draft.transaction.fields {
                let keys = field.path.steps.iter().filter_map(Step::as_key).map(str::to_owned);
                field.name = self.preferences.options.name(&keys.collect::<Vec<_>>());
            }
        } else {
            draft.transaction.path = Path::absolute(Vec::new());
            self.add_value(root, &mut draft);
        }
        Taken::default().settle_columns(&mut draft.transaction);
        draft.transaction
    }
}
