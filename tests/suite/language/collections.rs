//! Slices, vectors, maps, pointers and cells.

#[adjoin::differentiable]
mod marked {
    use std::borrow::Cow;
    use std::cell::RefCell;
    use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};
    use std::mem;
    use std::rc::Rc;

    fn weigh(values: &[f64]) -> f64 {
        values.iter().enumerate().map(|(i, v)| (i + 1) as f64 * v * v).sum()
    }

    pub fn vector_edits(x: &[f64]) -> f64 {
        let mut v = Vec::with_capacity(20);
        v.push(1.0);
        v.extend_from_slice(x);
        v.extend([2.0, 3.0]);
        v.extend(x.iter().map(|v| v * 2.0));
        v.extend(&x[..2]);
        v.insert(1, 0.5);
        let removed = v.remove(2) + v.swap_remove(3);
        v.retain(|&v| v > -1.0);
        v.dedup();
        v.resize(16, 0.25);
        v.truncate(15);
        let mut tail = v.split_off(10);
        tail.append(&mut vec![4.0]);
        let drained: f64 = v.drain(..2).sum();
        v.splice(0..1, [x[0], 7.0]);
        v.extend_from_within(..2);
        weigh(&v) + weigh(&tail) * removed + drained
    }

    pub fn slice_edits(x: &[f64]) -> f64 {
        let mut v = [0.0; 8];
        v[..6].copy_from_slice(x);
        v[6..].fill(x[0]);
        v[..2].clone_from_slice(&[3.0, 4.0]);
        v.rotate_left(3);
        v.reverse();
        v.swap(0, 5);
        v.copy_within(0..2, 4);
        let (left, right) = v.split_at_mut(4);
        left[..2].swap_with_slice(&mut right[2..]);
        if let Some(last) = v.last_mut() {
            *last *= x[2];
        }
        for pair in v.chunks_exact_mut(2) {
            pair[0] += pair[1];
        }
        let [a, b] = v.get_disjoint_mut([1, 2]).unwrap();
        mem::swap(a, b);
        weigh(&v)
    }

    pub fn sorting(x: &[f64]) -> f64 {
        let mut sorted = x.to_vec();
        sorted.sort_by(|a, b| b.partial_cmp(a).unwrap());
        let mut order: Vec<usize> = (0..x.len()).collect();
        order.sort_by(|&i, &j| x[i].total_cmp(&x[j]));
        let mut pairs: Vec<(f64, f64)> = x.iter().copied().zip([1.0, 2.0, 3.0]).collect();
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut copy = x.to_owned();
        let (_, median, _) = copy.select_nth_unstable_by(3, f64::total_cmp);
        let knots = [0.0, 0.5, 1.0];
        let place = knots.binary_search_by(|k: &f64| k.partial_cmp(&x[0]).unwrap()).unwrap_or_else(|i| i);
        weigh(&sorted) + x[order[1]] * pairs[0].0 * pairs[0].1 + *median * knots[place]
    }

    pub fn arrays(x: &[f64]) -> f64 {
        let first: [f64; 3] = x[..3].try_into().unwrap();
        let second = <[f64; 3]>::try_from(&x[3..]).unwrap();
        let product: [f64; 3] = std::array::from_fn(|i| first[i] * second[i]);
        let identity: [[f64; 3]; 3] = std::array::from_fn(|i| std::array::from_fn(|j| if i == j { 1.0 } else { 0.0 }));
        let mut matrix = identity;
        matrix[0] = product.map(f64::sin);
        let scaled = [1.0, 2.0].map(|w| w * x[0]);
        let [a, b] = *x.first_chunk::<2>().unwrap();
        let (pairs, _) = x.as_chunks::<2>();
        weigh(matrix.as_flattened()) + scaled[1] * a * b + pairs[1][1]
    }

    pub fn nested_vectors(x: &[f64]) -> f64 {
        let mut table = vec![vec![0.0; 3]; 3];
        for (i, row) in table.iter_mut().enumerate() {
            row[i] = 1.0;
            row[0] += x[i];
        }
        let transposed: Vec<Vec<f64>> = (0..3).map(|j| table.iter().map(|row| row[j]).collect()).collect();
        let mut rows: Vec<Vec<f64>> = x.chunks(2).map(<[f64]>::to_vec).collect();
        rows.push(vec![1.0; 2]);
        let pivot = rows[0].clone();
        rows[1].iter_mut().zip(&pivot).for_each(|(a, p)| *a -= p);
        transposed.iter().chain(&rows).map(|row| weigh(row)).sum()
    }

    pub fn queues(x: &[f64]) -> f64 {
        let mut window = VecDeque::from(vec![0.0; 3]);
        let mut total = 0.0;
        for &v in x {
            window.push_back(v);
            total += window.pop_front().unwrap() * window.iter().sum::<f64>() + window[1];
        }
        total + weigh(window.make_contiguous())
    }

    pub fn maps(x: &[f64]) -> f64 {
        let mut named = BTreeMap::new();
        named.insert("fixed".to_string(), 2.0);
        named.insert("first".to_string(), x[0]);
        named.entry("fixed".into()).and_modify(|v| *v *= x[1]).or_insert(0.0);
        let mut groups: HashMap<bool, Vec<f64>> = HashMap::new();
        for &v in x {
            groups.entry(v > 0.0).or_default().push(v);
        }
        let rates = HashMap::from([(1, 0.5), (2, 0.25)]);
        let scaled: BTreeMap<_, _> = rates.iter().map(|(&k, r)| (k, r * x[k])).collect();
        let total: f64 = named.iter().map(|(name, v)| name.len() as f64 * v).sum();
        total * named["first"] + weigh(&groups[&true]) + scaled.range(2..).map(|(_, v)| v).sum::<f64>() * rates[&1]
    }

    fn memoized(n: usize, rate: f64, memo: &mut HashMap<usize, f64>) -> f64 {
        if let Some(&known) = memo.get(&n) {
            return known;
        }
        let value = if n < 2 { 1.0 } else { rate * memoized(n - 1, rate, memo) + memoized(n - 2, rate, memo) };
        memo.insert(n, value);
        value
    }

    pub fn memo_table(x: &[f64]) -> f64 {
        memoized(12, x[0], &mut HashMap::new())
    }

    #[derive(PartialEq, adjoin::Differentiable)]
    struct Event {
        time: f64,
        kind: usize,
    }

    impl Eq for Event {}

    impl Ord for Event {
        fn cmp(&self, other: &Self) -> std::cmp::Ordering {
            other.time.total_cmp(&self.time)
        }
    }

    impl PartialOrd for Event {
        fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
            Some(self.cmp(other))
        }
    }

    pub fn heap(x: &[f64]) -> f64 {
        let mut heap = BinaryHeap::new();
        heap.push(Event { time: 0.0, kind: 7 });
        heap.extend(x.iter().enumerate().map(|(kind, &time)| Event { time, kind }));
        let mut total = 0.0;
        while let Some(Event { time, kind }) = heap.pop() {
            total = 0.5 * total + time * kind as f64;
        }
        total
    }

    pub fn pointers(x: &[f64]) -> f64 {
        let mut boxed = Box::new(1.5);
        *boxed *= x[0];
        let shared: Rc<[f64]> = x.into();
        let cell = Rc::new(RefCell::new(vec![1.0]));
        let alias = Rc::clone(&cell);
        alias.borrow_mut().push(shared[1]);
        let frozen: Box<[f64]> = x.iter().map(|v| v + 1.0).collect();
        let mut lazy = Cow::Borrowed(x);
        lazy.to_mut()[0] = 2.0;
        let total = weigh(&cell.borrow());
        *boxed * total + weigh(&frozen) + weigh(&lazy)
    }

    pub fn moves(x: &[f64]) -> f64 {
        let (mut current, mut next) = (x.to_vec(), vec![0.0; x.len()]);
        let mut previous = 0.0;
        for _ in 0..3 {
            for i in 1..x.len() {
                next[i] = current[i - 1] * current[i] + mem::replace(&mut previous, current[i]);
            }
            mem::swap(&mut current, &mut next);
        }
        weigh(&mem::take(&mut current))
    }
}

agree_with_differences! {
    vector_edits slice_edits sorting arrays nested_vectors queues maps memo_table heap pointers moves
}
