//! The attribute `#[primitive(..)]`, as syntax.

use super::is_constant;
use super::syntax::{bare_type, bindings, last_name, mentions_any};
use super::types::{flow_of, is_float, is_varied, parameters};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Expr, PatType, Path, ReturnType, Signature, Token, Type};

/// How a primitive is differentiated. In a formula, `result` names the primitive's value.
#[derive(Clone, Debug)]
pub enum Rule {
    /// `partials(x = formula, ..)`: the derivative by each float.
    Partials(Vec<(Ident, Expr)>),
    /// `vjp = path`: a function that gives the value and its pullback.
    Vjp(Path),
    /// `root = formula`: the value makes the formula zero.
    Root(Expr),
    /// `fixed_point = formula`: the value equals the formula.
    FixedPoint(Expr),
    /// `registry`: the registry's entry of the same name.
    Registry,
}

const EXPECTED: &str = "adjoin: expected one rule: `partials(x = ..)`, `vjp = rule`, `root = ..` or `fixed_point = ..`";

fn assigned<Value: Parse>(input: ParseStream, expected: &str) -> syn::Result<Value> {
    let parse = || -> syn::Result<Value> {
        input.parse::<Token![=]>()?;
        input.parse()
    };
    parse().map_err(|error| Error::new(error.span(), format!("adjoin: expected `= {expected}`")))
}

fn partial(input: ParseStream) -> syn::Result<(Ident, Expr)> {
    let name: Ident = input.parse().map_err(|_| input.error("adjoin: expected the name of a parameter"))?;
    Ok((name, assigned(input, "formula")?))
}

impl Parse for Rule {
    fn parse(input: ParseStream) -> syn::Result<Rule> {
        let kind: Ident = input.parse().map_err(|error| Error::new(error.span(), EXPECTED))?;
        let rule: Rule = match kind.to_string().as_str() {
            "partials" if input.peek(syn::token::Paren) => {
                let list;
                syn::parenthesized!(list in input);
                Rule::Partials(list.parse_terminated(partial, Token![,])?.into_iter().collect())
            }
            "vjp" => Rule::Vjp(assigned(input, "path_of_a_function")?),
            "root" => Rule::Root(assigned(input, "formula")?),
            "fixed_point" => Rule::FixedPoint(assigned(input, "formula")?),
            "registry" => Rule::Registry,
            _ => return Err(Error::new_spanned(kind, EXPECTED)),
        };
        input.parse::<Option<Token![,]>>()?;
        if input.is_empty() { Ok(rule) } else { Err(input.error(EXPECTED)) }
    }
}

impl ToTokens for Rule {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Rule::Partials(partials) => {
                let partials = partials.iter().map(|(name, formula)| quote!(#name = #formula));
                quote!(partials(#(#partials),*))
            }
            Rule::Vjp(rule) => quote!(vjp = #rule),
            Rule::Root(formula) => quote!(root = #formula),
            Rule::FixedPoint(formula) => quote!(fixed_point = #formula),
            Rule::Registry => quote!(registry),
        });
    }
}

/// Whether the parameter binds this name.
pub fn binds(parameter: &PatType, name: &Ident) -> bool {
    bindings(&parameter.pat).iter().any(|binding| binding.ident == *name)
}

fn refuse<Never>(syntax: impl ToTokens, message: &str) -> syn::Result<Never> {
    Err(Error::new_spanned(syntax, format!("adjoin: {message}")))
}

impl Rule {
    /// The rule among a function's attributes, if it has one that parses.
    pub fn of(attributes: &[Attribute]) -> Option<Rule> {
        attributes.iter().find(|attribute| last_name(attribute.path()) == "primitive")?.parse_args().ok()
    }

    /// Its formulas.
    pub fn formulas(&self) -> Vec<&Expr> {
        match self {
            Rule::Partials(partials) => partials.iter().map(|(_, formula)| formula).collect(),
            Rule::Root(formula) | Rule::FixedPoint(formula) => vec![formula],
            Rule::Vjp(_) | Rule::Registry => Vec::new(),
        }
    }

    /// Checks that the rule fits a function, whose aliases are spelled out.
    ///
    /// # Errors
    /// At the part of either that does not.
    pub fn check(&self, signature: &Signature) -> syn::Result<()> {
        if signature.receiver().is_some() || mentions_any(signature, &["Self"]) {
            return refuse(
                &signature.ident,
                "a method cannot be a primitive: make it call a free function that is one",
            );
        }
        if let Some(keyword) = &signature.asyncness {
            return refuse(keyword, "a primitive cannot be `async`");
        }
        let ReturnType::Type(_, result) = &signature.output else {
            return refuse(&signature.ident, "a primitive has to return its result");
        };
        let generics: &syn::Generics = &signature.generics;
        let types = parameters(signature).map(|parameter| parameter.ty.to_token_stream());
        let mut places = types.chain([generics.to_token_stream(), generics.where_clause.to_token_stream()]);
        if let Some(code) =
            places.find(|ty| mentions_any(ty, &["fn", "Fn", "FnMut", "FnOnce"]) && mentions_any(ty, &["f64", "f32"]))
        {
            return refuse(code, "a primitive cannot take a function of floats: name it in the body and in the rule");
        }
        for parameter in parameters(signature) {
            let is_written: bool = matches!(bare_type(&parameter.ty), Type::Reference(to) if to.mutability.is_some());
            if is_written && mentions_any(&parameter.ty, &["f64", "f32"]) {
                return refuse(&parameter.ty, "a primitive cannot write to floats: return the new ones");
            }
            let shadow = bindings(&parameter.pat).into_iter().find(|binding| binding.ident == "result");
            if let Some(binding) = shadow.filter(|_| !self.formulas().is_empty()) {
                return refuse(binding, "`result` names the value in a rule: give this parameter another name");
            }
        }
        match self {
            Rule::Partials(partials) => check_partials(partials, signature, result),
            Rule::Root(formula) | Rule::FixedPoint(formula) if !mentions_any(formula, &["result"]) => {
                refuse(formula, "the equation has to mention `result`, which names the solution")
            }
            _ if flow_of(result).is_discrete() => refuse(result, "this result holds no floats, so it needs no rule"),
            _ if !parameters(signature).any(is_varied) => {
                refuse(&signature.ident, "no parameter is differentiable, so this function needs no rule")
            }
            _ => Ok(()),
        }
    }
}

fn check_partials(partials: &[(Ident, Expr)], signature: &Signature, result: &Type) -> syn::Result<()> {
    if !is_float(result) {
        return refuse(result, "`partials` is for a function that returns `f64` or `f32`: use `vjp = rule`");
    }
    for (position, (name, _)) in partials.iter().enumerate() {
        let complaint: String = match parameters(signature).find(|parameter| binds(parameter, name)) {
            None => format!("`{}` has no parameter `{name}`", signature.ident),
            Some(_) if partials[..position].iter().any(|(earlier, _)| earlier == name) => {
                format!("`{name}` has a formula already")
            }
            Some(parameter) if is_constant(&parameter.attrs) => format!("`{name}` is marked constant"),
            Some(parameter) if flow_of(&parameter.ty).is_discrete() => format!("`{name}` holds no floats"),
            Some(parameter) if !is_float(&parameter.ty) => {
                format!("`{name}` is not an `f64` or `f32`: use `vjp = rule`")
            }
            Some(_) => continue,
        };
        return refuse(name, &complaint);
    }
    let lacks_formula = |parameter: &&PatType| {
        is_varied(parameter)
            && mentions_any(&parameter.ty, &["f64", "f32"])
            && !partials.iter().any(|(name, _)| binds(parameter, name))
    };
    parameters(signature).find(lacks_formula).map_or(Ok(()), |parameter| {
        let name: TokenStream = parameter.pat.to_token_stream();
        refuse(&name, &format!("`{name}` has no formula: add one to `partials`, or mark it `#[adjoin(constant)]`"))
    })
}
