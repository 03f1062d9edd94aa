//! The outcome of the analysis: what the twin does at each piece of syntax, found by its address.

use super::Value;
use proc_macro2::Ident;
use std::collections::{HashMap, HashSet};
use syn::{Expr, Pat, PatIdent, Type};

pub(super) fn address<Syntax>(syntax: &Syntax) -> usize {
    std::ptr::from_ref(syntax).addr()
}

/// A conversion of an expression's value.
#[derive(Clone, Debug, PartialEq)]
pub enum Crossing {
    /// A plain float becomes a constant.
    Constant,
    /// Plain floats anywhere in it become constants.
    Lift,
    /// Like `Lift`, for an operand, which may as well be a float as a reference to one.
    Operand,
    /// Like `Operand`, for a place that must not be moved.
    View,
    /// A reference to a `View` of what the value refers to.
    ViewedReference,
    /// Its floats become plain, for unmarked code.
    Lower,
    /// Its floats become what the receiving code wants, which may be marked or not.
    Pass,
    /// Like `Operand`, but an array is wrapped as it is.
    Term,
    /// Like `Pass`, for the argument of `dot`, but an array is wrapped as it is.
    Factor,
    /// Like `View`, for the receiver of `dot`, but an array stays as it is.
    Receiver,
    /// A float becomes plain and loses its derivative, as in a cast to an integer.
    Primal,
    /// A float becomes whichever number a cast with `as _` is to give.
    Inferred,
    /// The value is given this type's twin, since nothing else would settle its elements.
    Ascribe(Box<Type>),
}

/// A check that unmarked code has done no more with a differentiated value than decide something.
#[derive(Clone, Debug)]
pub struct Guard {
    /// The message if it has.
    pub refusal: String,
    /// Whether it could have stored the value in its receiver.
    pub may_write: bool,
    /// Whether its result only decides something, whatever its type.
    pub only_decides: bool,
    /// Whether it has been read and found to keep nothing, so that it may give any integer, or nothing.
    pub is_harmless: bool,
}

impl Guard {
    pub(super) fn around_argument(cause: &str, may_write: bool) -> Guard {
        Guard::new(format!("adjoin: {cause}, or wrap the argument in `stop_gradient`"), may_write)
    }

    pub(super) fn new(refusal: String, may_write: bool) -> Guard {
        Guard { refusal, may_write, only_decides: false, is_harmless: false }
    }
}

/// What a call may do besides giving its result.
#[derive(Clone, Debug)]
pub enum Effect {
    /// It prints, and has no value.
    Print,
    /// It runs the plain code that has this name.
    Call(String),
    /// It may change a plain variable, through a method that is not known.
    Write,
}

/// What it takes to run a checkpointed loop again.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint {
    /// No other loop in the function has this number.
    pub number: usize,
    /// The variables from around it that it may change.
    pub state: Vec<Ident>,
    /// Those that it only reads.
    pub fixed: Vec<Ident>,
    /// Those that a `for` binds.
    pub items: Vec<Ident>,
    /// How many of its calls run only once.
    pub logs: usize,
}

/// Where the converted copy of a constant is kept for its next use.
#[derive(Clone, Debug)]
pub enum Reuse {
    /// With a caller's [`Loan`] of this parameter, if there is one.
    Loan(Ident),
    /// With the derivative, since the constant is a static.
    Static,
    /// In the cell with this number, which lives as long as the variable that holds the constant, and perhaps longer.
    Cell(usize, Option<Box<Reuse>>),
}

/// A variable or a field of one that is lent to other code again and again, and does not change meanwhile.
#[derive(Clone, Debug, PartialEq)]
pub struct Loan {
    /// The variable.
    pub variable: Ident,
    /// Whether that is a capture which is read through its converted copy.
    pub is_converted_capture: bool,
    /// The fields that lead from it.
    pub fields: Vec<syn::Member>,
}

/// What the twin does with one expression.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub(super) value: Value,
    pub(super) variable: Option<usize>,
    /// Whether it is a variable or a field of one, which can be named twice.
    pub is_variable_part: bool,
    /// Whether the names and types in its own syntax are those of twins.
    pub is_twin: bool,
    /// Whether it is a reference to a constant, which must outlive the statement as the original does.
    pub is_kept: bool,
    /// Whether it is a capture that is read through its converted copy.
    pub is_converted_capture: bool,
    /// Whether it may cast a pointer to differentiated values, which must not become one to anything else.
    pub is_pointer_cast: bool,
    /// The conversion of its value.
    pub crossing: Option<Crossing>,
    /// Where the converted value is kept.
    pub reuse: Option<Reuse>,
    /// What the calls that it repeats borrow.
    pub loans: Vec<Loan>,
    /// Whether it is a call that may read a float from text.
    pub may_parse: bool,
    /// Its effect, if it is a call.
    pub effect: Option<Effect>,
    /// The number of each checkpointed loop that keeps its results, the innermost first, and of the log there.
    pub logs: Vec<(usize, usize)>,
    /// For a checkpointed loop, its plan, or what it does that forbids one.
    pub checkpoint: Option<Box<Result<Checkpoint, String>>>,
    /// The check around it, inside the conversion.
    pub guard: Option<Guard>,
    /// Whether that check also asks what the closure that it calls has captured.
    pub watches_callee: bool,
    /// The check around its conversion, if it is stored in a place that may be plain.
    pub store_guard: Option<Guard>,
    /// For an operator, the variables that it may capture and that are not plain, and whether each is converted.
    pub active_variables: Vec<(Ident, bool)>,
}

impl Node {
    /// Whether no differentiated value reaches it.
    pub fn is_plain(&self) -> bool {
        self.value.flow.is_plain()
    }
}

/// How a type annotation is printed, unless it stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Annotation {
    /// As its twin.
    Twin,
    /// With its floats left to inference.
    Inferred,
}

/// A variable from around an operator's closure that is converted once, when the closure starts.
#[derive(Clone, Debug)]
pub struct Capture {
    /// Its name.
    pub name: Ident,
    /// Whether it is active in the mode around the operator. Otherwise it is plain.
    pub is_active: bool,
}

/// What the twin of a function does at each piece of its syntax. The syntax must not move before it is looked up.
#[derive(Debug, Default)]
pub struct Plan {
    pub(super) nodes: HashMap<usize, Node>,
    pub(super) annotations: HashMap<usize, Annotation>,
    pub(super) twin_patterns: HashSet<usize>,
    pub(super) lifted_bindings: HashMap<usize, Option<Reuse>>,
    /// Whether the code may use ndarray.
    pub has_arrays: bool,
    /// The cells that go with each variable, or with the captures.
    pub(super) cells: HashMap<Option<usize>, Vec<usize>>,
    pub(super) cell_count: usize,
    /// The captures to convert.
    pub captures: Vec<Capture>,
    /// An unmarked function that is sure to be refused if an operator is applied to this very code.
    pub unmarked_callee: Option<Ident>,
    /// The lone names of the marked functions whose twins an operator's closure calls. A capture could hide one.
    pub named_functions: Vec<Ident>,
}

impl Plan {
    /// Takes out what to do with an expression.
    pub fn take_node(&mut self, expr: &Expr) -> Node {
        self.nodes.remove(&address(expr)).unwrap_or_default()
    }

    /// The conversion of an expression that has not been taken out.
    pub fn crossing_of(&self, expr: &Expr) -> Option<&Crossing> {
        self.nodes.get(&address(expr))?.crossing.as_ref()
    }

    /// Where the copy is kept, if an expression that has not been taken out crosses by [`Crossing::Pass`].
    pub fn passing_of(&self, expr: &Expr) -> Option<Option<&Reuse>> {
        self.nodes
            .get(&address(expr))
            .filter(|node| node.crossing == Some(Crossing::Pass))
            .map(|node| node.reuse.as_ref())
    }

    /// Whether no differentiated value reaches an expression that has not been taken out.
    pub fn is_plain(&self, expr: &Expr) -> bool {
        self.nodes.get(&address(expr)).is_none_or(Node::is_plain)
    }

    /// Takes out how to print a type annotation.
    pub fn take_annotation(&mut self, ty: &Type) -> Option<Annotation> {
        self.annotations.remove(&address(ty))
    }

    /// Takes out whether the pattern's own path or literal is matched against a twin.
    pub fn take_twin_pattern(&mut self, pattern: &Pat) -> bool {
        self.twin_patterns.remove(&address(pattern))
    }

    /// Takes out the cells to declare after a variable, or after the captures.
    pub fn take_cells(&mut self, binding: Option<&PatIdent>) -> Vec<usize> {
        self.cells.remove(&binding.map(address)).unwrap_or_default()
    }

    /// Takes out whether the variable is lifted as soon as it is bound, and if so where its copy may be kept.
    pub fn take_lifted_binding(&mut self, binding: &PatIdent) -> Option<Option<Reuse>> {
        self.lifted_bindings.remove(&address(binding))
    }
}
