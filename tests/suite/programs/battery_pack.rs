//! Voltage misfit and ageing of parallel battery cells, each an equivalent circuit with a thermal mass.

use std::ops::ControlFlow;

pub const POINT: &[f64] = &[0.03, 0.015, 40.0, 2.4, 0.08, 3.0, 3.55, 3.7, 3.95, 4.2];

#[derive(Clone, Debug, adjoin::Differentiable)]
pub struct Lookup {
    knots: Vec<f64>,
    values: Vec<f64>,
}

#[adjoin::differentiable]
impl Lookup {
    pub fn uniform<I>(values: I) -> Self
    where
        I: IntoIterator,
        I::Item: std::borrow::Borrow<f64>,
    {
        use std::borrow::Borrow;
        let values: Vec<f64> = values.into_iter().map(|v| *v.borrow()).collect();
        let last = (values.len() - 1) as f64;
        Self { knots: (0..values.len()).map(|i| i as f64 / last).collect(), values }
    }

    pub fn at(&self, t: f64) -> f64 {
        let i = match self.knots.binary_search_by(|knot| knot.total_cmp(&t)) {
            Ok(i) => i,
            Err(i) => i.saturating_sub(1),
        }
        .min(self.knots.len() - 2);
        let share = (t - self.knots[i]) / (self.knots[i + 1] - self.knots[i]);
        (1.0 - share) * self.values[i] + share * self.values[i + 1]
    }
}

#[derive(Clone, Copy)]
enum Load {
    Current(f64),
    Power { watts: f64 },
    Rest,
}

const PROFILE: [(u32, Load); 4] =
    [(10, Load::Current(6.0)), (5, Load::Rest), (15, Load::Power { watts: 30.0 }), (8, Load::Current(-3.0))];

#[derive(Clone, adjoin::Differentiable)]
struct Cell<'a> {
    open_circuit: &'a Lookup,
    resistance: f64,
    branch: (f64, f64),
    capacity: f64,
    charge: f64,
    polarization: f64,
    kelvin: f64,
    wear: f64,
}

#[adjoin::differentiable]
impl Cell<'_> {
    const AMBIENT: f64 = 298.15;

    fn source(&self) -> (f64, f64) {
        let warmth = (2000.0 * (1.0 / self.kelvin - 1.0 / Self::AMBIENT)).exp();
        (self.open_circuit.at(self.charge) - self.polarization, self.resistance * warmth)
    }

    fn draw(&mut self, amps: f64, cooling: f64, dt: f64) {
        let (r, tau) = self.branch;
        let decay = f64::exp(-dt / tau);
        self.polarization = decay * self.polarization + (1.0 - decay) * r * amps;
        self.charge -= amps * dt / (3600.0 * self.capacity);
        let heat = amps.powi(2) * self.source().1 + amps * self.polarization;
        self.kelvin += dt * (heat - cooling * (self.kelvin - Self::AMBIENT)) / 45.0;
        self.wear += amps.abs() * dt * 2.0_f64.powf((self.kelvin - Self::AMBIENT) / 10.0);
    }
}

#[derive(adjoin::Differentiable)]
struct Pack<'a, const N: usize> {
    cells: [Cell<'a>; N],
    cooling: f64,
}

#[adjoin::differentiable]
impl<'a, const N: usize> Pack<'a, N> {
    fn of(nominal: Cell<'a>, cooling: f64) -> Self {
        let cells = std::array::from_fn(|i| {
            let mut cell = nominal.clone();
            cell.resistance *= 1.0 + 0.1 * i as f64;
            cell
        });
        Pack { cells, cooling }
    }

    fn step(&mut self, load: Load, dt: f64) -> ControlFlow<f64, f64> {
        let sources = self.cells.each_ref().map(Cell::source);
        let conductance: f64 = sources.iter().map(|(_, r)| r.recip()).sum();
        let open = sources.iter().map(|(v, r)| v / r).sum::<f64>() / conductance;
        let volts = match load {
            Load::Rest => open,
            Load::Current(amps) => open - amps / conductance,
            Load::Power { watts } => 0.5 * (open + (open * open - 4.0 * watts / conductance).sqrt()),
        };
        if volts.is_nan() || volts < 2.5 {
            return ControlFlow::Break(volts);
        }
        for (cell, (v, r)) in self.cells.iter_mut().zip(sources) {
            cell.draw((v - volts) / r, self.cooling, dt);
        }
        ControlFlow::Continue(volts)
    }
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let curve = Lookup::uniform(&x[5..]);
    let nominal = Cell {
        open_circuit: &curve,
        resistance: x[0],
        branch: (x[1], x[2]),
        capacity: x[3],
        charge: 0.9,
        polarization: 0.0,
        kelvin: Cell::AMBIENT,
        wear: 0.0,
    };
    let mut pack = Pack::<3>::of(nominal, x[4]);
    let measured = Lookup::uniform([4.0, 3.9, 3.6, 3.8]);
    let mut misfit = 0.0;
    let loads = PROFILE.iter().flat_map(|&(steps, load)| (0..steps).map(move |_| load));
    for (k, load) in loads.enumerate() {
        match pack.step(load, 60.0) {
            ControlFlow::Continue(volts) => misfit += (volts - measured.at(k as f64 / 38.0)).powi(2),
            ControlFlow::Break(volts) => return 1e3 - volts,
        }
    }
    misfit + 1e-5 * pack.cells.iter().map(|cell| cell.wear).fold(f64::MIN, f64::max)
}
