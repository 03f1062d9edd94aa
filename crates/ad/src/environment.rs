//! Reduces each backpropagator's environment to what the reverse sweep cannot get another way.
//!
//! Adjoints, loop counters and the values of enclosing blocks become arguments. Cheap arithmetic is done again, and
//! elements that have not changed are read again.
//!
//! ```text
//! push(|| dx[i] += get(dy) * (2 * a) * e)      push(|dx, dy, x, i| { let a = x[i]; dx[i] += get(dy) * (2 * a) * e })
//! environment: dx, dy, i, a, e                 environment: e
//! ```

use crate::backpropagate::resume;
use crate::lanes::{Spread, Spreads};
use crate::optimize::{Restructure, simplify};
use crate::{Backpropagators, Options};
use adjoin_ir::{Atom, Block, Builder, Kind, Op, Statement, Type, Var, Vars};
use slotmap::SecondaryMap;
use std::collections::BTreeSet;

/// The most work to spend on computing one value again, where an operation on floats counts [`FLOAT_COST`].
const BUDGET: u32 = 40;
const FLOAT_COST: u32 = 4;

/// Merges the backpropagators of each block into one, with as small an environment as pays.
pub fn reduce(closures: Backpropagators, vars: &mut Vars, options: Options) -> Block {
    let mut function: Block = crate::merge::merge(closures);
    if options.simplify {
        simplify(&mut function, vars, Restructure::Never);
    }
    let mut survey: Survey = Survey::default();
    survey.block(&function, &mut Vec::new());
    let spreads: Spreads = Spreads::of(&function, vars);
    let mut reducer = Reducer { survey, spreads, recompute: options.recompute, closures: SecondaryMap::new() };
    let mut builder: Builder = Builder::new(vars);
    reducer.close(&mut builder, &mut function);
    reducer.place(&mut function);
    crate::check(&function, vars);
    function
}

/// Where a forward value comes from.
struct Definition {
    statement: Statement,
    /// The closure of its block, unless that block is still running when it is reversed.
    site: Option<Var>,
    position: usize,
    loops: usize,
}

#[derive(Default)]
struct Survey {
    definitions: SecondaryMap<Var, Definition>,
    /// The position after which an array no longer changes.
    settled: SecondaryMap<Var, usize>,
    position: usize,
}

impl Survey {
    /// `loops` holds, for each enclosing loop, the arrays from just outside it that it writes to.
    fn block(&mut self, block: &Block, loops: &mut Vec<Vec<Var>>) {
        let site: Option<Var> =
            block.statements.iter().find(|statement| statement.op == Op::Push).map(Statement::target);
        for statement in &block.statements {
            self.position += 1;
            let bare = Statement { blocks: Vec::new(), args: statement.args.clone(), ..*statement };
            self.definitions.insert(
                statement.var,
                Definition { statement: bare, site, position: self.position, loops: loops.len() },
            );
            for array in statement.written() {
                match loops.get_mut(self.definitions.get(array).map_or(0, |definition| definition.loops)) {
                    Some(outermost) => outermost.push(array),
                    None => drop(self.settled.insert(array, self.position)),
                }
            }
            loops.extend(statement.op.is_loop().then(Vec::new));
            statement.blocks.iter().for_each(|inner| self.block(inner, loops));
            if statement.op.is_loop() {
                self.settled.extend(loops.pop().into_iter().flatten().map(|array| (array, self.position)));
            }
        }
    }
}

struct Reducer {
    survey: Survey,
    spreads: Spreads,
    recompute: bool,
    closures: SecondaryMap<Var, Block>,
}

/// What one closure does about the values of its block.
#[derive(Default)]
struct Plan {
    captured: BTreeSet<Var>,
    recomputed: BTreeSet<Var>,
}

impl Reducer {
    /// Turns each block that reverses a deferred one back into a closure, innermost first.
    fn close(&mut self, builder: &mut Builder, block: &mut Block) {
        block
            .statements
            .iter_mut()
            .flat_map(|statement| &mut statement.blocks)
            .for_each(|inner| self.close(builder, inner));
        let Some(site) = block.result.var().filter(|&var| builder.vars[var].ty == Type::Function) else { return };
        let mut body: Block = Block::of(std::mem::take(&mut block.statements));
        // A checkpointed loop has both sweeps of its iterations in here.
        self.place(&mut body);
        let plan: Plan = self.plan(site, &body, builder.vars);
        let mut recomputed: Vec<&Definition> =
            plan.recomputed.iter().map(|&var| &self.survey.definitions[var]).collect();
        recomputed.sort_by_key(|definition| definition.position);
        body.statements.splice(..0, recomputed.into_iter().map(|definition| definition.statement.clone()));
        body.formals = body.free_variables().difference(&plan.captured).copied().collect();
        let args: Vec<Atom> = body.formals.iter().map(|&formal| formal.into()).collect();
        *block = Block { formals: std::mem::take(&mut block.formals), ..resume(builder, site, args) };
        self.closures.insert(site, body);
    }

    fn belongs(&self, var: Var, site: Var) -> Option<&Definition> {
        self.survey.definitions.get(var).filter(|definition| definition.site == Some(site))
    }

    fn plan(&self, site: Var, body: &Block, vars: &Vars) -> Plan {
        let mut needed: Vec<&Definition> =
            body.free_variables().into_iter().filter_map(|var| self.belongs(var, site)).collect();
        needed.sort_by_key(|definition| definition.position);
        let mut plan: Plan = Plan::default();
        // What must be kept comes first, since it is free for the rest to build on.
        plan.captured.extend(
            needed
                .iter()
                .filter(|definition| self.cost(definition, vars).is_none())
                .map(|definition| definition.statement.var),
        );
        for definition in needed {
            let (mut steps, mut budget): (BTreeSet<Var>, u32) = (BTreeSet::new(), BUDGET);
            match self.recomputation(definition.statement.var, site, &plan, (&mut steps, &mut budget), vars) {
                Some(()) => plan.recomputed.extend(steps),
                None => drop(plan.captured.insert(definition.statement.var)),
            }
        }
        plan
    }

    /// Adds to `steps` the values that computing `var` again takes, unless they are over the budget.
    fn recomputation(
        &self,
        var: Var,
        site: Var,
        plan: &Plan,
        (steps, budget): (&mut BTreeSet<Var>, &mut u32),
        vars: &Vars,
    ) -> Option<()> {
        let Some(definition) = self.belongs(var, site) else { return Some(()) };
        if plan.captured.contains(&var) || plan.recomputed.contains(&var) || !steps.insert(var) {
            return Some(());
        }
        *budget = budget.checked_sub(self.cost(definition, vars)?)?;
        definition
            .statement
            .operands()
            .try_for_each(|operand| self.recomputation(operand, site, plan, (steps, budget), vars))
    }

    /// The work of one statement, if the reverse sweep can run it again and gains by that.
    fn cost(&self, definition: &Definition, vars: &Vars) -> Option<u32> {
        let statement: &Statement = &definition.statement;
        let is_float: bool = vars[statement.var].ty.kind() == Kind::Float;
        let is_repeatable: bool = match statement.op {
            Op::Float(primitive) => primitive.is_cheap(),
            Op::Length | Op::Position => matches!(vars[statement.target()].ty, Type::Table(_)),
            Op::Load => self.can_reload(definition),
            op => op.is_arithmetic(),
        };
        (self.recompute && is_repeatable).then_some(if is_float { FLOAT_COST } else { 1 })
    }

    fn can_reload(&self, load: &Definition) -> bool {
        let source: Var = load.statement.target();
        // One vector off the tape is far less work than an element from each of many places.
        let is_gather =
            |index: Var| !matches!(self.spreads.of_var(index), Spread::Uniform | Spread::Affine(Some(1 | -1)));
        let indices: Vec<Option<Var>> = load.statement.args[1..].iter().map(|index| index.var()).collect();
        let Some((last, rows)) = indices.split_last() else { return false };
        if last.is_some_and(is_gather) || rows.iter().flatten().any(|&row| self.spreads.of_var(row) != Spread::Uniform)
        {
            return false;
        }
        let Some(array) = self.survey.definitions.get(source) else { return true };
        let is_settled: bool = self.survey.settled.get(source).is_none_or(|&settled| settled < load.position);
        // An array that has ended has to be kept whole, which pays if it is read over and over.
        is_settled && (array.site.is_none() || load.loops >= array.loops + 2)
    }

    /// Defines each closure where it is pushed. One that nothing is left to call is not pushed.
    fn place(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(&mut block.statements) {
            statement.blocks.iter_mut().for_each(|inner| self.place(inner));
            if statement.op == Op::Push {
                let Some(body) = self.closures.remove(statement.target()) else { continue };
                block.statements.push(Statement {
                    var: statement.target(),
                    op: Op::Closure,
                    args: Vec::new(),
                    blocks: vec![body],
                });
            }
            block.statements.push(statement);
        }
    }
}
