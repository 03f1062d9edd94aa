//! The floats that a kernel reads in place, plain or active.

use super::transpose::transpose;
use super::{Batch, Floats, Lanes, MOST_LANES, Scalar, Stride};
use crate::convert::same_type;
use crate::{Active, Dual, Element, Width};
use std::marker::PhantomData;

/// Floats at `RANK` indices, for a kernel that computes in `Number`.
pub trait Table<Number: Scalar, const RANK: usize>: Copy {
    /// Whether they can have derivatives.
    const ACTIVE: bool;

    /// The caller's mode.
    type Mode: Scalar<Inner = Number>;

    /// [`ACTIVE`](Self::ACTIVE), for a table whose type has no name.
    #[inline(always)]
    fn is_active(self) -> bool {
        Self::ACTIVE
    }

    /// The float at these indices, as the caller has it.
    fn element(self, indices: [usize; RANK]) -> Self::Mode;

    /// Its value.
    #[inline(always)]
    fn at(self, indices: [usize; RANK]) -> Number {
        self.element(indices).inner()
    }

    /// Fills `columns` with consecutive floats, which start in each lane at the indices that `first` gives.
    #[inline(always)]
    fn copy_rows<Vector: Lanes<Scalar = Number>>(
        self,
        batch: Batch<Vector>,
        first: impl Fn(usize) -> [usize; RANK],
        columns: &mut [Vector],
    ) {
        gather_rows(self, batch, first, columns);
    }

    /// The floats at `indices`, with `last` in place of the last of them.
    fn along<Vector: Lanes<Scalar = Number>>(
        self,
        batch: Batch<Vector>,
        indices: [usize; RANK],
        last: Stride,
    ) -> Vector;
}

/// A table whose floats lie in slices. The function gives the slice that some indices fall in.
#[derive(Clone, Copy)]
pub struct Rows<Mode, Read, Plain>(Read, PhantomData<(Mode, Plain)>);

/// A table whose floats lie apart, as the fields of structs do. The function gives one.
#[derive(Clone, Copy)]
pub struct Elements<Mode, Read, Plain>(Read, PhantomData<(Mode, Plain)>);

impl<Mode: Scalar, Read, Plain: Width> Rows<Mode, Read, Plain> {
    /// A table for a caller in `Mode`.
    #[inline(always)]
    pub fn new<'a, Float: Element<Mode, Plain>, const RANK: usize>(read: Read) -> Self
    where
        Read: Fn([usize; RANK]) -> &'a [Float],
    {
        Self(read, PhantomData)
    }
}

impl<Mode: Scalar, Read, Plain: Width> Elements<Mode, Read, Plain> {
    /// A table for a caller in `Mode`.
    #[inline(always)]
    pub fn new<Float: Element<Mode, Plain>, const RANK: usize>(read: Read) -> Self
    where
        Read: Fn([usize; RANK]) -> Float,
    {
        Self(read, PhantomData)
    }
}

impl<
    'a,
    Mode: Scalar,
    Plain: Width,
    Float: Element<Mode, Plain>,
    Read: Copy + Fn([usize; RANK]) -> &'a [Float],
    const RANK: usize,
> Table<Mode::Inner, RANK> for Rows<Mode, Read, Plain>
{
    const ACTIVE: bool = Float::ACTIVE || Mode::DEPTH == 0;
    type Mode = Mode;

    inlined!(
        fn element(self, indices: [usize; RANK]) -> Mode {
            self.0(indices)[indices[RANK - 1]].scalar()
        }

        fn copy_rows<Vector: Lanes<Scalar = Mode::Inner>>(
            self,
            batch: Batch<Vector>,
            first: impl Fn(usize) -> [usize; RANK],
            columns: &mut [Vector],
        ) {
            if const { Float::ACTIVE || Vector::WIDTH == 1 } || columns.is_empty() {
                return gather_rows(self, batch, first, columns);
            }
            let mut rows: [&[f64]; MOST_LANES] = [&[]; MOST_LANES];
            for (lane, row) in rows[..Vector::WIDTH].iter_mut().enumerate() {
                let indices: [usize; RANK] = first(batch.stand_in(lane));
                let Some(plain) = Float::as_plain(self.0(indices)) else {
                    return gather_rows(self, batch, first, columns);
                };
                *row = &plain[indices[RANK - 1]..];
            }
            transpose(&rows, columns);
        }

        fn along<Vector: Lanes<Scalar = Mode::Inner>>(
            self,
            batch: Batch<Vector>,
            indices: [usize; RANK],
            last: Stride,
        ) -> Vector {
            batch.read(
                self.0(indices),
                last,
                #[inline(always)]
                |run| load_run::<Mode, Plain, Float, Vector>(run),
                #[inline(always)]
                |float| float.scalar().inner(),
            )
        }
    );
}

impl<
    Mode: Scalar,
    Plain: Width,
    Float: Element<Mode, Plain>,
    Read: Copy + Fn([usize; RANK]) -> Float,
    const RANK: usize,
> Table<Mode::Inner, RANK> for Elements<Mode, Read, Plain>
{
    const ACTIVE: bool = Float::ACTIVE || Mode::DEPTH == 0;
    type Mode = Mode;

    inlined!(
        fn element(self, indices: [usize; RANK]) -> Mode {
            self.0(indices).scalar()
        }

        fn along<Vector: Lanes<Scalar = Mode::Inner>>(
            self,
            batch: Batch<Vector>,
            indices: [usize; RANK],
            last: Stride,
        ) -> Vector {
            batch.gather::<Floats>(
                #[inline(always)]
                |lane| {
                    let mut own: [usize; RANK] = indices;
                    own[RANK - 1] = last.at(lane);
                    self.at(own)
                },
            )
        }
    );
}

/// The table for a kernel that computes in the caller's own mode, derivatives and all.
#[inline(always)]
pub fn whole<Floats: Table<Number, RANK>, Number: Scalar, const RANK: usize>(
    table: Floats,
) -> impl Table<Floats::Mode, RANK> {
    Elements::<Dual<Floats::Mode, 0>, _, f64>::new(move |indices| {
        Active::<_, f64>::from_scalar(Dual::lift(table.element(indices)))
    })
}

inlined!(
    fn gather_rows<Vector: Lanes, const RANK: usize>(
        table: impl Table<Vector::Scalar, RANK>,
        batch: Batch<Vector>,
        first: impl Fn(usize) -> [usize; RANK],
        columns: &mut [Vector],
    ) {
        batch.in_turn(
            false,
            #[inline(always)]
            |lane| {
                let mut indices: [usize; RANK] = first(lane);
                for column in columns.iter_mut() {
                    column.set_lane(lane, table.at(indices));
                    indices[RANK - 1] += 1;
                }
            },
        );
    }

    fn load_run<Mode: Scalar, Plain: Width, Float: Element<Mode, Plain>, Vector: Lanes<Scalar = Mode::Inner>>(
        run: &[Float],
    ) -> Vector {
        if let Ok(bare) = same_type::<_, &[Active<Dual<Mode::Inner, 0>>]>(run) {
            // SAFETY: `Active` is transparent, and a `Dual` is `repr(C)`, so with no direction it is just its value.
            return Vector::load(unsafe { std::slice::from_raw_parts(bare.as_ptr().cast(), bare.len()) });
        }
        match Float::as_plain(run) {
            Some(plain) => Vector::load_constants(plain),
            None => Vector::from_fn(
                #[inline(always)]
                |lane| run[lane.min(run.len() - 1)].scalar().inner(),
            ),
        }
    }
);
