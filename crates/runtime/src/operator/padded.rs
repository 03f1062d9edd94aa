//! Lets an operator take a method, whose number of parameters no macro can see.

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
    /// A function with this one's parameters and another result.
    type Like<'body, Output>;
    /// The same, with one more parameter.
    type LikeWith<'body, Extra, Output>;

    /// Calls the function.
    fn call(&self, arguments: Self::Arguments) -> Self::Output;
    /// `body` with this function's parameters.
    fn unpadded<'body, Output>(&self, body: impl Fn(Self::Arguments) -> Output + 'body) -> Self::Like<'body, Output>;
    /// `body` with this function's parameters and one more.
    fn unpadded_with_extra<'body, Extra, Output>(
        &self,
        body: impl Fn(Self::Arguments, Extra) -> Output + 'body,
    ) -> Self::LikeWith<'body, Extra, Output>;
}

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
            type Like<'body, Output> = Box<dyn Fn($($part),*) -> Output + 'body>;
            type LikeWith<'body, Extra, Output> = Box<dyn Fn($($part,)* Extra) -> Output + 'body>;

            #[inline]
            fn call(&self, ($($name,)* ..): Self::Arguments) -> Value {
                self($($name),*)
            }

            fn unpadded<'body, Output>(&self, body: impl Fn(Self::Arguments) -> Output + 'body) -> Self::Like<'body, Output> {
                Box::new(move |$($name),*| body(($($name,)* $(arities!(@unit $padding),)*)))
            }

            fn unpadded_with_extra<'body, Extra, Output>(
                &self,
                body: impl Fn(Self::Arguments, Extra) -> Output + 'body,
            ) -> Self::LikeWith<'body, Extra, Output> {
                Box::new(move |$($name,)* extra| body(($($name,)* $(arities!(@unit $padding),)*), extra))
            }
        }
    };
}

arities!([] [First first Second second Third third Fourth fourth Fifth fifth Sixth sixth Seventh seventh Eighth eighth]);
