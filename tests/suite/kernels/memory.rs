//! What a gradient allocates.

use super::floats;
use adjoin::{differentiable, grad_into};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

struct Counting;

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
    /// What this thread has allocated less what it has freed, and the most that this has been.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

fn hold(bytes: isize) {
    let (held, most) = HELD.get();
    HELD.set((held + bytes, most.max(held + bytes)));
}

// SAFETY: it only counts, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        hold(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        hold(-(layout.size() as isize));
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

fn most_bytes_held_by(work: impl FnOnce() -> f64) -> isize {
    HELD.set((0, 0));
    assert!(work().is_finite());
    HELD.get().1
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

#[differentiable]
fn simulation(x: &[f64]) -> f64 {
    let mut state = x.to_vec();
    #[adjoin(checkpoint)]
    for _ in 0..100_000 {
        state.iter_mut().for_each(|u| *u = *u * *u * 1e-6 + *u);
    }
    state.iter().sum()
}

/// Without checkpoints the kernel would record 8 MB, and the twin 72 MB.
#[test]
fn checkpoints_bound_the_records() {
    let (x, mut gradient) = (floats(10, 5), Vec::new());
    assert!(most_bytes_held_by(|| grad_into!(simulation)(&x, &mut gradient)) < 100_000);
    let on_tape = || super::suspended(|| adjoin::vjp!(simulation)(&x)).1(1.0)[0];
    assert!(most_bytes_held_by(on_tape) < 8_000_000);
}
