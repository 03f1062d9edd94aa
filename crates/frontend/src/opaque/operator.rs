//! The operators, such as `grad!`, as syntax.

use super::syntax::{bare, last_name};
use proc_macro2::{TokenStream, TokenTree};
use syn::{Error, Expr, ExprClosure, ExprPath, Macro};

/// A macro that turns a function into its derivative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `grad!`
    Grad,
    /// `value_and_grad!`
    ValueAndGrad,
    /// `grad_into!`
    GradInto,
    /// `vjp!`
    Vjp,
    /// `jvp!`
    Jvp,
    /// `hvp!`
    Hvp,
    /// `jacobian!`
    Jacobian,
    /// `hessian!`
    Hessian,
    /// `sparse_jacobian!`
    SparseJacobian,
    /// `sparse_hessian!`
    SparseHessian,
    /// `check_grad!`
    CheckGrad,
    /// `assert_grad!`
    AssertGrad,
    /// `time_grad!`
    TimeGrad,
    /// `locate_nan!`
    LocateNan,
    /// `argmin_problem!`
    ArgminProblem,
}

impl Operator {
    const ALL: &[Operator] = &[
        Operator::Grad,
        Operator::ValueAndGrad,
        Operator::GradInto,
        Operator::Vjp,
        Operator::Jvp,
        Operator::Hvp,
        Operator::Jacobian,
        Operator::Hessian,
        Operator::SparseJacobian,
        Operator::SparseHessian,
        Operator::CheckGrad,
        Operator::AssertGrad,
        Operator::TimeGrad,
        Operator::LocateNan,
        Operator::ArgminProblem,
    ];

    /// The name of its macro and of its driver in the runtime.
    pub fn name(self) -> &'static str {
        match self {
            Operator::Grad => "grad",
            Operator::ValueAndGrad => "value_and_grad",
            Operator::GradInto => "grad_into",
            Operator::Vjp => "vjp",
            Operator::Jvp => "jvp",
            Operator::Hvp => "hvp",
            Operator::Jacobian => "jacobian",
            Operator::Hessian => "hessian",
            Operator::SparseJacobian => "sparse_jacobian",
            Operator::SparseHessian => "sparse_hessian",
            Operator::CheckGrad => "check_grad",
            Operator::AssertGrad => "assert_grad",
            Operator::TimeGrad => "time_grad",
            Operator::LocateNan => "locate_nan",
            Operator::ArgminProblem => "argmin_problem",
        }
    }

    /// Whether it gives a derivative, and so can stand in marked code.
    pub fn is_derivative(self) -> bool {
        use Operator::*;
        !matches!(self, CheckGrad | AssertGrad | TimeGrad | LocateNan | ArgminProblem)
    }

    /// The operator with this name.
    pub fn named(name: &str) -> Option<Operator> {
        Operator::ALL.iter().copied().find(|operator| operator.name() == name)
    }

    /// The operator that a macro call names.
    pub fn of(call: &Macro) -> Option<Operator> {
        Operator::named(&last_name(&call.path).to_string())
    }
}

/// What an operator is applied to.
#[derive(Clone, Debug)]
pub enum Subject {
    /// A marked function.
    Path(ExprPath),
    /// A closure.
    Closure(ExprClosure),
}

impl Subject {
    /// An operator's input without the comma that may end it.
    pub fn trimmed(tokens: TokenStream) -> TokenStream {
        let mut tokens: Vec<TokenTree> = tokens.into_iter().collect();
        tokens.pop_if(|last| matches!(last, TokenTree::Punct(comma) if comma.as_char() == ','));
        tokens.into_iter().collect()
    }

    /// Parses an operator's input.
    ///
    /// # Errors
    /// If it is neither a path nor a closure.
    pub fn parse(tokens: TokenStream) -> syn::Result<Subject> {
        const EXPECTED: &str = "adjoin: expected the path of a marked function, or a closure";
        let expr: Expr = syn::parse2(tokens).map_err(|error| Error::new(error.span(), EXPECTED))?;
        match bare(&expr) {
            Expr::Path(path) => Ok(Subject::Path(path.clone())),
            Expr::Closure(closure) => Ok(Subject::Closure(closure.clone())),
            other => Err(Error::new_spanned(other, EXPECTED)),
        }
    }
}
