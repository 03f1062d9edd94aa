//! Macros, whose arguments are opened where they are expressions.

use super::plan::address;
use super::wants::Want;
use super::{Analysis, Value};
use crate::opaque::Flow;
use crate::opaque::syntax::{formatted_names, last_name, mentions};
use crate::opaque::vocabulary::{self as words};
use proc_macro2::Ident;
use syn::{Expr, Macro};

impl<'ast> Analysis<'ast> {
    pub(super) fn visit_macro(&mut self, expr: &Expr, called: &Macro, arguments: Vec<&'ast Expr>) -> Value {
        let name: String = last_name(&called.path).to_string();
        if name == "vec" || name == "array" {
            let is_repeated: bool = !called.tokens.is_empty();
            arguments.iter().skip(1).filter(|_| is_repeated).for_each(|length| drop(self.visit_iterated(length)));
            let count: usize = if is_repeated { 1 } else { arguments.len() };
            let value: Value = self.visit_items(arguments[..count].to_vec());
            // The length is an integer, whatever its flow.
            arguments.iter().skip(count).for_each(|length| self.node(length).value = Value::default());
            return if name == "array" && !value.flow.is_plain() { value.with(Flow::Named) } else { value };
        }
        // In `name = value`, the name belongs to the macro.
        let arguments: Vec<&Expr> = arguments
            .into_iter()
            .map(|argument| if let Expr::Assign(named) = argument { &*named.right } else { argument })
            .collect();
        let values: Vec<Value> = arguments.iter().map(|argument| self.visit(argument)).collect();
        let formats_active: bool = arguments.iter().filter(|argument| self.visit_format_string(argument)).count() > 0;
        let is_plain: bool =
            values.iter().all(|value| value.flow.is_plain()) && !self.active_macros.contains(&name) && !formats_active;
        if words::REPORTING_MACROS.contains(&name.as_str()) {
            arguments.iter().for_each(|argument| self.note_decision(argument));
        }
        match name.as_str() {
            "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" if arguments.len() >= 2 => {
                self.compare([arguments[0], arguments[1]]);
                Value::default()
            }
            "print" | "println" | "eprint" | "eprintln" => {
                self.node(expr).is_twin = !is_plain;
                Value::default()
            }
            "assert" | "debug_assert" | "panic" | "unreachable" | "todo" | "unimplemented" => Value::default(),
            "dbg" if values.len() == 1 => values[0].clone(),
            _ if is_plain => Flow::Plain.into(),
            "format" | "format_args" => Flow::Mixed.into(),
            "write" | "writeln" => {
                arguments.first().map(|text| self.promote_target(text));
                Flow::Mixed.into()
            }
            _ => {
                // The macro may assign to a variable, so each must stay a place.
                for argument in arguments {
                    match self.variable(argument) {
                        Some(index) => self.promote(index, false),
                        None if crate::opaque::syntax::is_place(argument) && self.source_of(argument).is_writable => {
                            _ = self.promote_target(argument)
                        }
                        None if matches!(argument, Expr::Path(_) | Expr::Lit(_)) => {}
                        None => drop(self.want(argument, Want::Operand)),
                    }
                }
                Flow::Mixed.into()
            }
        }
    }

    /// Notes the variables that a format string names as used by it, and gives whether some is not plain.
    fn visit_format_string(&mut self, argument: &Expr) -> bool {
        let named: Vec<usize> = formatted_names(argument).iter().filter_map(|name| self.look_up(name)).collect();
        named.iter().for_each(|&index| self.variables[index].uses.push(address(argument)));
        named.iter().any(|&index| !self.variables[index].value.flow.is_plain())
    }

    /// A local macro may read and write the variables that it names, and its body stays as it is, so they are twins.
    pub(super) fn visit_macro_definition(&mut self, definition: &syn::ItemMacro) {
        let mut named: Vec<usize> = Vec::new();
        mentions(&definition.mac.tokens, |name| {
            named.extend(self.look_up(name).filter(|&index| !self.variables[index].value.flow.is_discrete()));
            false
        });
        for &index in &named {
            self.variables[index].uses.push(address(definition));
            self.promote(index, false);
        }
        self.active_macros.extend(definition.ident.iter().filter(|_| !named.is_empty()).map(Ident::to_string));
    }

    /// The variables that a macro's tokens name and that are not plain, and whether each is a converted capture.
    pub(super) fn mentioned_variables(&mut self, call: &syn::Macro) -> Vec<(Ident, bool)> {
        let mut active: Vec<(Ident, bool)> = Vec::new();
        mentions(&call.tokens, |name| {
            self.look_up(name).inspect(|&index| self.variables[index].uses.push(address(call)));
            if let Some(index) = self.look_up(name)
                && !self.variables[index].value.flow.is_plain()
                && !active.iter().any(|(known, _)| known == name)
            {
                active.push((name.clone(), self.variables[index].is_capture));
            }
            false
        });
        active
    }
}
