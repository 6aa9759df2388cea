//! Statements that reach beyond a thread's registers: loads, stores, atomics and cross-lane moves.
//!
//! A thread touches only its own cells, except between the barriers of [`Writer::share`].

use crate::kernel::{Scope, Writer};
use crate::types::members;

impl Writer<'_> {
    /// `flat` points to LDS in some threads and to global memory in others; `anywhere` to the stack too.
    fn cell(&mut self, scope: &Scope, atomic: bool) -> &'static str {
        match (scope.called, atomic) {
            (true, _) => "flat",
            (false, true) => self.choose(&["lds", "global", "flat"]),
            (false, false) => self.choose(&["lds", "global", "&stack", "anywhere"]),
        }
    }

    fn index(&mut self, scope: &Scope) -> String {
        if self.rng.u8(..3) == 0 { self.rng.u8(..).to_string() } else { self.value(scope, "u32") }
    }

    /// A store, then a load that may overlap it.
    pub fn access(&mut self, scope: &mut Scope) {
        let (cell, types) = (self.cell(scope, false), members("int,long,u16x2,u32x4,u32x4"));
        let (of, index) = (self.choose(&types), self.index(scope));
        let store = match self.rng.u8(..8) {
            0 => format!("store_unaligned({cell}, {index}, {});", self.value(scope, of)),
            1 => format!(
                "*place<{}>({cell}, {index}) = {} >> 16;",
                self.choose(&["u8", "u16"]),
                self.value(scope, "u32")
            ),
            2 => format!("store_three({cell}, {index}, {});", self.value(scope, "u32x4")),
            3 => {
                let (word, value) = (self.choose(&["u32", "u64"]), self.value(scope, "u64"));
                format!(
                    "{{ auto *p = place<{word}>({cell}, {index} % 4); p[0] = {value}; p[3] = ~{value}; }}"
                )
            }
            _ => format!("*place<{of}>({cell}, {index}) = {};", self.value(scope, of)),
        };
        self.line(store);

        let (of, index) = (self.choose(&types), self.index(scope));
        let narrow = self.choose(&["u8", "i8", "u16"]);
        let (of, load) = match self.rng.u8(..10) {
            0 => (of, format!("load_unaligned<{of}>({cell}, {index})")),
            1..4 => {
                let (pair, half) = (self.value(scope, "i16x2"), self.rng.u8(..2));
                ("i16x2", format!("with_lane({pair}, {half}, *place<{narrow}>({cell}, {index}))"))
            }
            4 => ("u32x4", format!("load_three({cell}, {index})")),
            5 => {
                let word = self.choose(&["u32", "u64"]);
                (
                    word,
                    format!(
                        "place<{word}>({cell}, {index} % 4)[0] - place<{word}>({cell}, {index} % 4)[3]"
                    ),
                )
            }
            _ => (of, format!("*place<{of}>({cell}, {index})")),
        };
        self.keep(scope, of, &load, false);
    }

    /// The same through a buffer resource.
    pub fn access_resource(&mut self, scope: &mut Scope) {
        let types = members("u8,u16,u32,u32x2,u32x4");
        let (of, index) = (self.choose(&types), self.index(scope));
        let value = self.value(scope, of);
        self.line(format!("store_{of}(id, {index}, {value});"));
        let (of, index) = (self.choose(&types), self.index(scope));
        self.keep(scope, of, &format!("load_{of}(id, {index})"), false);
    }

    /// An atomic on the thread's own cell, so that its result is certain.
    pub fn atomic(&mut self, scope: &mut Scope) {
        let (cell, of, index) = (
            self.cell(scope, true),
            self.choose(&members("word,long,word,long,f32,f64")),
            self.index(scope),
        );
        let place = format!("place<{of}>({cell}, {index})");
        let call = if of.starts_with('f') {
            // Small whole numbers: memory units differ in how they round and flush.
            let (before, value) = (self.value(scope, "i16"), self.value(scope, "i16"));
            self.line(format!("*{place} = {before};"));
            format!("atomic{}({place}, {value})", self.choose(&["Add", "Add", "Min", "Max"]))
        } else {
            let value = self.value(scope, of);
            match self.choose(&[
                "Add", "Sub", "And", "Or", "Xor", "Min", "Max", "Exch", "CAS", "Inc", "Dec",
            ]) {
                "CAS" => format!("atomicCAS({place}, ({of})(*{place} + id % 2), {value})"),
                name @ ("Inc" | "Dec") => format!("atomic{name}((u32 *){place}, {value})"),
                name => format!("atomic{name}({place}, {value})"),
            }
        };
        // Another instruction serves when the old value is not used.
        if self.rng.bool() {
            self.keep(scope, of, &call, false)
        } else {
            self.line(format!("{call};"))
        }
        self.keep(scope, of, &format!("*{place}"), false);
    }

    /// Threads combine values in other threads' cells, in an order that does not matter, then read a neighbour's.
    pub fn share(&mut self, scope: &mut Scope) {
        let (cell, of) = (self.choose(&["lds", "global"]), self.choose(&members("word,long")));
        let (value, owner, index) = (self.value(scope, of), self.index(scope), self.index(scope));
        let operation = self.choose(&["Add", "Add", "Sub", "And", "Or", "Xor", "Min", "Max"]);
        let place =
            |owner: &str| format!("place<{of}>({cell} - threadIdx.x + {owner} % THREADS, {index})");
        self.line(format!(
            "__syncthreads(); atomic{operation}({}, {value}); __syncthreads();",
            place(&owner)
        ));
        self.keep(scope, of, &format!("*{}", place(&format!("({owner} + id % 2)"))), false);
        self.line("__syncthreads();");
    }

    pub fn cross_lanes(&mut self, scope: &mut Scope) {
        let (value, other, same) =
            (self.value(scope, "u32"), self.value(scope, "u32"), self.uniform_value(scope, "u64"));
        let any = self.rng.u32(..);
        let controls =
            [any % 256, 0x101 + any % 15, 0x111 + any % 15, 0x121 + any % 15, 0x140 + any % 2];
        let control = self.choose(&controls);
        let moved = match self.rng.u8(..16) {
            0 => format!("shfl({value}, {other})"),
            1 => format!("vote({})", self.value(scope, "bool")),
            2 => format!("swizzle<{}>({value})", any & self.choose(&[0x7fff, 0x80ff])),
            3 => format!("send_up({value}, {same})"),
            4 => format!("read_lane({value}, {same})"),
            5 | 6 => format!("move_in_eights<{}>({value})", any >> 8),
            7 => format!("{}<{}>({value})", self.choose(&["row_share", "row_xor"]), any % 16),
            8 => format!("move_in_rows<{}>({value}, {same})", self.rng.bool()),
            9..12 => format!(
                "row_move<{control}, {}, {}, {}>({other}, {value})",
                self.rng.u8(1..4),
                self.rng.u8(1..16),
                self.rng.bool()
            ),
            _ => format!("row_move<{control}, 3, 15, true>(0, {value})"),
        };
        // LLVM folds a move into the instruction that uses it.
        let uses = [
            "$0",
            "$0 + $1",
            "$1 - $0",
            "$0 ^ $1",
            "greater($0, $1)",
            "($0 & $1) | id",
            "bits((f32)$0)",
            "$0 < $1",
        ];
        let expression = self.choose(&uses).replace("$0", &moved).replace("$1", &other);
        self.keep(scope, "u32", &expression, false);
    }
}
