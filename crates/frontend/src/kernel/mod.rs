//! Lowers a function to the core language, if it has no step that the core language lacks.
//!
//! This is partial evaluation. References, tuples, structs, closures and iterators exist only here, calls are
//! inlined, and what remains is scalars, flat arrays, branches and loops.

mod ahead;
mod call;
mod choice;
mod closure;
mod constancy;
mod control;
mod definition;
mod derivative;
mod emit;
mod expression;
mod flow;
mod foresight;
mod formula;
mod inference;
mod input;
mod kind;
mod layout;
mod library;
mod method;
mod operator;
mod path;
mod pattern;
mod place;
mod primitive;
mod recursion;
mod scope;
mod shape;
mod source;
mod statement;
mod storage;
mod stored;
mod value;

pub use formula::{LoweredFormula, anchor, lower_formula};
pub use input::{Argument, Input, Origin, Root, Step};
pub use library::mathematical_constant;
pub use source::Source;
pub use source::excerpted_function;

use adjoin_ir::{IntType, Kind, TermId, Terms, Var};
use emit::{Emitter, Scalar, Sort};
use quote::ToTokens;
use scope::{Context, Frame};
use shape::Shape;
use source::{EntryId, Items, ModuleId};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use syn::{Attribute, Block, FnArg, ItemImpl, ReturnType, Signature};
use value::{Access, Value};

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
    /// Whether the result is an `f32`.
    pub is_single: bool,
    /// Whether it may fail where the function does not panic, in which case the twin has to take over.
    pub has_assumptions: bool,
    /// For each [`Op::Opaque`](adjoin_ir::Op::Opaque), the number in the mark of the primitive that it calls.
    pub primitives: Vec<u64>,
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

/// What has been met so far that makes some shortcut unsafe.
#[derive(Clone, Copy, Default)]
struct Guesses {
    /// Some code or type that may have given a number its type was passed over.
    has_skipped_types: bool,
    /// Some closure has variables of its own, which copies of an iterator would share.
    has_closure_state: bool,
    /// Some iterator may have no end, so none can be run ahead of its consumer.
    has_endless_iterator: bool,
    /// Some struct may hold a cell, which a copy of it would share.
    has_cells: bool,
    has_assumptions: bool,
    has_unknown_text: bool,
    has_compared_text: bool,
}

struct Lowerer<'a> {
    limits: Limits,
    functions: Vec<recursion::LocalFunction>,
    /// Only a formula may recurse.
    recursion: Option<recursion::Recursion>,
    items: &'a Items,
    names: Option<&'a crate::opaque::Names>,
    primitives: Vec<u64>,
    /// Whether the formula of a primitive is being lowered.
    is_in_slope: bool,
    /// The module in which the kernel is printed.
    home: ModuleId,
    emit: Emitter,
    frame: Frame,
    roots: Vec<Root>,
    inputs: Vec<Input>,
    constant_parts: Vec<Origin>,
    constants: Vec<Var>,
    /// The variables that have a copy among the constants.
    checked: BTreeSet<Var>,
    constant_origins: Vec<Origin>,
    exits: Vec<control::Exit>,
    /// The exits that the current block may have taken so far.
    taken_exits: BTreeSet<usize>,
    loops: Vec<control::OpenLoop>,
    /// The functions that are being inlined.
    callers: Vec<EntryId>,
    unmarked_calls: usize,
    may_call_ahead: bool,
    /// The structs and enums without parameters that have been read so far.
    definitions: HashMap<EntryId, Rc<definition::Definition>>,
    constant_values: Vec<(EntryId, Value)>,
    /// The number of each kind of stored value.
    kinds: HashMap<String, usize>,
    /// The string literals, by the numbers that stand for them.
    texts: Vec<String>,
    guesses: Guesses,
    /// How many operators have been lowered.
    operators: u32,
    nesting: usize,
    line: u32,
}

/// Lowers a marked function, or a method of the marked `impl` that is its `owner`. The result type `_` is some float.
pub fn lower_function(
    source: &Source,
    owner: Option<&ItemImpl>,
    signature: &Signature,
    body: &Block,
) -> Result<Kernel, Obstacle> {
    let returns_float: bool = matches!(&signature.output, ReturnType::Type(_, ty) if matches!(crate::opaque::syntax::bare_type(ty), syn::Type::Path(_) | syn::Type::Infer(_)));
    if !returns_float || signature.asyncness.is_some() {
        return Err(Obstacle { what: "a result that is not one float".to_owned(), line: 0 });
    }
    let (items, home): (&Items, ModuleId) = source.locate(&signature.ident, body);
    let start = |may_call_ahead: bool| Lowerer {
        names: source.names(),
        may_call_ahead,
        ..Lowerer::new(items, Context::of(home))
    };
    let mut lowerer: Lowerer = start(true);
    let mut result: Lowered<Scalar> = lowerer.kernel(owner, signature, body);
    // A twin that takes over would make the calls again.
    if result.is_ok()
        && lowerer.guesses.has_assumptions
        && lowerer.roots.iter().any(|root| matches!(root, Root::Call(..)))
    {
        lowerer = start(false);
        result = lowerer.kernel(owner, signature, body);
    }
    match result {
        Ok(result) => Ok(lowerer.finish(result)),
        Err(Stop::Unsupported(what)) => Err(Obstacle { what, line: lowerer.line }),
        Err(Stop::Diverged) => Err(Obstacle { what: "a function that never returns".to_owned(), line: lowerer.line }),
    }
}

impl<'a> Lowerer<'a> {
    fn new(items: &'a Items, context: Context) -> Self {
        Self {
            limits: LIMITS,
            functions: Vec::new(),
            recursion: None,
            items,
            names: None,
            primitives: Vec::new(),
            is_in_slope: false,
            home: context.module,
            emit: Emitter::new(),
            frame: Frame::new(Rc::new(context)),
            roots: Vec::new(),
            inputs: Vec::new(),
            constant_parts: Vec::new(),
            constants: Vec::new(),
            constant_origins: Vec::new(),
            exits: Vec::new(),
            taken_exits: BTreeSet::new(),
            callers: Vec::new(),
            unmarked_calls: 0,
            may_call_ahead: true,
            definitions: HashMap::new(),
            constant_values: Vec::new(),
            kinds: HashMap::new(),
            texts: Vec::new(),
            guesses: Guesses::default(),
            loops: Vec::new(),
            checked: BTreeSet::new(),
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

    fn kernel(&mut self, owner: Option<&ItemImpl>, signature: &Signature, body: &Block) -> Lowered<Scalar> {
        let mut around: Context = Context::of(self.home);
        if let Some(owner) = owner {
            around = around.with(&owner.generics, &[]);
            around.self_shape = self.in_context(around.clone(), |this| this.shape(&owner.self_ty));
        }
        let (context, shapes, result): (Rc<Context>, Vec<Shape>, Shape) = self.instantiate(signature, around, &[]);
        if matches!(&signature.output, ReturnType::Type(_, ty) if matches!(**ty, syn::Type::Infer(_))) {
            let float: Shape = Shape::Scalar(self.emit.open(Sort::Float));
            self.suggest(&float, &result);
        }
        if !result.is_float() {
            return unsupported("a result that is not one float");
        }
        if source::mentions_cfg(body.to_token_stream()) {
            return unsupported("code under `cfg`");
        }
        let args: Vec<Value> = signature
            .inputs
            .iter()
            .zip(&shapes)
            .enumerate()
            .map(|(at, (parameter, shape))| self.parameter(at, parameter, shape))
            .collect::<Lowered<_>>()?;
        // The function's own type parameters are whatever its caller says.
        context.generics.iter().for_each(|(_, open)| _ = open.is_unknown() && self.suggest(&Shape::Foreign, open));
        let result: Value = self.in_context(context, |this| this.enter(signature, body, &shapes, &result, args))?;
        self.name_inputs(signature);
        if self.guesses.has_skipped_types && self.emit.needs_default_width() {
            return unsupported("a shift of an integer whose type is not written");
        }
        if self.guesses.has_skipped_types && self.emit.may_miss_roundings() {
            return unsupported("arithmetic on a float whose type is not written");
        }
        if self.operators > 0 && !self.primitives.is_empty() {
            return unsupported("a primitive together with an operator");
        }
        if self.guesses.has_unknown_text && self.guesses.has_compared_text {
            return unsupported("a comparison of text that is not a literal");
        }
        self.as_scalar(&result)
    }

    fn parameter(&mut self, position: usize, parameter: &FnArg, shape: &Shape) -> Lowered<Value> {
        let (FnArg::Receiver(syn::Receiver { attrs, .. }) | FnArg::Typed(syn::PatType { attrs, .. })) = parameter;
        if is_marked_constant(attrs) {
            self.constant_parts.push(Origin { root: self.roots.len(), path: Vec::new() });
        }
        // The kernel would not make the changes that the caller is to see.
        if matches!(shape, Shape::Pointer(Access::Exclusive, _)) {
            return unsupported("a `&mut` parameter");
        }
        self.root(Root::Parameter(position), shape)
    }

    /// Only the marked function's own tokens have lines: those of the items that it inlines were parsed from text.
    fn note_line(&mut self, span: proc_macro2::Span) {
        if self.callers.is_empty() {
            self.line = span.start().line as u32;
        }
    }

    fn finish(mut self, result: Scalar) -> Kernel {
        let is_inside = |input: &&Input| self.constant_origins.iter().any(|origin| origin.contains(&input.origin));
        self.constants.extend(self.inputs.iter().filter(is_inside).map(|input| input.var));
        // An integer that does not overflow its true type has the same value in the widest.
        let default: IntType = if self.guesses.has_skipped_types { IntType::I64 } else { IntType::I32 };
        let is_single: bool = self.emit.float_type(result.sort) == Some(Sort::SINGLE);
        let (terms, function) = self.emit.finish(self.inputs.iter().map(|input| input.var).collect(), result, default);
        Kernel {
            terms,
            function,
            inputs: self.inputs,
            roots: self.roots,
            constant_parts: self.constant_parts,
            must_be_constant: self.constants,
            primitives: self.primitives,
            is_single,
            has_assumptions: self.guesses.has_assumptions,
        }
    }
}
