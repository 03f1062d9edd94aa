//! Each loop is written once, and runs with its annotation and without.

use crate::higher::{assert_close, assert_refused};
use adjoin::{differentiable, grad, hessian, hvp, jacobian, jvp, value_and_grad, vjp};
use std::sync::atomic::{AtomicUsize, Ordering};

const POINT: [f64; 6] = [0.3, 0.7, 0.2, 0.9, 0.5, 0.4];

macro_rules! programs {
    ($module:ident $(#[$annotation:meta])?) => {
        #[differentiable]
        mod $module {
            #[derive(adjoin::Differentiable)]
            struct Spring {
                stiffness: f64,
                damping: f64,
            }

            fn diffuse(u: &[f64], next: &mut [f64], rate: f64) {
                for i in 0..u.len() {
                    next[i] = u[i] + rate * (u[(i + 1) % u.len()] - u[i]).sin();
                }
            }

            fn mixed(u: &[f64], rate: f64) -> Vec<f64> {
                u.iter().map(|a| a + rate * (a * u[0]).cos()).collect()
            }

            pub fn swapped(x: &[f64], steps: usize) -> f64 {
                let (mut u, mut next, mut cost) = (x.to_vec(), vec![0.0; x.len()], 0.0);
                let mut rates = vec![x[0] * 1e-4, 2e-4];
                $(#[$annotation])?
                for step in 0..steps {
                    diffuse(&u, &mut next, rates[step % 2]);
                    std::mem::swap(&mut u, &mut next);
                    cost += u[1] * x[2] * 1e-4;
                }
                rates[1] = u[0];
                cost * rates[1] + u[3] * u[4]
            }

            pub fn until_done(x: &[f64], steps: usize) -> f64 {
                let (mut u, mut time, mut path) = (x.to_vec(), 0.0, Vec::new());
                $(#[$annotation])?
                while time < steps as f64 * 1e-4 {
                    time += 1e-4 * (1.0 + u[0] * u[0]);
                    u = mixed(&u, 1e-4);
                    if path.len() > 40 {
                        continue;
                    }
                    path.push(u[2] * time);
                }
                path.iter().sum::<f64>() + u[1] * time
            }

            pub fn over_items(x: &[f64], steps: usize) -> f64 {
                let forces: Vec<f64> = (0..steps).map(|step| x[step % x.len()] * 1e-4).collect();
                let mut state = (x[0], x[1]);
                $(#[$annotation])?
                'steps: for (step, force) in forces.iter().enumerate() {
                    state = (state.0 + force * state.1, state.1 - force * state.0.sin());
                    for limit in [7000, 9000] {
                        if step == limit {
                            break 'steps;
                        }
                    }
                }
                state.0 * state.1
            }

            pub fn calls(x: &[f64], steps: usize) -> f64 {
                let (mut u, mut next) = (x.to_vec(), x.to_vec());
                for _ in 0..steps.min(9) {
                    $(#[$annotation])?
                    let v = mixed(&u, x[5]);
                    $(#[$annotation])?
                    diffuse(&v, &mut next, 0.1);
                    $(#[$annotation])?
                    u = mixed(&next, 0.01);
                }
                u[0] * u[5]
            }

            impl Spring {
                fn settle(&self, state: &mut [f64], steps: usize) {
                    $(#[$annotation])?
                    for _ in 0..steps {
                        state[1] -= 1e-4 * (self.stiffness * state[0].sin() + self.damping * state[1]);
                        state[0] += 1e-4 * state[1];
                    }
                }
            }

            pub fn nested(x: &[f64], steps: usize) -> f64 {
                let (spring, mut state) = (Spring { stiffness: x[0], damping: x[1] }, x[2..].to_vec());
                $(#[$annotation])?
                for round in 1..=5 {
                    spring.settle(&mut state, steps / round);
                    state[0] *= state[3];
                }
                state[0] * state[1]
            }
        }
    };
}

programs!(unchecked);
programs!(checked #[adjoin(checkpoint)]);

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    let scaled = |values: &[f64]| values.iter().map(|value| value * 1e-3).collect::<Vec<f64>>();
    assert_close(&scaled(found), &scaled(expected));
}

macro_rules! comparisons {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            for steps in [0, 1, 2, 27, 100, 40_000] {
                let (value, gradient) = value_and_grad!(unchecked::$name)(&POINT, steps);
                let found = value_and_grad!(checked::$name)(&POINT, steps);
                assert_near(&[found.0], &[value]);
                assert_near(&found.1, &gradient);
                let (_, back) = adjoin::__private::kernel::suspended(|| vjp!(checked::$name)(&POINT, steps));
                assert_near(&back(1.0), &gradient);
                assert_near(&back(1.0), &gradient);
            }
        }
    )*};
}

comparisons!(swapped until_done over_items calls nested);

#[test]
fn other_modes_agree() {
    assert_near(&hvp!(checked::swapped)(&POINT, 300, &POINT), &hvp!(unchecked::swapped)(&POINT, 300, &POINT));
    assert_near(
        hessian!(checked::swapped)(&POINT, 300).as_slice(),
        hessian!(unchecked::swapped)(&POINT, 300).as_slice(),
    );
    assert_near(&[jvp!(checked::swapped)(&POINT, 300, &POINT).1], &[jvp!(unchecked::swapped)(&POINT, 300, &POINT).1]);
}

#[differentiable]
fn powers(x: &[f64]) -> Vec<f64> {
    let mut u = vec![1.0; x.len()];
    #[adjoin(checkpoint)]
    for _ in 0..3 {
        u.iter_mut().zip(x).for_each(|(u, x)| *u *= x);
    }
    u
}

#[test]
fn a_jacobian_goes_through() {
    let matrix = jacobian!(powers)(&POINT);
    assert_close(&[matrix[[1, 1]], matrix[[1, 2]]], &[3.0 * 0.49, 0.0]);
}

static TICKS: AtomicUsize = AtomicUsize::new(0);

fn tick() -> f64 {
    TICKS.fetch_add(1, Ordering::Relaxed) as f64
}

#[differentiable]
fn noisy(x: f64, random: &mut fastrand::Rng, calls: &AtomicUsize) -> f64 {
    let mut total = 0.0;
    #[adjoin(checkpoint)]
    for step in 0..50_000 {
        total += x * (random.f64() + tick());
        calls.fetch_add(1, Ordering::Relaxed);
        if step == 7 {
            println!("step {step}: {total}");
        }
    }
    total
}

#[test]
fn effects_happen_once() {
    let (mut random, calls) = (fastrand::Rng::with_seed(1), AtomicUsize::new(0));
    let (value, slope) = value_and_grad!(|x: f64| noisy(x, &mut random, &calls))(2.0);
    assert_close(&[slope], &[value / 2.0]);
    assert_eq!((calls.into_inner(), TICKS.load(Ordering::Relaxed)), (50_000, 50_000));
}

fn unmarked_draw() -> f64 {
    fastrand::f64()
}

#[differentiable]
fn shaken(x: f64) -> f64 {
    x * unmarked_draw()
}

#[differentiable]
fn hidden_effect(mut x: f64) -> f64 {
    #[adjoin(checkpoint)]
    for _ in 0..3 {
        x = shaken(x);
    }
    x
}

#[differentiable]
fn with_closure(mut x: f64, step: impl Fn(f64) -> f64) -> f64 {
    #[adjoin(checkpoint)]
    for _ in 0..3 {
        x = step(x) * unmarked_draw();
    }
    x
}

#[differentiable]
fn returning(mut x: f64) -> f64 {
    #[adjoin(checkpoint)]
    loop {
        x *= 1.0 + unmarked_draw();
        if x > 9.0 {
            return x;
        }
    }
}

#[test]
fn what_cannot_run_again_is_refused() {
    assert_refused("`unmarked_draw` runs here as plain code", || grad!(hidden_effect)(1.0));
    assert_refused("uses `step`", || grad!(|x: f64| with_closure(x, |y| y * y))(1.0));
    assert_refused("is left by `return`", || grad!(returning)(1.0));
}
