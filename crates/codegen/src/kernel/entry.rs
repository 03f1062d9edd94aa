//! The two ways into a kernel: from a twin, which gets one record of edges, and from plain code, which gets the gradient.

use super::access::{Caller, float_type, follow, indices, local_of};
use super::{Compiled, work};
use crate::spelling::{Runtime, hidden};
use adjoin_frontend::kernel::{Input, Root, Step};
use adjoin_ir::Kind;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::Index;

/// The place in `gradient` for each parameter. It means something only for those that are a part of it.
pub fn gradient_places(gradient: &Ident, is_part: &[bool]) -> Vec<TokenStream> {
    let count = |flags: &[bool]| flags.iter().filter(|&&is_part| is_part).count();
    let place = |at: usize| match Index::from(count(&is_part[..at])) {
        _ if count(is_part) == 1 => quote!((*#gradient)),
        part => quote!(#gradient.#part),
    };
    (0..is_part.len()).map(place).collect()
}

/// What follows a kernel that has failed: the plain function panics with the user's own message.
pub fn plain_panic(function: &impl ToTokens, arguments: &[Ident]) -> TokenStream {
    quote!(let _ = #function(#(#arguments),*); #Runtime::kernel::disagree())
}

impl Compiled {
    fn is_from_call(&self, input: &Input) -> bool {
        matches!(self.roots[input.origin.root], Root::Call(..))
    }

    fn bind_parameters(&self, caller: &Caller) -> TokenStream {
        let inputs = self.inputs.iter().filter(|input| !self.is_from_call(input)).map(|input| self.bind(input, caller));
        inputs.chain(self.varied_tables().map(|(input, _)| Self::bind_extents(input, caller.runtime))).collect()
    }

    /// Makes the calls and gives an `Option` of the value, once the layouts and adjoints of the tables are bound.
    fn run(&self, caller: &Caller) -> TokenStream {
        let Caller { runtime, module, mode, .. } = caller;
        let calls: TokenStream = self.make_calls(caller);
        let results = self.inputs.iter().filter(|input| self.is_from_call(input)).map(|input| self.bind(input, caller));
        let inputs = self.inputs.iter().map(|input| match local_of(input, "") {
            variable if self.is_table(input) || self.kind(input) != Kind::Float => quote!(#variable),
            variable => quote!(<#mode as #runtime::Scalar>::inner(#variable)),
        });
        let layouts = self.varied_tables().map(|(input, _)| local_of(input, "_layout"));
        let adjoints = self.varied_tables().map(|(input, _)| local_of(input, "_adjoints"));
        let (scalars, count, value) = (hidden("scalars"), self.varied_scalars().count(), hidden("value"));
        quote! {
            #calls
            #(#results)*
            let mut #scalars: [<#mode as #runtime::Scalar>::Inner; #count] = [#runtime::Real::constant(0.0); #count];
            let #value = #runtime::kernel::run(
                #module::Inputs((#(#inputs,)*), [#(#layouts),*], ::core::marker::PhantomData),
                [&mut #scalars, #(&mut *#adjoints),*],
            );
        }
    }

    fn bind_adjoints(input: &Input, runtime: &TokenStream) -> TokenStream {
        let [table, extents, room, layout, adjoints] =
            ["", "_extents", "_room", "_layout", "_adjoints"].map(|suffix| local_of(input, suffix));
        quote! {
            let mut #room = #runtime::kernel::Room::default();
            let (#layout, #adjoints) = #extents.adjoints(#runtime::kernel::Table::is_active(#table), &mut #room);
        }
    }

    /// How many floats it pays to pass over, once the parameters are bound.
    fn budget(&self, Caller { module, .. }: &Caller) -> TokenStream {
        let sizes = work::inputs(self).map(|input| local_of(input, ""));
        quote!(#module::budget(#(#sizes),*))
    }

    /// A block that tells whether copying the tables that have no adjoint costs no more than the kernel's own work.
    pub fn outweighs_constants(&self, caller: &Caller) -> TokenStream {
        let is_constant = |input: &&Input| self.adjoints.iter().all(|(varied, _)| varied.var != input.var);
        let is_copied = |input: &&Input| {
            input.origin.rank() > 0 && !input.is_length && matches!(self.roots[input.origin.root], Root::Parameter(_))
        };
        let tables = || self.inputs.iter().filter(is_copied).filter(is_constant);
        let (bindings, budget): (TokenStream, TokenStream) = (self.bind_parameters(caller), self.budget(caller));
        let extents = tables().map(|input| Self::bind_extents(input, caller.runtime));
        let names = tables().map(|input| local_of(input, "_extents"));
        quote!({ #bindings #(#extents)* true #(&& #names.fit(#budget))* })
    }

    /// A statement for the top of a twin. Where the kernel pays, it returns the result, and otherwise the twin goes on.
    pub fn twin_entry(&self, caller: &Caller) -> TokenStream {
        let Caller { runtime, mode, .. } = caller;
        let (bindings, run): (TokenStream, TokenStream) = (self.bind_parameters(caller), self.run(caller));
        let (scalars, value, linked) = (hidden("scalars"), hidden("value"), hidden("linked"));
        let tables = |suffix: &'static str| self.varied_tables().map(move |(input, _)| local_of(input, suffix));
        let budget: TokenStream = self.budget(caller);
        let fits = tables("")
            .zip(tables("_extents"))
            .map(|(table, extents)| quote!(&& (!#runtime::kernel::Table::is_active(#table) || #extents.fit(#budget))));
        // What is marked constant is so for an operator, but a marked caller may pass a differentiated value.
        let constant_extents = self.constant_floats().filter(|input| self.is_table(input));
        let constant_extents = constant_extents.map(|input| Self::bind_extents(input, runtime));
        let constants = self.constant_floats().map(|input| match (local_of(input, ""), local_of(input, "_extents")) {
            (table, extents) if self.is_table(input) => quote!(&& #extents.is_constant(#table, #budget)),
            (scalar, _) => quote!(&& !<#mode as #runtime::Scalar>::is_active(#scalar)),
        });
        let (has_lanes, forward): (bool, Option<TokenStream>) = (self.has_lanes(), self.forward_entry(caller));
        let rooms = self.varied_tables().map(|(input, _)| Self::bind_adjoints(input, runtime));
        let edges = self.varied_scalars().enumerate().map(|(position, (input, _))| {
            let variable: Ident = local_of(input, "");
            quote!((#variable, #scalars[#position]))
        });
        let (table, extents, adjoints) = (tables(""), tables("_extents"), tables("_adjoints"));
        let result: TokenStream = quote! {{
            let #linked = <#mode as #runtime::Scalar>::chain(#value, [#(#edges),*]);
            #(let #linked = #extents.link(#linked, #table, #adjoints);)*
            #linked
        }};
        quote! {
            #forward
            if const { #runtime::kernel::suits::<#mode>(#has_lanes) } {
                #bindings
                #(#constant_extents)*
                if #runtime::kernel::is_allowed() #(#fits)* #(#constants)* {
                    #(#rooms)*
                    #run
                    if let ::core::option::Option::Some(#value) = #value {
                        return #runtime::Active::from_scalar(#result);
                    }
                }
            }
        }
    }

    /// A block that writes the gradient and gives an `Option` of the value. `None` means that the function panics.
    ///
    /// `gradients` has the place of each parameter's gradient, which has its shape already and is all zeros.
    pub fn direct_entry(&self, caller: &Caller, gradients: &[TokenStream]) -> Option<TokenStream> {
        let (entry, value): (TokenStream, Ident) = (self.writing_entry(caller, gradients, None)?, hidden("value"));
        let float: TokenStream = float_type(self.is_single);
        Some(quote!(::core::option::Option::map(#entry, |#value| #value as #float)))
    }

    /// [`direct_entry`](Self::direct_entry) for a kernel that computes in dual numbers, which writes their tangents.
    pub fn product_entry(&self, caller: &Caller, gradients: &[TokenStream]) -> Option<TokenStream> {
        self.writing_entry(caller, gradients, Some(quote!(.tangents[0])))
    }

    /// Writes each adjoint, or a `part` of it.
    fn writing_entry(
        &self,
        caller: &Caller,
        gradients: &[TokenStream],
        part: Option<TokenStream>,
    ) -> Option<TokenStream> {
        if self.is_partial {
            return None;
        }
        let (runtime, adjoint, scalars, value) =
            (caller.runtime, hidden("adjoint"), hidden("scalars"), hidden("value"));
        let (mut rooms, mut writes): (Vec<TokenStream>, Vec<TokenStream>) = (Vec::new(), Vec::new());
        let mut scalar_positions = 0_usize..;
        for (input, _) in &self.adjoints {
            let Root::Parameter(position) = self.roots[input.origin.root] else { return None };
            // A gradient keeps a box and drops a reference, and a step does not say which it was.
            if input.origin.rank() > 0 && input.origin.path.last() == Some(&Step::Deref) {
                return None;
            }
            let steps: Vec<&Step> = input.origin.path.iter().filter(|step| **step != Step::Deref).collect();
            let place: TokenStream = follow(gradients[position].clone(), steps.iter().copied());
            let [extents, layout, adjoints] =
                ["_extents", "_layout", "_adjoints"].map(|suffix| local_of(input, suffix));
            let float: TokenStream = float_type(input.is_single);
            match (input.origin.rank(), steps.as_slice()) {
                (0, _) => {
                    let position: Option<usize> = scalar_positions.next();
                    writes.push(
                        quote!(*::std::borrow::BorrowMut::<#float>::borrow_mut(&mut #place) = #scalars[#position] #part as #float;),
                    );
                }
                (1, [outer @ .., Step::Index(_)]) if part.is_none() && !input.is_single => {
                    let slice: TokenStream = follow(gradients[position].clone(), outer.iter().copied());
                    rooms.push(
                        quote!(let (#layout, #adjoints) = (#runtime::kernel::Layout::default(), &mut #slice[..]);),
                    );
                }
                _ => {
                    let indices: TokenStream = indices(&input.origin);
                    rooms.push(Self::bind_adjoints(input, runtime));
                    writes.push(
                        quote!(#extents.for_each(#adjoints, |#indices, #adjoint| #place = #adjoint #part as #float);),
                    );
                }
            }
        }
        let (bindings, run): (TokenStream, TokenStream) = (self.bind_parameters(caller), self.run(caller));
        Some(quote!({ #bindings #(#rooms)* #run #(#writes)* #value }))
    }
}
