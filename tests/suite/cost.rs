//! Programs that would take hours if one step cost as much as the whole array.

use adjoin::{Differentiable, differentiable, grad};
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
