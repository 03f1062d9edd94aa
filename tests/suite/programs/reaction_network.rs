//! Misfit of a mass-action reaction network with Arrhenius rates, read from text and run in a batch reactor.

use std::collections::BTreeMap;
use std::str::FromStr;

pub const POINT: &[f64] = &[1.2, 0.9, 0.3, 1.4, -0.4, 0.7, 1.1, 0.8];

const GAS_CONSTANT: f64 = 8.314;
const MECHANISM: &str = "A + B -> C ; -2.0\nC -> A + B ; 2.0\nC + C -> D ; -1.0";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Species {
    A,
    B,
    C,
    D,
}

impl FromStr for Species {
    type Err = String;
    fn from_str(name: &str) -> Result<Self, String> {
        match name.trim() {
            "A" => Ok(Self::A),
            "B" => Ok(Self::B),
            "C" => Ok(Self::C),
            "D" => Ok(Self::D),
            other => Err(format!("unknown species {other}")),
        }
    }
}

#[derive(Debug, Clone, Default, adjoin::Differentiable)]
struct Arrhenius {
    log_factor: f64,
    activation: f64,
}

#[adjoin::differentiable]
impl Arrhenius {
    fn at(&self, kelvin: f64) -> f64 {
        f64::exp(self.log_factor - 1e3 * self.activation / (GAS_CONSTANT * kelvin))
    }
}

#[derive(Debug, Clone, adjoin::Differentiable)]
struct Reaction {
    reactants: Vec<Species>,
    products: Vec<Species>,
    enthalpy: f64,
    rate: Arrhenius,
}

fn parse_reaction(line: &str) -> Result<Reaction, String> {
    let (equation, enthalpy) = line.split_once(';').ok_or("no enthalpy")?;
    let (left, right) = equation.split_once("->").ok_or_else(|| format!("no arrow in {equation}"))?;
    let side = |text: &str| text.split('+').map(str::parse).collect::<Result<Vec<_>, _>>();
    Ok(Reaction {
        reactants: side(left)?,
        products: side(right)?,
        enthalpy: enthalpy.trim().parse().map_err(|_| "bad enthalpy".to_string())?,
        rate: Arrhenius::default(),
    })
}

type Mixture = BTreeMap<Species, f64>;

#[derive(Clone, adjoin::Differentiable)]
struct Reactor {
    mixture: Mixture,
    kelvin: f64,
}

#[adjoin::differentiable]
impl Reactor {
    fn concentration(&self, species: Species) -> f64 {
        self.mixture.get(&species).copied().unwrap_or(0.0)
    }

    fn advance(&mut self, reactions: &[Reaction], cooling: f64, dt: f64) {
        let extents: Vec<f64> = reactions
            .iter()
            .map(|r| dt * r.rate.at(self.kelvin) * r.reactants.iter().map(|&s| self.concentration(s)).product::<f64>())
            .collect();
        for (reaction, extent) in reactions.iter().zip(extents) {
            let changes =
                reaction.reactants.iter().map(|s| (s, -extent)).chain(reaction.products.iter().map(|s| (s, extent)));
            for (species, change) in changes {
                *self.mixture.entry(*species).or_insert(0.0) += change;
            }
            self.kelvin -= 10.0 * reaction.enthalpy * extent;
        }
        self.kelvin += dt * cooling * (300.0 - self.kelvin);
    }
}

struct Experiment {
    kelvin: f64,
    feed: Vec<(Species, f64)>,
    readings: Vec<(usize, Species, Option<f64>)>,
}

fn experiments() -> Vec<Experiment> {
    [300.0, 340.0]
        .into_iter()
        .map(|kelvin| Experiment {
            kelvin,
            feed: vec![(Species::A, 1.0), (Species::B, kelvin / 400.0)],
            readings: vec![(10, Species::C, Some(0.2)), (20, Species::A, None), (30, Species::D, Some(0.05))],
        })
        .collect()
}

#[adjoin::differentiable]
fn misfit(experiment: &Experiment, reactions: &[Reaction], cooling: f64, purity: f64) -> f64 {
    let mut reactor = Reactor { mixture: experiment.feed.iter().cloned().collect(), kelvin: experiment.kelvin };
    if let Some(amount) = reactor.mixture.get_mut(&Species::A) {
        *amount *= purity;
    }
    let mut history = vec![reactor.clone()];
    for _ in 0..30 {
        reactor.advance(reactions, cooling, 0.02);
        history.push(reactor.clone());
    }
    experiment
        .readings
        .iter()
        .filter_map(|&(step, species, reading)| Some(history[step].concentration(species) - reading?))
        .map(|residual| residual * residual)
        .sum()
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let mut reactions: Vec<Reaction> = MECHANISM.lines().map(parse_reaction).collect::<Result<_, _>>().unwrap();
    let (rates, rest) = x.split_at(2 * reactions.len());
    for (reaction, pair) in reactions.iter_mut().zip(rates.chunks_exact(2)) {
        reaction.rate = Arrhenius { log_factor: pair[0], activation: pair[1] };
    }
    let &[cooling, purity] = rest else { panic!("expected two more parameters, got {rest:?}") };
    experiments().iter().map(|experiment| misfit(experiment, &reactions, cooling, purity)).sum()
}
