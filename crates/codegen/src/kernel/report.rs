//! Says in words how a function's loops are differentiated.

use super::Compiled;
use adjoin_frontend::kernel::Obstacle;
use adjoin_ir::{Block, Kind, Loop, Op, Statement, Type, Var};
use std::collections::BTreeSet;
use syn::visit::{self, Visit};

/// The text that `report!` gives for the function with this name and body.
pub fn report(name: &syn::Ident, body: &syn::Block, kernel: Result<&Compiled, &Obstacle>) -> String {
    let mut written = WrittenLoops(Vec::new());
    written.visit_block(body);
    let (verdict, mut loops, otherwise): (String, Vec<(u32, String)>, &str) = match kernel {
        Ok(kernel) => ("is a kernel".to_owned(), kernel.loops(), "unrolled or merged into another loop"),
        Err(Obstacle { what, line }) => {
            let place: String = if *line == 0 { String::new() } else { format!(" near line {line}") };
            let taped: &str = "no kernel, so not in lanes; records 16 bytes for each differentiated operand";
            (format!("is not a kernel, because of {what}{place}"), Vec::new(), taped)
        }
    };
    written.0.retain(|line| loops.iter().all(|(other, _)| other != line));
    loops.extend(written.0.into_iter().map(|line| (line, otherwise.to_owned())));
    loops.sort_by_key(|(line, _)| *line);
    loops
        .iter()
        .fold(format!("`{name}` {verdict}.\n"), |text, (line, account)| text + &format!("line {line}: {account}\n"))
}

/// The lines of `for`, `while` and `loop`.
struct WrittenLoops(Vec<u32>);

impl Visit<'_> for WrittenLoops {
    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_expr(&mut self, expression: &syn::Expr) {
        let keyword: Option<proc_macro2::Span> = match expression {
            syn::Expr::ForLoop(each) => Some(each.for_token.span),
            syn::Expr::While(repeat) => Some(repeat.body.brace_token.span.open()),
            syn::Expr::Loop(repeat) => Some(repeat.loop_token.span),
            _ => None,
        };
        self.0.extend(keyword.map(|span| span.start().line as u32));
        visit::visit_expr(self, expression);
    }
}

impl Compiled {
    /// The line of each loop, with an account of it. A loop of an inlined function has the line of the call.
    pub fn loops(&self) -> Vec<(u32, String)> {
        let (mut forward, mut loops): (BTreeSet<Var>, Vec<(u32, String)>) = Default::default();
        self.optimized.walk(&mut |statement| _ = forward.insert(statement.var));
        self.describe(&self.records, false, &forward, &mut loops);
        loops
    }

    fn describe(&self, block: &Block, is_in_lanes: bool, forward: &BTreeSet<Var>, loops: &mut Vec<(u32, String)>) {
        for statement in block.statements.iter().filter(|statement| statement.op != Op::Serial) {
            if statement.op == Op::If && self.is_split(statement) {
                let described: usize = loops.len();
                self.describe(&statement.blocks[1], is_in_lanes, forward, loops);
                loops[described..]
                    .iter_mut()
                    .for_each(|(_, account)| *account += "; if it is long, parts of it run in lanes");
                continue;
            }
            let has_lanes: bool = statement.op.has_lanes();
            if let Op::For(Loop { line: line @ 1.., .. }) | Op::While(line @ 1..) = statement.op
                && forward.contains(&statement.var)
            {
                let refusal = self.refusals.iter().find(|(repetition, _)| *repetition == statement.var);
                let manner: String = match refusal {
                    _ if has_lanes => "in lanes".to_owned(),
                    _ if is_in_lanes => "inside the lanes of the loop around it".to_owned(),
                    Some((_, refusal)) => format!("not in lanes, because {refusal}"),
                    None => "not in lanes".to_owned(),
                };
                let (bytes, arrays): (u32, u32) = self.recorded(&statement.blocks[0]);
                let copies: String = if arrays == 0 { String::new() } else { format!(" and {arrays} of its arrays") };
                loops.push((line, format!("{manner}; records {bytes} bytes{copies} per iteration")));
            }
            statement.blocks.iter().for_each(|inner| self.describe(inner, is_in_lanes | has_lanes, forward, loops));
        }
    }

    /// Whether a branch chooses between the parts of a recurrence and the whole of it.
    fn is_split(&self, branch: &Statement) -> bool {
        self.optimized.any(&|test| test.op == Op::AndHasVectors && branch.args[0] == test.var.into())
    }

    /// The bytes and the arrays that a block records on its longest path, leaving its loops aside.
    fn recorded(&self, block: &Block) -> (u32, u32) {
        let field = |var: Var| match self.vars[var].ty {
            Type::Array(_) => (0, 1),
            Type::Value(Kind::Bool) => (1, 0),
            Type::Value(Kind::Int(ty)) => (ty.bits() / 8, 0),
            _ => (8, 0),
        };
        let add = |sum: (u32, u32), more: (u32, u32)| (sum.0 + more.0, sum.1 + more.1);
        let own = |statement: &Statement| match statement.op {
            Op::Push => statement.operands().map(field).fold((0, 0), add),
            op if op.is_loop() => (0, 0),
            _ => statement.blocks.iter().map(|inner| self.recorded(inner)).max().unwrap_or_default(),
        };
        block.statements.iter().map(own).fold((0, 0), add)
    }
}
