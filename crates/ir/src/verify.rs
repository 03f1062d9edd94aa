//! Checks that a block is well formed, so that a faulty pass is caught where it runs and not in generated code.

use crate::scope::Scope;
use crate::{Block, IntOp, Kind, Op, Part, Statement, Type, Var, Vars, print_block};
use std::fmt::{self, Display, Formatter};

/// Why a block is not well formed.
#[derive(Clone, Debug, PartialEq)]
pub struct Malformed {
    /// What is wrong.
    pub fault: Fault,
    /// The variable of the innermost statement that has the fault, unless a result has it.
    pub binding: Option<Var>,
    /// The innermost statement or result that has the fault, as text.
    pub context: String,
}

/// What can be wrong with a block.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// This variable is used out of its scope.
    Unbound(Var),
    /// The operation does not take operands of these types, or not this many.
    Operands(Op, Vec<Type>),
    /// The operation does not take these blocks: their number, their formals or their results are wrong.
    Blocks(Op),
    /// The operation cannot give this type, which its variable has.
    Result(Op, Type),
}

impl Display for Fault {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match self {
            Self::Unbound(var) => write!(formatter, "an operand, {var:?}, is not in scope"),
            Self::Operands(op, types) => {
                let types: Vec<String> = types.iter().map(Type::to_string).collect();
                write!(formatter, "`{op}` does not take ({})", types.join(", "))
            }
            Self::Blocks(op) => write!(formatter, "`{op}` does not take these blocks"),
            Self::Result(op, ty) => write!(formatter, "`{op}` does not give {ty} here"),
        }
    }
}

impl Display for Malformed {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        write!(formatter, "{} in {}", self.fault, self.context)
    }
}

impl std::error::Error for Malformed {}

/// Checks that `block` has no free variable, and that each operation has the operands, the blocks and the type of
/// result that it should. A variable may be bound more than once.
pub fn verify(block: &Block, vars: &Vars) -> Result<(), Malformed> {
    Verifier { vars, scope: Scope::default() }.block(block)
}

struct Verifier<'a> {
    vars: &'a Vars,
    scope: Scope,
}

impl Verifier<'_> {
    fn block(&mut self, block: &Block) -> Result<(), Malformed> {
        let mark: usize = self.scope.enter(&block.formals);
        for statement in &block.statements {
            self.statement(statement).map_err(|fault| self.report(fault, &Block::of(vec![statement.clone()])))?;
            statement.blocks.iter().try_for_each(|inner| self.block(inner))?;
            self.scope.bind(statement.var);
        }
        if let Some(var) = block.result.var().filter(|var| !self.scope.contains(*var)) {
            return Err(self.report(Fault::Unbound(var), &Block { result: block.result, ..Block::default() }));
        }
        self.scope.leave(mark);
        Ok(())
    }

    fn report(&self, fault: Fault, context: &Block) -> Malformed {
        Malformed {
            fault,
            binding: context.statements.first().map(|statement| statement.var),
            context: print_block(context, self.vars),
        }
    }

    fn statement(&self, statement: &Statement) -> Result<(), Fault> {
        let op: Op = statement.op;
        if let Some(var) = statement.operands().find(|var| !self.scope.contains(*var)) {
            return Err(Fault::Unbound(var));
        }
        let operands: Vec<Type> = statement.args.iter().map(|arg| arg.ty(self.vars)).collect();
        if !takes(op, &operands) {
            return Err(Fault::Operands(op, operands));
        }
        let blocks: &[Block] = &statement.blocks;
        if blocks.len() != op.block_count() || !blocks.iter().all(|block| self.fits(op, &operands, block)) {
            return Err(Fault::Blocks(op));
        }
        let result: Type = self.vars[statement.var].ty;
        let is_right: bool = match op {
            Op::Allocate | Op::Zeros => matches!(result, Type::Array(_)),
            Op::Get => holds(operands[0].kind(), result),
            _ => op.result_type(&operands).is_none_or(|expected| expected == result),
        };
        if is_right { Ok(()) } else { Err(Fault::Result(op, result)) }
    }

    fn fits(&self, op: Op, operands: &[Type], block: &Block) -> bool {
        let formals: Vec<Type> = block.formals.iter().map(|formal| self.vars[*formal].ty).collect();
        let result: Type = block.result.ty(self.vars);
        match op {
            Op::Closure => true,
            Op::For(_) => formals == operands[..1] && result == Type::UNIT,
            Op::While(_) => formals.is_empty() && result == Type::BOOL,
            _ => formals.is_empty() && result == Type::UNIT,
        }
    }
}

/// Whether a cell of this kind can hold a `ty`. One of kind unit may hold a function.
fn holds(kind: Kind, ty: Type) -> bool {
    matches!(ty, Type::Value(_) | Type::Function) && ty.kind() == kind
}

fn takes(op: Op, operands: &[Type]) -> bool {
    use Type::{Array, Cell, Function, Table, Value};
    let all_are = |types: &[Type], expected: Type| types.iter().all(|ty| *ty == expected);
    match (op, operands) {
        (Op::Copy, [_])
        | (Op::Stop | Op::Detach | Op::Vanishes, [Type::FLOAT])
        | (Op::Scale(_), [Type::FLOAT, Type::FLOAT]) => true,
        (Op::Float(primitive), _) => operands.len() == primitive.arity() && all_are(operands, Type::FLOAT),
        (Op::Int(op), _) => integer_takes(op, operands),
        (Op::Compare(_), [Value(left), Value(right)]) => left == right && *left != Kind::Unit,
        (Op::Cast(Kind::Int(_)), [Value(from)]) => *from != Kind::Unit,
        (Op::Cast(Kind::Float), [Value(Kind::Int(_))]) => true,
        (Op::Select, [Type::BOOL, Value(if_true), Value(if_false)]) => if_true == if_false,
        (Op::Check | Op::If | Op::AndHasVectors, [Type::BOOL]) => true,
        (Op::Inner(_, Part::Value | Part::Tangent), [Type::FLOAT]) => true,
        (Op::Inner(_, Part::Vary | Part::Adjoint), [Type::FLOAT, Type::FLOAT]) => true,
        (Op::Chain, [Type::FLOAT, Type::FLOAT, Type::FLOAT]) => true,
        (Op::Opaque(_), _) => operands.iter().all(|ty| matches!(ty, Value(_))),

        (Op::Box, [Value(_) | Function]) | (Op::Get, [Cell(_)]) => true,
        (Op::Put, [Cell(kind), value]) => holds(*kind, *value),
        (Op::Accumulate, [Cell(Kind::Float), Type::FLOAT]) => true,

        (Op::Allocate | Op::Zeros, [Type::INDEX]) | (Op::Grow | Op::Load, [Array(_), Type::INDEX]) => true,
        (Op::Swap, [Array(left), Array(right)]) => left == right,
        (Op::Length, [Array(_)]) => true,
        (Op::Length | Op::Load | Op::Position, [Table(_), indices @ ..]) => all_are(indices, Type::INDEX),
        (Op::Store, [Array(kind), Type::INDEX, Value(value)]) => kind == value,
        (Op::AccumulateAt, [Array(Kind::Float), Type::INDEX, Type::FLOAT]) => true,

        (Op::For(_), [Value(Kind::Int(_))] | [Value(Kind::Int(_)), Value(Kind::Int(_))])
        | (Op::While(_) | Op::Serial | Op::Closure | Op::Pop | Op::Checkpoint, []) => true,
        (Op::Call, [Function, ..]) | (Op::Push, _) => true,
        _ => false,
    }
}

fn integer_takes(op: IntOp, operands: &[Type]) -> bool {
    use IntOp::{And, Not, Or, Pow, RotateLeft, RotateRight, Shl, Shr, Xor};
    match (op, operands) {
        (Not, _) => matches!(operands, [Type::Value(Kind::Bool | Kind::Int(_))]),
        (And | Or | Xor, [Type::BOOL, Type::BOOL]) => true,
        (_, [Type::Value(Kind::Int(left)), Type::Value(Kind::Int(right))]) => {
            left == right || matches!(op, Shl | Shr | Pow | RotateLeft | RotateRight)
        }
        _ => false,
    }
}
