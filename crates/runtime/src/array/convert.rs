//! Conversions of arrays between plain code and the modes. Each keeps the memory order of a contiguous array.

use super::deferred::defer_constant;
use super::entry::renamed;
use super::layout::Layout;
use super::term::exact;
use crate::convert::arena::keep;
use crate::convert::{Convert, Leaves, Lowering, Mapping, Purpose, Settled, same_type, unlinked};
use crate::{Active, Matrix, Scalar, Width};
use ndarray::{ArcArray, Array, Array2, ArrayBase, ArrayRef, ArrayView, ArrayViewMut, CowArray, Dimension, RawData};
use std::cell::UnsafeCell;

crate::discrete_type!([] ndarray::ShapeError);
crate::discrete_type!([] ndarray::Axis);
crate::discrete_type!([] super::LinalgError);

impl<Side, Storage: RawData<Elem: Settled<Side>>, Dim> Settled<Side> for ArrayBase<Storage, Dim> {}
impl<Side, Item: Settled<Side>, Dim> Settled<Side> for &ArrayRef<Item, Dim> {}

/// The converted items of an array, in memory order.
struct Copied<Item, Dim> {
    layout: Layout<Dim>,
    items: Vec<Item>,
    /// Whether a borrow of it outlives the derivative.
    is_output: bool,
}

impl<Item, Dim: Dimension> Copied<Item, Dim> {
    /// Converts the items row after row.
    #[inline]
    fn new<Source>(array: &ArrayRef<Source, Dim>, each: impl FnMut(&Source) -> Item) -> Self {
        let items: Vec<Item> = match array.as_slice() {
            Some(items) => items.iter().map(each).collect(),
            None => array.iter().map(each).collect(),
        };
        Copied::like(array, items)
    }

    /// Takes the converted items row after row.
    #[inline]
    fn like<Source>(array: &ArrayRef<Source, Dim>, items: Vec<Item>) -> Self {
        let layout: Layout<Dim> = Layout::like(array);
        Copied { items: layout.ordered(items), layout, is_output: false }
    }

    fn owned(self) -> Array<Item, Dim> {
        Array::from_shape_vec(self.layout.strided(), self.items).expect("the layout is that of the items")
    }

    fn unique<'kept>(self) -> ArrayViewMut<'kept, Item, Dim> {
        let items: &'kept mut [Item] = if self.is_output {
            self.items.leak()
        } else {
            // SAFETY: nothing else refers to the new cell until the arena drops it.
            unsafe { &mut *keep(UnsafeCell::new(self.items)).get() }
        };
        ArrayViewMut::from_shape(self.layout.strided(), items).expect("the layout is that of the items")
    }

    fn shared<'kept>(self) -> ArrayView<'kept, Item, Dim> {
        let items: &'kept [Item] = if self.is_output { self.items.leak() } else { keep(self.items) };
        ArrayView::from_shape(self.layout.strided(), items).expect("the layout is that of the items")
    }

    fn reference<'kept>(self) -> &'kept ArrayRef<Item, Dim> {
        if self.is_output { Box::leak(Box::new(self.owned())) } else { keep(self.owned()) }
    }
}

/// A copy in another mode. Plain floats go in one run, which is several times faster than one by one.
#[inline]
fn converted<Mode: Scalar, Target: Scalar, Item: Convert<Mode>, Dim: Dimension>(
    array: &ArrayRef<Item, Dim>,
    mapping: &mut Mapping<impl Leaves<Mode, Target>>,
) -> Copied<Item::In<Target>, Dim> {
    fn run<Mode: Scalar, Target: Scalar, Float: Width>(
        floats: &[Float],
        mapping: &mut Mapping<impl Leaves<Mode, Target>>,
    ) -> Vec<Active<Target, Float>> {
        exact(mapping.floats(floats.iter().map(|float| Mode::constant(float.widen()))))
    }
    array.shape().iter().for_each(|&length| mapping.note_shape(length));
    match array.as_slice() {
        Some(items) if let Some(twins) = mapping.defer(items) => Copied::like(array, twins),
        Some(items) if let Ok(wide) = same_type::<_, &[f64]>(items) => Copied::like(array, renamed(run(wide, mapping))),
        Some(items) if let Ok(narrow) = same_type::<_, &[f32]>(items) => {
            Copied::like(array, renamed(run(narrow, mapping)))
        }
        _ => Copied::new(array, |item| item.convert(mapping)),
    }
}

/// Whether others may have the items of this kind of array.
#[inline(always)]
fn is_shared<Kind, Item, Dim>() -> bool {
    typeid::of::<Kind>() != typeid::of::<Array<Item, Dim>>()
}

/// Each entry gives a kind of array around `Converted` items, how a copy becomes one, and how to share one whose
/// items need no conversion, and a check if it must not be copied.
macro_rules! arrays {
    ($([$($data:lifetime)?] $array:ty, |$copied:ident| $built:expr, |$this:ident| $shared:expr $(, $refuse:ident)?;)*) => {$(
        const _: () = {
            type Of<$($data,)? Converted, Dim> = $array;

            impl<$($data,)? Mode: Scalar, Item: Convert<Mode>, Dim: Dimension> Convert<Mode> for Of<$($data,)? Item, Dim> {
                type Twin = Of<$($data,)? Item::Twin, Dim>;
                type In<Target: Scalar> = Of<$($data,)? Item::In<Target>, Dim>;
                type Plain = Of<$($data,)? Item::Plain, Dim>;

                #[inline]
                fn to_twin(&self) -> Self::Twin {
                    let $this: &Self = self;
                    let shared: Option<Self> = $shared;
                    shared.and_then(|shared| same_type(shared).ok()).unwrap_or_else(|| {
                        let $copied: Copied<Item::Twin, Dim> = match self.as_slice().and_then(defer_constant) {
                            Some(twins) => Copied::like(self, twins),
                            None => unlinked(is_shared::<Self, Item, Dim>(), || Copied::new(self, Item::to_twin)),
                        };
                        $built
                    })
                }

                #[inline]
                fn into_twin(self) -> Self::Twin {
                    $($refuse::<Item, Item::Twin>();)?
                    same_type(self).unwrap_or_else(|array: Self| array.to_twin())
                }

                #[inline]
                fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
                    let $copied: Copied<Item::In<Target>, Dim> =
                        unlinked(is_shared::<Self, Item, Dim>(), || converted(self, mapping));
                    $built
                }

                #[inline]
                fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain {
                    $(if lowering.purpose() == Purpose::Argument {
                        $refuse::<Item, Item::Plain>();
                    })?
                    let $this: &Self = self;
                    let shared: Option<Self> = $shared;
                    shared.and_then(|shared| same_type(shared).ok()).unwrap_or_else(|| {
                        let is_output: bool = lowering.purpose() == Purpose::Output;
                        let is_written: bool = is_shared::<Self, Item, Dim>() && lowering.may_be_written();
                        let $copied: Copied<Item::Plain, Dim> = unlinked(is_written, || {
                            Copied { is_output, ..Copied::new(self, |item| item.to_plain(lowering)) }
                        });
                        $built
                    })
                }
            }
        };
    )*};
}

arrays! {
    [] Array<Converted, Dim>, |copied| copied.owned(), |_this| None;
    [] ArcArray<Converted, Dim>, |copied| copied.owned().into(), |this| Some(this.clone());
    ['data] CowArray<'data, Converted, Dim>, |copied| copied.owned().into(), |_this| None;
    ['data] ArrayView<'data, Converted, Dim>, |copied| copied.shared(), |this| Some(this.clone());
    ['data] &'data ArrayRef<Converted, Dim>, |copied| copied.reference(), |this| Some(*this);
    ['data] ArrayViewMut<'data, Converted, Dim>, |copied| copied.unique(), |_this| None, refuse_lost_writes;
}

/// A write to the copy of a mutable view would not reach the original.
fn refuse_lost_writes<Item, Converted>() {
    assert!(
        typeid::of::<Item>() == typeid::of::<Converted>(),
        "adjoin: a mutable view is shared between marked and unmarked code: \
         create the array and write to it in functions that are marked `#[adjoin::differentiable]`"
    );
}

/// A parameter of the type `&ArrayRef` as a view, whose methods a trait can stand in for.
#[inline]
pub fn viewed<'data, Item, Dim: Dimension>(array: &'data ArrayRef<Item, Dim>) -> &'data ArrayView<'data, Item, Dim> {
    keep(array.view())
}

/// Takes the entries over, without a copy.
impl<Entry> From<Matrix<Entry>> for Array2<Entry> {
    fn from(matrix: Matrix<Entry>) -> Self {
        Layout::new(ndarray::Ix2(matrix.nrows(), matrix.ncols()), false).filled(matrix.into_vec())
    }
}
