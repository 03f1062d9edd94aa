//! Names and methods whose meaning is settled in a file that no path of the function leads to.

#[cfg(test)]
mod conditional;
mod inherent;
mod private;
mod rival;
mod types;

use adjoin::{differentiable, report, value_and_grad};
use types::{Energy, Grid, Spring};

use private::*;

#[differentiable]
fn stored(stiffness: f64) -> f64 {
    let spring = Spring { stiffness };
    spring.energy() + Energy::energy(&spring)
}

#[test]
fn an_inherent_method_of_another_file_beats_that_of_a_trait() {
    assert!(report!(stored).contains("is a kernel"), "{}", report!(stored));
    assert_eq!(value_and_grad!(stored)(2.0), (stored(2.0), 13.0));
}

#[differentiable]
fn length(step: f64) -> f64 {
    step * Grid(vec![1, 2, 3]).len() as f64
}

#[differentiable]
fn start(step: f64) -> f64 {
    step * Grid(vec![1, 2, 3]).first().map_or(0, |first| *first) as f64
}

#[test]
fn an_inherent_method_beats_that_behind_deref() {
    assert_eq!(value_and_grad!(length)(1.5), (length(1.5), 2.0));
    assert_eq!(value_and_grad!(start)(1.5), (start(1.5), 2.0));
}

#[differentiable]
fn end(step: f64) -> f64 {
    step * Grid(vec![1, 2, 3]).last().map_or(0, |last| *last) as f64
}

#[test]
fn so_does_one_in_a_module_under_cfg() {
    assert_eq!(value_and_grad!(end)(1.5), (end(1.5), 1.0));
}

mod globs {
    use super::rival::*;
    use super::*;

    #[differentiable]
    fn scaled(x: f64) -> f64 {
        SCALE * x
    }

    #[test]
    fn a_glob_of_a_glob_leaves_private_items_out() {
        assert_eq!(value_and_grad!(scaled)(doubled(1.0)), (10.0, 5.0));
    }
}

mod traits {
    use super::rival::Activate;
    use super::*;

    #[differentiable]
    fn activated(x: f64) -> f64 {
        Spring { stiffness: x }.stiffness.activate()
    }

    #[test]
    fn a_trait_that_is_not_in_scope_gives_no_method() {
        assert_eq!(value_and_grad!(activated)(3.0), (9.0, 6.0));
        assert_eq!(types::Activate::activate(3.0), -3.0);
    }
}
