// Methods of slices, arrays and `Vec`, in terms of the few that are built in.

trait Slice {
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
    fn first(&self) -> Option<_> {
        self.get(0)
    }
    fn first_mut(&mut self) -> Option<_> {
        self.get_mut(0)
    }
    fn last(&self) -> Option<_> {
        self.get(self.len().wrapping_sub(1))
    }
    fn last_mut(&mut self) -> Option<_> {
        self.get_mut(self.len().wrapping_sub(1))
    }
    fn split_first(&self) -> Option<_> {
        Some((self.first()?, &self[1..]))
    }
    fn split_first_mut(&mut self) -> Option<_> {
        Some((self.first_mut()?, &mut self[1..]))
    }
    fn split_last(&self) -> Option<_> {
        Some((self.last()?, &self[..self.len() - 1]))
    }
    fn split_last_mut(&mut self) -> Option<_> {
        Some((self.last_mut()?, &mut self[..self.len() - 1]))
    }
    fn split_at_checked(&self, middle: usize) -> Option<_> {
        (middle <= self.len()).then(|| self.split_at(middle))
    }
    fn first_chunk<const N: usize>(&self) -> Option<&[_; N]> {
        Some(self.get(..N)?.try_into().unwrap())
    }
    fn last_chunk<const N: usize>(&self) -> Option<&[_; N]> {
        self[self.len().checked_sub(N)?..].first_chunk::<N>()
    }
    fn split_first_chunk<const N: usize>(&self) -> Option<(&[_; N], _)> {
        Some((self.first_chunk::<N>()?, &self[N..]))
    }
    fn split_last_chunk<const N: usize>(&self) -> Option<(_, &[_; N])> {
        Some((&self[..self.len().checked_sub(N)?], self.last_chunk::<N>()?))
    }
    fn array_windows<const N: usize>(&self) -> _ {
        self.windows(N).map(|window| window.first_chunk::<N>().unwrap())
    }
    fn as_chunks<const N: usize>(&self) -> _ {
        let chunks: Vec<_> = self.chunks_exact(N).map(|chunk| *chunk.first_chunk::<N>().unwrap()).collect();
        (chunks.as_slice(), &self[chunks.len() * N..])
    }
    fn rchunks(&self, size: usize) -> _ {
        (0..self.len())
            .step_by(size)
            .map(move |taken| &self[(self.len() - taken).saturating_sub(size)..self.len() - taken])
    }
    fn chunk_by(&self, belong: _) -> _ {
        let mut end: usize = 0;
        std::iter::from_fn(move || {
            let start: usize = std::mem::replace(&mut end, end + 1);
            while end < self.len() && belong(&self[end - 1], &self[end]) {
                end += 1;
            }
            self.get(start..end)
        })
    }
    fn get_disjoint_mut(&mut self, [first, second]: [usize; 2]) -> Result<_, ()> {
        if first == second || first.max(second) >= self.len() {
            Err(())
        } else {
            Ok([&mut self[first], &mut self[second]])
        }
    }
    fn starts_with(&self, prefix: _) -> bool {
        self.get(..prefix.len()).is_some_and(|start| start == prefix)
    }
    fn clone_from(&mut self, source: _) {
        *self = source.clone()
    }
    fn into_boxed_slice(self) -> _ {
        Box::new(self)
    }
    fn into_vec(self) -> _ {
        Vec::from(self)
    }

    fn eq(&self, other: _) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(left, right)| left == right)
    }
    fn contains(&self, wanted: _) -> bool {
        self.iter().any(|element| element == wanted)
    }
    fn is_sorted(&self) -> bool {
        self.is_sorted_by(|left, right| left <= right)
    }
    fn is_sorted_by(&self, in_order: _) -> bool {
        self.windows(2).all(|pair| in_order(&pair[0], &pair[1]))
    }
    fn concat(&self) -> Vec<_> {
        self.iter().flat_map(|part| part.iter()).cloned().collect()
    }
    fn repeat(&self, count: usize) -> Vec<_> {
        (0..count).flat_map(|_| self.iter()).cloned().collect()
    }

    /// It probes where std does, which matters among equal elements and in a slice that is not sorted.
    fn binary_search_by(&self, order: _) -> Result<usize, usize> {
        if self.is_empty() {
            return Err(0);
        }
        let (mut low, mut span): (usize, usize) = (0, self.len());
        while span > 1 {
            let half: usize = span / 2;
            low += if order(&self[low + half]).is_gt() { 0 } else { half };
            span -= half;
        }
        let last: Ordering = order(&self[low]);
        if last.is_eq() { Ok(low) } else { Err(low + last.is_lt() as usize) }
    }
    fn binary_search(&self, wanted: _) -> Result<usize, usize> {
        self.binary_search_by(|element| element.cmp(wanted))
    }
    fn binary_search_by_key(&self, wanted: _, key: _) -> Result<usize, usize> {
        self.binary_search_by(|element| key(element).cmp(wanted))
    }
    fn partition_point(&self, is_before: _) -> usize {
        if self.is_empty() {
            return 0;
        }
        let (mut low, mut span): (usize, usize) = (0, self.len());
        while span > 1 {
            let half: usize = span / 2;
            low += if is_before(&self[low + half]) { half } else { 0 };
            span -= half;
        }
        low + is_before(&self[low]) as usize
    }

    fn fill(&mut self, value: _) {
        self.fill_with(|| Clone::clone(&value))
    }
    fn fill_with(&mut self, make: _) {
        for element in self.iter_mut() {
            *element = make();
        }
    }
    fn reverse(&mut self) {
        for at in 0..self.len() / 2 {
            self.swap(at, self.len() - 1 - at);
        }
    }
    fn swap_with_slice(&mut self, other: _) {
        assert!(self.len() == other.len());
        self.iter_mut().zip(other.iter_mut()).for_each(|(left, right)| std::mem::swap(left, right));
    }
    fn copy_within(&mut self, source: _, target: usize) {
        let part = self[source].to_vec();
        self[target..target + part.len()].copy_from_slice(&part);
    }
    fn rotate_left(&mut self, count: usize) {
        let (front, kept): (Vec<_>, usize) = (self[..count].iter().map(intrinsic::read).collect(), self.len() - count);
        for at in 0..kept {
            self[at] = intrinsic::read(&self[at + count]);
        }
        self[kept..].copy_from_slice(&front);
    }
    fn rotate_right(&mut self, count: usize) {
        assert!(count <= self.len());
        self.rotate_left(self.len() - count);
    }

    /// It sorts indices, so that the reverse sweep sees each element move once.
    fn sort_by(&mut self, order: _) {
        let is_after =
            |left: usize, right: usize| intrinsic::without_effects(|| order(&self[left], &self[right]).is_gt());
        let sorted: Vec<_> =
            sorted_indices(self.len(), is_after).iter().map(|&at| intrinsic::read(&self[at])).collect();
        self.copy_from_slice(&sorted);
    }
    /// In a long slice, only the twin can put tied elements where std does.
    fn sort_unstable_by(&mut self, order: _) {
        self.sort_by(&order);
        intrinsic::assume(
            intrinsic::holds_floats(self)
                || self.len() <= 20
                || self.is_sorted_by(|left, right| order(left, right).is_lt()),
        );
    }
    /// The order on each side is left open by std.
    fn select_nth_unstable_by(&mut self, at: usize, order: _) -> _ {
        self.sort_unstable_by(order);
        (&mut self[..at], &mut self[at], &mut self[at + 1..])
    }
    fn sort(&mut self) {
        self.sort_by(|left, right| left.cmp(right))
    }
    fn sort_unstable(&mut self) {
        self.sort()
    }
    fn sort_by_key(&mut self, key: _) {
        self.sort_by(|left, right| key(left).cmp(&key(right)))
    }
    fn sort_by_cached_key(&mut self, key: _) {
        self.sort_by_key(key)
    }
    fn sort_unstable_by_key(&mut self, key: _) {
        self.sort_unstable_by(|left, right| key(left).cmp(&key(right)))
    }

    fn reserve(&mut self, _: usize) {}
    fn shrink_to_fit(&mut self) {}
    fn clear(&mut self) {
        self.truncate(0)
    }
    fn pop(&mut self) -> Option<_> {
        (!self.is_empty()).then(|| {
            let last = intrinsic::read(&self[self.len() - 1]);
            self.truncate(self.len() - 1);
            last
        })
    }
    fn extend(&mut self, items: _) {
        for item in items {
            self.push(item);
        }
    }
    fn extend_from_slice(&mut self, other: _) {
        self.extend(other.iter().cloned())
    }
    fn append(&mut self, other: _) {
        self.extend(other.iter().map(intrinsic::read));
        other.clear();
    }
    fn resize_with(&mut self, len: usize, make: _) {
        self.truncate(len);
        self.extend((self.len()..len).map(|_| make()));
    }
    fn insert(&mut self, at: usize, value: _) {
        self.push(value);
        self[at..].rotate_right(1);
    }
    fn remove(&mut self, at: usize) -> _ {
        self[at..].rotate_left(1);
        self.pop().unwrap()
    }
    fn swap_remove(&mut self, at: usize) -> _ {
        self.swap(at, self.len().wrapping_sub(1));
        self.pop().unwrap()
    }
    fn split_off(&mut self, at: usize) -> Vec<_> {
        let tail: Vec<_> = self[at..].iter().map(intrinsic::read).collect();
        self.truncate(at);
        tail
    }
    fn drain(&mut self, range: _) -> _ {
        let positions: Vec<usize> = (0..self.len()).collect();
        let (start, count): (usize, usize) = (positions[range].first().copied().unwrap_or(0), positions[range].len());
        self[start..].rotate_left(count);
        self.split_off(self.len() - count).into_iter()
    }
    fn retain_mut(&mut self, keeps: _) {
        let mut kept: usize = 0;
        for at in 0..self.len() {
            if keeps(&mut self[at]) {
                self[kept] = intrinsic::read(&self[at]);
                kept += 1;
            }
        }
        self.truncate(kept);
    }
    fn retain(&mut self, keeps: _) {
        self.retain_mut(|element| keeps(&*element))
    }
    fn dedup_by(&mut self, is_same: _) {
        let mut kept: usize = self.len().min(1);
        for at in 1..self.len() {
            if !is_same(&mut self[at], &mut self[kept - 1]) {
                self[kept] = intrinsic::read(&self[at]);
                kept += 1;
            }
        }
        self.truncate(kept);
    }
    fn dedup(&mut self) {
        self.dedup_by(|left, right| left == right)
    }
}

/// A stable merge sort.
fn sorted_indices(len: usize, is_after: _) -> Vec<usize> {
    let mut runs: Vec<usize> = (0..len).collect();
    let (mut merged, mut width): (Vec<usize>, usize) = (vec![0; len], 1);
    while width < len {
        for start in (0..len).step_by(2 * width) {
            let (middle, end): (usize, usize) = ((start + width).min(len), (start + 2 * width).min(len));
            let (mut left, mut right): (usize, usize) = (start, middle);
            for at in start..end {
                let takes_right: bool = left == middle || right < end && is_after(runs[left], runs[right]);
                merged[at] = runs[if takes_right { right } else { left }];
                (left, right) = (left + !takes_right as usize, right + takes_right as usize);
            }
        }
        std::mem::swap(&mut runs, &mut merged);
        width *= 2;
    }
    runs
}
