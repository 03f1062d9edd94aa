//! An adaptor that splits a parallel iterator into tasks, in place of rayon's own splitting, which depends on timing.
//!
//! Every later step is a part of the consumer, so it runs inside the tasks, and their results are combined in order on
//! the calling thread.

use super::Use;
use super::tasks::{allowance, map_tasks, with_allowance};
use crate::bridge::rungs;
use crate::convert::{Convert, as_active, same_type};
use crate::mode::is_reverse;
use crate::tape::cursor;
use crate::tape::fork::{Terms, total};
use crate::{Active, Reverse, Scalar};
use rayon::iter::plumbing::{Consumer, Folder, Producer, ProducerCallback, Reducer, UnindexedConsumer};
use rayon::prelude::*;
use std::marker::PhantomData;

/// A batch of terms grows until it takes this many slots.
const BATCH_SLOTS: usize = 1024;

/// A parallel iterator that runs as tasks in `Mode`.
pub struct InTasks<Mode, Items> {
    items: Items,
    used_for: Use,
    mode: PhantomData<Mode>,
}

rungs! {
    "A parallel iterator whose later steps may record."
    Rung0 [Items: IndexedParallelIterator] (Items, ())
    pub fn in_tasks(&self, items: Items, used_for: Use) -> InTasks<Mode, Items> {
        InTasks { items, used_for, mode: PhantomData }
    }
    Rung1 [Items: ParallelIterator] (Items, ())
    pub fn in_tasks(&self, items: Items, used_for: Use) -> InTasks<Mode, rayon::vec::IntoIter<Items::Item>> {
        InTasks { items: items.collect::<Vec<Items::Item>>().into_par_iter(), used_for, mode: PhantomData }
    }
}

/// The items of a parallel iterator with every float active.
type Lifted<Mode, Items> = rayon::iter::Map<
    Items,
    fn(<Items as ParallelIterator>::Item) -> <<Items as ParallelIterator>::Item as Convert<Mode>>::Twin,
>;

rungs! {
    "The parallel iterator with every float active."
    Rung9 [Items: ParallelIterator<Item: Convert<Mode, Twin: Send>>] (Items, ())
    pub fn lift(&self, items: Items) -> Lifted<Mode, Items> {
        items.map(Convert::into_twin)
    }
}

impl<Mode: Scalar, Items: IndexedParallelIterator> ParallelIterator for InTasks<Mode, Items> {
    type Item = Items::Item;

    fn drive_unindexed<Sink: UnindexedConsumer<Self::Item>>(self, consumer: Sink) -> Sink::Result {
        self.drive(consumer)
    }

    fn opt_len(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

impl<Mode: Scalar, Items: IndexedParallelIterator> IndexedParallelIterator for InTasks<Mode, Items> {
    fn len(&self) -> usize {
        self.items.len()
    }

    fn drive<Sink: Consumer<Self::Item>>(self, consumer: Sink) -> Sink::Result {
        let length: usize = self.items.len();
        self.items.with_producer(Drive::<Mode, Sink> { consumer, length, used_for: self.used_for, mode: PhantomData })
    }

    fn with_producer<Callback: ProducerCallback<Self::Item>>(self, callback: Callback) -> Callback::Output {
        self.items.with_producer(callback)
    }
}

/// Some consecutive items, and what consumes them.
struct Stretch<Source, Sink> {
    producer: Source,
    consumer: Sink,
    length: usize,
}

impl<Source: Producer, Sink: Consumer<Source::Item>> Stretch<Source, Sink> {
    fn split_at(self, length: usize) -> (Self, Self, Sink::Reducer) {
        let (first_source, rest_source): (Source, Source) = self.producer.split_at(length);
        let (first_sink, rest_sink, reducer): (Sink, Sink, Sink::Reducer) = self.consumer.split_at(length);
        let first: Self = Stretch { producer: first_source, consumer: first_sink, length };
        (first, Stretch { producer: rest_source, consumer: rest_sink, length: self.length - length }, reducer)
    }

    /// Stretches of about equal length, and for each but the last, what combines its result with that of the rest.
    fn split_evenly(mut self, count: usize) -> (Vec<Self>, Vec<Sink::Reducer>) {
        let (mut stretches, mut reducers): (Vec<Self>, Vec<Sink::Reducer>) = (Vec::new(), Vec::new());
        for left in (2..=count).rev() {
            let length: usize = self.length / left;
            let (first, rest, reducer): (Self, Self, Sink::Reducer) = self.split_at(length);
            stretches.push(first);
            reducers.push(reducer);
            self = rest;
        }
        stretches.push(self);
        (stretches, reducers)
    }

    fn consume(self) -> Sink::Result {
        self.producer.fold_with(self.consumer.into_folder()).complete()
    }

    /// Adds the items to `terms`, in batches.
    fn add_to<Inner: Scalar>(mut self, terms: &mut Terms<Inner>) {
        let sum = |batch: Self| as_active::<Reverse<Inner>, _>(&batch.consume()).expect("the sum is of floats");
        let mut batch_length: usize = 1;
        while batch_length < self.length {
            let (batch, rest, _): (Self, Self, Sink::Reducer) = self.split_at(batch_length);
            if terms.add(|| sum(batch)) < BATCH_SLOTS {
                batch_length *= 2;
            }
            self = rest;
        }
        terms.add(|| sum(self));
    }
}

struct Drive<Mode, Sink> {
    consumer: Sink,
    length: usize,
    used_for: Use,
    mode: PhantomData<Mode>,
}

impl<Mode: Scalar, Item, Sink: Consumer<Item>> ProducerCallback<Item> for Drive<Mode, Sink> {
    type Output = Sink::Result;

    fn callback<Source: Producer<Item = Item>>(self, producer: Source) -> Sink::Result {
        let count: usize = (self.length / producer.min_len().max(1)).min(allowance());
        let whole: Stretch<Source, Sink> = Stretch { producer, consumer: self.consumer, length: self.length };
        if count < 2 {
            return whole.consume();
        }
        let (stretches, reducers): (Vec<Stretch<Source, Sink>>, Vec<Sink::Reducer>) = whole.split_evenly(count);
        let is_float: bool = as_result::<Mode::Inner, Sink::Result>(Scalar::lift(crate::Real::constant(0.0))).is_some();
        if self.used_for == Use::Sum
            && is_float
            && is_reverse::<Mode>()
            && let Some(bound) = Terms::<Mode::Inner>::bound()
        {
            return as_result(sum::<Mode::Inner, Source, Sink>(stretches, bound)).expect("the sum is of floats");
        }
        let mut results: Vec<Sink::Result> = map_tasks::<Mode, _, _>(stretches, &Stretch::consume);
        let last: Sink::Result = results.pop().expect("there are tasks");
        results.into_iter().zip(reducers).rfold(last, |rest, (first, reducer)| reducer.reduce(first, rest))
    }
}

fn sum<Inner: Scalar, Source: Producer, Sink: Consumer<Source::Item>>(
    stretches: Vec<Stretch<Source, Sink>>,
    bound: usize,
) -> Reverse<Inner> {
    let subtotal = |stretch: Stretch<Source, Sink>| {
        let mut terms: Terms<Inner> = Terms::new(bound);
        with_allowance(1, || stretch.add_to(&mut terms));
        terms.finish()
    };
    total(cursor::pause::<Inner, _>(|| map_tasks::<Inner, _, _>(stretches, &subtotal)))
}

/// A scalar as the result of a sum, if that is an active float.
fn as_result<Inner: Scalar, Output>(sum: Reverse<Inner>) -> Option<Output> {
    let narrow = |_| same_type(Active::<Reverse<Inner>, f32>::from_scalar(sum));
    same_type(Active::<Reverse<Inner>, f64>::from_scalar(sum)).or_else(narrow).ok()
}
