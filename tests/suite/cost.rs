//! Programs that would take hours if one step cost as much as the whole array.

use adjoin::__private::kernel::suspended;
use adjoin::{Differentiable, differentiable, grad, vjp};
use std::collections::VecDeque;
use std::sync::LazyLock;

const LENGTH: usize = 200_000;

#[differentiable]
trait Storage {
    fn read(&self, index: usize) -> f64;
    fn cell(&mut self, index: usize) -> &mut f64;
}

#[derive(Differentiable)]
struct Column(Vec<f64>);

#[differentiable]
impl Storage for Column {
    fn read(&self, index: usize) -> f64 {
        self.0[index]
    }
    fn cell(&mut self, index: usize) -> &mut f64 {
        &mut self.0[index]
    }
}

#[differentiable]
fn running_sum(storage: &mut dyn Storage) -> f64 {
    for index in 1..LENGTH {
        *storage.cell(index) += storage.read(index - 1);
    }
    storage.read(LENGTH - 1)
}

#[test]
fn a_callee_reads_and_writes_one_element() {
    let gradient = grad!(|x: &[f64]| running_sum(&mut Column(x.to_vec())))(&vec![1.0; LENGTH]);
    assert_eq!(gradient, vec![1.0; LENGTH]);
}

#[differentiable]
fn weighted(table: &[f64], index: usize, x: f64) -> Option<f64> {
    Some(table.get(index)? * x)
}

#[differentiable]
impl Column {
    fn weighted(&self, index: usize, x: f64) -> f64 {
        self.read(index) * x
    }

    fn against(&self, table: &[f64], index: usize) -> f64 {
        self.0[0] * table[index]
    }
}

struct Data {
    table: Vec<f64>,
    column: Column,
}

#[test]
fn a_constant_is_not_copied_for_each_element() {
    let data = Data { table: vec![1.0; LENGTH], column: Column(vec![1.0; LENGTH]) };
    let (table, column, total) = (&data.table, &data.column, LENGTH as f64);
    assert_eq!(grad!(|x: f64| (0..LENGTH).filter_map(|i| weighted(table, i, x)).sum::<f64>())(1.0), total);
    assert_eq!(grad!(|x: f64| (0..LENGTH).map(|i| column.weighted(i, x)).sum::<f64>())(1.0), total);
    assert_eq!(grad!(|x: f64| (0..LENGTH).map(|i| data.column.weighted(i, x)).sum::<f64>())(1.0), total);
    let by_method = grad!(|own: &Column| (0..LENGTH).map(|i| own.against(&data.table, i)).sum::<f64>());
    assert_eq!(by_method(&Column(vec![1.0])).0, [total]);
}

#[differentiable]
fn handed_on(own: &Column, table: &[f64], index: usize) -> f64 {
    own.against(table, index)
}

#[differentiable]
fn from_fields(own: &Column, data: &Data, index: usize) -> f64 {
    (0..1).map(|_| own.against(&data.table, index)).sum::<f64>() + data.column.weighted(index, own.0[0])
}

struct Station {
    data: Data,
}

#[differentiable]
impl Station {
    fn reading(&self, own: &Column, index: usize) -> f64 {
        own.against(&self.data.table, index)
    }
}

fn ones() -> Data {
    Data { table: vec![1.0; LENGTH], column: Column(vec![1.0; LENGTH]) }
}

#[differentiable]
fn through_helpers(own: &Column) -> [f64; 1] {
    let (data, mut total) = (ones(), 0.0);
    let station = &Station { data: ones() };
    for index in 0..LENGTH {
        total += handed_on(own, &data.table, index) + from_fields(own, &data, index) + station.reading(own, index);
    }
    drop(data);
    [total]
}

#[test]
fn a_constant_that_is_handed_on_is_not_copied_for_each_call() {
    let (own, data) = (Column(vec![1.0]), ones());
    let table = data.table.as_slice();
    let captured = || vjp!(|own: &Column| (0..LENGTH).map(|i| handed_on(own, table, i)).sum::<f64>())(&own).1(1.0);
    assert_eq!(suspended(captured).0, [LENGTH as f64]);
    assert_eq!(suspended(|| vjp!(through_helpers)(&own).1([1.0])).0, [4.0 * LENGTH as f64]);
}

#[test]
fn a_constant_that_changes_is_copied_again() {
    let slope = suspended(|| {
        vjp!(|own: &Column| {
            let (mut table, mut total) = (vec![0.0; 100], 0.0);
            for round in 1..4 {
                table.fill(round as f64);
                total += (0..2).map(|index| handed_on(own, &table, index)).sum::<f64>();
                total += handed_on(own, &table, 0);
            }
            total
        })(&Column(vec![1.0]))
        .1(1.0)
    });
    assert_eq!(slope.0, [18.0]);
}

macro_rules! bump {
    ($table:expr) => {
        $table[0] += 1.0
    };
}

#[test]
fn a_loop_may_change_or_move_what_it_lends() {
    let gradient = grad!(|own: &Column| {
        let (mut bumped, moved, mut total) = (vec![1.0], vec![1.0], 0.0);
        loop {
            total += handed_on(own, &bumped, 0) + handed_on(own, &moved, 0);
            bump!(bumped);
            if bumped[0] > 2.0 {
                drop(moved);
                return total;
            }
        }
    })(&Column(vec![1.0]));
    assert_eq!(gradient.0, [5.0]);
}

static COLUMN: LazyLock<Column> = LazyLock::new(|| Column(vec![1.0; LENGTH]));

#[differentiable]
fn from_a_static(index: usize, x: f64) -> Box<f64> {
    Box::new(COLUMN.weighted(index, x))
}

#[test]
fn a_static_is_not_copied_for_each_call() {
    assert_eq!(grad!(|x: f64| (0..LENGTH).map(|i| *from_a_static(i, x)).sum::<f64>())(1.0), LENGTH as f64);
}

#[test]
fn a_history_grows() {
    let slope = grad!(|x: f64| {
        let mut history = VecDeque::from([0.0]);
        for step in 0..LENGTH {
            history.push_back(history[step] + x);
        }
        history[LENGTH]
    })(1.0);
    assert_eq!(slope, LENGTH as f64);
}
