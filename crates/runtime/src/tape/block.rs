//! Records that stand for many edges at once, as those of arithmetic on whole arrays and of matrix products do.

use super::{CONSTANT, Code, Pullback, Records, Seeds, Slot, Storage, Tape, cursor};
use crate::array::{Link, Product, pull_links};
use crate::{Reverse, Scalar};
use std::ops::{Deref, DerefMut, Range};

/// The edges into some consecutive results, in a form that is quicker to apply. They are in the [`Store`].
pub(super) enum Block {
    Links(Range<usize>),
    Product(usize),
}

impl Block {
    /// Calls `visit` with the result's index, the operand and the weight of each edge into a result that `is_used`.
    pub(super) fn for_each_edge<Inner: Scalar>(
        &self,
        store: &Store<Inner>,
        is_used: &[bool],
        visit: &mut dyn FnMut(usize, Slot, Inner),
    ) {
        match self {
            Block::Links(links) => store.links[links.clone()].iter().for_each(|link| link.for_each_edge(store, visit)),
            Block::Product(index) => store.products[*index].for_each_edge(store, is_used, visit),
        }
    }
}

/// What a block works on in the reverse sweep.
pub(crate) struct Sweep<'sweep, Inner> {
    /// The adjoints of its results.
    pub(crate) seeds: &'sweep [Inner],
    /// The adjoints of all slots before them.
    pub(crate) adjoints: &'sweep mut [Inner],
    pub(crate) store: &'sweep Store<Inner>,
    pub(crate) scratch: &'sweep mut Vec<Inner>,
    /// Whether zero times infinity must be zero.
    pub(crate) is_guarded: bool,
}

/// A stack that hands out used memory without clearing it.
pub(crate) struct Buffer<Item> {
    memory: Vec<Item>,
    length: usize,
}

/// How many items a vector may read or write past the end of what a buffer has handed out.
pub(crate) const SLACK: usize = 8;

impl<Item: Copy> Buffer<Item> {
    /// Adds some items, which the caller must set. Those that are new to the buffer are `blank`.
    #[inline]
    pub(crate) fn grow(&mut self, count: usize, blank: Item) -> &mut [Item] {
        self.claim(count, blank);
        &mut self.memory[self.length - count..self.length]
    }

    /// [`grow`](Self::grow), which leaves earlier pointers valid if the room was [reserved](Self::reserve).
    #[inline(always)]
    pub(crate) fn claim(&mut self, count: usize, blank: Item) -> *mut Item {
        self.length += count;
        if self.memory.len() < self.length {
            self.extend_memory(blank);
        }
        self.memory.as_mut_ptr().wrapping_add(self.length - count)
    }

    /// Makes sure that so many more items can be added without moving any.
    #[inline(always)]
    pub(crate) fn reserve(&mut self, count: usize) {
        if self.memory.capacity() < self.length + count {
            self.memory.try_reserve(self.length + count - self.memory.len()).unwrap_or_else(|_| super::tape_is_full());
        }
    }

    #[cold]
    fn extend_memory(&mut self, blank: Item) {
        self.reserve(0);
        self.memory.resize(self.length, blank);
    }
}

impl<Item> Buffer<Item> {
    pub(super) const EMPTY: Self = Buffer { memory: Vec::new(), length: 0 };

    #[inline]
    pub(crate) fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }
}

impl<Item> Deref for Buffer<Item> {
    type Target = [Item];

    #[inline]
    fn deref(&self) -> &[Item] {
        &self.memory[..self.length]
    }
}

impl<Item> DerefMut for Buffer<Item> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Item] {
        &mut self.memory[..self.length]
    }
}

/// The memory of a tape's blocks, which lasts from one call to the next as the tape's own does.
pub(crate) struct Store<Inner> {
    pub(crate) links: Vec<Link<Inner>>,
    pub(crate) products: Vec<Product>,
    /// Weights and values for the reverse sweep.
    pub(crate) kept: Buffer<Inner>,
    /// The operands of products that run in `f32`.
    pub(crate) narrow: Buffer<f32>,
    /// The slots of operands. Each list is followed by [`SLACK`].
    pub(crate) slots: Buffer<Slot>,
    /// The numbers that one operation needs while it runs.
    pub(crate) scratch: Buffer<Inner>,
    /// The entries that one operation has put side by side.
    pub(crate) gathered: Buffer<Reverse<Inner>>,
}

/// How much a [`Store`] keeps.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lengths {
    links: usize,
    products: usize,
    kept: usize,
    narrow: usize,
    slots: usize,
}

impl<Inner> Default for Store<Inner> {
    fn default() -> Self {
        Store {
            links: Vec::new(),
            products: Vec::new(),
            kept: Buffer::EMPTY,
            narrow: Buffer::EMPTY,
            slots: Buffer::EMPTY,
            scratch: Buffer::EMPTY,
            gathered: Buffer::EMPTY,
        }
    }
}

impl<Inner> Store<Inner> {
    #[inline]
    pub(crate) fn lengths(&self) -> Lengths {
        let Store { links, products, kept, narrow, slots, .. } = self;
        Lengths {
            links: links.len(),
            products: products.len(),
            kept: kept.length,
            narrow: narrow.length,
            slots: slots.length,
        }
    }

    #[inline]
    pub(crate) fn truncate(&mut self, Lengths { links, products, kept, narrow, slots }: Lengths) {
        self.links.truncate(links);
        self.products.truncate(products);
        self.kept.truncate(kept);
        self.narrow.truncate(narrow);
        self.slots.truncate(slots);
    }
}

/// Lets `make` add links or a product for `count` results to the store of the tape that is recording, and gives it their first slot.
///
/// If it adds none, its results must be constants. It is not called if no tape is open, or if the adjoints will not lie
/// side by side, as in a parallel task. It may record only in the modes below.
#[inline(always)]
pub(crate) fn record<Inner: Scalar, Output>(
    count: usize,
    make: impl FnOnce(&mut Store<Inner>, Slot) -> Output,
) -> Option<Output> {
    cursor::with_open_records(
        #[inline(always)]
        |records: &mut Records<Inner>| {
            #[cfg(feature = "rayon")]
            if records.is_of_task() {
                return None;
            }
            if records.slots() + count > records.slot_limit {
                super::tape_is_full();
            }
            let (before, first): (Lengths, Slot) = (records.store.lengths(), records.slots() as Slot);
            let output: Output = make(&mut records.store, first);
            let (start, Lengths { links, products, .. }): (usize, Lengths) =
                (records.operands.len(), records.store.lengths());
            if links > before.links {
                records.push_code(count, start, Code::Block(Block::Links(before.links..links)));
            } else if products > before.products {
                records.push_code(count, start, Code::Block(Block::Product(before.products)));
            } else {
                records.store.truncate(before);
            }
            Some(output)
        },
    )
    .flatten()
}

impl<Inner: Scalar> Tape<Inner> {
    /// Sweeps back from a loss, and gives the adjoints of all slots. Nothing has used those in the `gaps`, which are in
    /// order, so they are not even cleared.
    pub(crate) fn sweep_around<const GUARDED: bool>(
        &mut self,
        gaps: &[Range<usize>],
        loss: Reverse<Inner>,
    ) -> &[Inner] {
        let Storage { records, scratch, gapped, .. } = &mut **self.0;
        gapped.truncate(0);
        let (zero, mut start): (Inner, usize) = (Inner::constant(0.0), 0);
        let adjoints: &mut [Inner] = gapped.grow(records.slots(), zero);
        for gap in gaps {
            adjoints[std::mem::replace(&mut start, gap.end)..gap.start].fill(zero);
        }
        adjoints[start..].fill(zero);
        Seeds(adjoints).add(loss, Inner::constant(1.0));
        records.sweep::<GUARDED>(adjoints, scratch);
        adjoints
    }
}

impl<Inner: Scalar> Records<Inner> {
    #[inline(never)]
    pub(super) fn apply_block(
        &self,
        pullback: &Pullback<Inner>,
        block: &Block,
        adjoints: &mut [Inner],
        scratch: &mut Vec<Inner>,
        is_guarded: bool,
    ) {
        let (adjoints, later): (&mut [Inner], &mut [Inner]) = adjoints.split_at_mut(pullback.results.start);
        let seeds: &[Inner] = &later[..pullback.results.len()];
        if !seeds.iter().all(|seed| seed.vanishes()) {
            let store: &Store<Inner> = &self.store;
            match block {
                Block::Links(links) => pull_links(&store.links[links.clone()], seeds, adjoints, store, is_guarded),
                Block::Product(index) => {
                    store.products[*index].pull(&mut Sweep { seeds, adjoints, store, scratch, is_guarded })
                }
            }
            adjoints[CONSTANT as usize] = Inner::constant(0.0);
        }
    }

    /// Whether blocks are so much of the tape that a sweep per result beats turning them into edges.
    pub(super) fn blocks_prefer_sweeps(&self, results: usize) -> bool {
        let counts =
            self.store.links.iter().map(Link::edge_count).chain(self.store.products.iter().map(Product::edge_count));
        let in_blocks: f64 = counts.map(|count| count as f64).sum();
        let alone: f64 = self.edges.len() as f64;
        // Rough costs, in units of one edge of a linear map in one direction.
        let sweep: f64 = 0.3 * in_blocks + 10.0 * alone + 3.0 * self.slots() as f64;
        let directions: f64 = results.min(self.first_result) as f64;
        in_blocks > 0.0 && results as f64 * sweep <= (in_blocks + alone) * (60.0 + directions)
    }
}
