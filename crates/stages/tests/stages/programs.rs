//! Functions of twelve floats that use what the random programs leave out. rustc compiles them and adjoin reads them.
#![allow(clippy::all)]

use std::f64::consts::{FRAC_PI_2, TAU};

pub fn gaussian_mixture(x: &[f64]) -> f64 {
    let (mut centered, mut scaled, mut terms) =
        (vec![0.0; x.len() / 6], vec![0.0; x.len() / 6], vec![0.0; x.len() / 4]);
    let dimension = centered.len();
    let diagonals: Vec<f64> = x.iter().map(|q| q.exp()).collect();
    let mut likelihood = 0.0;
    for point in x.chunks_exact(dimension) {
        for component in 0..terms.len() {
            for axis in 0..dimension {
                centered[axis] = point[axis] - 0.5 * x[component * dimension + axis];
            }
            let diagonal = &diagonals[component * dimension..(component + 1) * dimension];
            terms[component] = x[component] - 0.5 * squared_distance(diagonal, &x[component..], &centered, &mut scaled);
        }
        likelihood += log_sum_exp(&terms);
    }
    likelihood - log_sum_exp(x) * TAU.ln()
}

fn squared_distance(diagonal: &[f64], lower: &[f64], centered: &[f64], scaled: &mut [f64]) -> f64 {
    let dimension = centered.len();
    for row in 0..dimension {
        scaled[row] = diagonal[row] * centered[row];
    }
    let mut start = 0;
    for column in 0..dimension {
        let height = dimension - column - 1;
        for below in 0..height {
            scaled[column + 1 + below] += lower[start + below] * centered[column];
        }
        start += height;
    }
    scaled.iter().map(|value| value * value).sum()
}

pub fn log_sum_exp(x: &[f64]) -> f64 {
    let largest = x.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    largest + x.iter().map(|value| (value - largest).exp()).sum::<f64>().ln()
}

pub fn least_squares(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for point in 0..x.len() + 3 {
        let t = -1.0 + 2.0 * point as f64 / (x.len() + 2) as f64;
        let (mut residual, mut power) = (if t == 0.0 { 0.0 } else { t.signum() }, 1.0);
        for coefficient in x {
            residual -= coefficient * power;
            power *= t;
        }
        total += residual * residual;
    }
    0.5 * total
}

fn slope(x: &[f64], y: &[f64]) -> Vec<f64> {
    (0..x.len()).map(|i| if i == 0 { x[0] } else { x[i] * y[i - 1] }).collect()
}

pub fn midpoint_rule(x: &[f64]) -> f64 {
    let mut y = vec![0.1; x.len()];
    for _ in 0..x.len() / 2 {
        let half: Vec<f64> = y.iter().zip(slope(x, &y)).map(|(y, k)| y + 0.1 * k).collect();
        y = y.iter().zip(&slope(x, &half)).map(|(y, k)| y + 0.2 * k).collect();
    }
    y.into_iter().sum()
}

pub fn double_buffer(x: &[f64]) -> f64 {
    let (mut now, mut next) = (x.to_vec(), vec![0.0; x.len()]);
    for _ in 0..x.len() / 3 {
        for i in 1..x.len() - 1 {
            next[i] = now[i] + 0.1 * (now[i - 1] * now[i + 1]).sin();
        }
        std::mem::swap(&mut now, &mut next);
    }
    now.iter().zip(&next).map(|(a, b)| a * b).sum()
}

pub fn recurrent_layers(x: &[f64]) -> f64 {
    let width = x.len() / 6;
    let (mut state, mut signal) = (x[..4 * width].to_vec(), vec![0.0; width]);
    let mut total = 0.0;
    for step in 0..x.len() / 4 {
        signal.copy_from_slice(&x[step..step + width]);
        for (weights, layer) in x.chunks_exact(3 * width).zip(state.chunks_exact_mut(2 * width)) {
            let (hidden, cell) = layer.split_at_mut(width);
            for i in 0..width {
                cell[i] = cell[i] * (signal[i] * weights[i]).tanh() + hidden[i] * weights[width + i];
                hidden[i] = cell[i].tanh();
                signal[i] = hidden[i];
            }
        }
        total += log_sum_exp(&signal);
    }
    total
}

pub fn cholesky(x: &[f64]) -> f64 {
    let n = x.len() / 3;
    let mut lower = vec![vec![0.0; n]; n];
    for i in 0..n {
        for j in 0..=i {
            let covariance = (-(x[i] - x[j]).powi(2)).exp() + if i == j { 1.0 + x[n + i].exp() } else { 0.0 };
            let rest = covariance - (0..j).map(|k| lower[i][k] * lower[j][k]).sum::<f64>();
            lower[i][j] = if i == j { rest.sqrt() } else { rest / lower[j][j] };
        }
    }
    lower.iter().enumerate().map(|(i, row)| row[i].ln() + row[0]).sum()
}

pub fn pivoted_elimination(x: &[f64]) -> f64 {
    let mut rows: Vec<Vec<f64>> = x.chunks(4).map(|row| row.to_vec()).collect();
    let (n, mut determinant) = (rows.len(), 1.0);
    for column in 0..n {
        let mut pivot = column;
        for row in column + 1..n {
            if rows[row][column].abs() > rows[pivot][column].abs() {
                pivot = row;
            }
        }
        rows.swap(column, pivot);
        let top = rows[column].clone();
        determinant *= top[column];
        for row in rows.iter_mut().skip(column + 1) {
            let factor = row[column] / top[column];
            row.iter_mut().zip(&top).for_each(|(entry, above)| *entry -= factor * above);
        }
    }
    determinant + rows[n - 1][n]
}

pub fn ragged_history(x: &[f64]) -> f64 {
    let mut history = Vec::new();
    let mut row = vec![x[0]];
    for &value in &x[1..5] {
        history.push(row.clone());
        row = row.iter().map(|old| (old * value).sin()).chain([value]).collect();
    }
    history[1] = row;
    let last = history.pop().unwrap();
    history.iter().flatten().map(|value| value * last[1]).sum()
}

pub fn stack_machine(x: &[f64]) -> f64 {
    let mut stack: Vec<f64> = Vec::with_capacity(4);
    for (i, &value) in x.iter().enumerate() {
        if i % 3 == 2
            && let Some(top) = stack.pop()
        {
            stack.push(top * value);
        } else {
            stack.push(value.cos());
        }
        if i == 7 {
            stack.truncate(3);
            stack.resize(5, value);
        }
    }
    let mut total = 1.0;
    while let Some(top) = stack.pop() {
        total = total * 0.5 + top * top;
    }
    total
}

pub fn reused_buffer(x: &[f64]) -> f64 {
    let (mut buffer, mut total) = (Vec::new(), 0.0);
    for i in 0..x.len() {
        buffer.clear();
        buffer.extend(x[..i].iter().map(|v| v * x[i]).filter(|v| *v > -0.2));
        buffer.extend_from_slice(&x[i..]);
        total += buffer.windows(2).map(|w| w[0] * w[1]).sum::<f64>().sin();
    }
    total
}

pub fn newton(x: &[f64]) -> f64 {
    let solve = |mean: f64, eccentricity: f64| {
        let mut anomaly = mean;
        loop {
            let step = (anomaly - eccentricity * anomaly.sin() - mean) / (1.0 - eccentricity * anomaly.cos());
            anomaly -= step;
            if step.abs() < 1e-13 {
                break anomaly;
            }
        }
    };
    x.chunks_exact(2).map(|pair| solve(pair[0], 0.3 * pair[1].tanh())).product()
}

type Pose = [[f64; 2]; 2];

fn compose(a: &Pose, b: &Pose) -> Pose {
    a.map(|row| [0, 1].map(|j| row.iter().zip(b).map(|(r, b)| r * b[j]).sum()))
}

fn frames(angles: &[f64]) -> impl Iterator<Item = Pose> + '_ {
    angles.iter().scan([[1.0, 0.0], [0.0, 1.0]], |pose, &angle| {
        let (sine, cosine) = (angle * FRAC_PI_2).sin_cos();
        *pose = compose(pose, &[[cosine, -sine], [sine, 0.9 * cosine]]);
        Some(*pose)
    })
}

pub fn arm(x: &[f64]) -> f64 {
    const START: Pose = [[0.5, 0.0], [0.1, 1.0]];
    let [[a, _], [.., d]] = compose(&frames(x).last().expect("there are joints"), &START);
    let poses: Vec<Pose> = frames(&x[3..]).collect();
    a.atan2(d)
        + poses.iter().rev().step_by(2).map(|pose| pose[1][0]).filter(|&y| y > 0.0).fold(0.0, |sum, y| sum + y * y)
}

pub fn tuples_in_a_vec(x: &[f64]) -> f64 {
    let mut bodies: Vec<([f64; 2], f64, usize)> =
        x.chunks(3).enumerate().map(|(i, c)| ([c[0], c[1]], c[2], i)).collect();
    for step in 0..x.len() / 4 {
        let before = bodies.clone();
        for (place, mass, id) in &mut bodies {
            let (other, ..) = before[(*id + 1 + step) % 4];
            *place = [place[1] + other[0] * *mass, place[0] * other[1]];
            *mass = mass.sin();
        }
        bodies.swap(0, step);
    }
    bodies.iter().map(|&([u, v], mass, id)| u * v + mass * id as f64).sum()
}

fn first_above(x: &[f64], level: f64) -> Option<(usize, f64)> {
    for (i, &value) in x.iter().enumerate() {
        if value > level {
            return Some((i, value * level));
        }
    }
    None
}

fn two_above(x: &[f64], level: f64) -> Option<f64> {
    let (at, first) = first_above(x, level)?;
    Some(first * first_above(&x[at + 1..], level)?.1)
}

pub fn options(x: &[f64]) -> f64 {
    let &[a, b, ref rest @ .., last] = x else { panic!("too short") };
    let mut best = None;
    for &value in rest {
        best = match best {
            Some(old) if old > value => Some(old),
            _ => Some(value * a.cos()),
        };
    }
    let (head, tail) = rest.split_first().unwrap();
    best.unwrap_or(0.0) * head + two_above(tail, b.sin() * 0.1).map_or(a, f64::sin) + two_above(x, 9.0).unwrap_or(last)
}

pub fn searches(x: &[f64]) -> f64 {
    let found = x.iter().map(|v| v * x[1]).find(|&v| v > 0.1).unwrap_or(x[0]);
    let at = x.iter().position(|&v| v > 1.0).unwrap_or(0);
    let tail: f64 = x.iter().skip_while(|&&v| v < 1.0).map(|v| v * v).sum();
    let least = x.iter().copied().reduce(f64::min).unwrap();
    let scale = if x.iter().any(|v| *v > 1.0) && !x.iter().all(|v| *v > 0.0) { x[at] } else { 0.0 };
    found * tail + least * scale + Some::<f64>(x[2]).unwrap() * x.iter().filter(|v| **v > 0.0).count() as f64
}

pub fn labels(x: &[f64]) -> f64 {
    let mut total = 0.0;
    let last = 'search: {
        'rows: for i in (0..x.len()).rev() {
            let mut j = 0;
            while j < i {
                j += 1;
                total += x[i] * x[j];
                match (i + j) % 7 {
                    0 => continue 'rows,
                    1..=2 => continue,
                    3 if i < 4 => break 'search total.sin(),
                    _ => total *= 0.9,
                }
            }
        }
        0.0
    };
    last * total
}

pub fn integers(x: &[f64]) -> f64 {
    let (mut state, mut total) = (0x9E37_79B9_7F4A_7C15u64, 0.0);
    for lag in -3..=3i32 {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1).rotate_left(7);
        let uniform = (state >> 11) as f64 / (1u64 << 53) as f64;
        total +=
            uniform * x[lag.rem_euclid(12) as usize].powi(lag.abs()) * f64::from(-lag / 2) + x[(state % 12) as usize];
    }
    total + (u8::MAX as f64).ln() * x[(x[0].abs() * 3.0) as usize]
}

pub fn compensated_sum(x: &[f64]) -> f64 {
    let (mut sum, mut lost) = (0.0, 0.0);
    for value in x {
        let term = value.exp() - lost;
        let next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    sum
}

pub fn running_product(x: &[f64]) -> f64 {
    let mut y = x.to_vec();
    for i in 1..y.len() {
        y[i] = (y[i] * y[i - 1]).sin() + y[i / 2];
    }
    let late;
    if y[3] > 0.0 {
        late = y.clone();
        y.fill(x[4]);
    } else {
        late = vec![x[5]; 12];
    }
    late.iter().zip(y).map(|(a, b)| a * b).sum()
}

pub fn moved_in_a_loop(x: &[f64]) -> f64 {
    fn grown(mut list: Vec<f64>, by: f64) -> Vec<f64> {
        if by < -0.5 {
            return list;
        }
        list[0] *= by.cos();
        list.push(by * list[list.len() - 1]);
        list
    }
    let mut list = vec![x[0]];
    for &value in x {
        list = grown(list, value);
    }
    list.iter().sum()
}

pub fn pair_energy(x: &[f64]) -> f64 {
    let atoms: Vec<[f64; 3]> = x.chunks_exact(3).map(|atom| atom.try_into().unwrap()).collect();
    let mut energy = 0.0;
    for (i, a) in atoms.iter().enumerate() {
        for b in &atoms[..i] {
            let gap: [f64; 3] = std::array::from_fn(|axis| a[axis] - b[axis]);
            energy += (1.0 + gap.iter().map(|g| g * g).sum::<f64>()).powi(-3);
        }
    }
    energy
}
