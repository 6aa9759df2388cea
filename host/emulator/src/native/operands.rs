//! What the formulas of vector operations take and give.

use super::graph::{Kind, Value};
use super::words::Test;

#[derive(Clone, Copy)]
pub(super) struct Inputs<'g> {
    /// The operation's, as [`crate::alu::named`] takes it.
    pub name: &'static str,
    /// The low and the high word of each. What an operation does not take is zero.
    pub words: [[Value<'g>; 2]; 3],
    /// The input that is a bit per lane.
    pub flag: Test<'g>,
}

#[derive(Clone, Copy)]
pub(super) struct Outputs<'g> {
    /// Low and high. A result of 16 bits is extended with zeros.
    pub words: [Value<'g>; 2],
    pub flag: Option<Test<'g>>,
}

impl<'g> Inputs<'g> {
    pub fn low_words(&self) -> [Value<'g>; 3] {
        self.words.map(|[low, _]| low)
    }

    /// `usual`, except where there is `doubt`. Those lanes are left to the interpreter's step, with
    /// their flag input set. That is slow, so it is for NaNs and the like.
    pub fn mended(&self, usual: [Value<'g>; 2], doubt: Test<'g>) -> [Value<'g>; 2] {
        [0, 1].map(|word| {
            let mut ids = vec![doubt.condition.id, usual[word].id];
            ids.extend(self.words.as_flattened().iter().map(|value| value.id));
            let kind = Kind::Mend { name: self.name, word: word as u8, when: doubt.when };
            usual[word].graph.add(kind, &ids)
        })
    }
}

impl<'g> From<[Value<'g>; 2]> for Outputs<'g> {
    fn from(words: [Value<'g>; 2]) -> Self {
        Self { words, flag: None }
    }
}

impl<'g> From<Value<'g>> for Outputs<'g> {
    fn from(word: Value<'g>) -> Self {
        [word; 2].into()
    }
}

impl<'g> From<Test<'g>> for Outputs<'g> {
    fn from(flag: Test<'g>) -> Self {
        Self { words: [flag.condition; 2], flag: Some(flag) }
    }
}
