//! The registry: one entry per primitive, one formula per operand.
//!
//! An entry reads `Rule name(operands) = value => [partials];`. Without `= value` the value is `f64`'s method of that
//! name. In a partial, `result` names the value, and `no_slope()` alone is a symbolic zero.

use crate::declare::registry;
use crate::{Rule, special};
use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LOG2_E, LOG10_E, PI};
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

registry! {
    $ result;

    operators {
        Add add(x, y) => [number(1.0), number(1.0)];
        Sub sub(x, y) => [number(1.0), number(-1.0)];
        Mul mul(x, y) => [y, x];
        Div div(x, y) => [y.recip(), -result / y];
        Rem rem(x, y) => [number(1.0), ((result - x) / y).round()];
        Neg neg(x) => [number(-1.0)];
    }

    methods {
        /// A product in which zero beats infinity and NaN. A zero factor keeps its own derivative.
        TimesOrZero times_or_zero(x, y) = special::times_or_zero(x, y) => [y, x];
        MulAdd mul_add(x, y, z) => [y, x, number(1.0)];
        Recip recip(x) => [-(result * result)];
        Midpoint midpoint(x, y) => [number(0.5), number(0.5)];
        RemEuclid rem_euclid(x, y) => [number(1.0), ((result - x) / y).round()];
        DivEuclid div_euclid(x, y) => [no_slope(), no_slope()];
        ToDegrees to_degrees(x) => [number(180.0 / PI)];
        ToRadians to_radians(x) => [number(PI / 180.0)];

        Abs abs(x) => [sign(x)];
        Signum signum(x) => [no_slope()];
        Copysign copysign(x, y) => [sign(result) * sign(x), no_slope()];
        Max max(x, y) => [share(x, y, result), share(y, x, result)];
        Min min(x, y) => [share(x, y, result), share(y, x, result)];
        /// Bounds that are out of order give NaN, where `f64::clamp` panics.
        Clamp clamp(x, low, high) = special::clamp(x, low, high) => [
            share(x, low, x.max(low)) * share(x.max(low), high, result),
            share(low, x, x.max(low)) * share(x.max(low), high, result),
            share(high, x.max(low), result)
        ];

        Floor floor(x) => [no_slope()];
        Ceil ceil(x) => [no_slope()];
        Round round(x) => [no_slope()];
        RoundTiesEven round_ties_even(x) => [no_slope()];
        Trunc trunc(x) => [no_slope()];
        Fract fract(x) => [number(1.0)];
        NextUp next_up(x) => [number(1.0)];
        NextDown next_down(x) => [number(1.0)];
        /// Rounds to the nearest `f32`.
        Narrow narrow(x) = f64::from(x as f32) => [number(1.0)];

        Sqrt sqrt(x) => [number::<Number>(0.5) / unsigned_zero(result)];
        Cbrt cbrt(x) => [number::<Number>(1.0 / 3.0) / (result * result)];
        Hypot hypot(x, y) => [over_radius(x, result), over_radius(y, result)];
        /// The exponent holds an integer.
        Powi powi(x, exponent) = special::powi(x, exponent) => [
            Number::select(exponent.equal(number(0.0)), number(0.0), exponent * x.powi(exponent - number(1.0))),
            no_slope()
        ];
        Powf powf(x, y) => [y.times_or_zero(x.power_below(y, result)), by_exponent(x, result)];
        /// `x.powf(y - 1.0)`, which is mostly one division given `power`, the value of `x.powf(y)`.
        PowerBelow power_below(x, y, power) = special::power_below(x, y, power) => [
            (y - number(1.0)).times_or_zero(x.power_below(y - number(1.0), result)),
            by_exponent(x, result),
            no_slope()
        ];

        Exp exp(x) => [result];
        Exp2 exp2(x) => [result * number(LN_2)];
        ExpM1 exp_m1(x) => [x.exp()];
        Ln ln(x) => [unsigned_zero(x).recip()];
        Ln1p ln_1p(x) => [(x + number(1.0)).recip()];
        Log2 log2(x) => [number::<Number>(LOG2_E) / unsigned_zero(x)];
        Log10 log10(x) => [number::<Number>(LOG10_E) / unsigned_zero(x)];
        Log log(x, base) => [base.ln().recip() / unsigned_zero(x), -result / base.ln() / base];

        Sin sin(x) => [x.cos()];
        Cos cos(x) => [-x.sin()];
        Tan tan(x) => [result * result + number(1.0)];
        Asin asin(x) => [one_minus_square(x).sqrt().recip()];
        Acos acos(x) => [-one_minus_square(x).sqrt().recip()];
        Atan atan(x) => [(x * x + number(1.0)).recip()];
        Atan2 atan2(y, x) => [
            over_radius(over_radius(x, y.hypot(x)), y.hypot(x)),
            over_radius(over_radius(-y, y.hypot(x)), y.hypot(x))
        ];

        Sinh sinh(x) => [x.cosh()];
        Cosh cosh(x) => [x.sinh()];
        Tanh tanh(x) => [x.sech_squared(result)];
        /// The slope of `tanh`, which mostly follows from `tanh`, the value of `x.tanh()`.
        SechSquared sech_squared(x, tanh) = special::sech_squared(x, tanh) => [
            tanh * result * number(-2.0),
            no_slope()
        ];
        Asinh asinh(x) => [x.hypot(number(1.0)).recip()];
        Acosh acosh(x) => [((x - number(1.0)).sqrt() * (x + number(1.0)).sqrt()).recip()];
        Atanh atanh(x) => [one_minus_square(x).recip()];

        /// `1 / (1 + exp(-x))`
        Sigmoid sigmoid(x) = special::sigmoid(x) => [result * (-x).sigmoid()];
        /// `ln(1 + exp(x))`
        Softplus softplus(x) = special::softplus(x) => [x.sigmoid()];
        Erf erf(x) = libm::erf(x) => [(-(x * x)).exp() * number(FRAC_2_SQRT_PI)];
        Erfc erfc(x) = libm::erfc(x) => [(-(x * x)).exp() * number(-FRAC_2_SQRT_PI)];
        /// The gamma function.
        Tgamma tgamma(x) = libm::tgamma(x) => [result * x.digamma()];
        /// The logarithm of the gamma function's magnitude.
        Lgamma lgamma(x) = libm::lgamma(x) => [x.digamma()];
        Digamma digamma(x) = special::polygamma(x, 0.0) => [x.polygamma(number(1.0))];
        /// The derivative of `digamma` of the given order, which holds an integer from 0 to 100.
        Polygamma polygamma(x, order) = special::polygamma(x, order) => [x.polygamma(order + number(1.0)), no_slope()];
    }
}

#[inline(always)]
fn number<Number: Real>(value: f64) -> Number {
    Number::constant(value)
}

#[inline(always)]
fn no_slope<Number: Real>() -> Number {
    number(0.0)
}

/// -1, 0 or 1.
#[inline(always)]
fn sign<Number: Real>(x: Number) -> Number {
    Number::select(x.equal(number(0.0)), number(0.0), x.signum())
}

/// The part of an extremum that is due to `own`: all of it, none, or half at a tie.
#[inline(always)]
fn share<Number: Real>(own: Number, rival: Number, extremum: Number) -> Number {
    let outright: Number = Number::select(own.equal(extremum), number(1.0), number(0.0));
    Number::select(own.equal(rival), number(0.5), outright)
}

/// Turns -0 into 0, so that the slope at the edge of a domain has the sign that it has inside.
#[inline(always)]
fn unsigned_zero<Number: Real>(x: Number) -> Number {
    x + number(0.0)
}

/// `x / radius`, and 0 at the origin.
#[inline(always)]
fn over_radius<Number: Real>(x: Number, radius: Number) -> Number {
    Number::select(radius.equal(number(0.0)), number(0.0), x / radius)
}

/// The slope of a power by its exponent, which is 0 at a zero base.
#[inline(always)]
fn by_exponent<Number: Real>(base: Number, power: Number) -> Number {
    Number::select(base.equal(number(0.0)), number(0.0), power.times_or_zero(base.ln()))
}

/// `1 - x²`, with all its digits near ±1.
#[inline(always)]
fn one_minus_square<Number: Real>(x: Number) -> Number {
    let one: Number = number(1.0);
    (one - x) * (one + x)
}

impl Primitive {
    /// The primitive with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Primitive> {
        Primitive::ALL.iter().copied().find(|primitive| primitive.name() == name)
    }

    /// Whether std gives `f64` a method of this name.
    pub fn is_standard(self) -> bool {
        use Primitive::*;
        let is_helper: bool = matches!(self, TimesOrZero | Narrow | PowerBelow | SechSquared);
        !is_helper && !self.is_special() && self != Polygamma
    }

    /// Whether it is a function of one float that `libm` or adjoin offers beyond std's.
    pub fn is_special(self) -> bool {
        use Primitive::*;
        matches!(self, Sigmoid | Softplus | Erf | Erfc | Tgamma | Lgamma | Digamma)
    }

    /// Whether it takes about one instruction, so that computing it again beats keeping its value.
    pub fn is_cheap(self) -> bool {
        use Primitive::*;
        matches!(
            self,
            Add | Sub | Mul | Neg | Abs | Max | Min | Clamp | Copysign | Signum | ToDegrees | ToRadians | Narrow
        )
    }

    /// Whether it takes a function call or tens of instructions.
    pub fn is_elementary(self) -> bool {
        use Primitive::*;
        !self.is_cheap()
            && !matches!(self, Div | Recip | Sqrt | Powi | MulAdd | TimesOrZero | Floor | Ceil | Round | Trunc)
    }

    /// Whether its one slope costs little beside its value, and as much as the value anywhere else.
    pub fn shares_work_with_slope(self) -> bool {
        matches!(self, Primitive::Sin | Primitive::Cos | Primitive::Tanh | Primitive::Sigmoid | Primitive::Softplus)
    }

    /// Whether sound programs often meet a zero or infinite slope here, as `v.max(0.0).sqrt()` does twice.
    pub fn has_common_extremes(self) -> bool {
        use Primitive::*;
        matches!(self, Abs | Max | Min | Clamp | Sqrt | Cbrt | Hypot | Atan2 | Powf | Asin | Acos)
    }

    /// Its value on plain floats.
    ///
    /// # Panics
    /// If there are not [`arity`](Self::arity) operands.
    pub fn evaluate(self, operands: &[f64]) -> f64 {
        self.apply(operands)
    }

    fn exactly<Number: Real, const ARITY: usize>(self, operands: &[Number]) -> [Number; ARITY] {
        let count: usize = operands.len();
        operands.try_into().unwrap_or_else(|_| panic!("adjoin: `{}` takes {ARITY} operands, not {count}", self.name()))
    }
}
