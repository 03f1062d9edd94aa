//! Planes in forward mode, where the rules apply to whole matrices of values and of tangents.

use super::plane::View;
use super::{Bulk, Plane, scalarwise};
use crate::{Dual, Scalar, Width};
use ndarray::{Array2, ArrayViewMut2};

/// The plane of values, which `copy` holds unless they are constants.
fn values<'data, Inner: Scalar, const DIRECTIONS: usize>(
    plane: Plane<'data, Dual<Inner, DIRECTIONS>>,
    copy: &'data mut Option<Array2<Inner>>,
) -> Plane<'data, Inner> {
    match plane.view() {
        View::Varied(array) => copy.insert(array.map(|entry| entry.value)).view().into(),
        _ => plane.as_constants().expect("the entries are no scalars"),
    }
}

/// The tangents in one direction, unless they are all zero.
fn tangents<Inner: Scalar, const DIRECTIONS: usize>(
    plane: Plane<'_, Dual<Inner, DIRECTIONS>>,
    direction: usize,
) -> Option<Array2<Inner>> {
    let View::Varied(array) = plane.view() else { return None };
    let moves: bool = array.iter().any(|entry| !entry.tangents[direction].vanishes());
    moves.then(|| array.map(|entry| entry.tangents[direction]))
}

impl<Inner: Scalar, const DIRECTIONS: usize> Bulk<Inner> for Dual<Inner, DIRECTIONS> {
    fn multiply<Float: Width>(left: Plane<'_, Self>, right: Plane<'_, Self>) -> Vec<Self> {
        if scalarwise::is_small(&left, &right) {
            return scalarwise::multiply(&left, &right);
        }
        let [left_copy, right_copy]: &mut [Option<Array2<Inner>>; 2] = &mut [None, None];
        let [left_values, right_values]: [Plane<Inner>; 2] = [values(left, left_copy), values(right, right_copy)];
        let product: Vec<Inner> = Inner::multiply::<Float>(left_values, right_values);
        let mut results: Vec<Self> = product.into_iter().map(Self::lift).collect();
        for direction in 0..DIRECTIONS {
            let (left_slopes, right_slopes) = (tangents(left, direction), tangents(right, direction));
            let total_by = |add: fn(Plane<Inner>, Plane<Inner>, ArrayViewMut2<Inner>)| -> Array2<Inner> {
                let mut total: Array2<Inner> = Array2::from_elem((left.shape[0], right.shape[1]), Inner::constant(0.0));
                if let Some(slopes) = &left_slopes {
                    add(slopes.view().into(), right_values, total.view_mut());
                }
                if let Some(slopes) = &right_slopes {
                    add(left_values, slopes.view().into(), total.view_mut());
                }
                total
            };
            let mut total: Array2<Inner> = total_by(Inner::multiply_into);
            if total.iter().any(|slope| slope.primal().is_nan()) {
                total = total_by(scalarwise::add_guarded_product);
            }
            results.iter_mut().zip(&total).for_each(|(result, &slope)| result.tangents[direction] = slope);
        }
        results
    }

    fn chain_linear(
        values: &[Inner],
        operands: &[Self],
        push: impl Fn(&[Inner]) -> Vec<Inner>,
        _: impl Fn(&[Inner]) -> Vec<Inner> + 'static,
    ) -> Vec<Self> {
        let mut results: Vec<Self> = values.iter().copied().map(Self::lift).collect();
        for direction in 0..DIRECTIONS {
            let slopes: Vec<Inner> = operands.iter().map(|operand| operand.tangents[direction]).collect();
            if !slopes.iter().all(|slope| slope.vanishes()) {
                results.iter_mut().zip(push(&slopes)).for_each(|(result, slope)| result.tangents[direction] = slope);
            }
        }
        results
    }
}
