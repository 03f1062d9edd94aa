//! The methods of `Iterator`, `Option` and `Result`.

#[adjoin::differentiable]
mod marked {
    use std::cmp::Ordering;
    use std::iter::{self, once, repeat};

    const WEIGHTS: [f64; 6] = [0.5, 1.5, -2.0, 0.25, 3.0, 1.0];

    pub fn scans(x: &[f64]) -> f64 {
        let running = x.iter().scan(0.0, |total, v| {
            *total += v;
            Some(*total)
        });
        let decayed = WEIGHTS.iter().scan(1.0, |state, &w| {
            *state = *state * x[0] + w;
            (*state < 1e3).then_some(*state)
        });
        running.zip(decayed).map(|(a, b)| a * b).sum()
    }

    pub fn flattening(x: &[f64]) -> f64 {
        let pairs: f64 = x.iter().flat_map(|a| WEIGHTS.iter().map(move |w| (a * w).sin())).sum();
        let rows = vec![x[..2].to_vec(), vec![1.0, 2.0], x[2..].to_vec()];
        let arrays: f64 = x.iter().flat_map(|&v| [v, 1.0, v * v]).sum();
        pairs + arrays + rows.iter().flatten().product::<f64>() + rows.concat()[4]
    }

    pub fn extrema(x: &[f64]) -> f64 {
        let largest = x.iter().cloned().fold(f64::NEG_INFINITY, f64::max);
        let smallest = x.iter().copied().min_by(f64::total_cmp).unwrap();
        let (index, steepest) =
            x.iter().enumerate().max_by(|a, b| a.1.abs().partial_cmp(&b.1.abs()).unwrap_or(Ordering::Equal)).unwrap();
        let reduced = x.iter().map(|v| v.sin()).reduce(f64::min).unwrap_or(0.0);
        let nearest = WEIGHTS.iter().min_by(|a, b| (*a - x[0]).abs().total_cmp(&(*b - x[0]).abs())).unwrap();
        let keyed = (0..x.len()).max_by_key(|&i| (x[i] * 100.0) as i64).unwrap();
        largest * smallest + steepest * index as f64 + reduced * nearest + x[keyed]
    }

    pub fn sources(x: &[f64]) -> f64 {
        let powers: f64 = iter::successors(Some(1.0), |p| Some(p * x[0])).take(5).sum();
        let padded: Vec<f64> = once(0.0).chain(x.iter().copied()).chain(repeat(1.0).take(2)).collect();
        let mut state = 0.5;
        let orbit: f64 = iter::from_fn(|| {
            state = x[2] * state * (1.0 - state);
            Some(state)
        })
        .take(4)
        .sum();
        let copies: f64 = iter::repeat_n(x[1], 3).chain(iter::repeat_with(|| 2.0).take(2)).product();
        powers + padded.windows(2).map(|w| w[0] * w[1]).sum::<f64>() + orbit + copies
    }

    pub fn filters(x: &[f64]) -> f64 {
        let positive: Vec<_> = x.iter().filter(|v| **v > 0.0).collect();
        let roots: f64 = x.iter().filter_map(|&v| if v > 0.0 { Some(v.sqrt()) } else { None }).sum();
        let prefix: f64 = x.iter().map_while(|&v| (v < 2.0).then(|| v * v)).sum();
        let tail: f64 = x.iter().skip_while(|v| **v < 2.0).step_by(2).sum();
        let count = x.iter().filter(|&&v| v > 0.5).count() as f64;
        let found = x.iter().find(|&&v| v < 0.0).copied().unwrap_or_default();
        let mapped = x.iter().find_map(|&v| (v > 1.0).then_some(v.ln())).unwrap_or(1.0);
        positive[0] * positive[1] + roots / count + prefix * tail + found * mapped
    }

    pub fn splitting(x: &[f64]) -> f64 {
        let (above, below): (Vec<f64>, Vec<f64>) = x.iter().partition(|&&v| v > 0.0);
        let (sines, places): (Vec<_>, Vec<_>) = x.iter().enumerate().map(|(i, v)| (v.sin(), i as f64)).unzip();
        let (scaled, fixed): (Vec<f64>, Vec<f64>) = WEIGHTS.iter().map(|w| (w * x[0], w + 1.0)).unzip();
        above[1] * below[0] + sines[2] * places[3] + scaled[1] * fixed[2]
    }

    pub fn folds(x: &[f64]) -> f64 {
        let horner = WEIGHTS.iter().rev().fold(0.0, |total, c| total * x[0] + c);
        let (mean, spread, _) = x.iter().fold((0.0, 0.0, 0usize), |(mean, spread, n), &v| {
            let next = mean + (v - mean) / (n + 1) as f64;
            (next, spread + (v - mean) * (v - next), n + 1)
        });
        let checked = x.iter().try_fold(1.0, |p: f64, v| if p.abs() < 1e6 { Some(p * v) } else { None });
        let history = x.iter().fold(Vec::new(), |mut history, &v| {
            history.push(history.last().copied().unwrap_or(1.0) * v);
            history
        });
        let moments = x.iter().fold([0.0; 2], |m, v| [m[0] + v, m[1] + v * v]);
        horner + mean * spread + checked.unwrap() + history[3] + moments[1] / moments[0]
    }

    pub fn stepping(x: &[f64]) -> f64 {
        let mut items = x.iter().peekable();
        let mut total = 0.0;
        while let Some(a) = items.next() {
            if let Some(&&b) = items.peek() {
                total += a * b;
            }
            items.next_if(|v| **v < 0.0);
        }
        let mut rest = x.iter().copied();
        let head: f64 = rest.by_ref().take(2).sum();
        total + head * rest.nth(1).unwrap() + rest.last().unwrap()
    }

    pub fn effects(x: &[f64]) -> f64 {
        let mut out = [1.0; 6];
        out.iter_mut().zip(x).for_each(|(o, v)| *o *= v);
        let mut seen = 0.0;
        let total: f64 = out.iter().inspect(|v| seen += **v * **v).sum();
        let mut other = vec![0.0; 6];
        for ((o, w), v) in other.iter_mut().zip(WEIGHTS).zip(x.iter().rev().cycle()) {
            *o = w * v;
        }
        total * seen + other[1]
    }

    pub fn fallible_collection(x: &[f64]) -> f64 {
        let all: Option<Vec<f64>> = x.iter().map(|v| (v.abs() > 0.0).then(|| v.recip())).collect();
        let checked = x.iter().map(|&v| if v < 9.0 { Ok(v * v) } else { Err("large") }).collect::<Result<Vec<_>, _>>();
        let sum: Option<f64> = [0, 2].iter().map(|&i| x.get(i).copied()).sum();
        all.unwrap()[1] + checked.unwrap()[2] * sum.unwrap()
    }

    pub fn options(x: &[f64]) -> f64 {
        let mut best: Option<(usize, f64)> = None;
        for (i, &v) in x.iter().enumerate() {
            if best.is_none_or(|(_, b)| v > b) {
                best = Some((i, v));
            }
        }
        let mut slot = None;
        *slot.get_or_insert(1.0) += x[0];
        let old = slot.replace(2.0).unwrap() * slot.take().unwrap();
        let fixed = WEIGHTS.first().copied();
        let chained = fixed.map(|w| w * x[1]).filter(|v| *v < 0.0).or(Some(3.0)).and_then(|v| Some(v * x[2]));
        let either = fixed.map_or_else(|| x[0], |w| w * x[3]) + WEIGHTS.get(9).copied().unwrap_or(x[4]);
        best.map_or(0.0, |(_, v)| v) * old + chained.unwrap_or_else(|| 0.0) + either
    }

    fn checked_root(v: f64) -> Result<f64, String> {
        if v < 0.0 { Err(format!("{v} is negative")) } else { Ok(v.sqrt()) }
    }

    fn parsed_sum(text: &str, x: &[f64]) -> Result<f64, Box<dyn std::error::Error>> {
        let mut total = 0.0;
        for (word, v) in text.split(',').zip(x) {
            let index: usize = "1".parse()?;
            total += word.trim().parse::<f64>()? * v * x[index];
        }
        Ok(total + checked_root(x[0])?)
    }

    pub fn results(x: &[f64]) -> f64 {
        let parsed = parsed_sum("1.5, 2", x).expect("numbers");
        parsed + checked_root(x[1]).unwrap_or(x[2]) + checked_root(x[2]).map(|r| r * 2.0).map_err(|e| e.len()).unwrap()
    }

    pub fn comparisons(x: &[f64]) -> f64 {
        let same = x.iter().copied().eq(x.iter().copied()) && x[..2] != [0.0, 1.0] && x.iter().all(|v| v.is_finite());
        let inside = (0.0..1.0).contains(&x[0]) && !x.contains(&0.0) && (x[1]..=x[2]).contains(&0.5);
        let place = x.iter().position(|&v| v > WEIGHTS[1]).unwrap();
        if same && inside && (x[0], 1) < (x[2], 0) { x[place] * x[0] } else { x[1] }
    }
}

agree_with_differences! {
    scans flattening extrema sources filters splitting folds stepping effects fallible_collection options results
    comparisons
}
