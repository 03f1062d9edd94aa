//! Reading and writing an element for each lane. An index that is out of bounds panics only in a lane that is on.

use super::batch::SetBits;
use super::{Batch, Floats, Lanes, Stride};

/// The most lanes for which the end of a slice is met often enough to be handled in line.
const NARROW: usize = 8;

impl<Vector: Lanes> Batch<Vector> {
    inlined!(
        /// Whether every lane can be moved at once, as one vector, between the slice from `index` on and a register.
        fn spans(self, index: Stride, len: usize) -> bool {
            let spans: bool = index.step == 1 && index.is_below(len, Vector::WIDTH);
            if !spans && index.step == 1 && self.is_whole {
                out_of_bounds(index.base.max(len), len);
            }
            spans
        }

        /// Whether the lanes that are on can, as a vector that the end of the slice cuts short.
        fn overhangs(self, index: Stride, len: usize) -> bool {
            let left: usize = len.wrapping_sub(index.base);
            Vector::WIDTH <= NARROW && index.step == 1 && index.base < len && self.bits >> (left % NARROW) == 0
        }

        /// Reads an element for each lane. `many` reads the first few of a slice, and `one` converts an element.
        pub fn read<Element: Copy>(
            self,
            slice: &[Element],
            index: Stride,
            many: impl Fn(&[Element]) -> Vector,
            one: impl Fn(Element) -> Vector::Scalar,
        ) -> Vector {
            if self.spans(index, slice.len()) {
                // SAFETY: every lane's index is in bounds.
                return many(unsafe { slice.get_unchecked(index.base..index.base + Vector::WIDTH) });
            }
            if self.overhangs(index, slice.len()) {
                return many(&slice[index.base..]);
            }
            if index.step != 1 && index.is_below(slice.len(), Vector::WIDTH) {
                return Vector::from_fn(
                    #[inline(always)]
                    // SAFETY: as above.
                    |lane| one(unsafe { *slice.get_unchecked(index.at(lane)) }),
                );
            }
            let mut lanes: Vector = Vector::constant(1.0);
            read_each(self.bits, slice, index, one, &mut lanes);
            lanes
        }

        /// The elements of an array at an index for each lane.
        pub fn load(self, array: &[Vector::Scalar], index: Stride) -> Vector {
            self.read(
                array,
                index,
                #[inline(always)]
                |run| Vector::load(run),
                #[inline(always)]
                |scalar| scalar,
            )
        }

        /// Replaces the element at each lane's index, which [`load`](Self::load) gave as `old`. The indices are consecutive.
        pub fn replace(self, array: &mut [Vector::Scalar], index: Stride, old: Vector, new: Vector) {
            let new: Vector = self.blend::<Floats>(new, old);
            if self.spans(index, array.len()) {
                // SAFETY: every lane's index is in bounds.
                new.store(unsafe { array.get_unchecked_mut(index.base..index.base + Vector::WIDTH) });
            } else if self.overhangs(index, array.len()) {
                new.store(&mut array[index.base..]);
            } else {
                write_each(self.bits, array, index, &{ new });
            }
        }

        /// Adds each lane's term to the element at its index, where the step may be zero.
        pub fn add_at(self, array: &mut [Vector::Scalar], index: Stride, terms: Vector) {
            if index.step == 1 {
                let old: Vector = self.load(array, index);
                self.replace(array, index, old, old + terms);
            } else {
                self.scatter(
                    array,
                    #[inline(always)]
                    |lane| index.at(lane),
                    terms,
                );
            }
        }

        /// Adds each lane's term to the element at its index. The indices may coincide.
        pub fn scatter(self, array: &mut [Vector::Scalar], index: impl Fn(usize) -> usize, terms: Vector) {
            self.in_turn(
                false,
                #[inline(always)]
                |lane| {
                    let element: &mut Vector::Scalar = &mut array[index(lane)];
                    *element = *element + terms.lane(lane);
                },
            );
        }
    );
}

#[cold]
#[inline(never)]
fn out_of_bounds(index: usize, len: usize) -> ! {
    panic!("index out of bounds: the len is {len} but the index is {index}")
}

#[inline(never)]
fn read_each<Vector: Lanes, Element: Copy>(
    bits: u64,
    slice: &[Element],
    index: Stride,
    one: impl Fn(Element) -> Vector::Scalar,
    lanes: &mut Vector,
) {
    SetBits(bits).for_each(|lane| lanes.set_lane(lane, one(slice[index.at(lane)])));
}

#[inline(never)]
fn write_each<Vector: Lanes>(bits: u64, array: &mut [Vector::Scalar], index: Stride, lanes: &Vector) {
    SetBits(bits).for_each(|lane| array[index.at(lane)] = lanes.lane(lane));
}
