//! Finds the instructions into which LLVM expands a float division, and divides with the host's one.
//!
//! At `v_div_fixup` the expansion is added to the graph again, from that instruction's denominator and
//! numerator. Equal nodes are made once, so it gives the very quotient that the instruction has if the code
//! is such an expansion. Both are rounded correctly, so only a NaN may differ. Those lanes run the expansion
//! in the interpreter.
//!
//! It misses an expansion that flushes denormals, or that is cut by an access or a branch.

use super::float;
use super::graph::Value;
use super::integer;
use super::operands::{Inputs, Outputs};
use super::reals::Real;
use super::words::Test;
use crate::float::Format;

/// An input of an operation of the expansion.
#[derive(Clone, Copy)]
pub(super) enum Term {
    /// What the operation of that index gave.
    Result(usize),
    Denominator,
    Numerator,
    Constant(u64),
}

/// Each operation's name and inputs. The flag goes from the last `v_div_scale` to `v_div_fmas`.
pub(super) type Expansion = [(&'static str, &'static [Term])];

const SINGLE: &Expansion = {
    use Term::*;
    const ONE: Term = Constant(1.0_f32.to_bits() as u64);
    &[
        ("v_div_scale_f32", &[Denominator, Denominator, Numerator]),
        ("v_div_scale_f32", &[Numerator, Denominator, Numerator]),
        ("clear_flip_b32", &[Result(0), Constant(0), Constant(1 << 31)]),
        ("v_rcp_f32", &[Result(0)]),
        ("v_fma_f32", &[Result(2), Result(3), ONE]),
        ("v_fma_f32", &[Result(4), Result(3), Result(3)]),
        ("v_mul_f32", &[Result(1), Result(5)]),
        ("v_fma_f32", &[Result(2), Result(6), Result(1)]),
        ("v_fma_f32", &[Result(7), Result(5), Result(6)]),
        ("v_fma_f32", &[Result(2), Result(8), Result(1)]),
        ("v_div_fmas_f32", &[Result(9), Result(5), Result(8)]),
        ("v_div_fixup_f32", &[Result(10), Denominator, Numerator]),
    ]
};

const DOUBLE: &Expansion = {
    use Term::*;
    const ONE: Term = Constant(1.0_f64.to_bits());
    &[
        ("v_div_scale_f64", &[Denominator, Denominator, Numerator]),
        ("v_div_scale_f64", &[Numerator, Denominator, Numerator]),
        ("clear_flip_b64", &[Result(0), Constant(0), Constant(1 << 63)]),
        ("v_rcp_f64", &[Result(0)]),
        ("v_fma_f64", &[Result(2), Result(3), ONE]),
        ("v_fma_f64", &[Result(3), Result(4), Result(3)]),
        ("v_fma_f64", &[Result(2), Result(5), ONE]),
        ("v_fma_f64", &[Result(5), Result(6), Result(5)]),
        ("v_mul_f64", &[Result(1), Result(7)]),
        ("v_fma_f64", &[Result(2), Result(8), Result(1)]),
        ("v_div_fmas_f64", &[Result(9), Result(7), Result(8)]),
        ("v_div_fixup_f64", &[Result(10), Denominator, Numerator]),
    ]
};

/// The name that a whole division has where it is mended, its format and its expansion.
pub(super) const DIVISIONS: [(&str, Format, &Expansion); 2] =
    [("division_f32", Format::F32, SINGLE), ("division_f64", Format::F64, DOUBLE)];

/// There is none unless the operation is the last of an expansion.
pub(super) fn formula<'g>(inputs: &Inputs<'g>) -> Option<Outputs<'g>> {
    let (name, format, steps) = DIVISIONS.into_iter().find_map(|(name, format, expansion)| {
        let (last, steps) = expansion.split_last()?;
        (last.0 == inputs.name).then_some((name, format, steps))
    })?;
    let [found, denominator, numerator] = inputs.words;
    let ids = |words: [Value; 2]| words.map(|word| word.id);
    if ids(expand(steps, format, denominator, numerator)?) != ids(found) {
        return None;
    }
    let quotient = Real::read(format, numerator) / Real::read(format, denominator);
    // Without the expansion's own quotient, whose nodes are then not needed.
    let operands = Inputs { name, words: [denominator, denominator, numerator], ..*inputs };
    Some(operands.mended(quotient.words(format), quotient.is_nan()).into())
}

/// Adds the steps to the graph, and gives the result of the last.
fn expand<'g>(
    steps: &Expansion,
    format: Format,
    denominator: [Value<'g>; 2],
    numerator: [Value<'g>; 2],
) -> Option<[Value<'g>; 2]> {
    let graph = numerator[0].graph;
    let zero = graph.word(0);
    let mut results: Vec<[Value; 2]> = Vec::new();
    let mut flag = Test::constant(graph, false);
    for &(name, terms) in steps {
        let words = std::array::from_fn(|index| match terms.get(index) {
            Some(&Term::Result(step)) => results[step],
            Some(Term::Denominator) => denominator,
            Some(Term::Numerator) => numerator,
            Some(&Term::Constant(bits)) => [bits, bits >> 32].map(|word| graph.word(word as u32)),
            None => [zero; 2],
        });
        let inputs = Inputs { name, words, flag };
        let outputs = integer::formula(&inputs).or_else(|| float::formula(&inputs))?;
        let [low, high] = outputs.words;
        results.push([low, if format == Format::F64 { high } else { zero }]);
        flag = outputs.flag.unwrap_or(flag);
    }
    results.pop()
}
