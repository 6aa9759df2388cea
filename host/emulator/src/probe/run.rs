//! Steps in a row that can be checked for junk as one. Where none of their inputs has any, which is nearly
//! always, their results are known, and they run as they would without checks.

use super::{ProbedStep, Rule};
use crate::registers::{Operand, sgpr};

/// Every vector step of it is lane by lane, and runs with the EXEC that the first step has.
#[derive(Default)]
pub(crate) struct Run {
    pub steps: Vec<ProbedStep>,
    /// What the steps read before one of them has written it.
    pub inputs: Words,
    pub outputs: Words,
}

#[derive(Default)]
pub(crate) struct Words {
    pub sgprs: Vec<u8>,
    pub vgprs: Vec<i16>,
}

/// Adds those of `new` that neither it nor `known` has.
fn extend<T: PartialEq>(all: &mut Vec<T>, new: impl IntoIterator<Item = T>, known: &[T]) {
    for each in new {
        if !all.contains(&each) && !known.contains(&each) {
            all.push(each);
        }
    }
}

impl Run {
    /// Whether a step may be in a run at all.
    pub fn takes(probed: &ProbedStep) -> bool {
        matches!(
            probed.rule,
            Rule::Whole | Rule::Moves { .. } | Rule::Computes(_) | Rule::SavesExec(_)
        )
    }

    pub fn may_go_on_with(&self, probed: &ProbedStep) -> bool {
        let has_new_exec = self.outputs.sgprs.iter().any(|sgpr| sgpr & !1 == sgpr::EXEC);
        probed.is_scalar || !has_new_exec
    }

    /// `halves` is how many registers a mask has.
    pub fn push(&mut self, probed: ProbedStep, halves: u8) {
        extend(&mut self.inputs.sgprs, probed.sgprs.iter().copied(), &self.outputs.sgprs);
        extend(&mut self.inputs.vgprs, probed.vgprs.iter().copied(), &self.outputs.vgprs);

        let words = probed.signature.output.words();
        let mut sgprs = Vec::new();
        match probed.output {
            Operand::Sgpr(first) => sgprs.extend(first..first + words as u8),
            Operand::Vgpr(first) => {
                extend(&mut self.outputs.vgprs, first..first + words as i16, &[])
            }
            Operand::Constant(_) => {}
        }
        match (probed.signature.flag, probed.is_scalar) {
            (true, true) => sgprs.push(sgpr::SCC),
            (true, false) => sgprs.extend(probed.step.flag..probed.step.flag + halves),
            (false, _) => {}
        }
        if probed.step.meaning.name.contains("saveexec") {
            sgprs.push(sgpr::EXEC);
        }
        extend(&mut self.outputs.sgprs, sgprs, &[]);
        self.steps.push(probed);
    }
}
