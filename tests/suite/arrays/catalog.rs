//! The rest of ndarray's methods, in the order of its documentation.

use adjoin::differentiable;
use ndarray::{Order, Slice, Zip, arr0, arr3, aview_mut2, aview0, aview2, meshgrid, prelude::*, rcarr1, rcarr2};
use std::mem::MaybeUninit;

#[differentiable]
fn matrix(x: &[f64]) -> Array2<f64> {
    Array2::from_shape_vec((x.len() / 3, 3), x.to_vec()).unwrap()
}

/// A sum in which every position has a weight of its own.
#[differentiable]
fn weighed<D: Dimension>(array: &ArrayRef<f64, D>) -> f64 {
    array.iter().enumerate().map(|(index, entry)| entry * entry * (index as f64 + 0.5).cos()).sum()
}

/// A test for each body, which gets the floats and a matrix of them with four rows.
macro_rules! methods {
    ($($name:ident |$x:ident, $a:ident| $body:expr;)*) => {$(
        #[test]
        fn $name() {
            #[differentiable]
            #[allow(unused_mut, deprecated)]
            fn function($x: &[f64]) -> f64 {
                let mut $a = matrix($x);
                $a[[0, 0]] + $body
            }
            let both = |x: &[f64]| adjoin::value_and_grad!(function)(x);
            crate::differences::assert_agreement(function, both, &super::point(12));
        }
    )*};
}

methods! {
    from_vec_and_iter |x, a| weighed(&Array1::from_vec(x.to_vec())) + weighed(&Array1::from_iter(x.iter().map(|v| v.sin())));
    range |x, a| weighed(&Array1::range(x[0], x[0] + 2.2, 0.5 + 0.1 * x[1]));
    logspace |x, a| weighed(&Array1::logspace(2.0 + x[2], x[0], x[1], 5));
    geomspace |x, a| weighed(&Array1::geomspace(2.0 + x[0], 3.0 + x[1], 5).unwrap());
    from_diag_elem |x, a| weighed(&Array2::from_diag_elem(3, x[1]));
    default_entries |x, a| weighed(&(Array2::<f64>::default((4, 3)) + &a));
    from_shape_simple_fn |x, a| weighed(&Array2::from_shape_simple_fn((2, 2), || x[1] * x[2]));
    from_shape_vec_unchecked |x, a| weighed(&unsafe { Array2::from_shape_vec_unchecked((3, 4), x.to_vec()) });
    uninit |x, a| {
        let mut b = Array2::<f64>::uninit((4, 3));
        a.exp().assign_to(&mut b);
        weighed(&unsafe { b.assume_init() })
    };
    build_uninit |x, a| weighed(&unsafe { Array2::<f64>::build_uninit((4, 3), |view| a.assign_to(view)).assume_init() });
    move_into_uninit |x, a| {
        let mut b: Array2<MaybeUninit<f64>> = Array2::uninit((4, 3));
        a.exp().move_into_uninit(&mut b);
        weighed(&unsafe { b.assume_init() })
    };
    free_functions |x, a| arr0(x[1]).into_scalar() * aview0(&x[2]).into_scalar() + weighed(&arr3(&[[[x[3], 1.0]]]))
        + weighed(&rcarr1(x)) + weighed(&rcarr2(&[[x[4], 2.0]])) + weighed(&aview2(&[[x[5], x[6]]]));
    mutable_views_of_arrays |x, a| {
        let mut rows = [[1.0, 2.0], [3.0, 4.0]];
        aview_mut2(&mut rows).fill(x[1]);
        rows[1][0] * x[2]
    };
    mesh |x, a| {
        let (first, second) = (a.row(0), a.column(1));
        let (across, down) = meshgrid((&first, &second), ndarray::MeshIndex::XY);
        weighed(&(&across * &down))
    };
    measures |x, a| x[1] * (a.len() + a.len_of(Axis(0)) + a.ndim() + a.shape()[1] + a.axes().count()) as f64
        + x[2] * (a.strides()[0] + a.stride_of(Axis(1))) as f64 + x[3] * a.max_stride_axis().index() as f64
        + if a.is_square() || a.is_empty() || !a.is_standard_layout() { 0.0 } else { x[4] };
    cell_view |x, a| {
        let cells = a.cell_view();
        cells[[1, 1]].set(cells[[0, 1]].get() * x[5]);
        weighed(&a)
    };
    ownership |x, a| weighed(&a.to_shared().into_owned()) + weighed(&a.clone().try_into_owned_nocopy().unwrap())
        + weighed(&CowArray::from(a.view()).into_owned()) + weighed(&a.t().as_standard_layout());
    shared_arithmetic |x, a| {
        let b: ArcArray<f64, Ix2> = a.to_shared() * x[1] + &a;
        weighed(&b)
    };
    ends |x, a| {
        *a.first_mut().unwrap() *= x[3];
        *a.last_mut().unwrap() = x[4] * a.first().unwrap();
        *a.get_mut((1, 1)).unwrap() += x[5];
        for ((row, _), entry) in a.indexed_iter_mut() {
            *entry *= x[row];
        }
        weighed(&a)
    };
    unchecked_access |x, a| unsafe {
        *a.uget_mut((1, 1)) = a.uget((2, 0)) * x[1];
        a.uswap((0, 1), (3, 2));
        weighed(&a)
    };
    slicing_in_place |x, a| {
        let (mut b, mut c, mut d) = (a.clone(), a.clone(), a.clone());
        b.slice_collapse(s![1.., ..;2]);
        c.slice_axis_inplace(Axis(0), Slice::from(2..));
        d.collapse_axis(Axis(1), 1);
        weighed(&(b * 2.0)) + weighed(&c.exp()) + weighed(&d) + weighed(&a.slice_move(s![1..3, ..]).index_axis_move(Axis(1), 0))
    };
    slicing_each_axis |x, a| {
        a.slice_each_axis_mut(|axis| Slice::from(..axis.len / 2)).fill(x[7]);
        let total = weighed(&a.slice_each_axis(|axis| Slice::from(1..axis.len)));
        a.slice_each_axis_inplace(|_| Slice::new(0, None, 2));
        total + weighed(&a)
    };
    mutable_parts |x, a| {
        a.index_axis_mut(Axis(0), 1).fill(x[0]);
        a.slice_axis_mut(Axis(1), Slice::from(2..)).mapv_inplace(f64::sin);
        a.lanes_mut(Axis(0)).into_iter().for_each(|mut lane| lane[3] *= x[1]);
        a.outer_iter_mut().for_each(|mut row| row[0] += x[2]);
        a.axis_iter_mut(Axis(1)).for_each(|mut column| column[2] *= x[3]);
        a.axis_chunks_iter_mut(Axis(0), 2).for_each(|mut chunk| chunk[[0, 0]] *= x[4]);
        a.exact_chunks_mut((2, 1)).into_iter().for_each(|mut chunk| chunk[[1, 0]] *= x[5]);
        weighed(&a)
    };
    windows |x, a| a.windows_with_stride((2, 2), (2, 1)).into_iter().map(|window| window.product()).sum::<f64>()
        + a.axis_windows_with_stride(Axis(0), 2, 2).into_iter().map(|window| window.sum().sin()).sum::<f64>()
        + a.lanes(Axis(1)).into_iter().map(|lane| lane.sum().cos()).sum::<f64>() + weighed(&a.into_diag());
    slices |x, a| {
        a.as_slice_mut().unwrap()[1] *= x[2];
        a.as_slice_memory_order_mut().unwrap()[2] *= x[3];
        a.as_slice().unwrap()[1] * a.t().as_slice_memory_order().unwrap()[2] + a.row(1).to_slice().unwrap()[0]
            * a.row(2).to_vec()[1] + a.view().to_slice_memory_order().unwrap()[4] * a.row_mut(3).into_slice().unwrap()[1]
    };
    raw_vectors |x, a| a.exp().into_raw_vec_and_offset().0[4] * a.sin().into_raw_vec()[5];
    reshaping |x, a| weighed(&a.clone().into_shape_clone((2, 6)).unwrap()) + weighed(&a.clone().into_shape((6, 2)).unwrap())
        + weighed(&a.flatten_with_order(Order::ColumnMajor)) + weighed(&a.to_shared().reshape((1, 12)))
        + weighed(&a.clone().into_dyn().into_dimensionality::<Ix2>().unwrap());
    axes_in_place |x, a| {
        a.swap_axes(0, 1);
        a.permute_axes([1, 0]);
        a.reverse_axes();
        assert!(a.merge_axes(Axis(1), Axis(0)));
        weighed(&a.remove_axis(Axis(1)))
    };
    dynamic_axes |x, a| {
        let mut b = a.into_dyn();
        b.insert_axis_inplace(Axis(0));
        b.index_axis_inplace(Axis(2), 1);
        weighed(&b.squeeze())
    };
    splitting |x, a| {
        let (mut top, bottom) = a.view_mut().split_at(Axis(0), 2);
        top *= &bottom.view().reborrow();
        let (mut first, last) = top.multi_slice_move((s![0, ..], s![1, ..]));
        first += &last;
        weighed(&a)
    };
    owning_iterators |x, a| a.view().into_outer_iter().map(|row| row.product()).sum::<f64>() + a.exp().into_iter().sum::<f64>();
    maps |x, a| {
        let mut total = 0.0;
        a.for_each(|entry| total += entry.sin());
        let before = a.map_mut(|entry| { *entry *= x[1]; entry.sin() });
        let firsts = a.map_axis_mut(Axis(1), |mut row| { row[0] *= x[2]; row[0] });
        total + weighed(&before) + weighed(&firsts) + weighed(&a.mapv_into_any(|entry| entry * x[3]))
    };
    partition |x, a| weighed(&a.mapv(|entry| (10.0 * entry) as i32).partition(1, Axis(0)).mapv(|rank| f64::from(rank) * x[1]));
    growing |x, a| {
        a.reserve_rows(2).unwrap();
        a.reserve_columns(1).unwrap();
        a.reserve(Axis(0), 1).unwrap();
        a.push_row(aview1(&x[..3])).unwrap();
        a.push(Axis(0), aview1(&[1.0, 2.0, 3.0])).unwrap();
        let mut b = Array2::<f64>::zeros((6, 3));
        a.move_into(&mut b);
        weighed(&b)
    };
    rounding |x, a| weighed(&(a.ceil() + a.round() + a.trunc() + a.signum() + a.diff(1, Axis(0)).sum()))
        + if a.is_all_nan() || a.is_any_infinite() || a.is_nan()[[0, 0]] || a.is_infinite()[[0, 0]] { 0.0 } else { x[1] };
    comparisons |x, a| if a == a.exp() || Zip::from(&a).any(|&v| v > 5.0) || !Zip::from(&a).all(|&v| v < 5.0) { 0.0 } else { x[1] };
    halves_of_a_zip |x, a| {
        let (first, second) = Zip::from(&a).and(&a).split();
        first.size() as f64 * first.fold(0.0, |sum, &p, &q| sum + p * q) + second.fold(1.0, |product, &p, _| product * p)
    };
    pointers |x, a| unsafe { *a.as_ptr().add(1) * *a.get_ptr((1, 1)).unwrap() };
    raw_views |x, a| weighed(&unsafe { a.raw_view().deref_into_view() });
    from_shape_ptr |x, a| weighed(&unsafe { ArrayView2::from_shape_ptr((2, 2), x.as_ptr()) });
    parallel_maps |x, a| {
        a.par_mapv_inplace(|entry| entry * x[1]);
        a.par_map_inplace(|entry| *entry = entry.sin());
        weighed(&a)
    };
    parallel_zips |x, a| {
        let mut b = Zip::from(&a).par_map_collect(|&entry| entry.exp());
        Zip::from(&mut b).and(&a).par_for_each(|b, &a| *b *= a);
        let mut c = Array2::<f64>::zeros((4, 3));
        Zip::from(&b).par_map_assign_into(&mut c, |&entry| entry.cos());
        ndarray::par_azip!((c in &mut c, &a in &a) *c += a);
        Zip::from(&c).par_fold(|| 0.0, |sum, &entry| sum + entry * entry, |first, second| first + second)
    };
    parallel_iterators |x, a| {
        use ndarray::parallel::prelude::*;
        a.axis_iter(Axis(0)).into_par_iter().map(|row| row.dot(&row).sin()).sum::<f64>() + a.par_iter().map(|v| v * v).sum::<f64>()
    };
}
