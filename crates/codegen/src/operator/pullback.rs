//! `vjp!` on a subject that gives a sequence of `f64`. The plain function gives the value, and `back` is the gradient of the
//! weighted sum of the results, which is a kernel.

use super::call::{Call, Role};
use super::site::Site;
use crate::kernel::{Caller, gradient_places};
use crate::spelling::{Runtime, hidden};
use adjoin_frontend::opaque::syntax::bare_type;
use adjoin_frontend::opaque::types::{is_numeric, parameters};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Block, Signature, Type, parse_quote};

/// The subject as a function of one float, with the weights as its last parameter.
pub(super) fn weighted(signature: &Signature, body: &Block) -> (Signature, Block) {
    let inputs = signature.inputs.iter();
    let body: Block = parse_quote!({
        let __results: ::std::vec::Vec<f64> = (|| #body)();
        let mut __total: f64 = 0.0;
        for __at in 0..__results.len() {
            __total += __weights[__at] * __results[__at];
        }
        __total
    });
    let inputs = parse_quote!(#(#inputs,)* #[adjoin(constant)] __weights: &[f64]);
    (Signature { inputs, output: parse_quote!(-> f64), ..signature.clone() }, body)
}

/// An owned copy of a parameter, and the way to borrow that as the parameter, if `back` can keep one.
fn copy(name: &Ident, ty: &Type) -> Option<(TokenStream, TokenStream)> {
    let (owned, copied): (&Type, (TokenStream, TokenStream)) = match bare_type(ty) {
        Type::Reference(shared) if shared.mutability.is_none() => {
            (&shared.elem, (quote!(::std::borrow::ToOwned::to_owned(#name)), quote!(let #name = &#name;)))
        }
        _ => (ty, (quote!(::core::clone::Clone::clone(&#name)), TokenStream::new())),
    };
    (is_numeric(owned) && !owned.to_token_stream().to_string().contains('&')).then_some(copied)
}

impl Site {
    /// Returns the result of `vjp!`, unless copying the constant arguments would cost more than the function.
    pub(super) fn pullback(
        &self,
        call: &Call,
        arguments: &[(Ident, Role)],
        plain: &TokenStream,
    ) -> Option<TokenStream> {
        let [point, gradient, weights, results]: [Ident; 4] = ["point", "gradient", "weights", "results"].map(hidden);
        self.kernel.can_run_again().then_some(())?;
        let given: Vec<Ident> = arguments.iter().map(|(name, _)| name.clone()).collect();
        let names: Vec<Ident> = given.iter().cloned().chain(self.capture_names()).collect();
        let is_part: Vec<bool> = arguments.iter().map(|(_, role)| role.is_part()).collect();
        let is_kept = |&(at, _): &(usize, _)| is_part.get(at) == Some(&true) || self.kernel.reads_parameter(at);
        let kept = names.iter().zip(parameters(&self.signature)).enumerate().filter(is_kept);
        let kept = kept.map(|(_, (name, parameter))| copy(name, &parameter.ty).map(|copied| (name, copied)));
        let (kept, (copies, borrows)): (Vec<&Ident>, (Vec<TokenStream>, Vec<TokenStream>)) =
            kept.collect::<Option<_>>()?;
        self.guarded(&quote!(f64), &given, |caller| {
            let parameters: Vec<TokenStream> = caller.parameters.iter().cloned().chain([quote!(#weights)]).collect();
            let caller = Caller { parameters: &parameters, ..*caller };
            let run: TokenStream = self.kernel.direct_entry(&caller, &gradient_places(&gradient, &is_part))?;
            let (pays, statements): (TokenStream, TokenStream) =
                (self.kernel.outweighs_constants(&caller), call.point(arguments, &point));
            Some(quote! {
                if { let #weights: &[f64] = &[]; #pays } {
                    let ((#(#kept,)*), #results) = ((#(#copies,)*), #plain(#(#given),*));
                    return #Runtime::operator::weighted_pullback(#results, move |#weights| {
                        #(#borrows)*
                        #statements
                        #Runtime::operator::direct(&#point, |#gradient| #run)
                    });
                }
            })
        })
    }
}
