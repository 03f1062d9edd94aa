//! Arrays and the tape. The tape is one stack for each type of field, so no field needs a tag or padding.

use super::{Printer, name};
use adjoin_ir::{Atom, Op, Statement, Type, Var};
use std::collections::BTreeMap;

/// The longest array that lives on the call stack.
const SHORT_ARRAY: i128 = 16;

impl Printer<'_> {
    pub fn storage(&mut self, statement: &Statement) {
        let (var, args): (Var, &[Atom]) = (statement.var, &statement.args);
        match statement.op {
            Op::Grow => {
                let array: Var = statement.target();
                line!(self, "{}.grow({}, {});", name(array), self.most(args[1]), self.zero(array));
            }
            Op::Swap if args[0] == args[1] => {}
            Op::Swap => {
                let arrays: Vec<String> = statement.operands().map(name).collect();
                line!(self, "{}.exchange(&mut {});", arrays[0], arrays[1]);
            }
            _ => match args[0].int().filter(|&len| {
                len <= SHORT_ARRAY && !self.resized.contains(&var) && !self.buffers.contains_key(&name(var))
            }) {
                Some(len) => {
                    self.note_level(var);
                    line!(self, "let mut {} = [{}; {len}];", name(var), self.zero(var));
                }
                None => self.array(var, if statement.op == Op::Zeros { "zeros" } else { "stale" }, &self.most(args[0])),
            },
        }
    }

    /// Prints a loop that stores one value in each element as one call, and says whether the statement is one.
    pub fn fill(&mut self, repetition: &Statement) -> bool {
        let (body, counter): (&[Statement], Atom) =
            (&repetition.blocks[0].statements, repetition.blocks[0].formals[0].into());
        let [store @ Statement { op: Op::Store, args, .. }] = body else { return false };
        let is_fill: bool = self.lanes.is_none() && args[1] == counter && args[2] != counter;
        if is_fill {
            line!(self, "{}[..{}].fill({});", name(store.target()), self.one(repetition.args[0]), self.one(args[2]));
        }
        is_fill
    }

    /// An array with any spare room after it, so that its last vector can be moved whole.
    pub fn padded(&self, array: Var) -> String {
        name(array) + if self.buffers.contains_key(&name(array)) { ".padded()[..]" } else { "" }
    }

    fn zero(&self, array: Var) -> String {
        self.like(array, Atom::Literal(self.kind(array.into()).zero()))
    }

    fn array(&mut self, var: Var, constructor: &str, len: &str) {
        self.note_level(var);
        // A loop in lanes may be printed for two vectors, whose arrays differ in type.
        let buffer: String = name(var) + self.lanes.as_ref().map_or("", |lanes| lanes.vector);
        self.buffers.insert(buffer.clone(), self.held_type(var));
        line!(self, "let mut {0} = Array::{constructor}(&mut memory.{buffer}, {len}, {1});", name(var), self.zero(var));
    }

    fn stack(&mut self, ty: String) -> String {
        let known: Option<usize> = self.stacks.iter().position(|other| *other == ty);
        let number: usize = known.unwrap_or_else(|| {
            self.stacks.push(ty);
            self.stacks.len() - 1
        });
        format!("tape{number}")
    }

    pub fn declare_stacks(&mut self) {
        for ty in self.stacks.clone() {
            let stack: String = self.stack(ty.clone());
            line!(self, "let mut {stack} = Array::new(&mut memory.{stack});");
            self.buffers.insert(stack, ty);
        }
    }

    /// The arrays of a record, and its scalars by stack.
    fn fields(&mut self, record: impl Iterator<Item = Var>) -> (Vec<Var>, BTreeMap<String, Vec<String>>) {
        let (arrays, scalars): (Vec<Var>, Vec<Var>) =
            record.partition(|&var| matches!(self.vars[var].ty, Type::Array(_)));
        let mut by_stack: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for var in scalars {
            by_stack.entry(self.stack(self.held_type(var))).or_default().push(name(var));
        }
        (arrays, by_stack)
    }

    pub fn push(&mut self, statement: &Statement) {
        let (arrays, scalars) = self.fields(statement.operands());
        for (stack, fields) in scalars {
            line!(self, "{stack}.push(&[{}]);", fields.join(", "));
        }
        for array in arrays {
            let (elements, lens): (String, String) =
                (self.stack(self.held_type(array)), self.stack("usize".to_owned()));
            line!(self, "{elements}.push(&{0}); {lens}.push(&[{0}.len()]);", name(array));
        }
    }

    /// Takes a whole record off the tape.
    pub fn pop(&mut self, pops: &[Statement]) {
        pops.iter().for_each(|pop| _ = self.definitions.remove(pop.var));
        let (arrays, scalars) = self.fields(pops.iter().rev().map(|pop| pop.var));
        for &array in arrays.iter().rev() {
            let (elements, lens): (String, String) =
                (self.stack(self.held_type(array)), self.stack("usize".to_owned()));
            line!(self, "let [len] = {lens}.pop();");
            self.array(array, "stale", "len");
            line!(self, "{}.copy_from_slice({elements}.pop_many(len));", name(array));
        }
        for (stack, fields) in scalars {
            line!(self, "let [{}] = {stack}.pop();", fields.join(", "));
        }
    }
}
