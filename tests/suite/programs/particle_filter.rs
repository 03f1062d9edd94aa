//! Log evidence of a stochastic-volatility model, by a particle filter with reparameterised draws.

pub const POINT: &[f64] = &[-0.6, 1.8, -1.2, 0.3, 5.0];

pub trait Source {
    fn next_u64(&mut self) -> u64;

    fn uniform(&mut self) -> f64 {
        ((self.next_u64() >> 11) as f64 + 0.5) * 2f64.powi(-53)
    }

    fn gaussian(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }
}

pub struct Lcg(u64);

impl Source for Lcg {
    fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.0
    }
}

#[adjoin::differentiable]
trait Distribution {
    type Value;

    fn log_density(&self, value: &Self::Value) -> f64;
    fn sample<S: Source>(&self, source: &mut S) -> Self::Value;
}

#[derive(Clone, Copy, adjoin::Differentiable)]
struct Normal {
    mean: f64,
    sd: f64,
}

#[derive(adjoin::Differentiable)]
struct Student {
    scale: f64,
    freedom: f64,
}

#[adjoin::differentiable]
impl Distribution for Normal {
    type Value = f64;

    fn log_density(&self, value: &f64) -> f64 {
        -0.5 * ((value - self.mean) / self.sd).powi(2) - (self.sd * std::f64::consts::TAU.sqrt()).ln()
    }

    fn sample<S: Source>(&self, source: &mut S) -> f64 {
        self.mean + self.sd * source.gaussian()
    }
}

#[adjoin::differentiable]
impl Distribution for Student {
    type Value = f64;

    fn log_density(&self, &value: &f64) -> f64 {
        let Student { scale, freedom: nu } = *self;
        let constant = libm::lgamma(0.5 * (nu + 1.0)) - libm::lgamma(0.5 * nu) - 0.5 * (nu * std::f64::consts::PI).ln();
        constant - scale.ln() - 0.5 * (nu + 1.0) * ((value / scale).powi(2) / nu).ln_1p()
    }

    fn sample<S: Source>(&self, source: &mut S) -> f64 {
        let radius = (self.freedom * (source.uniform().powf(-2.0 / self.freedom) - 1.0)).sqrt();
        self.scale * radius * (std::f64::consts::TAU * source.uniform()).cos()
    }
}

#[derive(Clone, Copy, Debug, adjoin::Differentiable)]
struct Weighted<T> {
    state: T,
    log_weight: f64,
}

#[derive(adjoin::Differentiable)]
struct Cloud<T>(Vec<Weighted<T>>);

#[adjoin::differentiable]
impl<T: Clone> Cloud<T> {
    fn draw<D>(prior: &D, count: usize, source: &mut impl Source) -> Self
    where
        D: Distribution<Value = T>,
    {
        let log_weight = -(count as f64).ln();
        Cloud((0..count).map(|_| Weighted { state: prior.sample(source), log_weight }).collect())
    }

    fn normalize(&mut self) -> f64 {
        let peak = self.0.iter().map(|p| p.log_weight).fold(f64::NEG_INFINITY, f64::max);
        let total = peak + self.0.iter().map(|p| (p.log_weight - peak).exp()).sum::<f64>().ln();
        self.0.iter_mut().for_each(|p| p.log_weight -= total);
        total
    }

    fn effective_size(&self) -> f64 {
        1.0 / self.0.iter().map(|p| (2.0 * p.log_weight).exp()).sum::<f64>()
    }

    fn resample(&mut self, source: &mut dyn Source) {
        let n = self.0.len() as f64;
        let mut reached = -source.uniform();
        let mut survivors = Vec::new();
        for particle in self.0.drain(..) {
            reached += n * particle.log_weight.exp();
            while (survivors.len() as f64) < reached {
                survivors.push(Weighted { log_weight: -n.ln(), ..particle.clone() });
            }
        }
        self.0 = survivors;
    }
}

fn returns() -> Vec<f64> {
    let mut source = Lcg(5);
    (0..25).map(|t| Student { scale: 0.5 + 0.02 * f64::from(t), freedom: 6.0 }.sample(&mut source)).collect()
}

#[adjoin::differentiable]
pub fn objective(x: &[f64]) -> f64 {
    let (level, persistence, noise, leverage, freedom) = (x[0], x[1].tanh(), x[2].exp(), x[3], x[4]);
    let mut source = Lcg(11);
    let stationary = Normal { mean: level, sd: noise / (1.0 - persistence * persistence).sqrt() };
    let mut cloud = Cloud::draw(&stationary, 16, &mut source);
    let mut evidence = Normal { mean: 0.0, sd: 2.0 }.log_density(&level);
    for observed in returns() {
        for Weighted { state, log_weight } in &mut cloud.0 {
            *log_weight += Student { scale: (0.5 * *state).exp(), freedom }.log_density(&observed);
            let mean = level + persistence * (*state - level) - leverage * observed;
            *state = Normal { mean, sd: noise }.sample(&mut source);
        }
        evidence += cloud.normalize();
        if cloud.effective_size() < 10.0 {
            cloud.resample(&mut source);
        }
    }
    evidence
}
