//! `if`, `match`, loops and jumps, in terms of the branches and exits of `control`.

use super::control::Arm;
use super::emit::Scalar;
use super::scope::Breakable;
use super::shape::Shape;
use super::value::Value;
use super::{Lowered, Lowerer, unsupported};
use syn::{Expr, Label, Lifetime};

/// Whether this is `a && b` with a `let` in it.
fn is_let_chain(mut condition: &Expr) -> bool {
    while let Expr::Binary(syn::ExprBinary { left, op: syn::BinOp::And(_), right, .. }) = condition {
        if matches!(**left, Expr::Let(_)) || matches!(**right, Expr::Let(_)) {
            return true;
        }
        condition = left;
    }
    false
}

impl<'a> Lowerer<'a> {
    /// Lowers the body of a loop or a labelled block, with `break` and perhaps `continue` in scope.
    fn breakable(
        &mut self,
        label: Option<&Label>,
        exits: (usize, Option<usize>),
        body: Arm<'_, 'a, Value>,
    ) -> Lowered<Value> {
        let label: Option<String> = label.map(|label| label.name.ident.to_string());
        self.frame.breakables.push(Breakable { label, on_break: exits.0, on_continue: exits.1 });
        let result: Lowered<Value> = self.scoped(body);
        self.frame.breakables.pop();
        result
    }

    fn iteration(&mut self, label: Option<&Label>, on_break: usize, body: Arm<'_, 'a, Value>) -> Lowered<()> {
        self.with_exit(&mut |this, on_continue| this.breakable(label, (on_break, Some(on_continue)), body)).map(drop)
    }

    pub fn labelled_block(&mut self, label: &Label, block: &syn::Block, want: &Shape) -> Lowered<Value> {
        self.with_exit(&mut |this, exit| this.breakable(Some(label), (exit, None), &mut |this| this.block(block, want)))
    }

    pub fn for_loop(&mut self, syntax: &syn::ExprForLoop) -> Lowered<Value> {
        let source: Value = self.value(&syntax.expr)?;
        let items = self.items_of(source)?;
        self.with_exit(&mut |this, on_break| {
            this.note_line(syntax.for_token.span);
            this.each(&items, &mut |this, item| {
                this.iteration(syntax.label.as_ref(), on_break, &mut |this| {
                    this.bind(&syntax.pat, item.clone())?;
                    this.block(&syntax.body, &Shape::Inferred)
                })
            })?;
            Ok(Value::UNIT)
        })
    }

    /// `while`, or `loop` if there is no condition.
    pub fn open_loop(&mut self, label: Option<&Label>, condition: Option<&Expr>, body: &syn::Block) -> Lowered<Value> {
        self.note_line(body.brace_token.span.open());
        self.with_exit(&mut |this, on_break| {
            this.repeat_forever(&mut |this| {
                this.iteration(label, on_break, &mut |this| {
                    if let Some(condition) = condition {
                        this.assume(condition, &mut |this| this.leave(on_break, Value::UNIT))?;
                    }
                    this.block(body, &Shape::Inferred)
                })
            })
        })
    }

    /// Goes on only if a condition holds, with its bindings in scope. `otherwise` must diverge.
    fn assume(&mut self, condition: &Expr, otherwise: Arm<'_, 'a, Value>) -> Lowered<()> {
        if let Expr::Binary(both) = condition
            && is_let_chain(condition)
        {
            return self.assume(&both.left, otherwise).and_then(|()| self.assume(&both.right, otherwise));
        }
        let (holds, binding) = self.condition(condition)?;
        let fails: Scalar = self.emit.not(holds);
        self.choose(fails, otherwise, &mut |_| Ok(Value::UNIT))?;
        binding.map_or(Ok(()), |(pattern, place)| self.bind(pattern, place))
    }

    /// A condition, and for `if let` the pattern and what it matched.
    fn condition<'e>(&mut self, condition: &'e Expr) -> Lowered<(Scalar, Option<(&'e syn::Pat, Value)>)> {
        let Expr::Let(syntax) = condition else { return Ok((self.scalar(condition)?, None)) };
        let place: Value = self.expression(&syntax.expr)?;
        Ok((self.matches(&syntax.pat, &place)?, Some((&*syntax.pat, place))))
    }

    pub fn if_else(&mut self, syntax: &syn::ExprIf, want: &Shape) -> Lowered<Value> {
        if is_let_chain(&syntax.cond) {
            return self.with_exit(&mut |this, end| {
                this.with_exit(&mut |this, otherwise| {
                    this.scoped(|this| {
                        this.assume(&syntax.cond, &mut |this| this.leave(otherwise, Value::UNIT))?;
                        this.block(&syntax.then_branch, want).and_then(|value| this.leave(end, value))
                    })
                })?;
                syntax.else_branch.as_ref().map_or(Ok(Value::UNIT), |(_, branch)| this.wanted(branch, want))
            });
        }
        let (holds, binding) = self.condition(&syntax.cond)?;
        let mut if_true = |this: &mut Self| {
            binding.clone().map_or(Ok(()), |(pattern, place)| this.bind(pattern, place))?;
            this.block(&syntax.then_branch, want)
        };
        let mut if_false = |this: &mut Self| {
            syntax.else_branch.as_ref().map_or(Ok(Value::UNIT), |(_, branch)| this.wanted(branch, want))
        };
        self.choose(holds, &mut if_true, &mut if_false)
    }

    pub fn match_arms(&mut self, place: &Value, arms: &[syn::Arm], want: &Shape) -> Lowered<Value> {
        let Some((arm, others)) = arms.split_first() else { return Err(self.fail()) };
        let mut taken = |this: &mut Self| {
            this.bind(&arm.pat, place.clone())?;
            this.wanted(&arm.body, want)
        };
        // rustc has checked that the arms are exhaustive.
        if others.is_empty() {
            return self.scoped(taken);
        }
        let mut holds: Scalar = self.matches(&arm.pat, place)?;
        if let Some((_, guard)) = &arm.guard {
            holds = self.and_then(holds, &mut |this| {
                this.scoped(|this| {
                    this.bind_for_guard(&arm.pat, place.clone())?;
                    this.scalar(guard)
                })
            })?;
        }
        self.choose(holds, &mut taken, &mut |this| this.match_arms(place, others, want))
    }

    /// The exit that `break`, or else `continue`, leads to.
    pub fn exit_of(&self, label: Option<&Lifetime>, is_break: bool) -> Lowered<usize> {
        let label: Option<String> = label.map(|label| label.ident.to_string());
        let is_meant =
            |target: &&Breakable| if label.is_some() { target.label == label } else { target.on_continue.is_some() };
        let target: Option<&Breakable> = self.frame.breakables.iter().rev().find(is_meant);
        let exit: Option<usize> =
            target.and_then(|target| if is_break { Some(target.on_break) } else { target.on_continue });
        exit.map_or(unsupported("a jump out of the kernel"), Ok)
    }

    pub fn return_exit(&self) -> Lowered<usize> {
        self.frame.on_return.map_or(unsupported("a jump out of the kernel"), Ok)
    }

    pub fn jump(&mut self, exit: usize, value: Option<&Expr>, shape: &Shape) -> Lowered<Value> {
        let value: Value = value.map_or(Ok(Value::UNIT), |value| self.typed_value(value, shape))?;
        self.leave(exit, value)
    }
}
