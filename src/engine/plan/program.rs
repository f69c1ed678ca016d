//! Puts what is worked out for an item in order, so that each formula finds what it reads.

use foldhash::{HashMap, HashSet};

use crate::formula::{Aggregate, Formula};
use crate::project::{
    Computed, Formulas, PerTransaction, Placement, TransactionIndex, needs_of_aggregate, way_down,
};

/// One thing to do for the current item of a transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    /// Gives the field with this number its value, by its path or its formula.
    Field(usize),
    /// Nothing further is done for an item that the filter leaves out.
    Filter,
}

pub struct FormulaPlan {
    pub formula: Formula,
    /// One for each of its aggregates.
    pub descents: Vec<Descent>,
}

/// How an aggregate comes to its items: the transactions on the way down, each with what to do there.
pub type Descent = Vec<(TransactionIndex, Vec<Instruction>)>;

/// For a project without cycles.
pub struct Scheduler<'a> {
    placed: &'a Placement<'a>,
    formulas: &'a Formulas,
    /// What each needs of its own item and those above, with all that its aggregates need of these.
    needs: HashMap<Computed, Vec<Computed>>,
}

/// All that some values need, in an order to work it out in.
#[derive(Default)]
struct Schedule {
    ordered: Vec<Computed>,
    /// What is needed of other transactions, and must be there before.
    outer: Vec<Computed>,
    met: HashSet<Computed>,
}

impl<'a> Scheduler<'a> {
    pub fn new(placed: &'a Placement<'a>, formulas: &'a Formulas) -> Scheduler<'a> {
        Scheduler { placed, formulas, needs: HashMap::default() }
    }

    /// For each transaction: its filter as early as can be, its formulas, and the fields that
    /// formulas further down read.
    pub fn programs(&mut self) -> PerTransaction<Vec<Instruction>> {
        let mut wanted = self.placed.map(|_| Vec::new());
        for computed in self.formulas.dependents() {
            for need in self.needs(computed) {
                wanted[need.transaction()].push(need);
            }
            if !self.formulas.formulas_of(computed).is_empty() {
                wanted[computed.transaction()].push(computed);
            }
        }
        let mut programs = PerTransaction::default();
        for (index, wanted) in wanted.indexed() {
            let roots = std::iter::once(Computed::Filter(index)).chain(wanted.iter().copied());
            let schedule = self.schedule(roots, &[index]);
            programs.0.push(self.instructions(&schedule, index));
        }
        programs
    }

    pub fn plan(&mut self, own: TransactionIndex, formula: &Formula) -> FormulaPlan {
        let mut descents = Vec::new();
        for aggregate in &formula.reads.aggregates {
            let (way, schedule) = self.schedule_below(own, aggregate);
            let level = |index| (index, self.instructions(&schedule, index));
            descents.push(way.into_iter().map(level).collect());
        }
        FormulaPlan { formula: formula.clone(), descents }
    }

    fn needs(&mut self, computed: Computed) -> Vec<Computed> {
        if let Some(known) = self.needs.get(&computed) {
            return known.clone();
        }
        let formulas = self.formulas;
        let mut needs = formulas.inputs_of(computed);
        for aggregate in
            formulas.formulas_of(computed).into_iter().flat_map(|it| &it.reads.aggregates)
        {
            needs.extend(self.schedule_below(computed.transaction(), aggregate).1.outer);
        }
        self.needs.insert(computed, needs.clone());
        needs
    }

    fn schedule_below(
        &mut self,
        own: TransactionIndex,
        aggregate: &Aggregate,
    ) -> (Vec<TransactionIndex>, Schedule) {
        let way = way_down(self.placed, own, aggregate);
        let schedule = self.schedule(needs_of_aggregate(self.placed, own, aggregate), &way);
        (way, schedule)
    }

    fn schedule(
        &mut self,
        roots: impl IntoIterator<Item = Computed>,
        inside: &[TransactionIndex],
    ) -> Schedule {
        let mut schedule = Schedule::default();
        for root in roots {
            self.add(root, inside, &mut schedule);
        }
        schedule
    }

    fn add(&mut self, computed: Computed, inside: &[TransactionIndex], schedule: &mut Schedule) {
        if !schedule.met.insert(computed) {
            return;
        }
        if !inside.contains(&computed.transaction()) {
            return schedule.outer.push(computed);
        }
        for need in self.needs(computed) {
            self.add(need, inside, schedule);
        }
        schedule.ordered.push(computed);
    }

    fn instructions(&self, schedule: &Schedule, transaction: TransactionIndex) -> Vec<Instruction> {
        let has_filter = self.formulas.filters[transaction].conditions().next().is_some();
        let mut instructions = Vec::new();
        for computed in schedule.ordered.iter().filter(|it| it.transaction() == transaction) {
            match computed {
                Computed::Field(field) => instructions.push(Instruction::Field(field.field)),
                Computed::Filter(_) if has_filter => instructions.push(Instruction::Filter),
                Computed::Filter(_) => {}
            }
        }
        instructions
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::Project;

    #[test]
    fn a_filter_comes_after_only_what_it_reads_and_an_aggregate_after_what_its_items_read() {
        let project: Project = r#"Project(version: 1, transactions: [(name: "o", where: "ok", fields: [
                (name: "total", formula: "sum(l.net)"), (name: "unread", path: "u"),
                (name: "rate", path: "r", type: Decimal), (name: "ok", path: "ok", type: Boolean)],
            children: [(name: "l", path: "l[]", where: "qty > 0", fields: [
                (name: "net", formula: "o.rate / qty", type: Decimal), (name: "text", formula: "net"),
                (name: "qty", path: "q", type: Integer)])])])"#
            .parse()
            .unwrap();
        let placed = project.placed();
        let formulas = Formulas::of(&project, &placed);
        let mut scheduler = Scheduler::new(&placed, &formulas);
        use Instruction::{Field, Filter};
        let expected =
            [[Field(3), Filter, Field(2), Field(0)], [Field(2), Filter, Field(0), Field(1)]];
        assert_eq!(scheduler.programs().0, expected);
        let total = formulas.formulas_of(formulas.dependents()[0])[0];
        let descent = vec![(TransactionIndex(1), vec![Field(2), Filter, Field(0)])];
        assert_eq!(scheduler.plan(TransactionIndex::FIRST, total).descents, [descent]);
    }
}
