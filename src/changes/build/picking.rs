//! The values that have been ticked for a table, and the edits that they come to.

use super::catalogue::Catalogue;
use super::leaving_out::ignore_all_but;
use super::offers::{Group, Offer, Offering, Way};
use crate::changes::reshape::delete_fields;
use crate::path::{Meta, Path};
use crate::project::names::Taken;
use crate::project::{
    Edit, Field, FieldId, Project, Transaction, TransactionId, TransactionIndex, steps_from_root,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pick {
    /// Into the offers.
    pub offer: usize,
    pub way: Way,
}

pub struct Picking {
    pub level: TransactionIndex,
    pub groups: Vec<Group>,
    pub offers: Vec<Offer>,
    /// In the order of their columns.
    pub picks: Vec<Pick>,
    /// The transaction that gets the fields.
    pub table: TransactionId,
    subject: Subject,
}

enum Subject {
    /// The top-level transaction of a table to be, which is that table or has it below.
    New(Box<Transaction>),
    /// The fields that a table has, of those which are offered.
    Existing(Vec<(Pick, FieldId)>),
}

impl Picking {
    pub fn for_new_table(catalogue: &Catalogue, level: TransactionIndex) -> Picking {
        let top = without_fields(catalogue, level);
        let alone = Project { transactions: vec![top.clone()], ..Project::default() };
        let placed = alone.placed();
        let own = TransactionIndex(placed.len() - 1);
        let (groups, offers) = Offering::gather(catalogue, level, &placed, own);
        let (table, subject) = (placed[own].transaction.id, Subject::New(Box::new(top)));
        Picking { level, groups, offers, picks: Vec::new(), table, subject }
    }

    /// `None` if detection finds no list where the transaction has its items.
    pub fn for_table(
        catalogue: &Catalogue,
        project: &Project,
        id: TransactionId,
    ) -> Option<Picking> {
        let (placed, own) = (project.placed(), project.index_of(id)?);
        let level = catalogue.level_at(&placed[own].steps)?;
        let (groups, mut offers) = Offering::gather(catalogue, level, &placed, own);
        let mut had = Vec::new();
        for (number, offer) in offers.iter_mut().enumerate() {
            // A hoist has a review of its own, which takes the child's table away.
            offer.ways.retain(|way| *way != Way::Columns);
            let pick_of = |&way: &Way| {
                let offered = offer.fields(way, &project.detection).remove(0);
                let mut fields = placed[own].transaction.fields.iter();
                let field = fields.find(|it| it.effective_path() == offered.effective_path())?;
                Some((Pick { offer: number, way }, field.id))
            };
            had.extend(offer.ways.iter().find_map(pick_of));
        }
        let picks = had.iter().map(|(pick, _)| *pick).collect();
        Some(Picking { level, groups, offers, picks, table: id, subject: Subject::Existing(had) })
    }

    pub fn is_for_new_table(&self) -> bool {
        matches!(self.subject, Subject::New(_))
    }

    pub fn way_of(&self, offer: usize) -> Option<Way> {
        self.picks.iter().find(|pick| pick.offer == offer).map(|pick| pick.way)
    }

    /// Ticks it, changes its way, or with `None` unticks it.
    pub fn set(&mut self, offer: usize, way: Option<Way>) {
        match (self.picks.iter().position(|pick| pick.offer == offer), way) {
            (Some(known), Some(way)) => self.picks[known].way = way,
            (Some(known), None) => _ = self.picks.remove(known),
            (None, Some(way)) => self.picks.push(Pick { offer, way }),
            (None, None) => {}
        }
    }

    /// With `is_alone`, a new table takes the place of all others.
    pub fn edits(&self, catalogue: &Catalogue, project: &Project, is_alone: bool) -> Vec<Edit> {
        match &self.subject {
            Subject::Existing(had) => self.changed_fields(project, had),
            Subject::New(top) => {
                let top = self.filled(top, project);
                if is_alone {
                    self.in_place_of_all(catalogue, project, top)
                } else {
                    vec![Edit::add_transaction(None, top)]
                }
            }
        }
    }

    fn changed_fields(&self, project: &Project, had: &[(Pick, FieldId)]) -> Vec<Edit> {
        let placed = project.placed();
        let own = project.index_of(self.table).expect("the picking is for this project");
        let unticked = had.iter().filter(|(pick, _)| !self.picks.contains(pick));
        let mut edits = delete_fields(&placed, own, &Vec::from_iter(unticked.map(|(_, id)| *id)));
        let mut ticked = self.picks.clone();
        ticked.retain(|pick| had.iter().all(|(old, _)| old != pick));
        for pick in ticked.iter().filter(|pick| pick.way.reads_all()) {
            let path = self.offers[pick.offer].field.effective_path();
            edits.extend(steps_from_root(&placed, own, &path).map(Edit::StopIgnoring));
        }
        let taken = project.edited(&edits).column_names(self.table);
        edits.extend(Edit::add_fields(self.table, None, self.fields(&ticked, project, taken)));
        edits
    }

    /// The table's own values keep their names. One from above that clashes is named after its level.
    fn fields(&self, picks: &[Pick], project: &Project, mut taken: Taken) -> Vec<Field> {
        let mut fields = Vec::new();
        for pick in picks {
            let offer = &self.offers[pick.offer];
            let columns = offer.fields(pick.way, &project.detection);
            fields.extend(columns.into_iter().map(|field| (offer.group, field)));
        }
        let mut nearest_first: Vec<_> = fields.iter_mut().collect();
        nearest_first.sort_by_key(|(group, _)| *group);
        for (group, field) in nearest_first {
            if taken.has(&field.name) {
                let level = self.groups[*group].name.trim_start_matches("the ").to_owned();
                field.name = project.detection.name(&[level, field.name.clone()]);
            }
            field.name = taken.take_like(&field.name);
        }
        fields.into_iter().map(|(_, field)| field).collect()
    }

    fn filled(&self, top: &Transaction, project: &Project) -> Transaction {
        let mut top = top.clone();
        let mut table = &mut top;
        while !table.children.is_empty() {
            table = &mut table.children[0];
        }
        table.fields = self.fields(&self.picks, project, Taken::default());
        for pick in self.picks.iter().filter(|pick| pick.way == Way::Columns) {
            let hoist = self.offers[pick.offer].hoist();
            if !table.hoisted.contains(&hoist) {
                table.hoisted.push(hoist);
            }
        }
        top
    }

    fn in_place_of_all(
        &self,
        catalogue: &Catalogue,
        project: &Project,
        top: Transaction,
    ) -> Vec<Edit> {
        let alone = Project { transactions: vec![top], ignore: Vec::new(), ..project.clone() };
        let placed = alone.placed();
        let own = TransactionIndex(placed.len() - 1);
        let mut read = Vec::new();
        for pick in self.picks.iter().filter(|pick| pick.way.reads_all()) {
            let path = self.offers[pick.offer].field.effective_path();
            // A value from above gets into no row where the list under it is empty.
            if path.reads_item() || path.row_step().is_some() {
                read.extend(steps_from_root(&placed, own, &path));
            }
        }
        let mut edits = Edit::between_settings(project, &alone);
        edits.extend(ignore_all_but(catalogue, &placed[own].steps, &read));
        edits.push(Edit::ReplaceMapping(alone.transactions));
        edits
    }
}

/// One transaction whose path goes through all levels down to `level`. Where one of them needs more
/// than a path, those above stay transactions, which are hidden.
fn without_fields(catalogue: &Catalogue, level: TransactionIndex) -> Transaction {
    let levels = catalogue.project.placed();
    let bare = |index: TransactionIndex| Transaction {
        fields: Vec::new(),
        hoisted: Vec::new(),
        children: Vec::new(),
        repeats_parent: false,
        ..levels[index].transaction.duplicate()
    };
    let lineage: Vec<_> = levels.lineage(level).map(bare).collect();
    let is_plain = |it: &Transaction| it.header.is_none() && !it.is_tree() && !it.parallel;
    if let [row, .., top] = &lineage[..]
        && lineage.iter().all(is_plain)
    {
        let path = Path::absolute(levels[level].steps.clone());
        return Transaction { path, files: top.files.clone(), ..row.clone() };
    }
    let around = |inner, outer| {
        let fields = vec![Field::link(Meta::Index)];
        Transaction { hidden: true, fields, children: vec![inner], ..outer }
    };
    lineage.into_iter().reduce(around).expect("it has itself")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::control::Control;
    use crate::drive::DryRun;
    use crate::profile::Profile;
    use crate::source::{Input, Inputs};

    const SAMPLES: [&str; 14] = [
        r#"{"at":1,"o":[{"a":1,"t":[1,2],"l":[{"b":1,"s":[{"c":1},{"c":2}]}],"m":{"x":1,"y":2}}]}"#,
        r#"{"a":1,"l":[{"b":1,"c":2}]} {"a":2,"l":[{"b":3}]}"#,
        r#"[{"page":1},[{"a":1,"l":[1,2]},{"a":2,"l":[]}]]"#,
        r#"{"n":1,"daily":{"day":["mo","tu","we"],"rain":[0,2.5,1]}}"#,
        r#"[{"n":1,"s":{"at":["a","b","c"],"v":[1,2,3]}},{"n":2,"s":{"at":["d"],"v":[4]}}]"#,
        r#"{"columns":["w","x"],"index":["r1","r2"],"data":[[5,1],[6,2]]}"#,
        r#"{"w":{"0":5,"1":6},"c":{"0":"x","1":"y"}}"#,
        r#"{"1":{"7":"a"},"2":{"8":"b","9":"c"}}"#,
        r#"[{"n":{"N":"4"},"m":{"M":{"c":{"S":"x"}}},"t":{"L":[{"S":"a"},{"S":"b"}]}}]"#,
        r##"[{"name":"plain","n":1},{"name":{"@lang":"fr","#text":"avec"}}]"##,
        r#"{"values":[["sku","qty"],["A","1"],["B","2"]]}"#,
        r#"{"columns":[{"text":"Time"},{"text":"Load"}],"rows":[[1,4.5]]}"#,
        r#"[{"n":1,"m":1,"t":[1,2],"kids":[{"n":2,"m":2,"t":[3],"kids":[]}]}]"#,
        r#"{"id":["a"],"size":[2],"value":[1,2],"dimension":{"a":{"label":"A","category":{"index":["x","y"]}}}}"#,
    ];

    #[test]
    fn any_one_value_in_any_way_gives_a_table_that_leaves_nothing_behind() {
        let (settings, control) = (Project::default(), Control::default());
        let mut wrong = Vec::new();
        for json in SAMPLES {
            let inputs =
                Inputs::listed(vec![Input::bytes("sample", json.as_bytes())], &settings.reading);
            let profile = Profile::scan(&inputs, &settings, &control, |_| {}).unwrap();
            let catalogue = Catalogue::read(&settings, &profile, &inputs, &control).unwrap();
            for (level, _) in catalogue.levels.indexed() {
                let mut picking = Picking::for_new_table(&catalogue, level);
                for offer in 0..picking.offers.len() {
                    for way in picking.offers[offer].ways.clone() {
                        picking.picks = vec![Pick { offer, way }];
                        let built = settings.edited(&picking.edits(&catalogue, &settings, true));
                        let own = built.index_of(picking.table).unwrap();
                        let is_right =
                            DryRun::whole(&built, &inputs, &control).is_ok_and(|tried| {
                                tried.left_behind.is_empty()
                                    && tried.findings().first_failure.is_none()
                                    && tried.items(own) == catalogue.levels[level].items
                                    && (tried.fields[own][0].filled > 0
                                        || !built.find(picking.table).unwrap().fields[0]
                                            .path
                                            .reads_document())
                            });
                        if !is_right {
                            wrong.push(format!("{json}\n{built}"));
                        }
                    }
                }
            }
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}
