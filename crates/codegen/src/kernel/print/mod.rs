//! Prints a differentiated function as the statements of `Kernel::run`.
//!
//! The text is generic over `S`, the scalar, and over `N` and `W`, its narrow and wide lanes. It has no name of the
//! user's in it, so it is built as a string, which is several times faster than tokens.

/// Appends one formatted line.
macro_rules! line {
    ($printer:expr, $($format:tt)*) => {{
        let text: String = format!($($format)*);
        $printer.text.push_str(&text);
        $printer.text.push('\n');
    }};
}

mod control;
mod lanes;
mod operand;
mod records;
mod scalar;
mod stencil;

pub use operand::{name, scalar_type};

use adjoin_ad::{Spreads, Stencil, use_counts};
use adjoin_ir::{Atom, Block, Guard, Op, Statement, Var, Vars};
use slotmap::SecondaryMap;
use std::collections::{BTreeMap, BTreeSet};

/// The statements of a kernel, and the memory that they use.
pub struct Printed {
    pub text: String,
    /// The result, as an expression.
    pub result: String,
    /// The name of each buffer, and the type of its elements.
    pub buffers: BTreeMap<String, String>,
    pub has_lanes: bool,
}

/// What the records alone do not say about the variables.
#[derive(Default)]
pub struct Formals {
    /// The number in the mark of each primitive that it calls.
    pub primitives: Vec<u64>,
    /// The variables of the function itself, as against those that only its derivative needs.
    pub forward: BTreeSet<Var>,
    /// For each adjoint of a table, the constant that tells whether it is there.
    pub guards: SecondaryMap<Var, String>,
    /// For each table that has an adjoint: that constant, and the array of the lengths that its type gives.
    pub layouts: SecondaryMap<Var, (String, String)>,
}

/// The loop in lanes that is being printed.
#[derive(Clone)]
struct Lanes {
    /// `N` or `W`.
    vector: &'static str,
    backwards: bool,
    /// How many varying conditions enclose the current statement.
    masks: usize,
    /// Whether the current statement is about the one lane called `lane`.
    is_serial: bool,
}

struct Printer<'a> {
    vars: &'a Vars,
    spreads: Spreads,
    formals: Formals,
    text: String,
    lanes: Option<Lanes>,
    has_lanes: bool,
    uses: SecondaryMap<Var, usize>,
    /// The arithmetic that defines each variable, where its operands are in scope.
    definitions: SecondaryMap<Var, (Op, Vec<Atom>)>,
    /// The value of `masks` where each cell and array of a loop in lanes is defined.
    levels: SecondaryMap<Var, usize>,
    resized: BTreeSet<Var>,
    /// Those of the loop whose whole batches are being printed.
    stencils: Vec<Stencil>,
    buffers: BTreeMap<String, String>,
    /// The type of the fields on each stack.
    stacks: Vec<String>,
}

/// Prints the body of a function that is in record form. Its formals are to be in scope, by their [`name`]s.
pub fn print(function: &Block, vars: &Vars, formals: Formals) -> Printed {
    let mut resized: BTreeSet<Var> = BTreeSet::new();
    function.walk(&mut |statement| {
        resized.extend(statement.written().filter(|_| matches!(statement.op, Op::Grow | Op::Swap)));
    });
    let mut printer = Printer {
        vars,
        spreads: Spreads::of(function, vars),
        formals,
        text: String::new(),
        lanes: None,
        has_lanes: false,
        uses: use_counts(function),
        definitions: SecondaryMap::new(),
        levels: SecondaryMap::new(),
        resized,
        stencils: Vec::new(),
        buffers: BTreeMap::new(),
        stacks: Vec::new(),
    };
    printer.block(function);
    let (result, body): (String, String) = (printer.one(function.result), std::mem::take(&mut printer.text));
    printer.declare_stacks();
    Printed { text: printer.text + &body, result, buffers: printer.buffers, has_lanes: printer.has_lanes }
}

impl Printer<'_> {
    fn block(&mut self, block: &Block) {
        for run in block.statements.chunk_by(|first, second| first.op == Op::Pop && second.op == Op::Pop) {
            match run[0].op {
                Op::Pop => self.pop(run),
                Op::Push => self.push(&run[0]),
                _ => self.statement(&run[0]),
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        self.pass_guard_on(statement);
        let guard: Option<String> = statement.written().next().and_then(|var| self.formals.guards.get(var).cloned());
        if let Some(guard) = &guard {
            line!(self, "if {guard} {{");
        }
        match statement.op {
            Op::AccumulateAt if self.stencil_part(statement) => {}
            Op::For(_) if self.row_copy(statement) || self.fill(statement) => {}
            _ if !statement.blocks.is_empty() => self.control(statement),
            Op::Allocate | Op::Zeros | Op::Grow | Op::Swap => self.storage(statement),
            _ if self.is_across_lanes() => self.across_lanes(statement),
            _ => self.in_one_lane(statement),
        }
        if guard.is_some() {
            line!(self, "}}");
        }
        if statement.op.is_arithmetic() {
            self.definitions.insert(statement.var, (statement.op, statement.args.clone()));
        }
    }

    /// An array that is as long as an adjoint is empty if that is.
    fn pass_guard_on(&mut self, statement: &Statement) {
        if matches!(statement.op, Op::Length | Op::Zeros)
            && let Some(guard) = statement.args[0].var().and_then(|source| self.formals.guards.get(source))
        {
            self.formals.guards.insert(statement.var, guard.clone());
        }
    }

    fn is_across_lanes(&self) -> bool {
        self.lanes.as_ref().is_some_and(|lanes| !lanes.is_serial)
    }

    /// The factors of an adjoint that is used once and needs no guard of its own, so that it can be fused with a sum.
    fn product(&self, atom: Atom) -> Option<[Atom; 2]> {
        let var: Var = atom.var().filter(|&var| self.uses.get(var) == Some(&1))?;
        let (op, args) = self.definitions.get(var)?;
        (*op == Op::Scale(Guard::OnRetry)).then(|| [args[0], args[1]])
    }

    /// `sum + addend`, where `print` prints an operand.
    fn plus(&self, sum: &str, addend: Atom, print: fn(&Self, Atom) -> String) -> String {
        match self.product(addend) {
            Some([adjoint, slope]) => {
                format!("add_scaled::<_, GUARDED>({sum}, {}, {})", print(self, adjoint), print(self, slope))
            }
            None => format!("{sum} + {}", print(self, addend)),
        }
    }
}
