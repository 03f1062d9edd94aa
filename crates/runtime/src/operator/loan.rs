//! Arguments behind `&mut`. The twin works on a copy, which is written back when the operator returns.

use crate::Scalar;
use crate::bridge::rungs;
use crate::convert::{Convert, Leaves, Lowering, Mapping, Purpose};
use std::cell::{Cell, RefCell, RefMut};
use std::marker::PhantomData;

/// Data that can be lent to a twin as a copy.
pub trait Lendable {
    /// An owned copy in some mode.
    type Copy<Mode: Scalar>;
    /// An owned copy in plain code.
    type Plain;

    /// Makes the copy.
    fn enter<Mode: Scalar>(&self, mapping: &mut Mapping<impl Leaves<f64, Mode>>) -> Self::Copy<Mode>;
    /// Takes the values of a plain copy.
    fn overwrite(&mut self, copy: Self::Plain);
}

impl<Data: Convert<f64>> Lendable for Data {
    type Copy<Mode: Scalar> = Data::In<Mode>;
    type Plain = Data;

    fn enter<Mode: Scalar>(&self, mapping: &mut Mapping<impl Leaves<f64, Mode>>) -> Data::In<Mode> {
        self.convert(mapping)
    }
    fn overwrite(&mut self, copy: Data) {
        *self = copy;
    }
}

impl<Item: Convert<f64>> Lendable for [Item] {
    type Copy<Mode: Scalar> = Box<[Item::In<Mode>]>;
    type Plain = Box<[Item]>;

    fn enter<Mode: Scalar>(&self, mapping: &mut Mapping<impl Leaves<f64, Mode>>) -> Self::Copy<Mode> {
        self.iter().map(|item| item.convert(mapping)).collect()
    }
    fn overwrite(&mut self, copy: Box<[Item]>) {
        self.iter_mut().zip(copy).for_each(|(item, written)| *item = written);
    }
}

/// An argument that the twin gets a copy of.
pub struct Loan<'data, Data: Lendable + ?Sized> {
    data: &'data mut Data,
    written: Cell<Option<Data::Plain>>,
}

/// The copy of a [`Loan`].
pub struct Borrowed<'loan, Mode: Scalar, Copied: Convert<Mode>> {
    copy: Copied,
    written: &'loan Cell<Option<Copied::Plain>>,
    mode: PhantomData<Mode>,
}

/// An argument that has no floats or no twin, and that the twin gets as it is.
pub struct Passed<'data, Data: ?Sized>(RefCell<&'data mut Data>);

/// The borrow of a [`Passed`].
pub struct Reborrowed<'loan, 'data, Data: ?Sized>(RefMut<'loan, &'data mut Data>);

impl<Data: Lendable + ?Sized> Loan<'_, Data> {
    /// What the gradient takes its shape from.
    pub fn shared(&self) -> &Data {
        self.data
    }

    /// The argument in the operator's mode.
    pub fn enter<Mode: Scalar>(
        &self,
        mapping: &mut Mapping<impl Leaves<f64, Mode>>,
    ) -> Borrowed<'_, Mode, Data::Copy<Mode>>
    where
        Data::Copy<Mode>: Convert<Mode, Plain = Data::Plain>,
    {
        Borrowed { copy: self.data.enter(mapping), written: &self.written, mode: PhantomData }
    }
}

impl<Data: Lendable + ?Sized> Drop for Loan<'_, Data> {
    fn drop(&mut self) {
        self.written.take().into_iter().for_each(|copy| self.data.overwrite(copy));
    }
}

impl<Mode: Scalar, Copied: Convert<Mode>> Borrowed<'_, Mode, Copied> {
    /// The twin's argument.
    pub fn get(&mut self) -> &mut Copied {
        &mut self.copy
    }
}

impl<Mode: Scalar, Copied: Convert<Mode>> Drop for Borrowed<'_, Mode, Copied> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.written.set(Some(Lowering::run(&self.copy, Purpose::Output).0));
        }
    }
}

impl<'data, Data: ?Sized> Passed<'data, Data> {
    /// Nothing, since there is no gradient.
    pub fn shared(&self) -> &() {
        &()
    }

    /// The argument, in any mode.
    pub fn enter<Mode>(&self, _: &mut Mapping<impl Leaves<f64, Mode>>) -> Reborrowed<'_, 'data, Data> {
        Reborrowed(self.0.borrow_mut())
    }
}

impl<Data: ?Sized> Reborrowed<'_, '_, Data> {
    /// The twin's argument.
    pub fn get(&mut self) -> &mut Data {
        &mut self.0
    }
}

rungs! {
    "An argument behind `&mut`, ready to be lent."
    Rung0 [Data: Lendable + ?Sized] (Data, ())
    pub fn lend<'data>(&self, data: &'data mut Data) -> Loan<'data, Data> {
        Loan { data, written: Cell::new(None) }
    }
    Rung10 [Data: ?Sized] (Data, ())
    pub fn lend<'data>(&self, data: &'data mut Data) -> Passed<'data, Data> {
        Passed(RefCell::new(data))
    }
}
