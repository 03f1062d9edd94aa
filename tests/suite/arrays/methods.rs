//! ndarray's list of methods, on arrays that are large enough for blocks and on ones that are not.

use adjoin::differentiable;
use ndarray::linalg::{Dot, general_mat_mul, general_mat_vec_mul, kron};
use ndarray::{FoldWhile, NdFloat, Order, Slice, Zip, aview_mut1, prelude::*, stack};

#[differentiable]
fn matrix(x: &[f64]) -> Array2<f64> {
    Array2::from_shape_vec((x.len() / 3, 3), x.to_vec()).unwrap()
}

/// A sum in which every position has a weight of its own.
#[differentiable]
fn weighed<D: Dimension>(array: &ArrayRef<f64, D>) -> f64 {
    array.iter().enumerate().map(|(index, entry)| entry * (index as f64 + 0.5).cos()).sum()
}

#[differentiable]
fn maths(x: &[f64]) -> f64 {
    let (a, positive) = (matrix(x), matrix(x) + 2.0);
    let results = [
        a.abs(),
        a.fract(),
        a.floor(),
        a.exp(),
        a.exp2(),
        a.exp_m1(),
        a.ln_1p(),
        a.cbrt(),
        a.sin(),
        a.cos(),
        a.tan(),
        a.asin(),
        a.acos(),
        a.atan(),
        a.sinh(),
        a.cosh(),
        a.tanh(),
        a.asinh(),
        a.atanh(),
        a.to_degrees(),
        a.to_radians(),
        a.pow2(),
        a.powi(3),
        a.hypot(x[1]),
        a.clamp(-0.3, x[0] * 0.5),
        a.abs_sub(0.1),
        positive.recip(),
        positive.sqrt(),
        positive.ln(),
        positive.log2(),
        positive.log10(),
        positive.acosh(),
        positive.powf(x[2]),
        positive.log(3.0 + x[0]),
    ];
    assert!(!a.is_any_nan());
    results.iter().enumerate().map(|(index, result)| weighed(result) * (1.0 + index as f64)).sum()
}

#[differentiable]
fn reductions(x: &[f64]) -> f64 {
    let a = matrix(x);
    let cube = a.to_shape((2, a.nrows() / 2, 3)).unwrap();
    let mut total = a.sum() * a.mean().unwrap() + a.var(1.0) + a.std(0.0) + (&a + 1.0).product() + a.column(1).sum();
    for axis in [Axis(0), Axis(1)] {
        total += weighed(&a.sum_axis(axis)) * weighed(&a.t().mean_axis(axis).unwrap());
        total += weighed(&a.var_axis(axis, 1.0)) + weighed(&a.std_axis(axis, 0.0)) + weighed(&a.product_axis(axis));
        total +=
            weighed(&a.cumprod(axis)) + weighed(&a.fold_axis(axis, 1.0, |state, entry| state * 0.5 + entry * entry));
        total += weighed(&a.map_axis(axis, |lane| lane.dot(&lane)));
    }
    total + (0..3).map(|axis| weighed(&cube.sum_axis(Axis(axis)).sin())).sum::<f64>()
}

#[differentiable]
fn arithmetic(x: &[f64]) -> f64 {
    let (a, k) = (matrix(x), x[0] + 2.0);
    let (row, column) = (a.row(0).exp(), a.slice(s![.., 1..2]).exp());
    let fixed = Array::linspace(1.0, 2.0, a.len()).into_shape_with_order(a.raw_dim()).unwrap();
    let mut b = &a * &row + &column / &row - a.clone() * a.clone() + &fixed / (&a + 2.0) - (&fixed - a.clone());
    b = -(k * b) / k.sqrt() + (2.0 - &a) + k / (&a * &a + k) - -&a % 0.37;
    b *= &column;
    b -= &fixed;
    b /= &row;
    b += k;
    b.scaled_add(k, &a);
    weighed(&b) + weighed(&(&a.t().insert_axis(Axis(0)) * &a.row(1).into_shape_with_order((3, 1, 1)).unwrap()))
}

#[differentiable]
fn products(x: &[f64]) -> f64 {
    let a = matrix(x);
    let fixed = Array2::from_shape_fn((5, a.nrows()), |(i, j)| (i as f64 - j as f64).cos());
    let (gram, reversed) = (a.t().dot(&a), a.slice(s![..;-1, ..]));
    let mut c = a.clone();
    general_mat_mul(x[0], &a, &gram, 0.5, &mut c);
    let mut y = Array1::<f64>::ones(5);
    general_mat_vec_mul(2.0, &fixed, &a.column(0), x[1], &mut y);
    let stretched = a.row(0).broadcast((a.nrows(), 3)).unwrap().dot(&reversed.t());
    weighed(&fixed.dot(&a)) * weighed(&a.t().dot(&fixed.t()))
        + weighed(&a.dot(&a.row(1))) * weighed(&a.column(2).dot(&reversed))
        + weighed(&fixed.dot(&a.column(1)))
        + weighed(&fixed.row(0).dot(&a))
        + a.flatten().dot(&reversed.flatten())
        + weighed(&c)
        + weighed(&y)
        + weighed(&stretched)
        + weighed(&kron(&gram, &a))
        + weighed(&a.triu(0).dot(&gram.tril(0)))
        + weighed(&a.view().into_dyn().dot(&gram.into_dyn()))
}

#[differentiable]
fn rearranging(x: &[f64]) -> f64 {
    let mut a = matrix(x);
    a.swap([0, 0], [1, 2]);
    a.invert_axis(Axis(1));
    let stacked = stack![Axis(1), a, a.exp()].permuted_axes([2, 0, 1]);
    let literal = array![[x[0], 1.0, -x[1]], [0.5, x[2] * x[3], 2.0]] * 2.0 + array![1.0, 2.0, 3.0];
    let mut grown = Array2::from_diag(&a.row(0));
    grown.append(Axis(0), literal.view()).unwrap();
    grown.push_column(Array1::from_elem(5, x[4]).view()).unwrap();
    grown.remove_index(Axis(0), 1);
    weighed(&stacked.sin()) * weighed(&grown.pow2())
        + weighed(&a.to_shape(((3, a.nrows()), Order::ColumnMajor)).unwrap().exp())
        + weighed(&a.slice_axis(Axis(0), Slice::new(0, None, 2)).select(Axis(1), &[2, 2, 0]).cos())
        + a.axis_chunks_iter(Axis(0), 2).map(|chunk| chunk.diag().product()).sum::<f64>()
        + a.axis_windows(Axis(0), 2).into_iter().map(|pair| pair.row(0).dot(&pair.row(1))).sum::<f64>()
        + a.indexed_iter().map(|((i, j), entry)| entry * (i * j) as f64).sum::<f64>()
        + a.get((1, 1)).unwrap() * a.last().unwrap()
        + weighed(&Array1::linspace(x[0], x[1], 7).exp())
        + weighed(&a.into_shared().exp())
}

#[differentiable]
fn scale_into(mut target: ArrayViewMut1<f64>, source: ArrayView1<f64>, factor: f64) {
    target.assign(&(&source * factor));
}

#[differentiable]
fn writing(x: &[f64]) -> f64 {
    let a = matrix(x);
    let mut b = Array2::<f64>::ones(a.dim());
    b.row_mut(0).fill(x[0]);
    scale_into(b.row_mut(1), a.row(0), x[1]);
    let mut c = Array2::<f64>::ones(a.dim());
    for (mut target, source) in c.columns_mut().into_iter().zip(a.columns()) {
        target *= &source;
    }
    let mut d = Array2::<f64>::from_elem(a.dim(), 0.5);
    d.zip_mut_with(&a, |d, &a| *d *= a.sin());
    d.accumulate_axis_inplace(Axis(0), |&before, entry| *entry += before);
    d.map_inplace(|entry| *entry = entry.tanh());
    let (mut first, mut last) = d.multi_slice_mut((s![0, ..], s![-1, ..]));
    azip!((index i, first in &mut first, last in &mut last) { *first *= *last + i as f64; *last -= 1.0 });
    let mut e = Array2::zeros((2, 2));
    e[[0, 1]] = x[0] * x[1];
    e[(1, 0)] = x[2];
    let mut buffer = vec![0.0; 3];
    a.row(1).assign_to(aview_mut1(&mut buffer));
    let mut f = Array1::<f64>::zeros(3);
    Zip::from(a.columns()).map_assign_into(&mut f, |column| column[0] * column[1]);
    weighed(&(b * c * d)) + weighed(&e) + buffer[0] * buffer[2] + f[1]
}

#[differentiable]
fn closures(x: &[f64]) -> f64 {
    let (a, slope, limit, labels) = (matrix(x), x[0], 0.25, array![2usize, 0, 1]);
    let fixed = Array2::from_shape_fn(a.dim(), |(i, j)| 0.1 * (i + j) as f64);
    let activation = |v: f64| v * v.sin();
    let piecewise = a.mapv(|v| if v.abs() < limit && v != slope { 0.5 * v * v } else { slope * v.abs().sqrt() });
    let until = Zip::from(&a)
        .fold_while(0.0, |sum, &v| if v > 2.0 { FoldWhile::Done(sum) } else { FoldWhile::Continue(sum + v * v) });
    weighed(&piecewise)
        + weighed(&fixed.mapv(|t| (t * slope).exp()))
        + weighed(&a.mapv(activation))
        + until.into_inner()
        + weighed(&fixed.clone().mapv_into(|t| t.powf(2.0 + slope)))
        + weighed(&a.map(|v| v * slope))
        + weighed(&(a.mapv(|v| v > 0.0).mapv(|is_on| if is_on { 1.0 } else { 0.0 }) * &a))
        + weighed(&labels.mapv(|label| a[[1, label]]))
        + weighed(&a.mapv(|v| v as f32).mapv(|v| f64::from(v.floor())))
        + weighed(&Zip::indexed(&a).and_broadcast(a.row(0)).map_collect(|(i, _), &v, &w| v * w + i as f64))
        + weighed(&Array2::from_shape_fn((3, 3), |(i, j)| (x[i] - x[j] * limit).powi(2)))
}

#[differentiable]
fn norm<A: NdFloat>(vector: &Array1<A>) -> A {
    (vector * vector).sum().sqrt() + vector.dot(vector)
}

#[differentiable]
fn generic(x: &[f64]) -> f64 {
    norm(&arr1(x)) + norm(&array![3.0, 4.0])
}

agrees! {
    small_maths: maths, 6;
    large_maths: maths, 42;
    small_reductions: reductions, 12;
    large_reductions: reductions, 66;
    small_arithmetic: arithmetic, 6;
    large_arithmetic: arithmetic, 57;
    small_products: products, 6;
    large_products: products, 57;
    small_rearranging: rearranging, 6;
    large_rearranging: rearranging, 57;
    small_writing: writing, 9;
    large_writing: writing, 57;
    small_closures: closures, 6;
    large_closures: closures, 57;
    code_that_is_generic_over_floats: generic, 20;
}
