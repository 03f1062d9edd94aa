//! Arithmetic on whole arrays, with ndarray's broadcasting.

use super::bulk::{Applied, Bulk, Elementwise, Entries, Flipped, View, each, flattened};
use super::entry::scalars;
use super::layout::{Layout, tendency};
use super::term::{IntoTerm, Term, activated, mapped};
use crate::{Active, Scalar, Width, rules};
use ndarray::{Array, ArrayBase, ArrayRef, Data, DataMut, DimMax, Dimension, ErrorKind, ShapeError};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign};

/// The shape that two operands stretch to.
#[inline]
fn common_shape<Common: Dimension>(left: &[usize], right: &[usize]) -> Result<Common, ShapeError> {
    let mut shape: Common = Common::zeros(left.len().max(right.len()));
    let count: usize = shape.ndim();
    for axis in 0..count {
        let length = |lengths: &[usize]| (axis + lengths.len()).checked_sub(count).map_or(1, |axis| lengths[axis]);
        shape[axis] = match (length(left), length(right)) {
            (1, only) | (only, 1) => only,
            (left, right) if left == right => left,
            _ => return Err(ShapeError::from_kind(ErrorKind::IncompatibleShape)),
        };
    }
    Ok(shape)
}

#[inline]
#[track_caller]
fn stretched<'view, Mode, Dim: Dimension, Common: Dimension>(
    view: &'view View<'_, Mode, Dim>,
    shape: &Common,
) -> View<'view, Mode, Common> {
    let stretched: Option<View<Mode, Common>> = match view {
        Entries::Plain(array) => array.broadcast(shape.clone()).map(Entries::Plain),
        Entries::Varied(array) => array.broadcast(shape.clone()).map(Entries::Varied),
    };
    let Some(stretched) = stretched else {
        panic!("ndarray: could not broadcast array from shape: {:?} to: {:?}", view.lengths(), shape.slice())
    };
    stretched
}

/// The results for two arrays of one shape, row after row.
#[inline]
pub(super) fn zipped<Function: Elementwise<2>, Mode: Scalar, Float: Width, Dim: Dimension>(
    [left, right]: &[View<'_, Mode, Dim>; 2],
) -> Vec<Active<Mode, Float>> {
    activated(Bulk::map_planes::<Function, 2>([flattened(left).plane(), flattened(right).plane()]))
}

#[inline]
#[track_caller]
fn combined<Function: Elementwise<2>, Mode: Scalar, Float: Width, Common: Dimension>(
    left: Term<'_, Mode, Float, impl Dimension>,
    right: Term<'_, Mode, Float, impl Dimension>,
) -> Array<Active<Mode, Float>, Common> {
    let (left_view, right_view) = (left.view(), right.view());
    let shape: Common = common_shape(left_view.lengths(), right_view.lengths()).unwrap();
    let operands: [View<Mode, Common>; 2] = [stretched(&left_view, &shape), stretched(&right_view, &shape)];
    let layout: Layout<Common> = if left.is_owned && left_view.lengths() == shape.slice() {
        each!(&operands[0], array => Layout::like(array))
    } else if !left.is_owned && right.is_owned && right_view.lengths() == shape.slice() {
        each!(&operands[1], array => Layout::like(array))
    } else {
        Layout::new(shape, operands.iter().map(|operand| each!(operand, array => tendency(array))).sum::<i32>() < 0)
    };
    layout.filled(zipped::<Function, Mode, Float, Common>(&operands))
}

#[inline]
#[track_caller]
fn update<Function: Elementwise<2>, Mode: Scalar, Float: Width, Dim: Dimension>(
    target: &mut ArrayRef<Active<Mode, Float>, Dim>,
    other: Term<'_, Mode, Float, impl Dimension>,
) {
    let other = other.view();
    let operands: [View<Mode, Dim>; 2] = [Entries::Varied(scalars(target)), stretched(&other, &target.raw_dim())];
    let results: Vec<Active<Mode, Float>> = zipped::<Function, Mode, Float, Dim>(&operands);
    target.assign(&Layout::new(target.raw_dim(), false).filled(results));
}

/// The method of arrays of active scalars that adds a multiple of another.
pub trait ScaledAdd<Entry> {
    /// See [`ArrayRef::scaled_add`].
    fn scaled_add<Other: Dimension>(&mut self, factor: Entry, other: &ArrayRef<Entry, Other>);
}

impl<Mode: Scalar, Float: Width, Storage: DataMut<Elem = Active<Mode, Float>>, Dim: Dimension>
    ScaledAdd<Active<Mode, Float>> for ArrayBase<Storage, Dim>
{
    #[inline]
    #[track_caller]
    fn scaled_add<Other: Dimension>(
        &mut self,
        factor: Active<Mode, Float>,
        other: &ArrayRef<Active<Mode, Float>, Other>,
    ) {
        let other: Term<Mode, Float, Other> = other.into_term();
        *self += IntoTerm::<Mode, Float>::into_term(factor * other);
    }
}

/// One operator between two kinds of operand. `Left` and `Right` are their dimensions.
macro_rules! binary {
    ($operator:ident $name:ident [$($generics:tt)*] $left:ty, $right:ty => $dim:ty, |$x:ident, $y:ident| $value:expr) => {
        impl<Mode: Scalar, Float: Width, $($generics)*> $operator<$right> for $left {
            type Output = Array<Active<Mode, Float>, $dim>;

            #[inline]
            #[track_caller]
            fn $name(self, $y: $right) -> Self::Output {
                let $x: Self = self;
                $value
            }
        }
    };
}

/// The operators of an array of active scalars that is no term, as in a macro's body or where its type was open.
macro_rules! unwrapped {
    ($operator:ident $name:ident $([$($generics:tt)*] $array:ty;)*) => {$(
        binary!($operator $name [Dim: Dimension, $($generics)*] Active<Mode, Float>, $array => Dim,
            |left, right| left.$name(right.into_term()));
        binary!($operator $name [Dim: Dimension + DimMax<Other>, Other: Dimension, $($generics)*]
            $array, Term<'_, Mode, Float, Other> => <Dim as DimMax<Other>>::Output,
            |left, right| combined::<Applied<rules::$operator>, _, _, _>(left.into_term(), right));
        binary!($operator $name [Dim: Dimension, Other: Dimension + DimMax<Dim>, $($generics)*]
            Term<'_, Mode, Float, Other>, $array => <Other as DimMax<Dim>>::Output,
            |left, right| combined::<Applied<rules::$operator>, _, _, _>(left, right.into_term()));
    )*};
}

macro_rules! assigning {
    ($operator:ident $assigning:ident $assign:ident $([$($generics:tt)*] $target:ty;)*) => {$(
        impl<Mode: Scalar, Float: Width, Dim: Dimension, Other: Dimension, $($generics)*>
            $assigning<Term<'_, Mode, Float, Other>> for $target
        {
            #[inline]
            #[track_caller]
            fn $assign(&mut self, other: Term<'_, Mode, Float, Other>) {
                update::<Applied<rules::$operator>, Mode, Float, Dim>(self, other);
            }
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident $name:ident $assigning:ident $assign:ident;)*) => {$(
        binary!($operator $name [Dim: Dimension + DimMax<Other>, Other: Dimension]
            Term<'_, Mode, Float, Dim>, Term<'_, Mode, Float, Other> => <Dim as DimMax<Other>>::Output,
            |left, right| combined::<Applied<rules::$operator>, _, _, _>(left, right));
        binary!($operator $name [Dim: Dimension] Term<'_, Mode, Float, Dim>, Active<Mode, Float> => Dim,
            |left, right| mapped::<Applied<rules::$operator>, 2, _, _, _>(&left.view(), &[right.scalar()]));
        binary!($operator $name [Dim: Dimension] Active<Mode, Float>, Term<'_, Mode, Float, Dim> => Dim,
            |left, right| mapped::<Flipped<Applied<rules::$operator>>, 2, _, _, _>(&right.view(), &[left.scalar()]));
        unwrapped! { $operator $name
            [] Array<Active<Mode, Float>, Dim>;
            [Storage: Data<Elem = Active<Mode, Float>>] &ArrayBase<Storage, Dim>;
        }
        assigning! { $operator $assigning $assign
            [Storage: DataMut<Elem = Active<Mode, Float>>] ArrayBase<Storage, Dim>;
            [] ArrayRef<Active<Mode, Float>, Dim>;
        }
    )*};
}

operators! {
    Add add AddAssign add_assign;
    Sub sub SubAssign sub_assign;
    Mul mul MulAssign mul_assign;
    Div div DivAssign div_assign;
    Rem rem RemAssign rem_assign;
}

impl<Mode: Scalar, Float: Width, Dim: Dimension> Neg for Term<'_, Mode, Float, Dim> {
    type Output = Array<Active<Mode, Float>, Dim>;

    #[inline]
    fn neg(self) -> Self::Output {
        mapped::<Applied<rules::Neg>, 1, _, _, _>(&self.view(), &[])
    }
}
