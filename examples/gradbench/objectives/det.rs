//! The determinant of a row-major matrix, by expansion in minors.

use adjoin::differentiable;

/// The minor of the rows from `row` on and of the columns in a linked list.
///
/// `next[size]` is the first column and `next[column]` the one after `column`. The list ends in `size`.
#[differentiable]
fn minor(matrix: &[f64], size: usize, row: usize, next: &mut [usize]) -> f64 {
    if row == size - 1 {
        return matrix[row * size + next[size]];
    }
    let mut total: f64 = 0.0;
    let mut sign: f64 = 1.0;
    let mut previous: usize = size;
    for _ in row..size {
        let column: usize = next[previous];
        next[previous] = next[column];
        total += sign * matrix[row * size + column] * minor(matrix, size, row + 1, next);
        next[previous] = column;
        previous = column;
        sign = -sign;
    }
    total
}

#[differentiable]
pub fn determinant(matrix: &[f64], size: usize) -> f64 {
    let mut next: Vec<usize> = (0..size + 1).map(|column| (column + 1) % (size + 1)).collect();
    minor(matrix, size, 0, &mut next)
}
