//! Terms and blocks as text for people to read.
//!
//! Variables are numbered in order of appearance, so the text does not depend on what else is in the arena: one with
//! no name is `%1`, and the second that is called `x` is `x.2`.

use crate::{Atom, Block, Guard, Kind, Literal, Op, Statement, Term, TermId, Terms, Type, Var, Vars, Width};
use slotmap::SecondaryMap;
use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};

/// `term` as text, one binding a line.
pub fn print_term(terms: &Terms, term: TermId) -> String {
    let mut printer: Printer = Printer::new(&terms.vars);
    printer.term(terms, term);
    printer.text
}

/// `block` as text, one statement a line. The name of a result is left out if it is unit.
pub fn print_block(block: &Block, vars: &Vars) -> String {
    let mut printer: Printer = Printer::new(vars);
    printer.block(block);
    printer.text
}

struct Printer<'a> {
    vars: &'a Vars,
    labels: SecondaryMap<Var, String>,
    namesakes: HashMap<&'a str, usize>,
    depth: usize,
    text: String,
}

impl<'a> Printer<'a> {
    fn new(vars: &'a Vars) -> Self {
        Self { vars, labels: SecondaryMap::new(), namesakes: HashMap::new(), depth: 0, text: String::new() }
    }

    fn write(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    fn new_line(&mut self) -> &mut Self {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("    ", self.depth));
        self
    }

    fn braces(&mut self, inside: impl FnOnce(&mut Self)) {
        self.write("{").depth += 1;
        inside(self);
        self.depth -= 1;
        self.new_line().write("}");
    }

    fn list<Item: Copy>(&mut self, [open, close]: [&str; 2], items: &[Item], mut each: impl FnMut(&mut Self, Item)) {
        self.write(open);
        for (position, item) in items.iter().enumerate() {
            each(self.write(if position == 0 { "" } else { ", " }), *item);
        }
        self.write(close);
    }

    fn var(&mut self, var: Var) -> &mut Self {
        if !self.labels.contains_key(var) {
            let name: &str = &self.vars[var].name;
            let number: usize = *self.namesakes.entry(name).and_modify(|count| *count += 1).or_insert(1);
            let label: String = match (name, number) {
                ("", _) => format!("%{number}"),
                (_, 1) => name.to_owned(),
                _ => format!("{name}.{number}"),
            };
            self.labels.insert(var, label);
        }
        self.text.push_str(&self.labels[var]);
        self
    }

    fn formals(&mut self, formals: &[Var]) {
        self.list(["|", "| "], formals, |printer, formal| {
            let ty: String = printer.vars[formal].ty.to_string();
            printer.var(formal).write(": ").write(&ty);
        });
    }

    fn term(&mut self, terms: &Terms, term: TermId) {
        match &terms[term] {
            Term::Literal(literal) => self.atom(Atom::Literal(*literal)),
            Term::Var(var) => match terms.as_builtin(*var) {
                Some(op) => self.text.push_str(&op.to_string()),
                None => self.atom(Atom::Var(*var)),
            },
            Term::Lambda(formals, body) => {
                self.formals(formals);
                self.term(terms, *body);
            }
            Term::Apply(function, args) => {
                let brackets: [&str; 2] = if terms.var_at(*function).is_some() { ["", ""] } else { ["(", ")"] };
                self.list(brackets, &[*function], |printer, function| printer.term(terms, function));
                self.list(["(", ")"], args, |printer, arg| printer.term(terms, arg));
            }
            Term::If(condition, if_true, if_false) => {
                self.write("if ").term(terms, *condition);
                self.write(" ").branch(terms, *if_true);
                self.write(" else ").branch(terms, *if_false);
            }
            Term::Set(var, value) => self.write("set ").var(*var).write(" = ").term(terms, *value),
            Term::Let(bindings, body) => self.braces(|printer| {
                for (var, step) in bindings {
                    printer.new_line().write("let ").var(*var).write(" = ").term(terms, *step);
                    printer.write(";");
                }
                printer.new_line().term(terms, *body);
            }),
        }
    }

    fn branch(&mut self, terms: &Terms, branch: TermId) {
        let brackets: [&str; 2] = if matches!(terms[branch], Term::Let(..)) { ["", ""] } else { ["{ ", " }"] };
        self.list(brackets, &[branch], |printer, branch| printer.term(terms, branch));
    }

    fn atom(&mut self, atom: Atom) {
        match atom {
            Atom::Var(var) => self.var(var),
            Atom::Literal(literal) => self.write(&literal.to_string()),
        };
    }

    fn block(&mut self, block: &Block) {
        if !block.formals.is_empty() {
            self.formals(&block.formals);
        }
        if block.statements.is_empty() && block.result == Atom::UNIT {
            return self.text.push_str("{}");
        }
        self.braces(|printer| {
            block.statements.iter().for_each(|statement| printer.new_line().statement(statement));
            if block.result != Atom::UNIT {
                printer.new_line().atom(block.result);
            }
        });
    }

    fn statement(&mut self, statement: &Statement) {
        if self.vars[statement.var].ty != Type::UNIT {
            self.write("let ").var(statement.var).write(" = ");
        }
        self.write(&statement.op.to_string());
        if !statement.args.is_empty() || statement.blocks.is_empty() {
            self.list(["(", ")"], &statement.args, Self::atom);
        }
        statement.blocks.iter().for_each(|block| self.write(" ").block(block));
        self.write(";");
    }
}

impl Display for Op {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Self::Float(primitive) => formatter.write_str(primitive.name()),
            Self::Int(op) => write!(formatter, "int_{}", snake_case(op)),
            Self::Compare(comparison) => formatter.write_str(&snake_case(comparison)),
            Self::Cast(kind) => write!(formatter, "as_{kind}"),
            Self::Scale(Guard::Always) => formatter.write_str("scale"),
            Self::Scale(Guard::OnRetry) => formatter.write_str("scale_on_retry"),
            Self::Opaque(number) => write!(formatter, "opaque_{number}"),
            Self::Inner(level, part) => write!(formatter, "{}_{level}", snake_case(part)),
            Self::For(options) => {
                formatter.write_str(if options.backwards { "for_backwards" } else { "for" })?;
                formatter.write_str(match options.lanes {
                    None => "",
                    Some(Width::Whole | Width::Narrow | Width::NarrowIfLong) => "_in_lanes",
                    Some(Width::Wide | Width::WideIfLong) => "_in_wide_lanes",
                })
            }
            other => formatter.write_str(&snake_case(other)),
        }
    }
}

/// The name of a variant, as a function's.
fn snake_case(variant: &impl fmt::Debug) -> String {
    let mut name: String = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

impl Display for Kind {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Unit => "()",
            Self::Bool => "bool",
            Self::Int(ty) => ty.name(),
            Self::Float => "float",
        })
    }
}

impl Display for Type {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Self::Value(kind) => write!(formatter, "{kind}"),
            Self::Cell(kind) => write!(formatter, "cell<{kind}>"),
            Self::Array(kind) => write!(formatter, "array<{kind}>"),
            Self::Table(kind) => write!(formatter, "table<{kind}>"),
            Self::Function => formatter.write_str("function"),
        }
    }
}

impl Display for Literal {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Self::Unit => formatter.write_str("()"),
            Self::Bool(value) => write!(formatter, "{value}"),
            Self::Int(value, _) if self.kind() == Kind::INDEX => write!(formatter, "{value}"),
            Self::Int(value, ty) => write!(formatter, "{value}{}", ty.name()),
            Self::Float(bits) => write!(formatter, "{:?}", f64::from_bits(*bits)),
        }
    }
}
