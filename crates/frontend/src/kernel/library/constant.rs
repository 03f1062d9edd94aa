//! `f64::MAX`, `std::f64::consts::PI` and their kin, as literals that can fold.

use super::super::Lowerer;
use super::super::emit::{Operand, Scalar, Sort};
use super::super::source::is_standard;
use adjoin_ir::IntType;
use std::f64::consts;

/// The constant of `$owner` that is called `$name`, among those listed.
macro_rules! look_up {
    ($name:expr, $owner:ident: $($constant:ident)*) => {
        match $name {
            $(stringify!($constant) => Some($owner::$constant),)*
            _ => None,
        }
    };
}

/// The constant of `std::f64::consts` that has this name.
pub fn mathematical_constant(name: &str) -> Option<f64> {
    look_up!(name, consts: PI TAU E SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 FRAC_1_PI FRAC_2_PI FRAC_2_SQRT_PI
        FRAC_1_SQRT_2 FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8 EULER_GAMMA GOLDEN_RATIO)
}

fn float_constant(sort: Sort, name: &str) -> Option<Scalar> {
    let value: Option<f64> = match sort {
        Sort::SINGLE => look_up!(name, f32: INFINITY NEG_INFINITY NAN EPSILON MIN MAX MIN_POSITIVE).map(f64::from),
        _ => look_up!(name, f64: INFINITY NEG_INFINITY NAN EPSILON MIN MAX MIN_POSITIVE),
    };
    value.map(|value| sort.float(value))
}

fn integer_constant(ty: IntType, name: &str) -> Option<Scalar> {
    let (value, ty): (i128, IntType) = match name {
        "MIN" => (ty.bounds().0, ty),
        "MAX" => (ty.bounds().1, ty),
        "BITS" => (ty.bits().into(), IntType::U32),
        _ => return None,
    };
    Some(Scalar { operand: Operand::Whole(value), sort: Sort::int(ty) })
}

pub fn standard_constant(path: &[String]) -> Option<Scalar> {
    let names: Vec<&str> = path.iter().skip(is_standard(path).into()).map(String::as_str).collect();
    match names[..] {
        [ty @ ("f64" | "f32"), "consts", name] => Some(Sort::named(ty)?.float(mathematical_constant(name)?)),
        [ty @ ("f64" | "f32"), name] => float_constant(Sort::named(ty)?, name),
        [ty, name] => integer_constant(IntType::from_name(ty)?, name),
        _ => None,
    }
}

impl Lowerer<'_> {
    /// An associated constant of a number's type.
    pub fn scalar_constant(&self, sort: Sort, name: &str) -> Option<Scalar> {
        match sort {
            Sort::Float(_) => float_constant(self.emit.float_type(sort)?, name),
            _ => integer_constant(self.emit.int_type(sort)?, name),
        }
    }
}
