//! A kernel's function alone, which forward mode runs on its own scalars.
//!
//! That is all that a twin does too, unless there are operators inside: the kernel has those written out.

use super::Compiled;
use super::access::{Caller, local_of};
use crate::spelling::hidden;
use proc_macro2::TokenStream;
use quote::quote;

impl Compiled {
    /// With lanes, the gradient gives a tangent sooner.
    fn runs_forward(&self) -> bool {
        self.has_operators && !self.has_lanes()
    }

    /// Whether it is so short that a call would cost forward mode as much as its work.
    pub fn is_short(&self) -> bool {
        const MOST_STATEMENTS: usize = 48;
        let mut statements: usize = 0;
        self.optimized.walk(&mut |statement| statements += if statement.op.is_loop() { MOST_STATEMENTS } else { 1 });
        statements < MOST_STATEMENTS
    }

    /// A module inside the kernel's own, with the same items for the function alone.
    pub(super) fn forward_text(&self) -> String {
        if !self.runs_forward() {
            return String::new();
        }
        let alone =
            Self { adjoints: Vec::new(), records: self.optimized.clone(), has_operators: false, ..self.clone() };
        format!("pub mod forward {{ use super::*; {} }}", alone.text())
    }

    /// A statement for the top of a twin, which returns the result in forward mode.
    pub(super) fn forward_entry(&self, caller: &Caller) -> Option<TokenStream> {
        let (Caller { runtime, module, mode, .. }, value) = (caller, hidden("value"));
        self.runs_forward().then_some(())?;
        let calls: TokenStream = self.make_calls(caller);
        let bindings = self.inputs.iter().map(|input| self.bind(input, caller));
        let inputs = self.inputs.iter().map(|input| match local_of(input, "") {
            table if self.is_table(input) && self.kind(input) == adjoin_ir::Kind::Float => {
                quote!(#runtime::kernel::whole(#table))
            }
            variable => quote!(#variable),
        });
        Some(quote! {
            if const { #runtime::kernel::is_forward::<#mode>() } && #runtime::kernel::is_allowed() {
                #calls
                #(#bindings)*
                let #value = #module::forward::Inputs((#(#inputs,)*), [], ::core::marker::PhantomData);
                if let ::core::option::Option::Some(#value) = #runtime::kernel::run::<#mode, _, _>(#value, [&mut []]) {
                    return #runtime::Active::from_scalar(#value);
                }
            }
        })
    }
}
