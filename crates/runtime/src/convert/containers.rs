//! Conversions of the standard library's types.

use super::arena::{keep, keep_mapped};
use super::{Convert, Leaves, Lowering, Mapping, Purpose, same_type, with_tuples};
use crate::Scalar;
use crate::fill::{mapped_array, mapped_slice};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::iter::zip;
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

/// Each entry gives a container and what it becomes around a `Converted` item, its extent, how to copy it with
/// `each` applied to its items, and how to consume it likewise if that saves anything. After `with` comes how to
/// pair its items with those of a `copy`.
macro_rules! containers {
    ($(
        [$($generics:tt)*] $container:ty => $name:ident<$($parameter:ident),*; $($constant:ident)?> = $converted:ty,
        |$this:ident, $each:ident| $extent:expr, $copied:expr $(, $moved:expr)? $(=> with |$copy:ident| $pairs:expr)?;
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

            $(
                #[inline]
                fn take_back(&self, $copy: &Self::Twin) {
                    let $this: &Self = self;
                    take_back_all::<Mode, Item>($pairs);
                }
            )?
        }
    };)*};
    (@first $chosen:expr $(, $other:expr)?) => { $chosen };
}

containers! {
    [] Vec<Item> => Of<;> = Vec<Converted>,
        |this, each| this.len(), mapped_slice(this, each), this.into_iter().map(each).collect()
        => with |copy| zip(this.iter(), copy.iter());
    [] VecDeque<Item> => Of<;> = VecDeque<Converted>,
        |this, each| this.len(), this.iter().map(each).collect(), this.into_iter().map(each).collect()
        => with |copy| zip(this.iter(), copy.iter());
    [] Box<[Item]> => Of<;> = Box<[Converted]>,
        |this, each| this.len(), this.iter().map(each).collect(), this.into_iter().map(each).collect()
        => with |copy| zip(this.iter(), copy.iter());
    [] Rc<[Item]> => Of<;> = Rc<[Converted]>, |this, each| this.len(), this.iter().map(each).collect();
    [] Arc<[Item]> => Of<;> = Arc<[Converted]>, |this, each| this.len(), this.iter().map(each).collect();
    [const LENGTH: usize] [Item; LENGTH] => Of<; LENGTH> = [Converted; LENGTH],
        |this, each| LENGTH, mapped_array(this, each), this.map(each)
        => with |copy| zip(this.iter(), copy.iter());
    [] Option<Item> => Of<;> = Option<Converted>,
        |this, each| this.is_some().into(), this.as_ref().map(each), this.map(each)
        => with |copy| zip(this.iter(), copy.iter());
    [] Box<Item> => Of<;> = Box<Converted>, |this, each| 1, Box::new(each(this)), Box::new(each(*this))
        => with |copy| [(&**this, &**copy)];
    [] Rc<Item> => Of<;> = Rc<Converted>, |this, each| 1, shared_or::<Mode, Item, _, _>(this, Rc::new(each(this)))
        => with |copy| [(&**this, &**copy)];
    [] Arc<Item> => Of<;> = Arc<Converted>, |this, each| 1, shared_or::<Mode, Item, _, _>(this, Arc::new(each(this)))
        => with |copy| [(&**this, &**copy)];
    [] LazyLock<Item> => Of<;> = Box<Converted>, |this, each| 1, Box::new(each(this));
    [] Range<Item> => Of<;> = Range<Converted>, |this, each| 2, each(&this.start)..each(&this.end);
    [] RangeInclusive<Item> => Of<;> = RangeInclusive<Converted>, |this, each| 2, each(this.start())..=each(this.end());
    [] PhantomData<Item> => Of<;> = PhantomData<Converted>, |_this, _each| 0, PhantomData;
    [Key: Clone + Ord] BTreeMap<Key, Item> => Of<Key;> = BTreeMap<Key, Converted>,
        |this, each| this.len(), this.iter().map(|(key, item)| (key.clone(), each(item))).collect()
        => with |copy| this.iter().map(|(key, item)| (item, &copy[key]));
    [Key: Clone + Hash + Eq] HashMap<Key, Item> => Of<Key;> = HashMap<Key, Converted>,
        |this, each| this.len(), in_key_order(this).map(|(key, item)| (key.clone(), each(item))).collect()
        => with |copy| this.iter().map(|(key, item)| (item, &copy[key]));
}

#[inline]
fn take_back_all<'items, Mode: Scalar, Item: Convert<Mode, Twin: 'items> + 'items>(
    pairs: impl IntoIterator<Item = (&'items Item, &'items Item::Twin)>,
) {
    // A float has no cells, and neither has an item that is its own twin, since it holds no derived type.
    if ![typeid::of::<f64>(), typeid::of::<Item::Twin>()].contains(&typeid::of::<Item>()) {
        pairs.into_iter().for_each(|(item, copy)| item.take_back(copy));
    }
}

/// A pointer itself in place of its copy, if its target has no floats, so that writes to a cell there reach the original.
#[inline]
fn shared_or<Mode: Scalar, Item: Convert<Mode>, Pointer: Clone, Copied>(pointer: &Pointer, copy: Copied) -> Copied {
    let is_floatless: bool = typeid::of::<Item::Plain>() == typeid::of::<Item::Twin>();
    is_floatless.then(|| same_type(pointer.clone()).ok()).flatten().unwrap_or(copy)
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
        same_type(*self).unwrap_or_else(|item: &Item| keep(item.to_twin()))
    }

    #[inline]
    fn take_back(&self, copy: &Self::Twin) {
        take_back_all::<Mode, Item>([(*self, *copy)]);
    }

    #[inline]
    fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
        shared_or::<Mode, Item, _, _>(self, keep(Item::convert(self, mapping)))
    }

    #[inline]
    fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain {
        same_type(*self).unwrap_or_else(|item: &Item| {
            let plain: Item::Plain = item.to_plain(lowering);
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
        same_type(*self).unwrap_or_else(|items: &[Item]| keep_mapped(items, Item::to_twin))
    }

    #[inline]
    fn take_back(&self, copy: &Self::Twin) {
        take_back_all::<Mode, Item>(zip(*self, *copy));
    }

    #[inline]
    fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
        mapping.note_shape(self.len());
        keep_mapped(self, |item| item.convert(mapping))
    }

    #[inline]
    fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain {
        same_type(*self).unwrap_or_else(|items: &[Item]| {
            let is_output: bool = lowering.purpose == Purpose::Output;
            let plain = |item: &Item| item.to_plain(lowering);
            if is_output { Vec::leak(mapped_slice(items, plain)) } else { keep_mapped(items, plain) }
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

/// A write to the copy of a shared cell would not reach the original, so such a copy is refused.
macro_rules! cells {
    ($($cell:ident [$($bound:tt)*] |$this:ident| $content:expr;)*) => {$(
        impl<Mode: Scalar, Item: Convert<Mode> $($bound)*> Convert<Mode> for $cell<Item> {
            type Twin = $cell<Item::Twin>;
            type In<Target: Scalar> = $cell<Item::In<Target>>;
            type Plain = $cell<Item::Plain>;

            fn to_twin(&self) -> Self::Twin {
                refuse_shared_cell::<Item, Item::Twin>();
                let $this: &Self = self;
                $cell::new(Item::to_twin(&$content))
            }

            fn into_twin(self) -> Self::Twin {
                $cell::new(self.into_inner().into_twin())
            }

            fn convert<Target: Scalar>(&self, mapping: &mut Mapping<impl Leaves<Mode, Target>>) -> Self::In<Target> {
                let $this: &Self = self;
                mapping.note_cell();
                $cell::new(Item::convert(&$content, mapping))
            }

            fn to_plain(&self, lowering: &mut Lowering) -> Self::Plain {
                if lowering.purpose == Purpose::Argument {
                    refuse_shared_cell::<Item, Item::Plain>();
                }
                let $this: &Self = self;
                $cell::new(Item::to_plain(&$content, lowering))
            }
        }
    )*};
}

cells! {
    Cell [+ Copy] |this| this.get();
    RefCell [] |this| this.borrow();
}

fn refuse_shared_cell<Item, Converted>() {
    assert!(
        typeid::of::<Item>() == typeid::of::<Converted>(),
        "adjoin: a cell of floats is shared between marked and unmarked code: \
         create and use it in functions that are marked `#[adjoin::differentiable]`"
    );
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
            #[inline]
            fn take_back(&self, copy: &Self::Twin) {
                $(self.$index.take_back(&copy.$index);)*
            }
        }
    };
}

with_tuples!(tuple);
