//! What the twins of users' primitives call.

mod elimination;
mod implicit;
mod keeper;
mod pullback;

pub use implicit::Equation;
pub use keeper::Keeper;
pub use pullback::{MarkedRule, Operands, PlainRule};

use crate::bridge::rungs;
use crate::convert::{Convert, Lowering, PlainSide, Purpose, Settled, same_type};
use crate::{Active, Real, Scalar, Width};

impl<Mode: Scalar, Float: Width> Active<Mode, Float> {
    /// The value one level down.
    #[inline(always)]
    pub fn inner(self) -> Active<Mode::Inner, Float> {
        Active::exact(self.scalar().inner())
    }

    /// An edge from this operand. A constant's `partial` is not computed, since it may be costly or undefined.
    #[inline(always)]
    pub fn edge(self, partial: impl FnOnce() -> Mode::Inner) -> (Mode, Mode::Inner) {
        (self.scalar(), if self.scalar().is_active() { partial() } else { Real::constant(0.0) })
    }

    /// This value one level up, as the result of these edges.
    #[inline(always)]
    #[track_caller]
    pub fn chained<Outer: Scalar<Inner = Mode>, const EDGES: usize>(
        self,
        edges: [(Outer, Mode); EDGES],
    ) -> Active<Outer, Float> {
        Active::exact(Outer::chain(self.scalar(), edges))
    }
}

/// The value with plain floats, and whether a derivative was dropped. What is plain already is not copied.
#[inline]
fn lowered<Mode: Scalar, Value: Convert<Mode>>(value: Value) -> (Value::Plain, bool) {
    same_type(value).map_or_else(|value: Value| Lowering::run(&value, Purpose::Argument), |plain| (plain, false))
}

rungs! {
    "The plain argument for a parameter that has no rule. It panics with `refusal` if the argument has a derivative."
    Rung0 [Value: Settled<PlainSide>] (Value, ())
    pub fn held_constant(&self, value: Value, _: &str) -> Value {
        value
    }
    Rung1 [Value: Convert<Mode>] (Value, ())
    pub fn held_constant(&self, value: Value, refusal: &str) -> Value::Plain {
        let (plain, dropped_derivative): (Value::Plain, bool) = lowered(value);
        assert!(!dropped_derivative, "{refusal}");
        plain
    }
    Rung10 [Value] (Value, ())
    pub fn held_constant(&self, value: Value, _: &str) -> Value {
        value
    }
}
