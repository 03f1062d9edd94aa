//! Conversions of the standard library's types.

use super::arena::{keep, keep_mapped};
use super::cells::{borrowing, counting};
use super::{Convert, Leaves, Lowering, Mapping, Purpose, same_type, with_tuples};
use crate::Scalar;
use crate::fill::{mapped_array, mapped_slice};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

/// Each entry gives a container and what it becomes around a `Converted` item, its extent, how to copy it with
/// `each` applied to its items, and how to consume it likewise if that saves anything.
macro_rules! containers {
    ($(
        [$($generics:tt)*] $container:ty => $name:ident<$($parameter:ident),*; $($constant:ident)?> = $converted:ty,
        |$this:ident, $each:ident| $extent:expr, $copied:expr $(, $moved:expr)?;
    )*) => {$(const _: () = {
        type $name<Converted, $($parameter,)* $(const $constant: usize)?> = $converted;

        impl<Mode: Scalar, Item: Convert<Mode>, $($generics)*> Convert<Mode> for $container {
            type Twin = $name<Item::Twin, $($parameter,)* $($constant)?>;
            type In<Target: Scalar> = $name<Item::In<Target>, $($parameter,)* $($constant)?>;
            type Plain = $name<Item::Plain, $($parameter,)* $($constant)?>;

            #[inline]
            fn to_twin(&self) -> Self::Twin {
                let ($this, $each) = (self, &mut Item::to_twin);
                $copied
            }

            #[inline]
            fn into_twin(self) -> Self::Twin {
                same_type(self).unwrap_or_else(|$this: Self| {
                    containers!(@first $({ let $each = &mut Item::into_twin; $moved },)? $this.to_twin())
                })
            }

            #[inline]
            fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
                let $this: &Self = self;
                mapping.note_shape($extent);
                let $each = &mut |item: &Item| item.convert(mapping);
                $copied
            }

            #[inline]
            fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain {
                let ($this, $each) = (self, &mut |item: &Item| item.to_plain(lowering));
                $copied
            }
        }
    };)*};
    (@first $chosen:expr $(, $other:expr)?) => { $chosen };
}

containers! {
    [] Vec<Item> => Of<;> = Vec<Converted>,
        |this, each| this.len(), mapped_slice(this, each), this.into_iter().map(each).collect();
    [] VecDeque<Item> => Of<;> = VecDeque<Converted>,
        |this, each| this.len(), this.iter().map(each).collect(), this.into_iter().map(each).collect();
    [] Box<[Item]> => Of<;> = Box<[Converted]>,
        |this, each| this.len(), this.iter().map(each).collect(), this.into_iter().map(each).collect();
    [const LENGTH: usize] [Item; LENGTH] => Of<; LENGTH> = [Converted; LENGTH],
        |this, each| LENGTH, mapped_array(this, each), this.map(each);
    [] Option<Item> => Of<;> = Option<Converted>,
        |this, each| this.is_some().into(), this.as_ref().map(each), this.map(each);
    [] Box<Item> => Of<;> = Box<Converted>, |this, each| 1, Box::new(each(this)), Box::new(each(*this));
    [] LazyLock<Item> => Of<;> = Box<Converted>, |this, each| 1, Box::new(each(this));
    [] Range<Item> => Of<;> = Range<Converted>, |this, each| 2, each(&this.start)..each(&this.end);
    [] RangeInclusive<Item> => Of<;> = RangeInclusive<Converted>, |this, each| 2, each(this.start())..=each(this.end());
    [] PhantomData<Item> => Of<;> = PhantomData<Converted>, |_this, _each| 0, PhantomData;
    [Key: Clone + Ord] BTreeMap<Key, Item> => Of<Key;> = BTreeMap<Key, Converted>,
        |this, each| this.len(), this.iter().map(|(key, item)| (key.clone(), each(item))).collect();
    [Key: Clone + Hash + Eq] HashMap<Key, Item> => Of<Key;> = HashMap<Key, Converted>,
        |this, each| this.len(), in_key_order(this).map(|(key, item)| (key.clone(), each(item))).collect();
}

/// Each entry gives a counted pointer around a `Converted` item, its extent, and how to copy it with `each`.
///
/// A target that needs no change is shared, so that writes to a cell there reach the original.
macro_rules! counted {
    ($($pointer:ident<$target:ty>, |$this:ident, $each:ident| $extent:expr, $copied:expr;)*) => {$(const _: () = {
        type Of<Converted> = $pointer<$target>;

        #[inline]
        fn copied<Item, Converted>($this: &Of<Item>, mut $each: impl FnMut(&Item) -> Converted) -> Of<Converted> {
            let $each = &mut $each;
            $copied
        }

        impl<Mode: Scalar, Item: Convert<Mode>> Convert<Mode> for Of<Item> {
            type Twin = Of<Item::Twin>;
            type In<Target: Scalar> = Of<Item::In<Target>>;
            type Plain = Of<Item::Plain>;

            #[inline]
            fn to_twin(&self) -> Self::Twin {
                let count: usize = $pointer::strong_count(self);
                same_type(self.clone()).unwrap_or_else(|_| counting(self, count, || copied(self, Item::to_twin)))
            }

            #[inline]
            fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
                let ($this, count): (&Self, usize) = (self, $pointer::strong_count(self));
                mapping.note_shape($extent);
                shared_or::<Mode, Item, _, _>(self, || counting(self, count, || copied(self, |item| item.convert(mapping))))
            }

            #[inline]
            fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain {
                let count: usize = if lowering.may_be_written() { $pointer::strong_count(self) } else { 1 };
                same_type(self.clone())
                    .unwrap_or_else(|_| counting(self, count, || copied(self, |item| item.to_plain(lowering))))
            }
        }
    };)*};
}

counted! {
    Rc<Converted>, |_this, each| 1, Rc::new(each(_this));
    Arc<Converted>, |_this, each| 1, Arc::new(each(_this));
    Rc<[Converted]>, |this, each| this.len(), this.iter().map(each).collect();
    Arc<[Converted]>, |this, each| this.len(), this.iter().map(each).collect();
}

/// A pointer itself in place of its copy, if its target has no floats.
#[inline]
fn shared_or<Mode: Scalar, Item: Convert<Mode>, Pointer: Clone, Copied>(
    pointer: &Pointer,
    copy: impl FnOnce() -> Copied,
) -> Copied {
    let is_floatless: bool = typeid::of::<Item::Plain>() == typeid::of::<Item::Twin>();
    is_floatless.then(|| same_type(pointer.clone()).ok()).flatten().unwrap_or_else(copy)
}

/// The entries of a hash map in an order that depends on its keys alone.
pub(crate) fn in_key_order<'map, Key: Hash + 'map, Item>(
    entries: impl IntoIterator<Item = (&'map Key, Item)>,
) -> impl Iterator<Item = (&'map Key, Item)> {
    let mut entries: Vec<(&Key, Item)> = entries.into_iter().collect();
    entries.sort_by_cached_key(|(key, _)| BuildHasherDefault::<DefaultHasher>::default().hash_one(key));
    entries.into_iter()
}

impl<'data, Mode: Scalar, Item: Convert<Mode>> Convert<Mode> for &'data Item {
    type Twin = &'data Item::Twin;
    type In<Target: Scalar> = &'data Item::In<Target>;
    type Plain = &'data Item::Plain;

    #[inline]
    fn to_twin(&self) -> Self::Twin {
        same_type(*self).unwrap_or_else(|item: &Item| keep(borrowing(|| item.to_twin())))
    }

    #[inline]
    fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
        shared_or::<Mode, Item, _, _>(self, || keep(borrowing(|| Item::convert(self, mapping))))
    }

    #[inline]
    fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain {
        same_type(*self).unwrap_or_else(|item: &Item| {
            let plain: Item::Plain = lowering.borrowing(|lowering| item.to_plain(lowering));
            if lowering.purpose == Purpose::Output { Box::leak(Box::new(plain)) } else { keep(plain) }
        })
    }
}

impl<'data, Mode: Scalar, Item: Convert<Mode>> Convert<Mode> for &'data [Item] {
    type Twin = &'data [Item::Twin];
    type In<Target: Scalar> = &'data [Item::In<Target>];
    type Plain = &'data [Item::Plain];

    #[inline]
    fn to_twin(&self) -> Self::Twin {
        same_type(*self).unwrap_or_else(|items: &[Item]| borrowing(|| keep_mapped(items, Item::to_twin)))
    }

    #[inline]
    fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
        mapping.note_shape(self.len());
        shared_or::<Mode, Item, _, _>(self, || borrowing(|| keep_mapped(self, |item| item.convert(mapping))))
    }

    #[inline]
    fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain {
        same_type(*self).unwrap_or_else(|items: &[Item]| {
            let is_output: bool = lowering.purpose == Purpose::Output;
            lowering.borrowing(|lowering| {
                let plain = |item: &Item| item.to_plain(lowering);
                if is_output { Vec::leak(mapped_slice(items, plain)) } else { keep_mapped(items, plain) }
            })
        })
    }
}

impl<Mode: Scalar, Value: Convert<Mode>, Error: Convert<Mode>> Convert<Mode> for Result<Value, Error> {
    type Twin = Result<Value::Twin, Error::Twin>;
    type In<Target: Scalar> = Result<Value::In<Target>, Error::In<Target>>;
    type Plain = Result<Value::Plain, Error::Plain>;

    fn to_twin(&self) -> Self::Twin {
        self.as_ref().map(Value::to_twin).map_err(Error::to_twin)
    }

    #[inline]
    fn into_twin(self) -> Self::Twin {
        self.map(Value::into_twin).map_err(Error::into_twin)
    }

    fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
        mapping.note_shape(self.is_ok().into());
        self.as_ref().map(|value| value.convert(mapping)).map_err(|error| error.convert(mapping))
    }

    fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain {
        self.as_ref().map(|value| value.to_plain(lowering)).map_err(|error| error.to_plain(lowering))
    }
}

macro_rules! tuple {
    ($($part:ident $index:tt)*) => {
        impl<Mode: Scalar, $($part: Convert<Mode>),*> Convert<Mode> for ($($part,)*) {
            type Twin = ($($part::Twin,)*);
            type In<Target: Scalar> = ($($part::In<Target>,)*);
            type Plain = ($($part::Plain,)*);

            #[inline]
            fn to_twin(&self) -> Self::Twin {
                ($(self.$index.to_twin(),)*)
            }
            #[inline]
            fn into_twin(self) -> Self::Twin {
                ($(self.$index.into_twin(),)*)
            }
            #[inline]
            fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
                ($(self.$index.convert(mapping),)*)
            }
            #[inline]
            fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain {
                ($(self.$index.to_plain(lowering),)*)
            }
        }
    };
}

with_tuples!(tuple);
