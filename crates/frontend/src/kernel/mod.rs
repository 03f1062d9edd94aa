//! Lowers a function to the core language, if it has no step that the core language lacks.
//!
//! This is partial evaluation. References, tuples, structs, closures and iterators exist only here, calls are
//! inlined, and what remains is scalars, flat arrays, branches and loops.

mod call;
mod control;
mod derivative;
mod emit;
mod expression;
mod formula;
mod input;
mod library;
mod operator;
mod path;
mod pattern;
mod place;
mod recursion;
mod scope;
mod shape;
mod source;
mod storage;
mod value;

pub use formula::{LoweredFormula, anchor, lower_formula};
pub use input::{Argument, Input, Origin, Root, Step};
pub use library::mathematical_constant;
pub use source::Source;

use adjoin_ir::{Kind, TermId, Terms, Var};
use emit::{Emitter, Scalar, Sort};
use scope::{Context, Frame};
use shape::Shape;
use source::{Items, ModuleId};
use std::collections::BTreeSet;
use std::rc::Rc;
use syn::{Attribute, Block, FnArg, ItemImpl, ReturnType, Signature};
use value::{Mutability, Value};

/// A function with one float result, in the core language.
pub struct Kernel {
    /// The arena.
    pub terms: Terms,
    /// A lambda whose formals are the inputs.
    pub function: TermId,
    /// What the kernel reads.
    pub inputs: Vec<Input>,
    /// The values that the inputs are parts of, in the order in which they are to be computed.
    pub roots: Vec<Root>,
    /// Parts of parameters that are marked constant, or that belong to a struct with no gradient.
    pub constant_parts: Vec<Origin>,
    /// Variables that plain code is given. If one is differentiated, the twin has to refuse it.
    pub must_be_constant: Vec<Var>,
}

impl Kernel {
    /// The inputs that may have a derivative.
    pub fn varied(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(|input| {
            self.terms.vars[input.var].ty.kind() == Kind::Float
                && matches!(self.roots[input.origin.root], Root::Parameter(_))
                && !self.constant_parts.iter().any(|part| part.contains(&input.origin))
        })
    }
}

/// Why a function is not a kernel.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    /// What the core language lacks, as a noun phrase.
    pub what: String,
    /// The last line of the function that lowering reached, or 0.
    pub line: u32,
}

/// Why lowering did not give a value.
enum Stop {
    /// The code panics or jumps, so what follows it is never reached.
    Diverged,
    Unsupported(String),
}

type Lowered<T> = Result<T, Stop>;

fn unsupported<T>(what: impl Into<String>) -> Lowered<T> {
    Err(Stop::Unsupported(what.into()))
}

fn is_marked_constant(attrs: &[Attribute]) -> bool {
    attrs.iter().any(|attribute| source::is_named(attribute, "adjoin") || source::is_named(attribute, "constant"))
}

/// How much code lowering takes on, through all that it inlines.
#[derive(Clone, Copy)]
struct Limits {
    expression_depth: usize,
    /// How deep branches, loops and the code after early exits may nest.
    block_depth: usize,
    variables: usize,
    /// How many more expressions, and tokens of closures, may be looked at.
    work: usize,
}

/// Past these, rustc takes longer over a kernel than it is worth.
const LIMITS: Limits = Limits { expression_depth: 160, block_depth: 64, variables: 12_000, work: 1_000_000 };

struct Lowerer<'a> {
    limits: Limits,
    functions: Vec<recursion::LocalFunction>,
    /// Only a formula may recurse.
    recursion: Option<recursion::Recursion>,
    items: &'a Items,
    /// The module in which the kernel is printed.
    home: ModuleId,
    emit: Emitter,
    frame: Frame,
    roots: Vec<Root>,
    inputs: Vec<Input>,
    constant_parts: Vec<Origin>,
    constants: Vec<Var>,
    constant_origins: Vec<Origin>,
    exits: Vec<control::Exit>,
    /// The exits that the current block may have taken so far.
    taken_exits: BTreeSet<usize>,
    /// The bodies that are being inlined, by address.
    callers: Vec<*const Block>,
    unmarked_calls: usize,
    /// The length of the array that a written type says the next `array::from_fn` makes.
    expected_len: Option<Scalar>,
    /// How many operators have been lowered.
    operators: u32,
    nesting: usize,
    line: u32,
}

/// Lowers a marked function, or a method of the marked `impl` that is its `owner`.
pub fn lower_function(
    source: &Source,
    owner: Option<&ItemImpl>,
    signature: &Signature,
    body: &Block,
) -> Result<Kernel, Obstacle> {
    let returns_float: bool =
        matches!(&signature.output, ReturnType::Type(_, ty) if matches!(**ty, syn::Type::Path(_)));
    if !returns_float || signature.asyncness.is_some() {
        return Err(Obstacle { what: "a result that is not one `f64`".to_owned(), line: 0 });
    }
    let (items, home): (&Items, ModuleId) = source.locate(&signature.ident, body);
    let generics: Vec<&syn::Generics> =
        owner.map(|owner| &owner.generics).into_iter().chain([&signature.generics]).collect();
    let mut context: Context = Context::of(home, &generics);
    let mut lowerer: Lowerer = Lowerer::new(items, Rc::new(context.clone()));
    if let Some(owner) = owner {
        context.self_shape = lowerer.shape(&owner.self_ty);
    }
    match lowerer.in_context(Rc::new(context), |this| this.kernel(signature, body)) {
        Ok(result) => Ok(lowerer.finish(result)),
        Err(Stop::Unsupported(what)) => Err(Obstacle { what, line: lowerer.line }),
        Err(Stop::Diverged) => Err(Obstacle { what: "a function that never returns".to_owned(), line: lowerer.line }),
    }
}

impl<'a> Lowerer<'a> {
    fn new(items: &'a Items, context: Rc<Context>) -> Self {
        Self {
            limits: LIMITS,
            functions: Vec::new(),
            recursion: None,
            items,
            home: context.module,
            emit: Emitter::new(),
            frame: Frame::new(context),
            roots: Vec::new(),
            inputs: Vec::new(),
            constant_parts: Vec::new(),
            constants: Vec::new(),
            constant_origins: Vec::new(),
            exits: Vec::new(),
            taken_exits: BTreeSet::new(),
            callers: Vec::new(),
            unmarked_calls: 0,
            expected_len: None,
            operators: 0,
            nesting: 0,
            line: 0,
        }
    }

    fn spend(&mut self, work: usize) -> Lowered<()> {
        self.limits.work = self.limits.work.saturating_sub(work);
        let is_spent: bool = self.limits.work == 0 || self.emit.terms.vars.len() > self.limits.variables;
        if is_spent { unsupported("so much code, once every call is written out") } else { Ok(()) }
    }

    fn kernel(&mut self, signature: &Signature, body: &Block) -> Lowered<Scalar> {
        if !matches!(&signature.output, ReturnType::Type(_, ty) if self.shape(ty) == Shape::FLOAT) {
            return unsupported("a result that is not one `f64`");
        }
        let args: Vec<Value> = signature
            .inputs
            .iter()
            .enumerate()
            .map(|(at, parameter)| self.parameter(at, parameter))
            .collect::<Lowered<_>>()?;
        let result: Value = self.inline(signature, body, self.frame.context.clone(), true, args)?;
        self.name_inputs(signature);
        self.as_scalar(&result).and_then(|result| self.emit.unify(result.sort, Sort::Float).map(|()| result))
    }

    fn parameter(&mut self, position: usize, parameter: &FnArg) -> Lowered<Value> {
        let (shape, attrs): (Shape, &[Attribute]) = match parameter {
            FnArg::Receiver(receiver) => (self.shape(&receiver.ty), &receiver.attrs),
            FnArg::Typed(typed) => (self.shape(&typed.ty), &typed.attrs),
        };
        if is_marked_constant(attrs) {
            self.constant_parts.push(Origin { root: self.roots.len(), path: Vec::new() });
        }
        match self.root(Root::Parameter(position), &shape) {
            // The kernel would not make the changes that the caller is to see.
            Value::Foreign if matches!(shape, Shape::Exclusive(_)) => unsupported("a `&mut` parameter"),
            Value::Foreign if matches!(parameter, FnArg::Receiver(_)) => {
                Ok(Value::Foreign.borrowed(Mutability::Shared))
            }
            value => Ok(value),
        }
    }

    /// Only the marked function's own tokens have lines: those of the items that it inlines were parsed from text.
    fn note_line(&mut self, span: proc_macro2::Span) {
        if self.callers.len() == 1 {
            self.line = span.start().line as u32;
        }
    }

    fn finish(mut self, result: Scalar) -> Kernel {
        let is_inside = |input: &&Input| self.constant_origins.iter().any(|origin| origin.contains(&input.origin));
        self.constants.extend(self.inputs.iter().filter(is_inside).map(|input| input.var));
        let (terms, function) = self.emit.finish(self.inputs.iter().map(|input| input.var).collect(), result);
        Kernel {
            terms,
            function,
            inputs: self.inputs,
            roots: self.roots,
            constant_parts: self.constant_parts,
            must_be_constant: self.constants,
        }
    }
}
