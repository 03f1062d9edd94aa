//! Values that no derivative reaches, from any code at all, meeting those that one does.

use std::sync::{Arc, LazyLock};

pub struct Sample {
    pub time: f64,
    pub values: Vec<f64>,
    pub place: (f64, f64),
}

pub struct Table {
    rows: Vec<Sample>,
}

impl Table {
    fn load() -> Table {
        let sample = |i: i32| Sample { time: f64::from(i), values: vec![0.5, f64::from(i).sin()], place: (1.0, 2.0) };
        Table { rows: (1..4).map(sample).collect() }
    }
    fn row(&self, index: usize) -> &[f64] {
        &self.rows[index].values
    }
    fn at(&self, time: f64) -> f64 {
        time * self.rows[0].time
    }
    fn bucket(&self, time: f64) -> usize {
        usize::from(time > self.rows[0].time)
    }
}

pub struct Random(u64);

impl Random {
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.uniform()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Plus,
    Minus,
}

static GRID: LazyLock<Vec<f64>> = LazyLock::new(|| vec![0.1, 0.2, 0.3]);
const PAIRS: &[(f64, f64)] = &[(1.0, 2.0), (3.0, 4.0)];
const NAMED: [(&str, f64, Sign); 2] = [("a", 1.0, Sign::Plus), ("b", 2.0, Sign::Minus)];

fn forcing(time: f64) -> f64 {
    time.sin()
}

fn is_large(value: f64) -> bool {
    value > 1.0
}

fn fill(buffer: &mut [f64], random: &mut Random) {
    buffer.iter_mut().for_each(|value| *value = random.uniform());
}

fn signed() -> Vec<(Sign, f64)> {
    vec![(Sign::Plus, 1.0), (Sign::Minus, 0.5)]
}

#[adjoin::differentiable]
mod marked {
    use super::*;

    fn dot(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    fn misfit(x: &[f64], sample: &Sample) -> f64 {
        let (east, north) = sample.place;
        dot(x, &sample.values) * sample.time.max(x[0]) + (east - x[1]).hypot(north) + sample.values[1].powf(2.0)
    }

    pub fn tables(x: &[f64]) -> f64 {
        let (table, shared) = (Table::load(), Arc::new(vec![1.0, 2.0]));
        let rows: f64 = table.rows.iter().map(|sample| misfit(x, sample)).sum();
        let pairs: f64 = PAIRS.iter().map(|(a, b)| a * x[0] + b).sum();
        rows + pairs * dot(&GRID, x) + dot(x, &shared) * dot(table.row(1), x) + GRID[1] * x[3]
    }

    fn drive(time: f64, gain: f64, table: &Table) -> f64 {
        gain * forcing(time) + table.at(time) + table.row(table.bucket(gain))[1]
    }

    pub fn unmarked_callees(x: &[f64]) -> f64 {
        let table = Table::load();
        let chosen = if is_large(x[2]) { x[0] } else { x[1] };
        chosen * drive(0.5, x[1], &table) + x[table.bucket(x[2])]
    }

    fn walk(start: f64, spread: f64, random: &mut Random) -> f64 {
        let mut noise = [0.0; 2];
        fill(&mut noise, random);
        start * random.uniform() + spread * random.between(-1.0, 1.0) + noise[1] * start
    }

    pub fn random_draws(x: &[f64]) -> f64 {
        let mut random = Random(7);
        let mut buffer = vec![0.0; 3];
        fill(&mut buffer, &mut random);
        buffer[0] *= x[0];
        let first = walk(x[0], x[1], &mut random) * buffer[0];
        fill(&mut buffer[1..], &mut random);
        first + (0..3).map(|_| walk(x[2], 1.0, &mut random)).sum::<f64>() * dot(&buffer, x)
    }

    fn apply(terms: &[(Sign, f64)], v: f64) -> f64 {
        terms.iter().map(|&(sign, size)| if sign == Sign::Plus { size * v } else { -size * v * v }).sum()
    }

    #[derive(adjoin::Differentiable)]
    struct Ledger {
        entries: Vec<(Sign, f64)>,
    }

    fn ledger() -> Ledger {
        Ledger { entries: signed() }
    }

    pub fn tuples_with_unmarked_parts(x: &[f64]) -> f64 {
        let mut total = apply(&signed(), x[0]) + apply(&[(Sign::Plus, x[1]), (Sign::Minus, 2.0)], x[2]);
        for (name, size, sign) in NAMED {
            total += apply(&[(sign, size)], x[name.len()]);
        }
        let mut terms = Vec::new();
        terms.push((Sign::Plus, 1.0));
        terms.push((Sign::Minus, x[3]));
        let mut ledger = ledger();
        ledger.entries[0].1 *= x[4];
        total + apply(&terms, 2.0) + apply(&ledger.entries, x[5])
    }
}

agree_with_differences! { tables unmarked_callees random_draws tuples_with_unmarked_parts }
