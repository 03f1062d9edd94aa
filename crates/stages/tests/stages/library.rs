//! Functions of twelve floats that go through the standard library.
#![allow(clippy::all)]

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::iter;

/// Tells the order of its items.
fn digest(items: impl IntoIterator<Item = f64>) -> f64 {
    items.into_iter().fold(0.1, |sum, item| 0.7 * sum + item.sin())
}

pub fn partly_used_iterators(x: &[f64]) -> f64 {
    let mut rest = x.iter();
    let found = rest.any(|v| *v < 0.0);
    let (next, last) = (*rest.next().unwrap(), *rest.next_back().unwrap());
    let some: f64 = rest.by_ref().take(2).sum();
    let mut positive = x.iter().filter(|v| **v > 0.0).map(|v| v * v).peekable();
    let mut total = f64::from(found) + rest.len() as f64 + rest.nth(1).unwrap_or(&0.5);
    while let Some(v) = positive.next() {
        total += positive.peek().map_or(v, |w| v * w);
    }
    let mut range = 1..=4;
    range.find(|i| i % 2 == 0);
    total + next * last + some + digest(rest.copied()) + digest(range.map(|i| x[i]))
}

pub fn adaptors(x: &[f64]) -> f64 {
    let kept = || x.iter().copied().filter(|v| v.abs() > 0.3);
    let padded = iter::once(1.0).chain(kept()).chain([x[0], 2.0]);
    let sums = x.iter().scan(0.0, |sum, v| {
        *sum += v;
        (*sum < 4.0).then_some(*sum)
    });
    let (firsts, seconds): (Vec<f64>, Vec<_>) = x.iter().zip(padded).map(|(a, b)| (a * b, a - b)).unzip();
    let (low, high): (Vec<f64>, Vec<f64>) = x.iter().partition(|v| **v < 0.0);
    digest(kept().skip(1).step_by(2).zip(sums).map(|(a, b)| a * b))
        + digest(kept().skip_while(|v| *v > 0.0).take(3).enumerate().map(|(i, v)| i as f64 * v))
        + digest(x.iter().zip(x.chunks(3).flat_map(|c| [c[2], c[0]])).map(|(a, b)| a * b))
        + digest(x.iter().flat_map(|v| (*v > 0.0).then(|| v.sqrt())))
        + digest(firsts.into_iter().chain(seconds).chain(low).chain(high))
}

pub fn reversed_filter(x: &[f64]) -> f64 {
    digest(x.iter().copied().filter(|v| *v > 0.0).rev())
}

pub fn generators(x: &[f64]) -> f64 {
    let mut state = 7_u64;
    let mut draw = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 40) as f64 / (1 << 24) as f64
    };
    let noise: Vec<f64> = iter::repeat_with(&mut draw).take(4).collect();
    let shaken = digest(x.iter().map(|v| v * draw()).zip(x).map(|(a, b)| a * b));
    let halves = iter::successors(Some(x[0].abs()), |v| Some(v / 2.0)).take_while(|v| *v > 0.01);
    let mut at = 0;
    let strided = iter::from_fn(|| {
        at += 3;
        x.get(at).copied()
    });
    digest(noise) + shaken + digest(halves) + digest(strided) + digest(iter::repeat_n(x[1], 3)) + draw()
}

pub fn orders(x: &[f64]) -> f64 {
    let mut sorted = x.to_vec();
    sorted.sort_by(f64::total_cmp);
    let mut pairs: Vec<(usize, f64)> = x.iter().copied().enumerate().collect();
    pairs.sort_by_key(|&(at, _)| Reverse(at % 3));
    let stable = digest(pairs.iter().map(|pair| pair.1));
    pairs.sort_unstable_by(|a, b| b.1.partial_cmp(&a.1).unwrap().then(a.0.cmp(&b.0)));
    let (at, least) = x.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1)).unwrap();
    let last_tie = (0..12).max_by_key(|i| i % 5).unwrap();
    let below = sorted.partition_point(|v| *v < 0.1);
    let slot = match sorted.binary_search_by(|v| v.partial_cmp(&0.2).unwrap_or(Ordering::Less)) {
        Ok(at) | Err(at) => at,
    };
    let lexical = f64::from((at, last_tie) < (5, 9)) + f64::from(sorted.is_sorted());
    digest(sorted) + stable + pairs[1].1 + least * x[last_tie] + (at + 2 * below + 3 * slot) as f64 + lexical
}

pub fn edits(x: &[f64]) -> f64 {
    let mut v = Vec::from(x);
    v.rotate_left(5);
    v.retain(|e| *e > -1.2);
    v.insert(2, x[0] * x[1]);
    let removed = v.remove(4) * v.swap_remove(0);
    v.reverse();
    v.copy_within(1..3, 0);
    v.dedup();
    let mut tail = v.split_off(5);
    let drained = digest(v.drain(1..3));
    tail.append(&mut v);
    tail.resize(14, removed);
    let mut lists = vec![Vec::new(); 3];
    for (i, e) in tail.iter().enumerate() {
        lists[i * i % 3].push(*e);
    }
    lists[1].pop();
    digest(lists.into_iter().flatten()) + drained
}

pub fn queues(x: &[f64]) -> f64 {
    let mut window = VecDeque::new();
    let mut total = 0.0;
    for &v in x {
        if v > 0.0 {
            window.push_back(v)
        } else {
            window.push_front(v * v)
        }
        if window.len() > 3 {
            total += window.pop_front().unwrap() * window[1];
        }
    }
    for v in &mut window {
        *v *= 2.0;
    }
    let mut heap = BinaryHeap::new();
    for i in 0..12 {
        heap.push(Reverse((i * 7 % 5, i)));
    }
    let ordered = digest(iter::from_fn(|| heap.pop().map(|Reverse((_, i))| x[i])));
    total + window.back().unwrap() + digest(window) + ordered
}

pub fn maps(x: &[f64]) -> f64 {
    let mut by_name: HashMap<&str, f64> = HashMap::from([("base", x[0])]);
    let (mut cells, mut seen) = (BTreeMap::new(), HashSet::new());
    for i in 0..60 {
        let v = x[i % 12];
        *by_name.entry(["red", "green", "base"][i % 3]).or_default() += v * v;
        if seen.insert(i * i % 37) {
            cells.entry((i * 7 % 23, i % 2 == 0)).and_modify(|cell| *cell *= v).or_insert(v);
        }
    }
    let missing = by_name.get("blue").copied().unwrap_or(x[1]);
    by_name.values().map(|v| v.sqrt()).sum::<f64>() + by_name["red"] * missing + digest(cells.values().copied())
}

pub fn integer_methods(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for (i, v) in x.iter().enumerate() {
        let signed = i as i32 - 5;
        let bits = i.count_ones() + (i + 1).trailing_zeros() + (i + 1).ilog2() + (i as u8).reverse_bits() as u32;
        let sizes = i.abs_diff(7) + i.next_power_of_two() + i.isqrt() + usize::try_from(signed).unwrap_or(9);
        let checked = (i as u8).checked_mul(30).unwrap_or(1).saturating_add(100);
        let letter = matches!(b"GATTACA"[i % 7], b'A' | b'C') || "abc".chars().nth(i) == Some('b');
        let neighbour = i.checked_add_signed(-1).map_or(0.0, |at| x[at]);
        total += v * (bits as usize + sizes + checked as usize + letter as usize) as f64 * 0.01
            + neighbour * f64::from(signed.signum() + signed.div_euclid(3) + signed.unsigned_abs() as i32);
    }
    total
}

fn weights(order: usize) -> &'static [f64] {
    match order {
        0 => &[1.0],
        1 => &[0.5, -1.0 / 2.0],
        _ => &[0.2, 0.6, 0.2],
    }
}

pub fn views(x: &[f64]) -> f64 {
    let ([a, b], rest) = x.split_first_chunk::<2>().unwrap();
    let mut grid = [[0.0; 3]; 3];
    grid[1..].as_flattened_mut().copy_from_slice(&rest[..6]);
    let [top, bottom] = grid.get_disjoint_mut([0, 2]).unwrap();
    top[1] = bottom[0] * a * b * rest.last_chunk::<3>().unwrap()[1];
    let (sums, products): (Vec<f64>, Vec<f64>) = x.array_windows::<2>().map(|[p, q]| (p + q, p * q)).collect();
    let mut copy = products.clone();
    copy.clone_from(&sums);
    let median = *copy.select_nth_unstable_by(5, f64::total_cmp).1;
    digest(grid.as_flattened().iter().copied())
        + digest(products.as_chunks::<3>().0.iter().map(|[p, q, r]| p - q * r))
        + digest(x.chunk_by(|p, q| p < q).map(|run| run.iter().product()))
        + digest(x.rchunks(5).map(|chunk| chunk[0]))
        + digest((0..3).map(|order| weights(order).iter().zip(x).rfold(0.0, |sum, (w, v)| 0.5 * sum + w * v)))
        + median
}

pub fn rounded(x: &[f64]) -> f64 {
    x[0] * (std::f64::consts::PI as f32) as f64
}

pub fn removals(x: &[f64]) -> f64 {
    let (mut waiting, mut total): (HashMap<usize, f64>, f64) = (HashMap::new(), 0.0);
    for i in 0..80 {
        match waiting.remove(&(i * i % 29)) {
            Some(earlier) => total = 0.9 * total + earlier * x[i % 12],
            None => drop(waiting.insert(i * i % 29, x[i % 7])),
        }
    }
    let left: BTreeSet<usize> = waiting.keys().copied().collect();
    let mut heap = BinaryHeap::from([3, 9, 4, 11, 0, 7]);
    let mut queue = VecDeque::from(x.to_vec());
    queue.pop_front();
    queue.retain(|v| *v > 0.0);
    total
        + digest(left.iter().map(|key| waiting[key]))
        + digest(Vec::from(queue))
        + x[heap.pop().unwrap() - heap.pop().unwrap()]
}
