//! Lets an operator take a method, whose number of parameters no macro can see.

use std::marker::PhantomData;

/// A function whose arguments can be given as eight, with `()` for those that it lacks.
///
/// `Signature` is the function's own pointer type, which tells the arities apart.
#[diagnostic::on_unimplemented(
    message = "adjoin: expected a method with 1 to 8 parameters: call it in a closure instead"
)]
pub trait Padded<Signature> {
    /// The eight arguments.
    type Arguments;
    /// The result.
    type Output;

    /// Calls the function.
    fn call(&self, arguments: Self::Arguments) -> Self::Output;

    /// What gives a padded function this one's parameters.
    fn arity(&self) -> Arity<Signature> {
        Arity(PhantomData)
    }
}

/// The parameters of a function.
pub struct Arity<Signature>(PhantomData<Signature>);

macro_rules! arities {
    ([$($part:ident $name:ident)*] []) => {};
    ([$($part:ident $name:ident)*] [$next:ident $next_name:ident $($rest:ident $rest_name:ident)*]) => {
        arities!(@one [$($part $name)* $next $next_name] [$($rest)*]);
        arities!([$($part $name)* $next $next_name] [$($rest $rest_name)*]);
    };
    (@unit $unused:ident) => { () };
    (@one [$($part:ident $name:ident)*] [$($padding:ident)*]) => {
        impl<Function: Fn($($part),*) -> Value, Value, $($part),*> Padded<fn($($part),*) -> Value> for Function {
            type Arguments = ($($part,)* $(arities!(@unit $padding),)*);
            type Output = Value;

            #[inline]
            fn call(&self, ($($name,)* ..): Self::Arguments) -> Value {
                self($($name),*)
            }
        }

        impl<Value, $($part),*> Arity<fn($($part),*) -> Value> {
            /// `body` with these parameters.
            #[inline]
            pub fn unpadded<Output>(
                self,
                body: impl Fn(($($part,)* $(arities!(@unit $padding),)*)) -> Output + Copy,
            ) -> impl Fn($($part),*) -> Output + Copy {
                move |$($name),*| body(($($name,)* $(arities!(@unit $padding),)*))
            }

            /// `body` with these parameters and one more.
            #[inline]
            pub fn unpadded_with_extra<Extra, Output>(
                self,
                body: impl Fn(($($part,)* $(arities!(@unit $padding),)*), Extra) -> Output + Copy,
            ) -> impl Fn($($part,)* Extra) -> Output + Copy {
                move |$($name,)* extra| body(($($name,)* $(arities!(@unit $padding),)*), extra)
            }
        }
    };
}

arities!([] [First first Second second Third third Fourth fourth Fifth fifth Sixth sixth Seventh seventh Eighth eighth]);
