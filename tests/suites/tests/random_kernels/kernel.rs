//! Writing one random kernel. Every value that a statement makes goes to a result slot of its own, so the first slot
//! that differs names the statement at fault.

use hiprun_suites::Rng;

use crate::operations::{OPERATIONS, Operation};
use crate::types::{Type, literal, members, table};

/// Results per thread. A kernel stops growing at half of this, which leaves room to finish what it began.
pub const SLOTS: usize = 96;

#[derive(Clone)]
struct Variable {
    name: String,
    of: Type,
    /// The same in a whole block, so that LLVM may use the scalar unit.
    uniform: bool,
}

/// Where a statement stands.
#[derive(Clone, Default)]
pub struct Scope {
    variables: Vec<Variable>,
    depth: u32,
    /// Some threads of the block may not get here, so barriers and cross-lane operations may not.
    pub divergent: bool,
    /// This place may be reached more than once.
    repeated: bool,
    /// Whether it is in a called function, which reaches memory through `flat` alone.
    pub called: bool,
    /// The counter of the innermost uniform loop.
    counter: Option<String>,
    /// The statement that leaves early, where one may.
    exit: Option<String>,
}

pub struct Writer<'a> {
    pub rng: &'a mut Rng,
    name: &'a str,
    functions: String,
    body: String,
    names: usize,
    slots: usize,
}

/// The kernel `name`, after the functions that it calls.
pub fn write(name: &str, rng: &mut Rng) -> String {
    let mut writer =
        Writer { rng, name, functions: String::new(), body: String::new(), names: 0, slots: 0 };
    let mut scope = Scope::default();
    while writer.has_room() {
        writer.statement(&mut scope);
    }
    format!("{}KERNEL({name}) {{\nCELLS\n{}}}\n", writer.functions, writer.body)
}

impl Writer<'_> {
    fn has_room(&self) -> bool {
        self.slots < SLOTS / 2
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.body.extend([line.as_ref(), "\n"]);
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn statement(&mut self, scope: &mut Scope) {
        let may_nest = scope.depth < 3;
        match self.rng.u8(..100) {
            0..6 if may_nest => self.branch(scope),
            6..8 if may_nest => self.switch(scope),
            8..14 if may_nest => self.repeat(scope),
            14..17 if may_nest => self.call(scope),
            17..23 => self.assign(scope),
            23..26 => self.leave(scope),
            26..36 => self.access(scope),
            36..38 => self.access_resource(scope),
            38..44 => self.atomic(scope),
            44..46 if !scope.divergent && !scope.called => self.share(scope),
            46..54 if !scope.divergent => self.cross_lanes(scope),
            _ => self.compute(scope),
        }
    }

    fn block(&mut self, mut scope: Scope) {
        scope.depth += 1;
        for _ in 0..self.rng.u8(1..5) {
            if self.has_room() {
                self.statement(&mut scope);
            }
        }
    }

    /// Gives `expression` a name and a result slot.
    pub fn keep(&mut self, scope: &mut Scope, of: Type, expression: &str, uniform: bool) {
        let (name, slot) = (self.fresh("v"), self.slots);
        assert!(slot < SLOTS);
        self.slots += 1;
        let keep = if scope.repeated { "KEEP_ALL" } else { "KEEP" };
        self.line(format!("{of} {name} = {expression}; {keep}({slot}, {name});"));
        scope.variables.push(Variable { name, of, uniform });
    }

    fn compute(&mut self, scope: &mut Scope) {
        let uniform = self.rng.u8(..10) < if scope.counter.is_some() { 7 } else { 2 };
        let operation = &OPERATIONS[self.rng.usize(..OPERATIONS.len())];
        let variable = self.choose(&operation.types);
        let value = self.apply(scope, operation, variable, 1, uniform);
        self.keep(
            scope,
            if operation.result == "T" { variable } else { operation.result },
            &value,
            uniform,
        );
    }

    /// A name or a constant of type `of`; any lines that compute it are written first.
    pub fn value(&mut self, scope: &Scope, of: Type) -> String {
        let uniform = self.rng.u8(..6) == 0;
        self.operand(scope, of, 1, uniform)
    }

    /// The same, but equal in all threads of a block.
    pub fn uniform_value(&mut self, scope: &Scope, of: Type) -> String {
        self.operand(scope, of, 1, true)
    }

    fn operand(&mut self, scope: &Scope, of: Type, depth: u32, uniform: bool) -> String {
        let known: Vec<_> = scope
            .variables
            .iter()
            .filter(|known| known.of == of && (known.uniform || !uniform))
            .collect();
        let choice = self.rng.u8(..20);
        if depth > 0 && (choice < 4 || of == "bool" && choice < 16) {
            let operations: Vec<_> =
                OPERATIONS.iter().filter(|operation| operation.gives(of)).collect();
            let operation = self.choose(&operations);
            let variable = if operation.result == "T" { of } else { self.choose(&operation.types) };
            return self.apply(scope, operation, variable, depth - 1, uniform);
        }
        if choice >= 12 && !known.is_empty() {
            return self.choose(&known).name.clone();
        }
        let value = if choice == 4 || choice == 5 {
            literal(of, self.rng)
        } else {
            self.input(scope, of, uniform)
        };
        let name = self.fresh("t");
        self.line(format!("{of} {name} = {value};"));
        name
    }

    fn input(&mut self, scope: &Scope, of: Type, uniform: bool) -> String {
        let place = match &scope.counter {
            _ if !uniform && self.rng.u8(..8) != 0 => "id".into(),
            Some(counter) => format!("({counter} * BLOCKS + blockIdx.x)"),
            None => "blockIdx.x".into(),
        };
        let index = format!("{place} * {} + {}", self.rng.u8(..) | 1, self.rng.u8(..));
        match of {
            "bool" => format!("pick<u32>({}, {index}) % 4 < 2", table("u32")),
            _ => format!("pick<{of}>({}, {index})", table(of)),
        }
    }

    fn apply(
        &mut self,
        scope: &Scope,
        operation: &Operation,
        variable: Type,
        depth: u32,
        uniform: bool,
    ) -> String {
        let mut expression = operation.expression.to_owned();
        for (index, &operand) in operation.operands.iter().enumerate() {
            let text = match operand.strip_prefix('#') {
                Some(limit) => self.rng.u32(..limit.parse::<u32>().expect("a limit")).to_string(),
                None => {
                    let of = if operand == "T" { variable } else { self.choose(&members(operand)) };
                    self.operand(scope, of, depth, uniform)
                }
            };
            expression = expression.replace(&format!("${index}"), &text);
        }
        let (name, result) = (self.fresh("t"), operation.result.replace('T', variable));
        self.line(format!(
            "{result} {name}; {{ using T = {variable}; {name} = ({result})({expression}); }}"
        ));
        name
    }

    /// Changes a variable of an outer scope, which makes values meet after branches and loops.
    fn assign(&mut self, scope: &mut Scope) {
        let candidates: Vec<_> =
            scope.variables.iter().filter(|known| !(known.uniform && scope.divergent)).collect();
        if !candidates.is_empty() {
            let Variable { name, of, uniform } = self.choose(&candidates).clone();
            let value = self.operand(scope, of, 2, uniform);
            self.line(format!("{name} = {value};"));
            self.keep(scope, of, &name, uniform);
        }
    }

    /// A value to branch on, and the scope of what it guards.
    fn guard(&mut self, scope: &Scope, of: Type) -> (String, Scope) {
        let uniform = self.rng.u8(..3) == 0;
        (
            self.operand(scope, of, 2, uniform),
            Scope { divergent: scope.divergent || !uniform, ..scope.clone() },
        )
    }

    fn branch(&mut self, scope: &Scope) {
        let (condition, inner) = self.guard(scope, "bool");
        self.line(format!("if ({condition}) {{"));
        self.block(inner.clone());
        if self.rng.bool() {
            self.line("} else {");
            self.block(inner);
        }
        self.line("}");
    }

    fn switch(&mut self, scope: &Scope) {
        let (selector, inner) = self.guard(scope, "u32");
        self.line(format!("switch ({selector} % 5) {{"));
        for label in ["case 0", "case 3", "default"] {
            self.line(format!("{label}: {{"));
            self.block(inner.clone());
            let end = self.choose(&["} break;", "} break;", "}"]);
            self.line(end);
        }
        self.line("}");
    }

    fn repeat(&mut self, scope: &Scope) {
        let (count, mut inner) = self.guard(scope, "u32");
        let (counter, limit) = (self.fresh("round"), self.fresh("rounds"));
        inner.repeated = true;
        if inner.divergent {
            inner.exit = Some(self.choose(&["break", "continue"]).into());
        } else {
            inner.counter = Some(counter.clone());
        }
        self.line(format!("#pragma nounroll\nfor (u32 {counter} = 0, {limit} = {count} % 8; {counter} < {limit}; {counter}++) {{"));
        self.block(inner);
        self.line("}");
    }

    fn leave(&mut self, scope: &Scope) {
        if let Some(exit) = &scope.exit {
            let condition = self.value(scope, "bool");
            self.line(format!("if ({condition}) {exit};"));
        }
    }

    /// A direct or recursive call, or one through a pointer that differs between threads.
    fn call(&mut self, scope: &mut Scope) {
        let types = members("any");
        let result = self.choose(&types);
        let parameters: Vec<_> = (0..self.rng.u8(1..6)).map(|_| self.choose(&types)).collect();
        let mut callee = self.function(scope, result, &parameters);
        if self.has_room() && self.rng.u8(..3) == 0 {
            let (other, condition) =
                (self.function(scope, result, &parameters), self.value(scope, "bool"));
            // Not through the stack: LLVM 19 may overwrite SCC while it works out a stack address.
            callee = format!("hidden({condition} ? &{callee} : &{other})");
        }
        let arguments: Vec<_> = parameters.iter().map(|of| self.value(scope, of)).collect();
        self.keep(
            scope,
            result,
            &format!("{callee}(out, id, flat, id % 3, {})", arguments.join(", ")),
            false,
        );
    }

    fn function(&mut self, caller: &Scope, result: Type, parameters: &[Type]) -> String {
        let name = self.fresh(&format!("{}_f", self.name));
        let variables: Vec<_> = parameters
            .iter()
            .map(|of| Variable { name: self.fresh("p"), of, uniform: false })
            .collect();
        let declared: Vec<_> = variables
            .iter()
            .map(|parameter| format!("{} {}", parameter.of, parameter.name))
            .collect();
        let exit = Some(format!("return {}", literal(result, self.rng)));
        let mut scope = Scope {
            variables,
            depth: caller.depth + 1,
            divergent: true,
            repeated: true,
            called: true,
            counter: None,
            exit,
        };

        let outer = std::mem::take(&mut self.body);
        if self.rng.u8(..3) == 0 {
            let arguments: Vec<_> = parameters.iter().map(|of| self.value(&scope, of)).collect();
            let again = format!(
                "more ? {name}(out, id, flat, more - 1, {}) : {result}{{}}",
                arguments.join(", ")
            );
            self.keep(&mut scope, result, &again, false);
        }
        self.block(scope.clone());
        let value = self.value(&scope, result);
        let body = std::mem::replace(&mut self.body, outer);
        let head = format!(
            "__device__ NOINLINE {result} {name}(u64 *out, u32 id, Cell *flat, u32 more, {})",
            declared.join(", ")
        );
        self.functions += &format!("{head} {{\n{body}return {value};\n}}\n");
        name
    }
}
