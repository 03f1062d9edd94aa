//! What a type's syntax tells about its floats.

use super::syntax::{bare_type, last_name, mentions, mentions_any, type_arguments};
use super::vocabulary::{self as words, is_in};
use super::{Flow, MarkedFunction, Names, TypeMeaning, is_constant};
use syn::{FnArg, PatType, ReturnType, Signature, Type, TypeParamBound};

/// The flow of a twin's value of this type.
pub fn flow_of(ty: &Type) -> Flow {
    match bare_type(ty) {
        Type::Reference(reference) => flow_of(&reference.elem),
        Type::Slice(slice) => flow_of(&slice.elem),
        Type::Array(array) => flow_of(&array.elem),
        Type::Tuple(tuple) => Flow::Tuple(tuple.elems.iter().map(flow_of).collect()),
        Type::Never(_) => Flow::Discrete,
        Type::Path(named) if named.qself.is_none() => {
            let name = last_name(&named.path);
            let mut arguments = type_arguments(&named.path).map(flow_of);
            if is_in(words::FLOATS, name) {
                Flow::Twin
            } else if is_in(words::DISCRETE_TYPES, name) {
                Flow::Discrete
            } else if is_in(words::SEQUENCES, name) {
                arguments.next().unwrap_or(Flow::Named)
            } else {
                Flow::Named
            }
        }
        _ => Flow::Named,
    }
}

/// Whether the type is `f64` or `f32`.
pub fn is_float(ty: &Type) -> bool {
    matches!(bare_type(ty), Type::Path(named) if named.qself.is_none() && is_in(words::FLOATS, last_name(&named.path)))
}

/// Whether the type is an iterator by its bounds.
pub fn is_iterator(ty: &Type) -> bool {
    let is_iterator_bound = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(bound) => {
            let name: String = last_name(&bound.path).to_string();
            name.ends_with("Iterator") && name != "IntoIterator"
        }
        _ => false,
    };
    matches!(bare_type(ty), Type::ImplTrait(bounded) if bounded.bounds.iter().any(is_iterator_bound))
}

/// Whether a plain value of this type may not convert: it holds code, or cells that others may write to.
pub fn resists_conversion(ty: &Type) -> bool {
    mentions_any(ty, &["dyn", "fn", "Fn", "FnMut", "FnOnce"])
        || mentions_any(ty, words::CELLS)
        || (mentions_any(ty, &["impl"]) && !is_iterator(ty))
}

/// Whether the type is a cell, a lock or an atomic by its name. A type of the user's may be named `Cell` too.
pub fn is_cell(ty: &Type) -> bool {
    let Type::Path(named) = bare_type(ty) else { return false };
    let name = last_name(&named.path);
    let is_atomic = |content: &str| is_in(words::DISCRETE_TYPES, &quote::format_ident!("{}", content.to_lowercase()));
    (is_in(words::CELLS, name) && type_arguments(&named.path).count() == 1)
        || name
            .to_string()
            .strip_prefix("Atomic")
            .is_some_and(|content| content.starts_with(['B', 'I', 'U']) && is_atomic(content))
}

/// How a marked function takes a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// As its twin.
    Twin,
    /// As a table of plain or active floats, read in place.
    Table,
    /// Like `Table`, but it also holds named types, which must be twins.
    TableWithNames,
}

/// The parts of a table that are the same in every mode: references, slices, arrays, tuples, `Vec`s and `Option`s.
pub fn table_parts(ty: &Type) -> Option<Vec<&Type>> {
    match bare_type(ty) {
        Type::Reference(reference) if reference.mutability.is_none() => Some(vec![&reference.elem]),
        Type::Slice(slice) => Some(vec![&slice.elem]),
        Type::Array(array) => Some(vec![&array.elem]),
        Type::Tuple(tuple) => Some(tuple.elems.iter().collect()),
        Type::Path(named) if is_in(words::SEQUENCES, last_name(&named.path)) => {
            Some(type_arguments(&named.path).collect())
        }
        _ => None,
    }
}

/// The types at the ends of a table's parts.
pub fn table_leaves(ty: &Type) -> Vec<&Type> {
    table_parts(ty).map_or_else(|| vec![ty], |parts| parts.into_iter().flat_map(table_leaves).collect())
}

/// Whether the type is made of floats, integers and the parts of a table alone.
pub fn is_numeric(ty: &Type) -> bool {
    table_leaves(ty).into_iter().all(|leaf| is_float(leaf) || flow_of(leaf) == Flow::Discrete)
}

/// How a function would take a parameter of this type.
pub fn passing_of(ty: &Type) -> Passing {
    let is_shared: bool = matches!(bare_type(ty), Type::Reference(reference) if reference.mutability.is_none());
    if super::arrays::is_borrowed_array(ty) {
        Passing::Table
    } else if !is_shared || !table_leaves(ty).into_iter().any(is_float) {
        Passing::Twin
    } else if is_numeric(ty) {
        Passing::Table
    } else {
        Passing::TableWithNames
    }
}

/// The parameters of a signature, without `self`.
pub fn parameters(signature: &Signature) -> impl Iterator<Item = &PatType> {
    signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(parameter) => Some(parameter),
        FnArg::Receiver(_) => None,
    })
}

impl MarkedFunction {
    /// How the twin takes each parameter.
    pub fn passings(&self) -> Vec<Passing> {
        // A list of captures, `use<..>`, cannot name the type of an element.
        let lists_captures: bool = mentions_any(&self.signature.output, &["use"]);
        let passing = |parameter: &PatType| if lists_captures { Passing::Twin } else { passing_of(&parameter.ty) };
        parameters(&self.signature).map(passing).collect()
    }

    /// The type of the result, unless it is `()`.
    pub fn result(&self) -> Option<&Type> {
        match &self.signature.output {
            ReturnType::Type(_, ty) => Some(ty),
            ReturnType::Default => None,
        }
    }

    /// Whether the syntax names one of the function's type parameters.
    pub fn mentions_parameter(&self, syntax: &impl quote::ToTokens) -> bool {
        mentions(syntax, |name| self.signature.generics.type_params().any(|parameter| parameter.ident == *name))
    }

    /// Whether it has the entry `gradient`: it maps numbers and tables of them to an `f64`.
    pub fn has_gradient_entry(&self) -> bool {
        self.signature.generics.type_params().next().is_none()
            && self.result().is_some_and(is_float)
            && parameters(&self.signature).all(|parameter| is_numeric(&parameter.ty))
            && (1..=12).contains(&parameters(&self.signature).filter(|parameter| is_varied(parameter)).count())
    }
}

/// Whether a numeric parameter is differentiated.
pub fn is_varied(parameter: &PatType) -> bool {
    !is_constant(&parameter.attrs) && !flow_of(&parameter.ty).is_discrete()
}

/// Whether every float of a parameter has a derivative when an operator is applied to its function.
pub fn is_surely_varied(parameter: &PatType) -> bool {
    is_numeric(&parameter.ty) && is_varied(parameter)
}

impl Names {
    /// Whether the type, behind any references, is not known to have a twin or a marked trait.
    pub fn is_foreign(&self, ty: &Type) -> bool {
        let is_foreign_bound = |path: &syn::Path| !self.has_twin_trait(path) && !mentions_any(path, words::FLOATS);
        match bare_type(ty) {
            Type::Reference(reference) => self.is_foreign(&reference.elem),
            Type::ImplTrait(bounded) => bounded.bounds.iter().all(|bound| match bound {
                TypeParamBound::Trait(bound) => is_foreign_bound(&bound.path),
                _ => true,
            }),
            Type::Path(named) => match self.type_meaning(&named.path) {
                TypeMeaning::Parameter => {
                    let bounds: &[syn::Path] = self.bounds(&named.path.segments[0].ident);
                    !bounds.is_empty() && bounds.iter().all(is_foreign_bound)
                }
                meaning => matches!(meaning, TypeMeaning::Unmarked),
            },
            _ => false,
        }
    }
}
