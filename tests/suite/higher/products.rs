//! `jvp!` and `hvp!`.

use super::{assert_close, assert_refused};
use adjoin::{differentiable, hvp, jvp};

#[differentiable]
fn cubes(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x * x).sum()
}

#[differentiable]
fn polar(radius: f64, angle: f64) -> [f64; 2] {
    [radius * angle.cos(), radius * angle.sin()]
}

#[differentiable]
fn power(x: f64, exponent: u32) -> f64 {
    if exponent == 0 { 1.0 } else { x * power(x, exponent - 1) }
}

#[test]
fn a_direction_has_the_type_of_the_gradient() {
    assert_eq!(jvp!(cubes)(&[1.0, 2.0], &vec![1.0, 10.0]), (9.0, 123.0));
    assert_eq!(jvp!(polar)(2.0, 0.0, &(1.0, 3.0)), ([2.0, 0.0], [1.0, 6.0]));
    assert_eq!(hvp!(cubes)(&[1.0, 2.0], &[1.0, 10.0]), [6.0, 120.0]);
}

#[test]
fn products_go_through_recursion() {
    assert_eq!(jvp!(power)(2.0, 5, &1.0), (32.0, 80.0));
    assert_eq!(hvp!(power)(2.0, 5, &0.5), 80.0);
}

#[test]
fn captures_are_constant() {
    let scale = 3.0;
    assert_eq!(jvp!(|x: f64, y: f64| scale * x * y)(2.0, 5.0, &(1.0, 0.0)), (30.0, 15.0));
    assert_eq!(hvp!(|x: f64, y: f64| scale * x * x * y)(2.0, 5.0, &(1.0, 0.0)), (30.0, 12.0));
}

#[test]
fn products_take_structs_and_nested_tables() {
    #[derive(adjoin::Differentiable)]
    struct Model {
        scale: f64,
        rows: Vec<Vec<f64>>,
        #[adjoin(constant)]
        shift: f64,
    }
    #[differentiable]
    fn energy(model: &Model, #[adjoin(constant)] weights: &[f64], count: usize) -> f64 {
        let squares = |row: &Vec<f64>| row.iter().map(|x| (x + model.shift).powi(2)).sum::<f64>();
        model.scale * (0..count).map(|row| weights[row] * squares(&model.rows[row])).sum::<f64>()
    }
    let model = Model { scale: 2.0, rows: vec![vec![1.0], vec![2.0, 3.0]], shift: 1.0 };
    let mut direction = adjoin::Differentiable::zero_gradient(&model);
    (direction.scale, direction.rows[1][0]) = (1.0, 1.0);
    let product = hvp!(energy)(&model, &[1.0, 10.0], 2, &direction);
    assert_eq!((product.scale, product.rows), (60.0, vec![vec![4.0], vec![100.0, 80.0]]));
    assert_eq!(jvp!(energy)(&model, &[1.0, 10.0], 2, &direction), (508.0, 374.0));
}

#[test]
fn narrow_floats_stay_narrow() {
    assert_eq!(jvp!(|x: f32| x * x)(3.0, &2.0), (9.0_f32, 12.0_f32));
    assert_eq!(hvp!(|x: f32| x * x * x)(3.0, &2.0), 36.0_f32);
}

#[test]
fn long_sums_match_their_closed_form() {
    #[differentiable]
    fn waves(x: &[f64]) -> f64 {
        x.iter().map(|x| x.sin()).sum()
    }
    let x: Vec<f64> = (0..101).map(|i| 0.1 * f64::from(i)).collect();
    assert_close(&[jvp!(waves)(&x, &x).1], &[x.iter().map(|x| x * x.cos()).sum()]);
    assert_close(&hvp!(waves)(&x, &x), &x.iter().map(|x| -x * x.sin()).collect::<Vec<_>>());
}

#[test]
fn zero_times_infinity_is_zero() {
    assert_eq!(jvp!(|x: f64| x + x.max(0.0).sqrt())(-1.0, &1.0), (-1.0, 1.0));
    assert_eq!(jvp!(|x: f64, y: f64| x + y.sqrt())(1.0, 0.0, &(1.0, 0.0)), (1.0, 1.0));
    assert_eq!(hvp!(|x: f64| x * x + x.max(0.0).sqrt())(-1.0, &1.0), 2.0);
}

#[test]
fn a_function_that_fails_has_no_product() {
    #[differentiable]
    fn checked_cube(x: f64) -> Option<f64> {
        if x < 0.0 { None } else { Some(x * x * x) }
    }
    assert_eq!(hvp!(checked_cube)(2.0, &1.0), Some(12.0));
    assert_eq!(hvp!(checked_cube)(-2.0, &1.0), None);
}

#[test]
fn a_direction_of_another_shape_is_refused() {
    assert_refused("shape", || jvp!(cubes)(&[1.0, 2.0], &vec![1.0]));
    assert_refused("shape", || hvp!(cubes)(&[1.0, 2.0], &vec![1.0; 3]));
    let (table, direction) = (vec![vec![1.0], vec![2.0, 3.0]], vec![vec![1.0, 2.0], vec![3.0]]);
    assert_refused("shape", || jvp!(|table: &[Vec<f64>]| table[0][0])(&table, &direction));
}
