//! Arithmetic on whole arrays, with ndarray's broadcasting.

use super::bulk::{Applied, Elementwise, ScaledSum, Strided};
use super::layout::zipped;
use super::term::{IntoTerm, Kind, Lent, Owned, Single, Term, entries, mapped, update};
use crate::bridge::rungs;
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
fn combined<Function: Elementwise<2>, Mode: Scalar, Float: Width, Common: Dimension>(
    left: Term<'_, Mode, Float, impl Dimension, impl Kind>,
    right: Term<'_, Mode, Float, impl Dimension, impl Kind>,
) -> Array<Active<Mode, Float>, Common> {
    let operands: [Strided<Mode>; 2] = [left.entries(), right.entries()];
    let shape: Common = common_shape(operands[0].lengths, operands[1].lengths).unwrap();
    if left.is_spare(shape.slice()) {
        left.mapped::<Function, 2>(0, [right.entries(); 2]).into_dimensionality().expect("the shapes are equal")
    } else if !left.is_owned() && right.is_spare(shape.slice()) {
        right.mapped::<Function, 2>(1, [left.entries(); 2]).into_dimensionality().expect("the shapes are equal")
    } else {
        mapped::<Function, 2, Mode, Float, Common>(operands, zipped(&operands, shape))
    }
}

/// The scalar on the right of an assigning operator, as in `array *= 2.0`.
pub struct Repeated<Mode, Float>(Active<Mode, Float>);

/// What is certainly no scalar on the right of an assigning operator. A type that is still open counts as one of these.
pub trait Several {}

impl<Mode, Float, Dim, Of> Several for Term<'_, Mode, Float, Dim, Of> {}
impl<Storage: Data, Dim> Several for &ArrayBase<Storage, Dim> {}

/// An array of active scalars.
pub trait Updated {}

impl<Mode, Float, Storage: DataMut<Elem = Active<Mode, Float>>, Dim> Updated for ArrayBase<Storage, Dim> {}
impl<Mode, Float, Dim> Updated for ArrayRef<Active<Mode, Float>, Dim> {}

rungs! {
    "The right side of an assigning operator, given both sides. A scalar beside an array is repeated."
    Rung0 [Left: Single, Right] ((&Left, &Right), ())
    pub fn repeated(&self, right: Right) -> Right {
        right
    }
    Rung1 [Left: ?Sized, Right: Several] ((&Left, &Right), ())
    pub fn repeated(&self, right: Right) -> Right {
        right
    }
    Rung2 [Left: Updated + ?Sized, Float] ((&Left, &Active<Mode, Float>), Float)
    pub fn repeated(&self, right: Active<Mode, Float>) -> Repeated<Mode, Float> {
        Repeated(right)
    }
    Rung10 [Left: ?Sized, Right] ((&Left, &Right), ())
    pub fn repeated(&self, right: Right) -> Right {
        right
    }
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
        let other: Strided<Mode> = entries(other);
        update::<ScaledSum, 3, Mode, Float, Dim>(self, 0, [other, Strided::single(&factor.scalar()), other]);
    }
}

/// One operator between two operands, with the kind and the dimension of its result.
macro_rules! binary {
    ($operator:ident $name:ident [$($generics:tt)*] $left:ty, $right:ty => $kind:ty, $dim:ty, |$x:ident, $y:ident| $value:expr) => {
        impl<Mode: Scalar, Float: Width, $($generics)*> $operator<$right> for $left {
            type Output = <$kind as Kind>::Array<Active<Mode, Float>, $dim>;

            #[inline]
            #[track_caller]
            fn $name(self, $y: $right) -> Self::Output {
                let $x: Self = self;
                let result: Array<Active<Mode, Float>, $dim> = $value;
                result.into()
            }
        }
    };
}

/// The operators of an array of active scalars that is no term, as in a macro's body or where its type was open.
macro_rules! unwrapped {
    ($operator:ident $name:ident $([$($generics:tt)*] $array:ty, $kind:ty;)*) => {$(
        binary!($operator $name [Dim: Dimension, $($generics)*] Active<Mode, Float>, $array => $kind, Dim,
            |left, right| left.$name(right.into_term()));
        binary!($operator $name [Dim: Dimension + DimMax<Other>, Other: Dimension, Of: Kind, $($generics)*]
            $array, Term<'_, Mode, Float, Other, Of> => <$kind as Kind>::Or<Of>, <Dim as DimMax<Other>>::Output,
            |left, right| combined::<Applied<rules::$operator>, _, _, _>(left.into_term(), right));
        binary!($operator $name [Dim: Dimension, Other: Dimension + DimMax<Dim>, Of: Kind, $($generics)*]
            Term<'_, Mode, Float, Other, Of>, $array => Of, <Other as DimMax<Dim>>::Output,
            |left, right| combined::<Applied<rules::$operator>, _, _, _>(left, right.into_term()));
    )*};
}

macro_rules! assigning {
    ($operator:ident $assigning:ident $assign:ident $([$($generics:tt)*] $target:ty;)*) => {$(
        impl<Mode: Scalar, Float: Width, Dim: Dimension, Other: Dimension, Of, $($generics)*>
            $assigning<Term<'_, Mode, Float, Other, Of>> for $target
        {
            #[inline]
            #[track_caller]
            fn $assign(&mut self, other: Term<'_, Mode, Float, Other, Of>) {
                update::<Applied<rules::$operator>, 2, Mode, Float, Dim>(self, 0, [other.entries(); 2]);
            }
        }

        impl<Mode: Scalar, Float: Width, Dim: Dimension, $($generics)*> $assigning<Repeated<Mode, Float>> for $target {
            #[inline]
            fn $assign(&mut self, Repeated(other): Repeated<Mode, Float>) {
                let other: Mode = other.scalar();
                update::<Applied<rules::$operator>, 2, Mode, Float, Dim>(self, 0, [Strided::single(&other); 2]);
            }
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident $name:ident $assigning:ident $assign:ident;)*) => {$(
        binary!($operator $name [Dim: Dimension + DimMax<Other>, Other: Dimension, Of: Kind, OfOther: Kind]
            Term<'_, Mode, Float, Dim, Of>, Term<'_, Mode, Float, Other, OfOther>
            => Of::Or<OfOther>, <Dim as DimMax<Other>>::Output,
            |left, right| combined::<Applied<rules::$operator>, _, _, _>(left, right));
        binary!($operator $name [Dim: Dimension, Of: Kind] Term<'_, Mode, Float, Dim, Of>, Active<Mode, Float> => Of, Dim,
            |left, right| left.mapped::<Applied<rules::$operator>, 2>(0, [Strided::single(&right.scalar()); 2]));
        binary!($operator $name [Dim: Dimension, Of: Kind] Active<Mode, Float>, Term<'_, Mode, Float, Dim, Of> => Of, Dim,
            |left, right| right.mapped::<Applied<rules::$operator>, 2>(1, [Strided::single(&left.scalar()); 2]));
        unwrapped! { $operator $name
            [] Array<Active<Mode, Float>, Dim>, Owned;
            [Storage: Data<Elem = Active<Mode, Float>>] &ArrayBase<Storage, Dim>, Lent;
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

impl<Mode: Scalar, Float: Width, Dim: Dimension, Of: Kind> Neg for Term<'_, Mode, Float, Dim, Of> {
    type Output = Of::Array<Active<Mode, Float>, Dim>;

    #[inline]
    fn neg(self) -> Self::Output {
        self.mapped::<Applied<rules::Neg>, 1>(0, [Strided::single(&Mode::constant(0.0))]).into()
    }
}
