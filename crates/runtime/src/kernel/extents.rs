//! The adjoints of a table, which lie flat in row-major order whatever its shape.

use super::{Buffer, Kept, Scalar, Table};

/// The most adjoints that stay on the call stack.
const FEW: usize = 16;

/// The lengths of a table. The function takes a level, and the indices above that level.
#[derive(Clone, Copy)]
pub struct Extents<Len, const RANK: usize> {
    /// The lengths that the type gives.
    fixed: [Option<usize>; RANK],
    len: Len,
}

/// Where the rows of a table start: for each level whose length is not fixed, the position of each row's first entry.
#[derive(Clone, Copy, Default)]
pub struct Layout<'a>(&'a [Vec<usize>]);

impl Layout<'_> {
    /// How many floats come before the one at `indices`.
    #[inline(always)]
    pub fn position<const RANK: usize>(self, indices: [usize; RANK], fixed: [Option<usize>; RANK]) -> usize {
        let start = |row: usize, level: usize| fixed[level].map_or_else(|| self.0[level][row], |len| row * len);
        (1..RANK).fold(indices[0], |row, level| start(row, level).wrapping_add(indices[level]))
    }
}

struct Spare<Number> {
    starts: Vec<Vec<usize>>,
    adjoints: Buffer<Number>,
}

impl<Number> Default for Spare<Number> {
    fn default() -> Self {
        Self { starts: Vec::new(), adjoints: Buffer::default() }
    }
}

/// Room for the adjoints of one table.
pub struct Room<Number: Scalar> {
    few: [Number; FEW],
    many: Option<Kept<Spare<Number>>>,
}

impl<Number: Scalar> Default for Room<Number> {
    #[inline(always)]
    fn default() -> Self {
        Self { few: [Number::constant(0.0); FEW], many: None }
    }
}

impl<Number: Scalar> Room<Number> {
    /// This many zeros, in a room that has not been used yet.
    #[inline(always)]
    pub(crate) fn zeros(&mut self, count: usize) -> &mut [Number] {
        if count <= FEW {
            return &mut self.few[..count];
        }
        self.many.insert(Kept::take()).adjoints.cleared(count, Number::constant(0.0))
    }
}

impl<Len: Copy + Fn(usize, [usize; RANK]) -> usize, const RANK: usize> Extents<Len, RANK> {
    inlined!(
        /// The extents of a table.
        pub fn new(fixed: [Option<usize>; RANK], len: Len) -> Self {
            Self { fixed, len }
        }

        /// Whether there are at most `budget` rows and floats, which is found out in about that many steps.
        pub fn fit(self, budget: usize) -> bool {
            let mut count: usize = (self.len)(0, [0; RANK]);
            for level in 1..RANK {
                if count > budget {
                    return false;
                }
                count = self.fixed[level].map_or_else(|| self.row_lens(level).sum(), |len| count * len);
            }
            count <= budget
        }

        /// Zeroed adjoints for the table if it is active, and otherwise none.
        pub fn adjoints<Number: Scalar>(self, is_active: bool, room: &mut Room<Number>) -> (Layout<'_>, &mut [Number]) {
            let mut count: usize = if is_active { (self.len)(0, [0; RANK]) } else { 0 };
            if let Some(total) = self.fixed[1..].iter().try_fold(count, |count, len| Some(count * (*len)?))
                && total <= FEW
            {
                return (Layout(&[]), &mut room.few[..total]);
            }
            let Spare { starts, adjoints } = &mut **room.many.insert(Kept::take());
            for level in 1..RANK {
                count = self.fixed[level].map_or_else(|| self.measure(level, is_active, starts), |len| count * len);
            }
            (Layout(starts), adjoints.cleared(count, Number::constant(0.0)))
        }

        /// Whether no float of the table has a derivative, if that can be seen within the budget.
        pub fn is_constant<Number: Scalar, Floats: Table<Number, RANK>>(self, table: Floats, budget: usize) -> bool {
            !Floats::ACTIVE || self.fit(budget) && self.indices(RANK).all(|indices| !table.element(indices).is_active())
        }

        /// Gives a new result an edge to each float of the table that has an adjoint.
        pub fn link<Number: Scalar, Floats: Table<Number, RANK>>(
            self,
            mut result: Floats::Mode,
            table: Floats,
            adjoints: &[Number],
        ) -> Floats::Mode {
            self.for_each(
                adjoints,
                #[inline(always)]
                |indices, adjoint| {
                    if !adjoint.vanishes() {
                        result = result.with_edge(table.element(indices), adjoint);
                    }
                },
            );
            result
        }

        /// Calls `visit` with the indices of each float and its adjoint.
        pub fn for_each<Number: Copy>(self, mut adjoints: &[Number], mut visit: impl FnMut([usize; RANK], Number)) {
            if adjoints.is_empty() {
                return;
            }
            for mut indices in self.indices(RANK - 1) {
                let row: &[Number] =
                    adjoints.split_off(..(self.len)(RANK - 1, indices)).expect("each float has an adjoint");
                for (last, &adjoint) in row.iter().enumerate() {
                    indices[RANK - 1] = last;
                    visit(indices, adjoint);
                }
            }
        }

        fn row_lens(self, level: usize) -> impl Iterator<Item = usize> {
            self.indices(level).map(move |row| (self.len)(level, row))
        }
    );

    /// Notes where the rows of a level start, and gives the number of their entries.
    fn measure(self, level: usize, is_active: bool, starts: &mut Vec<Vec<usize>>) -> usize {
        starts.resize_with(RANK.max(starts.len()), Vec::new);
        starts[level].clear();
        self.row_lens(level).take_while(|_| is_active).fold(0, |start, len| {
            starts[level].push(start);
            start + len
        })
    }

    /// The first `depth` indices of each row or float, in row-major order.
    #[inline(always)]
    fn indices(self, depth: usize) -> impl Iterator<Item = [usize; RANK]> {
        let (mut next, mut level): ([usize; RANK], usize) = ([0; RANK], 0);
        std::iter::from_fn(
            #[inline(always)]
            move || loop {
                // Up to one level needs no indexing by a variable, which would keep the indices in memory.
                if depth <= 1 {
                    let current: [usize; RANK] = next;
                    next[0] += 1;
                    return (current[0] < if depth == 0 { 1 } else { (self.len)(0, current) }).then_some(current);
                } else if next[level] >= (self.len)(level, next) {
                    level = level.checked_sub(1)?;
                    next[level + 1] = 0;
                    next[level] += 1;
                } else if level + 1 < depth {
                    level += 1;
                } else {
                    let current: [usize; RANK] = next;
                    next[level] += 1;
                    return Some(current);
                }
            },
        )
    }
}
