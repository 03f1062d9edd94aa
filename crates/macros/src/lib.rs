//! The procedural macros of adjoin. Use them through the `adjoin` crate.

use adjoin_codegen::{self as codegen, Operator};
use proc_macro::TokenStream;

/// Makes a `fn`, an `impl`, a `trait` or everything in an inline `mod` differentiable. The item itself stays as it is.
///
/// A function's parameter can be marked `#[adjoin(constant)]`, which leaves it out of the gradient.
///
/// On a `pub use`, it lets marked code reach the traits and types that it names, although their module is private.
#[proc_macro_attribute]
pub fn differentiable(arguments: TokenStream, item: TokenStream) -> TokenStream {
    codegen::differentiable(arguments.into(), item.into()).into()
}

/// Gives a function a rule for its derivative. Its body is never looked into, so it can be anything.
///
/// | rule | for |
/// |---|---|
/// | `partials(x = formula, ..)` | a function of floats that gives a float: one formula per float |
/// | `vjp = rule` | any function: `rule` takes the same arguments and returns what `vjp!` would |
/// | `root = formula` | a solver whose result makes the formula zero |
/// | `fixed_point = formula` | a solver whose result equals the formula |
///
/// A formula is differentiable code that sees the parameters, and the function's value as `result`.
#[proc_macro_attribute]
pub fn primitive(arguments: TokenStream, item: TokenStream) -> TokenStream {
    codegen::primitive(arguments.into(), item.into()).into()
}

/// Lets a struct or an enum hold differentiated values, and gives it a gradient with the same field names.
///
/// A field can be marked `#[adjoin(constant)]`, which makes its part of the gradient `()`.
#[proc_macro_derive(Differentiable, attributes(adjoin))]
pub fn derive_differentiable(definition: TokenStream) -> TokenStream {
    codegen::derive(definition.into()).into()
}

/// `grad!(f)(args)` is the gradient of a marked function or a closure.
///
/// It is bare if one parameter holds floats, and a tuple if several do. A closure's captures are constant.
#[proc_macro]
pub fn grad(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::Grad, subject.into()).into()
}

/// `value_and_grad!(f)(args)` is the value and the gradient, as [`grad!`] gives it.
#[proc_macro]
pub fn value_and_grad(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::ValueAndGrad, subject.into()).into()
}

/// `report!(f)` is a `&str` about a marked function or an inherent method: whether it is a kernel, and for each loop its
/// line, whether it runs in lanes or why not, and the bytes that it records per iteration.
#[proc_macro]
pub fn report(function: TokenStream) -> TokenStream {
    codegen::report(function.into()).into()
}

/// `grad_into!(f)(args, &mut gradient)` overwrites `gradient`, reusing its memory, and is the value.
#[proc_macro]
pub fn grad_into(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::GradInto, subject.into()).into()
}

/// `vjp!(f)(args)` is `(y, back)`, for a result of any type. `back(dy)` is `dy` times the Jacobian, in the type of the
/// gradient, and can be called many times.
#[proc_macro]
pub fn vjp(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::Vjp, subject.into()).into()
}

/// `jvp!(f)(args, &direction)` is `(y, dy)`: the result, and its derivative as the arguments move along the direction.
///
/// The direction has the type of the gradient. It panics if that has another shape than the arguments.
#[proc_macro]
pub fn jvp(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::Jvp, subject.into()).into()
}

/// `hvp!(f)(args, &direction)` is the Hessian times the direction. Both it and the product have the type of the gradient.
///
/// It panics if the direction has another shape than the arguments.
#[proc_macro]
pub fn hvp(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::Hvp, subject.into()).into()
}

/// `jacobian!(f)(args)` is a `Matrix` with a row per float of the result and a column per differentiated float.
#[proc_macro]
pub fn jacobian(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::Jacobian, subject.into()).into()
}

/// `hessian!(f)(args)` is the `Matrix` of second derivatives, with a row and a column per differentiated float.
#[proc_macro]
pub fn hessian(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::Hessian, subject.into()).into()
}

/// `sparse_jacobian!(f)(args, pattern)` is [`jacobian!`] as a `SparseMatrix`. `pattern` is a `&Pattern` or `Detect`.
///
/// It panics if the pattern has another shape than the Jacobian, or leaves out some of its entries.
#[proc_macro]
pub fn sparse_jacobian(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::SparseJacobian, subject.into()).into()
}

/// `sparse_hessian!(f)(args, pattern)` is [`hessian!`] as a `SparseMatrix`, with a pattern as in [`sparse_jacobian!`].
#[proc_macro]
pub fn sparse_hessian(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::SparseHessian, subject.into()).into()
}

/// `check_grad!(f)(args)` compares the gradient with finite differences of the plain function, and is a `GradientCheck`.
#[proc_macro]
pub fn check_grad(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::CheckGrad, subject.into()).into()
}

/// `assert_grad!(f)(args)` panics with the report of [`check_grad!`] unless that check passes.
#[proc_macro]
pub fn assert_grad(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::AssertGrad, subject.into()).into()
}

/// `time_grad!(f)(args)` is the `Timing` of the function, its gradient and finite differences.
#[proc_macro]
pub fn time_grad(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::TimeGrad, subject.into()).into()
}

/// `locate_nan!(f)(args)` is the `Culprit` that made the value or the gradient infinite or NaN, if there is one.
#[proc_macro]
pub fn locate_nan(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::LocateNan, subject.into()).into()
}

/// `argmin_problem!(f)` is a `Problem` for argmin's solvers, with the cost, gradient and Hessian of a function of `&[f64]`.
#[proc_macro]
pub fn argmin_problem(subject: TokenStream) -> TokenStream {
    codegen::operator(Operator::ArgminProblem, subject.into()).into()
}

/// Marks an item of a marked module or function.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn member(arguments: TokenStream, item: TokenStream) -> TokenStream {
    codegen::member(arguments.into(), item.into()).into()
}

/// The second stage of every macro, once rustc has told which names are marked.
#[doc(hidden)]
#[proc_macro]
pub fn answered(input: TokenStream) -> TokenStream {
    codegen::answered(input.into()).into()
}
