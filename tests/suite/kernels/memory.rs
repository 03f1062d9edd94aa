//! What a gradient allocates.

use super::floats;
use adjoin::{differentiable, grad_into};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

struct Counting;

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: it only counts, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub fn bytes_allocated_by(work: impl FnOnce() -> f64) -> usize {
    let before = ALLOCATED.get();
    assert!(work().is_finite());
    ALLOCATED.get() - before
}

#[differentiable]
fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

#[differentiable]
fn recurrence(x: &[f64]) -> f64 {
    x.iter().fold(0.0, |state, x| (state * x).sin() + 1.0)
}

#[differentiable]
fn halves(x: &[f64]) -> f64 {
    if x.len() == 1 { x[0] } else { (halves(&x[..x.len() / 2]) * halves(&x[x.len() / 2..])).cos() }
}

#[test]
fn a_dot_product_records_nothing_even_on_its_first_call() {
    let (x, y) = (floats(10_000, 1), floats(10_000, 2));
    let mut gradient = (x.clone(), y.clone());
    assert!(bytes_allocated_by(|| grad_into!(dot)(&x, &y, &mut gradient)) < 100);
    assert_eq!(gradient, (y, x));
}

#[test]
fn a_warm_call_allocates_nothing() {
    let (x, data) = (floats(1000, 3), floats(1000, 4));
    let mut gradient = Vec::new();
    let mut calls = || {
        grad_into!(recurrence)(&x, &mut gradient)
            + grad_into!(halves)(&x, &mut gradient)
            + grad_into!(|x: &[f64]| dot(x, &data) * halves(x))(&x, &mut gradient)
    };
    assert!(bytes_allocated_by(&mut calls) > 0);
    assert_eq!(bytes_allocated_by(&mut calls), 0);
}
