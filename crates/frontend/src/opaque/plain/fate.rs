//! What becomes of a differentiated value that plain code gets.

use super::Callee;
use super::files::Definition;
use super::trace::Tracer;
use crate::opaque::syntax::{bare_type, last_name, mentions, mentions_any, type_arguments};
use crate::opaque::types::{flow_of, is_numeric, table_leaves};
use crate::opaque::vocabulary::{self as words, is_in};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use syn::{Expr, FnArg, ReturnType, Type};

/// How much of a differentiated value another value holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Carry {
    /// At most a decision that was made with it.
    #[default]
    Nothing,
    /// A float that was computed from it.
    Number,
    /// Its bits or its text, which may look like an integer.
    Bits,
}

/// How a value refers to memory that outlives the call.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Reach {
    #[default]
    Local,
    Shared,
    Unique,
}

/// What is known of a value in plain code.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Taint {
    pub(super) carry: Carry,
    pub(super) reach: Reach,
}

impl Taint {
    pub(super) fn join(self, other: Taint) -> Taint {
        Taint { carry: self.carry.max(other.carry), reach: self.reach.max(other.reach) }
    }

    pub(super) fn owned(self) -> Taint {
        Taint { reach: Reach::Local, ..self }
    }

    /// What is left of it in a value that has this type.
    pub(super) fn as_type(self, ty: &Type) -> Taint {
        let most: Reach = match bare_type(ty) {
            _ if is_numeric(ty) => Reach::Local,
            Type::Reference(reference) if reference.mutability.is_none() => Reach::Shared,
            _ => Reach::Unique,
        };
        let is_lost: bool = self.carry == Carry::Number && is_floatless(ty);
        Taint { carry: if is_lost { Carry::Nothing } else { self.carry }, reach: self.reach.min(most) }
    }
}

pub(super) fn joined(taints: &[Taint]) -> Taint {
    taints.iter().copied().fold(Taint::default(), Taint::join)
}

fn is_floatless(ty: &Type) -> bool {
    table_leaves(ty).into_iter().all(|leaf| match bare_type(leaf) {
        Type::Reference(unique) => is_floatless(&unique.elem),
        Type::Path(named) if is_in(words::CONTAINERS, last_name(&named.path)) => {
            type_arguments(&named.path).next().is_some() && type_arguments(&named.path).all(is_floatless)
        }
        Type::Path(named) if is_in(&["str", "Ordering"], last_name(&named.path)) => true,
        other => flow_of(other).is_discrete(),
    })
}

/// What a call does with the differentiated values that it gets.
#[derive(Clone, Copy, Default)]
pub struct Fate {
    /// Whether it may store one where it outlives the call.
    pub keeps: bool,
    /// What its result holds of them.
    pub gives: Carry,
    /// Whether some of the code that they reach could not be read.
    pub is_unseen: bool,
    pub(super) reach: Reach,
}

impl Fate {
    /// The fate of the operands of a call in a twin, each of which `is_differentiated` or not.
    pub fn of(callee: &Callee, is_differentiated: impl Iterator<Item = bool>) -> Fate {
        let taint = |is_differentiated: bool| Taint {
            carry: if is_differentiated { Carry::Number } else { Carry::Nothing },
            reach: Reach::Unique,
        };
        Fates::default().of(callee, &is_differentiated.map(taint).collect::<Vec<Taint>>())
    }

    /// Whether a path is one of the usual ways to read a value's bits.
    pub fn reads_bits(path: &syn::Path) -> bool {
        is_in(&["transmute", "transmute_copy"], last_name(path))
            || is_in(&["bytemuck", "zerocopy"], &path.segments[0].ident)
    }

    /// Whether a closure or a function that is named in `file` may store what plain code calls it with.
    pub fn callback_keeps(file: &Path, callback: &Expr) -> bool {
        let mut fates: Fates = Fates::default();
        let given: Taint = Taint { carry: Carry::Number, reach: Reach::Local };
        Tracer::new(&mut fates, file).run(|tracer| tracer.callback(callback, given)).keeps
    }

    fn join(self, other: Fate) -> Fate {
        Fate {
            keeps: self.keeps || other.keeps,
            gives: self.gives.max(other.gives),
            is_unseen: self.is_unseen || other.is_unseen,
            reach: self.reach.max(other.reach),
        }
    }
}

/// The functions that one question has led to, so that each is read once.
#[derive(Default)]
pub(super) struct Fates(HashMap<(*const Definition, Vec<Taint>), Fate>);

impl Fates {
    pub(super) fn of(&mut self, callee: &Callee, operands: &[Taint]) -> Fate {
        let none: Fate = Fate { is_unseen: callee.is_unseen(), ..Fate::default() };
        callee.definitions.iter().map(|definition| self.of_one(definition, operands)).fold(none, Fate::join)
    }

    fn of_one(&mut self, definition: &Rc<Definition>, operands: &[Taint]) -> Fate {
        let key: (*const Definition, Vec<Taint>) = (Rc::as_ptr(definition), operands.to_vec());
        if let Some(&fate) = self.0.get(&key) {
            return fate;
        }
        let Some(function) = definition.parse() else { return Fate { is_unseen: true, ..Fate::default() } };
        let result: Type = match &function.sig.output {
            ReturnType::Type(_, ty) => (**ty).clone(),
            ReturnType::Default => syn::parse_quote!(()),
        };
        let is_guard = |name: &syn::Ident| name == "mut" || name == "RefMut" || name.to_string().ends_with("Guard");
        let reach: Reach = match mentions_any(&result, &["static"]) {
            _ if mentions(&result, is_guard) => Reach::Unique,
            true => Reach::Shared,
            false => Reach::Local,
        };
        let given: Taint = joined(operands);
        // A call of itself adds nothing but a result.
        let mut fate: Fate = Fate { gives: given.as_type(&result).carry, reach, ..Fate::default() };
        self.0.insert(key.clone(), fate);
        if given.carry != Carry::Nothing {
            let traced: Fate = Tracer::new(self, &definition.file).run(|tracer| {
                for (input, &operand) in function.sig.inputs.iter().zip(operands) {
                    match input {
                        FnArg::Receiver(receiver) => tracer.bind_name("self".to_owned(), operand.as_type(&receiver.ty)),
                        FnArg::Typed(parameter) => tracer.bind(&parameter.pat, operand.as_type(&parameter.ty)),
                    }
                }
                tracer.block(&function.block, function.sig.unsafety.is_some())
            });
            fate = fate.join(Fate { gives: Taint { carry: traced.gives, reach }.as_type(&result).carry, ..traced });
            self.0.insert(key, fate);
        }
        fate
    }
}
