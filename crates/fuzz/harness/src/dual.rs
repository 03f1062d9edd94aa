//! A forward-mode dual number of second order that stands in for `f64`. It shares no code with adjoin.

use std::cell::Cell;
use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// How many loop iterations and calls one run may take.
const FUEL: u32 = 100_000;
/// Past this a result says more about rounding than about the engine.
const LARGEST: f64 = 1e15;
/// The relative error that a noisy run adds to each operation.
const NOISE: f64 = 1e-14;

thread_local! {
    static FUEL_LEFT: Cell<u32> = const { Cell::new(FUEL) };
    static IS_NOISY: Cell<bool> = const { Cell::new(false) };
}

/// A value, its derivatives in two directions, and its second derivative in the two together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dual {
    /// The value.
    pub value: f64,
    /// The derivative in each direction.
    pub slopes: [f64; 2],
    /// The mixed derivative.
    pub curvature: f64,
}

/// The result of `run`, or `None` if it panics or does not end soon. Noise shows how much rounding can matter.
pub(crate) fn attempt(is_noisy: bool, run: impl FnOnce() -> Dual) -> Option<Dual> {
    FUEL_LEFT.set(FUEL);
    IS_NOISY.set(is_noisy);
    // A program that panics on some input is no news.
    let reporting = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let result: Option<Dual> = std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).ok();
    std::panic::set_hook(reporting);
    result.filter(|result| (result.value + result.slopes[0] + result.slopes[1]).is_finite())
}

/// Counts one iteration or call.
pub fn spend_fuel() {
    FUEL_LEFT.set(FUEL_LEFT.get().checked_sub(1).expect("the program runs for too long"));
}

fn rounded(exact: f64) -> f64 {
    assert!(!exact.is_finite() || exact.abs() < LARGEST, "the program's numbers are too large");
    if IS_NOISY.get() { exact * (1.0 + NOISE * (2.0 * fastrand::f64() - 1.0)) } else { exact }
}

/// The chain rule, in which zero times infinity is zero.
fn chain<const COUNT: usize>(
    value: f64,
    operands: [Dual; COUNT],
    partials: [f64; COUNT],
    hessian: [[f64; COUNT]; COUNT],
) -> Dual {
    let times = |left: f64, right: f64| if left == 0.0 || right == 0.0 { 0.0 } else { rounded(left * right) };
    let mut result: Dual = Dual::constant(rounded(value));
    for ((operand, partial), row) in operands.iter().zip(partials).zip(hessian) {
        result.slopes = [0, 1].map(|direction| result.slopes[direction] + times(partial, operand.slopes[direction]));
        result.curvature += times(partial, operand.curvature);
        for (other, second) in operands.iter().zip(row) {
            result.curvature += times(second, operand.slopes[0] * other.slopes[1]);
        }
    }
    result
}

macro_rules! unary_methods {
    ($($name:ident($x:ident) => $partial:expr, $second:expr;)*) => {$(
        #[doc = concat!("`f64::", stringify!($name), "`")]
        pub fn $name(self) -> Self {
            let $x: f64 = self.value;
            chain($x.$name(), [self], [$partial], [[$second]])
        }
    )*};
}

impl Dual {
    /// `f64::NEG_INFINITY`
    pub const NEG_INFINITY: Self = Self::constant(f64::NEG_INFINITY);

    /// A number that depends on nothing.
    pub const fn constant(value: f64) -> Self {
        Self { value, slopes: [0.0; 2], curvature: 0.0 }
    }

    unary_methods! {
        sin(x) => x.cos(), -x.sin();
        cos(x) => -x.sin(), -x.cos();
        tanh(x) => x.cosh().powi(-2), -2.0 * x.tanh() * x.cosh().powi(-2);
        sinh(x) => x.cosh(), x.sinh();
        asinh(x) => (1.0 + x * x).powf(-0.5), -x * (1.0 + x * x).powf(-1.5);
        atan(x) => 1.0 / (1.0 + x * x), -2.0 * x / (1.0 + x * x).powi(2);
        exp(x) => x.exp(), x.exp();
        exp_m1(x) => x.exp(), x.exp();
        ln(x) => 1.0 / x, -1.0 / (x * x);
        ln_1p(x) => 1.0 / (1.0 + x), -(1.0 + x).powi(-2);
        log2(x) => 1.0 / (x * std::f64::consts::LN_2), -1.0 / (x * x * std::f64::consts::LN_2);
        sqrt(x) => 0.5 / x.sqrt(), -0.25 * x.powf(-1.5);
        cbrt(x) => x.cbrt().powi(-2) / 3.0, -2.0 / 9.0 * x.cbrt().powi(-5);
        recip(x) => -1.0 / (x * x), 2.0 / x.powi(3);
        abs(x) => if x == 0.0 { 0.0 } else { x.signum() }, 0.0;
        floor(_x) => 0.0, 0.0;
        fract(_x) => 1.0, 0.0;
    }

    /// `f64::powi`
    pub fn powi(self, exponent: i32) -> Self {
        let term = |factor: i32, power: i32| if factor == 0 { 0.0 } else { f64::from(factor) * self.value.powi(power) };
        let second: f64 = term(exponent * (exponent - 1), exponent - 2);
        chain(self.value.powi(exponent), [self], [term(exponent, exponent - 1)], [[second]])
    }

    /// `f64::powf`, for a positive base.
    pub fn powf(self, exponent: Self) -> Self {
        Self { value: rounded(self.value.powf(exponent.value)), ..(self.ln() * exponent).exp() }
    }

    /// `f64::hypot`, away from the origin.
    pub fn hypot(self, other: Self) -> Self {
        Self { value: rounded(self.value.hypot(other.value)), ..(self * self + other * other).sqrt() }
    }

    /// `f64::atan2`, where `other` is not zero.
    pub fn atan2(self, other: Self) -> Self {
        Self { value: rounded(self.value.atan2(other.value)), ..(self / other).atan() }
    }

    /// `f64::mul_add`
    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self { value: rounded(self.value.mul_add(factor.value, addend.value)), ..self * factor + addend }
    }

    /// `f64::max`. At a tie each operand counts half.
    pub fn max(self, other: Self) -> Self {
        if self == other {
            let slopes: [f64; 2] = [0, 1].map(|direction| self.slopes[direction].midpoint(other.slopes[direction]));
            return Self { value: self.value, slopes, curvature: self.curvature.midpoint(other.curvature) };
        }
        if self > other || other.value.is_nan() { self } else { other }
    }

    /// `f64::min`. At a tie each operand counts half.
    pub fn min(self, other: Self) -> Self {
        self.negated().max(other.negated()).negated()
    }

    /// `f64::clamp`
    pub fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    /// `f64::total_cmp`
    pub fn total_cmp(&self, other: &Self) -> Ordering {
        self.value.total_cmp(&other.value)
    }

    /// `adjoin::stop_gradient`
    pub fn stopped(self) -> Self {
        Self::constant(self.value)
    }

    /// `as f32`
    pub fn narrow(self) -> Self {
        Self { value: f64::from(self.value as f32), ..self }
    }

    fn negated(self) -> Self {
        Self { value: -self.value, slopes: self.slopes.map(|slope| -slope), curvature: -self.curvature }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $assign_trait:ident $assign:ident($x:ident, $y:ident) => $partials:expr, $hessian:expr;)*) => {$(
        impl $trait for Dual {
            type Output = Dual;
            fn $method(self, other: Dual) -> Dual {
                let ($x, $y): (f64, f64) = (self.value, other.value);
                chain($x.$method($y), [self, other], $partials, $hessian)
            }
        }
        operators!(@borrowed $trait $method: (Dual, &Dual) (&Dual, Dual) (&Dual, &Dual));
        impl<Other: std::borrow::Borrow<Dual>> $assign_trait<Other> for Dual {
            fn $assign(&mut self, other: Other) {
                *self = $trait::$method(*self, *other.borrow());
            }
        }
    )*};
    (@borrowed $trait:ident $method:ident: $(($left:ty, $right:ty))*) => {$(
        impl $trait<$right> for $left {
            type Output = Dual;
            fn $method(self, other: $right) -> Dual {
                $trait::$method(self.to_owned(), other.to_owned())
            }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign(x, y) => [1.0, 1.0], [[0.0; 2]; 2];
    Sub sub SubAssign sub_assign(x, y) => [1.0, -1.0], [[0.0; 2]; 2];
    Mul mul MulAssign mul_assign(x, y) => [y, x], [[0.0, 1.0], [1.0, 0.0]];
    Div div DivAssign div_assign(x, y) => [1.0 / y, -x / (y * y)], [[0.0, -y.powi(-2)], [-y.powi(-2), 2.0 * x / y.powi(3)]];
}

impl Neg for Dual {
    type Output = Self;

    fn neg(self) -> Self {
        self.negated()
    }
}

impl<Item: std::borrow::Borrow<Dual>> Sum<Item> for Dual {
    fn sum<Items: Iterator<Item = Item>>(items: Items) -> Self {
        items.fold(Self::constant(-0.0), |total, item| total + *item.borrow())
    }
}

impl<Item: std::borrow::Borrow<Dual>> Product<Item> for Dual {
    fn product<Items: Iterator<Item = Item>>(items: Items) -> Self {
        items.fold(Self::constant(1.0), |total, item| total * *item.borrow())
    }
}

impl PartialEq for Dual {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl PartialOrd for Dual {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.value.partial_cmp(&other.value)
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Dual {
            fn from(integer: $integer) -> Self {
                Self::constant(integer as f64)
            }
        }
    )*};
}

from_integers!(usize, i32, u64);
