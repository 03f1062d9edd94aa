//! Kernels: functions that are differentiated here, at compile time, and printed as code on plain scalars and lanes.
//!
//! [`Compiled::module`] is the kernel itself. The two entries in `entry` read its inputs where the caller has them.

mod access;
mod elements;
mod entry;
mod forward;
mod module;
mod print;
mod report;
mod switches;
mod work;

pub use access::Caller;
pub use entry::{gradient_places, plain_panic};
pub use report::report;

use adjoin_ad::{Activity, Options, Refusal};
use adjoin_frontend::kernel::{Argument, Input, Kernel, Obstacle, Origin, Root};
use adjoin_ir::{Block, Kind, Op, Type, Var, Vars, box_assigned};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A function with fewer operations on floats and no loop records about as few edges as its kernel would.
const FEWEST_OPERATIONS: usize = 6;

/// Each `Vec` borrows a buffer for the whole kernel, and rustc takes minutes over some hundreds of those.
const MOST_VECTORS: usize = 128;

fn obstacle(what: &str) -> Obstacle {
    Obstacle { what: what.to_owned(), line: 0 }
}

/// A differentiated kernel.
#[derive(Clone)]
pub struct Compiled {
    vars: Vars,
    roots: Vec<Root>,
    /// The inputs that it really reads.
    inputs: Vec<Input>,
    /// Each input that may have a derivative, with its adjoint.
    adjoints: Vec<(Input, Var)>,
    /// The function before the reverse transform.
    optimized: Block,
    /// Both sweeps, in record form.
    records: Block,
    /// Whether it may fail where the function does not panic.
    has_assumptions: bool,
    /// Whether the result is an `f32`.
    is_single: bool,
    /// Whether the source has operators inside.
    has_operators: bool,
    /// Whether it lacks the derivative by some float that is not marked constant.
    is_partial: bool,
    primitives: Vec<u64>,
    /// Each loop that is not in lanes, and why not.
    refusals: Vec<(Var, Refusal)>,
}

impl Compiled {
    /// Takes the function that `lower` gives through every stage.
    ///
    /// # Errors
    /// If the twin has to run it after all. Only speed depends on a kernel, so that includes a fault of our own.
    pub fn of(lower: impl FnOnce() -> Result<Kernel, Obstacle>) -> Result<Self, Obstacle> {
        catch_unwind(AssertUnwindSafe(|| Self::new(lower()?))).unwrap_or_else(|_| Err(obstacle("a fault in adjoin")))
    }

    fn new(kernel: Kernel) -> Result<Self, Obstacle> {
        let options: Options = switches::options().map_err(|what| obstacle(&what))?;
        let mut active: Vec<Var> = kernel.varied().map(|input| input.var).collect();
        let Kernel {
            mut terms,
            function,
            mut inputs,
            roots,
            must_be_constant,
            has_assumptions,
            primitives,
            is_single,
            ..
        } = kernel;
        let boxed = box_assigned(&mut terms, function);
        let mut function: Block = Block::from_term(&mut terms, boxed);
        let mut vars: Vars = terms.vars;
        let reaches_plain_code = |inputs: &[Var]| {
            let activity: Activity = Activity::of(&function, inputs, &vars);
            must_be_constant.iter().any(|&var| activity.contains(var))
        };
        // What plain code reads is taken to be constant, which the entry from a twin then checks.
        let is_partial: bool = reaches_plain_code(&active);
        if is_partial {
            active.retain(|&input| !reaches_plain_code(&[input]));
            if active.is_empty() {
                return Err(obstacle("a differentiated value where a constant is wanted"));
            }
        }

        let has_operators: bool = function.any(&|statement| matches!(statement.op, Op::Inner(..)));
        let refusals: Vec<(Var, Refusal)>;
        (function, refusals) = adjoin_ad::optimize(function, &active, &mut vars, options);
        let mut vectors: usize = 0;
        function.walk(&mut |statement| {
            vectors += usize::from(statement.op == Op::Allocate && statement.args[0].int().is_none())
        });
        if vectors > MOST_VECTORS {
            return Err(obstacle("so many `Vec`s, once every call is written out"));
        }
        elements::separate(&mut function, &mut inputs, &mut active, &mut vars);
        function.formals.clear();
        let read: BTreeSet<Var> = function.free_variables();
        inputs.retain(|input| read.contains(&input.var));
        active.retain(|var| read.contains(var));
        function.formals = inputs.iter().map(|input| input.var).collect();

        let records: Block = adjoin_ad::reverse(function.clone(), &active, &mut vars, options);
        let varied = inputs.iter().filter(|input| active.contains(&input.var)).cloned();
        let adjoints: Vec<(Input, Var)> = varied.zip(records.formals[inputs.len()..].iter().copied()).collect();
        Ok(Self {
            vars,
            roots,
            inputs,
            adjoints,
            optimized: function,
            records,
            has_assumptions,
            is_single,
            has_operators,
            is_partial,
            primitives,
            refusals,
        })
    }

    /// Whether it is faster than recording each operation.
    pub fn beats_tape(&self) -> bool {
        let mut operations: usize = 0;
        self.optimized.walk(&mut |statement| match statement.op {
            Op::Float(_) => operations += 1,
            op if op.is_loop() => operations += FEWEST_OPERATIONS,
            _ => {}
        });
        !self.adjoints.is_empty() && operations >= FEWEST_OPERATIONS
    }

    /// Whether a run that fails means that the function panics.
    pub fn fails_only_by_panic(&self) -> bool {
        !self.has_assumptions
    }

    /// Whether it can stand for a call that the plain function has made already: it runs none of the user's own code.
    pub fn can_run_again(&self) -> bool {
        self.fails_only_by_panic()
            && self.primitives.is_empty()
            && !self.roots.iter().any(|root| matches!(root, Root::Call(..)))
    }

    fn is_of_parameter(&self, origin: &Origin, position: usize) -> bool {
        matches!(self.roots[origin.root], Root::Parameter(own) if own == position)
    }

    /// Whether an entry names the parameter at this position.
    pub fn reads_parameter(&self, position: usize) -> bool {
        let passed =
            self.roots.iter().flat_map(|root| if let Root::Call(_, arguments) = root { &arguments[..] } else { &[] });
        let passed = passed.filter_map(|argument| match argument {
            Argument::Copied(origin) | Argument::Borrowed(origin) => Some(origin),
            Argument::Literal(_) => None,
        });
        self.inputs.iter().map(|input| &input.origin).chain(passed).any(|origin| self.is_of_parameter(origin, position))
    }

    /// Whether some part of the parameter at this position has an adjoint.
    pub fn varies_parameter(&self, position: usize) -> bool {
        self.adjoints.iter().any(|(input, _)| self.is_of_parameter(&input.origin, position))
    }

    /// The floats among the parameters that have no adjoint, because they are marked constant or plain code reads them.
    fn constant_floats(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(|input| {
            self.kind(input) == Kind::Float
                && matches!(self.roots[input.origin.root], Root::Parameter(_))
                && self.adjoints.iter().all(|(varied, _)| varied.var != input.var)
        })
    }

    fn has_lanes(&self) -> bool {
        self.records.any(&|statement| statement.op.has_lanes())
    }

    fn is_table(&self, input: &Input) -> bool {
        matches!(self.vars[input.var].ty, Type::Table(_))
    }

    fn kind(&self, input: &Input) -> Kind {
        self.vars[input.var].ty.kind()
    }

    /// The varied scalars, whose adjoints share the first slice that the kernel is given.
    fn varied_scalars(&self) -> impl Iterator<Item = &(Input, Var)> {
        self.adjoints.iter().filter(|(input, _)| !self.is_table(input))
    }

    /// The varied tables, each of which has a slice of adjoints after that.
    fn varied_tables(&self) -> impl Iterator<Item = &(Input, Var)> {
        self.adjoints.iter().filter(|(input, _)| self.is_table(input))
    }
}
