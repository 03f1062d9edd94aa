//! ndarray's reductions and element-wise maths, as one record each.
//!
//! ndarray defines them on `ArrayRef`, which an array dereferences to, so a trait on the array itself is found first.
//! An array of plain floats gets ndarray's own.

use super::bulk::{Applied, Elementwise, Square, SquaredDistance, Strided, flat, summed};
use super::entry::{Entry, renamed, scalars};
use super::layout::Layout;
use super::term::{activated, entries, mapped};
use crate::{Active, Scalar, Width, rules};
use ndarray::{Array, ArrayBase, ArrayRef, ArrayView, Axis, Data, Dimension, RemoveAxis};

/// An array whose entries are active scalars, under that name.
type Varied<Item, Dim> = ArrayRef<Active<<Item as Entry>::Mode, <Item as Entry>::Float>, Dim>;

/// Defines the trait and its one implementation. Each entry gives a method, its result as ndarray has it, and the way
/// to compute it for active scalars if there is a faster one.
macro_rules! methods {
    ($(
        fn $name:ident($($parameter:ident: $ty:ty => $native:ty),*) -> $output:ty $(where Dim: $bound:ident)?
            $(= |$array:ident| $fast:expr)?;
    )*) => {
        /// The methods of arrays of floats that compute with their entries.
        pub trait Numeric<Item: Entry, Dim: Dimension> {$(
            #[doc = concat!("See [`ArrayRef::", stringify!($name), "`].")]
            fn $name(&self $(, $parameter: $ty)*) -> $output $(where Dim: $bound)?;
        )*}

        impl<Item: Entry, Storage: Data<Elem = Item>, Dim: Dimension> Numeric<Item, Dim> for ArrayBase<Storage, Dim> {$(
            #[inline]
            #[track_caller]
            fn $name(&self $(, $parameter: $ty)*) -> $output $(where Dim: $bound)? {
                let array: &ArrayRef<Item, Dim> = self;
                methods!(@either array, $(|$array| $fast)?; {
                    let native: &ArrayRef<Item::Native, Dim> = renamed(array);
                    renamed(native.$name($(renamed::<$ty, $native>($parameter)),*))
                })
            }
        )*}
    };
    (@either $given:ident, ; $native:block) => { $native };
    (@either $given:ident, |$array:ident| $fast:expr; $native:block) => {
        if const { Item::IS_ACTIVE } {
            let $array: &Varied<Item, Dim> = renamed($given);
            renamed($fast)
        } else $native
    };
}

/// [`methods`], with an entry for each primitive of one operand.
macro_rules! with_maths {
    ([$($rule:ident $name:ident)*] $($others:tt)*) => {
        methods! {
            $(fn $name() -> Array<Item, Dim> = |array| applied::<Applied<rules::$rule>, 1, _, _, _>(array, &[]);)*
            $($others)*
        }
    };
}

with_maths! {
    [
        Fract fract Abs abs Recip recip Sqrt sqrt Exp exp Exp2 exp2 ExpM1 exp_m1 Ln ln Log2 log2 Log10 log10 Ln1p ln_1p
        Cbrt cbrt Sin sin Cos cos Tan tan Asin asin Acos acos Atan atan Sinh sinh Cosh cosh Tanh tanh Asinh asinh
        Acosh acosh Atanh atanh ToDegrees to_degrees ToRadians to_radians
    ]
    fn pow2() -> Array<Item, Dim> = |array| applied::<Square, 1, _, _, _>(array, &[]);
    fn powi(exponent: i32 => i32) -> Array<Item, Dim> =
        |array| applied::<Applied<rules::Powi>, 2, _, _, _>(array, &[crate::Real::constant(exponent.into())]);
    fn powf(exponent: Item => Item::Native) -> Array<Item, Dim> =
        |array| applied::<Applied<rules::Powf>, 2, _, _, _>(array, &[exponent.to_mode()]);
    fn log(base: Item => Item::Native) -> Array<Item, Dim> =
        |array| applied::<Applied<rules::Log>, 2, _, _, _>(array, &[base.to_mode()]);
    fn hypot(other: Item => Item::Native) -> Array<Item, Dim> =
        |array| applied::<Applied<rules::Hypot>, 2, _, _, _>(array, &[other.to_mode()]);
    fn clamp(low: Item => Item::Native, high: Item => Item::Native) -> Array<Item, Dim> =
        |array| clamped(array, [low.to_mode(), high.to_mode()]);

    fn sum() -> Item = |array| total(array);
    fn mean() -> Option<Item> = |array| (!array.is_empty()).then(|| total(array) / count(array.len()));
    fn var(ddof: Item => Item::Native) -> Item = |array| variance(array, renamed(ddof));
    fn std(ddof: Item => Item::Native) -> Item = |array| variance(array, renamed(ddof)).sqrt();
    fn sum_axis(axis: Axis => Axis) -> Array<Item, Dim::Smaller> where Dim: RemoveAxis = |array| totals(array, axis);
    fn mean_axis(axis: Axis => Axis) -> Option<Array<Item, Dim::Smaller>> where Dim: RemoveAxis =
        |array| (array.len_of(axis) > 0).then(|| divided(&totals(array, axis), count(array.len_of(axis))));
    fn var_axis(axis: Axis => Axis, ddof: Item => Item::Native) -> Array<Item, Dim::Smaller> where Dim: RemoveAxis =
        |array| variances(array, axis, renamed(ddof));
    fn std_axis(axis: Axis => Axis, ddof: Item => Item::Native) -> Array<Item, Dim::Smaller> where Dim: RemoveAxis =
        |array| applied::<Applied<rules::Sqrt>, 1, _, _, _>(&variances(array, axis, renamed(ddof)), &[]);

    // These are here for the arrays of a parameter, whose entries have none of the traits that ndarray asks for.
    fn floor() -> Array<Item, Dim>;
    fn ceil() -> Array<Item, Dim>;
    fn round() -> Array<Item, Dim>;
    fn trunc() -> Array<Item, Dim>;
    fn signum() -> Array<Item, Dim>;
    fn abs_sub(other: Item => Item::Native) -> Array<Item, Dim>;
    fn is_nan() -> Array<bool, Dim>;
    fn is_all_nan() -> bool;
    fn is_any_nan() -> bool;
    fn is_infinite() -> Array<bool, Dim>;
    fn is_all_infinite() -> bool;
    fn is_any_infinite() -> bool;
    fn product() -> Item;
    fn product_axis(axis: Axis => Axis) -> Array<Item, Dim::Smaller> where Dim: RemoveAxis;
    fn cumprod(axis: Axis => Axis) -> Array<Item, Dim> where Dim: RemoveAxis;
    fn diff(order: usize => usize, axis: Axis => Axis) -> Array<Item, Dim>;
    fn triu(diagonal: isize => isize) -> Array<Item, Dim>;
    fn tril(diagonal: isize => isize) -> Array<Item, Dim>;
}

#[inline]
fn applied<Function: Elementwise<ARITY>, const ARITY: usize, Mode: Scalar, Float: Width, Dim: Dimension>(
    array: &ArrayRef<Active<Mode, Float>, Dim>,
    others: &[Mode],
) -> Array<Active<Mode, Float>, Dim> {
    let operand = |index: usize| if index == 0 { entries(array) } else { Strided::single(&others[index - 1]) };
    mapped::<Function, ARITY, Mode, Float, Dim>(std::array::from_fn(operand), Layout::like(array))
}

#[track_caller]
fn clamped<Mode: Scalar, Float: Width, Dim: Dimension>(
    array: &ArrayRef<Active<Mode, Float>, Dim>,
    bounds: [Mode; 2],
) -> Array<Active<Mode, Float>, Dim> {
    assert!(bounds[0].less_equal(bounds[1]), "min must be less than or equal to max");
    applied::<Applied<rules::Clamp>, 3, Mode, Float, Dim>(array, &bounds)
}

#[inline]
fn count<Mode: Scalar, Float: Width>(length: usize) -> Active<Mode, Float> {
    Active::constant(Float::nearest(length as f64))
}

#[inline]
fn divided<Mode: Scalar, Float: Width, Dim: Dimension>(
    array: &ArrayRef<Active<Mode, Float>, Dim>,
    divisor: Active<Mode, Float>,
) -> Array<Active<Mode, Float>, Dim> {
    applied::<Applied<rules::Div>, 2, Mode, Float, Dim>(array, &[divisor.scalar()])
}

#[inline]
pub(super) fn total<Mode: Scalar, Float: Width, Dim: Dimension>(
    array: &ArrayRef<Active<Mode, Float>, Dim>,
) -> Active<Mode, Float> {
    Active::from_scalar(summed(flat(&scalars(array)).view()))
}

#[track_caller]
fn totals<Mode: Scalar, Float: Width, Dim: RemoveAxis>(
    array: &ArrayRef<Active<Mode, Float>, Dim>,
    axis: Axis,
) -> Array<Active<Mode, Float>, Dim::Smaller> {
    let shape: Dim::Smaller = array.raw_dim().remove_axis(axis);
    // ndarray chooses the memory order of other results as it goes.
    if array.is_empty() || (array.ndim() > 2 && !array.is_standard_layout()) {
        return array.sum_axis(axis);
    }
    let mut lanes: ArrayView<Mode, Dim> = scalars(array);
    (axis.index() + 1..array.ndim()).for_each(|next| lanes.swap_axes(next - 1, next));
    Layout::new(shape, false).filled(activated(Mode::sum_plane(flat(&lanes).view(), [true, false])))
}

/// The divisor of a variance.
#[track_caller]
fn freedom<Mode: Scalar, Float: Width>(length: usize, ddof: Active<Mode, Float>) -> Active<Mode, Float> {
    let is_wrong: bool = ddof < count(0) || ddof > count(length);
    assert!(!is_wrong, "`ddof` must not be less than zero or greater than the length of the axis");
    count::<Mode, Float>(length) - ddof
}

#[track_caller]
fn variance<Mode: Scalar, Float: Width, Dim: Dimension>(
    array: &ArrayRef<Active<Mode, Float>, Dim>,
    ddof: Active<Mode, Float>,
) -> Active<Mode, Float> {
    let divisor: Active<Mode, Float> = freedom(array.len(), ddof);
    let mean: Active<Mode, Float> = total(array) / count::<Mode, Float>(array.len());
    total(&applied::<SquaredDistance, 2, Mode, Float, Dim>(array, &[mean.scalar()])) / divisor
}

#[track_caller]
fn variances<Mode: Scalar, Float: Width, Dim: RemoveAxis>(
    array: &ArrayRef<Active<Mode, Float>, Dim>,
    axis: Axis,
    ddof: Active<Mode, Float>,
) -> Array<Active<Mode, Float>, Dim::Smaller> {
    let divisor: Active<Mode, Float> = freedom(array.len_of(axis), ddof);
    let means = divided(&totals(array, axis), count(array.len_of(axis))).insert_axis(axis);
    let layout: Layout<Dim> = Layout::new(array.raw_dim(), false);
    let squares = mapped::<SquaredDistance, 2, Mode, Float, Dim>([entries(array), entries(&means)], layout);
    divided(&totals(&squares, axis), divisor)
}
