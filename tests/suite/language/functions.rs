//! Closures as values, function pointers and generic functions.

#[adjoin::differentiable]
mod marked {
    use num_traits::Float;
    use std::ops::{Add, Mul};

    fn simpson(f: impl Fn(f64) -> f64, a: f64, b: f64) -> f64 {
        (b - a) / 6.0 * (f(a) + 4.0 * f(0.5 * (a + b)) + f(b))
    }

    fn twice(f: &dyn Fn(f64) -> f64, x: f64) -> f64 {
        f(f(x))
    }

    fn bump(x: f64) -> f64 {
        (-x * x).exp()
    }

    pub fn passed(x: &[f64]) -> f64 {
        let fixed = |t: f64| t * t;
        let inner = |y: f64| simpson(|t| (t * y * x[0]).sin(), 0.0, 1.0);
        simpson(inner, 0.0, x[2])
            + simpson(fixed, x[1], 1.0)
            + fixed(2.0) * simpson(bump, 0.0, x[0])
            + simpson(f64::cos, 0.0, x[3])
            + twice(&bump, x[4])
            + twice(&|t| t * x[5], 1.0)
            + simpson(&fixed, 0.0, 1.0)
    }

    fn line(slope: f64, offset: f64) -> impl Fn(f64) -> f64 {
        move |t| slope * t + offset
    }

    fn compose<'a>(f: impl Fn(f64) -> f64 + 'a, g: impl Fn(f64) -> f64 + 'a) -> Box<dyn Fn(f64) -> f64 + 'a> {
        Box::new(move |t| g(f(t)))
    }

    fn accumulator() -> impl FnMut(f64) -> f64 {
        let mut total = 0.0;
        move |v| {
            total += v * v;
            total
        }
    }

    fn differences(x: &[f64]) -> impl Iterator<Item = f64> + '_ {
        x.windows(2).map(|w| w[1] - w[0])
    }

    pub fn returned(x: &[f64]) -> f64 {
        let both = compose(line(x[0], 1.0), line(2.0, 3.0));
        let mut add = accumulator();
        add(1.0);
        let fixed = line(0.5, 0.25);
        both(x[1]) * add(x[2])
            + fixed(x[3]) * fixed(1.0)
            + differences(x).map(|d| d * d).sum::<f64>()
            + differences(&[1.0, 4.0]).zip(x).map(|(d, v)| d * v).sum::<f64>()
    }

    fn pick(name: &str) -> fn(f64) -> f64 {
        match name {
            "bump" => bump,
            "sine" => f64::sin,
            _ => |t| 2.0 * t,
        }
    }

    pub fn pointers(x: &[f64]) -> f64 {
        let basis: [fn(f64) -> f64; 3] = [|_| 1.0, bump, f64::tanh];
        let terms: Vec<Box<dyn Fn(f64) -> f64>> = vec![Box::new(|t| t + 1.0), Box::new(|t| t * x[0])];
        let series: f64 = basis.iter().zip(x).map(|(f, c)| c * f(x[5])).sum();
        series + terms.iter().fold(x[1], |t, f| f(t)) + pick("sine")(x[2]) * pick("other")(x[3])
    }

    #[derive(adjoin::Differentiable)]
    struct Integrator<F> {
        slope: F,
        step: f64,
    }

    impl<F: FnMut(f64, &[f64], &mut [f64])> Integrator<F> {
        fn run(&mut self, state: &mut [f64]) {
            let mut rate = vec![0.0; state.len()];
            for k in 0..4 {
                (self.slope)(k as f64 * self.step, state, &mut rate);
                state.iter_mut().zip(&rate).for_each(|(s, r)| *s += self.step * r);
            }
        }
    }

    pub fn stored(x: &[f64]) -> f64 {
        let mut calls = 0;
        let slope = |t: f64, y: &[f64], dy: &mut [f64]| {
            calls += 1;
            dy[0] = y[1];
            dy[1] = -x[2] * y[0] + t;
        };
        let mut state = [1.0, 0.0];
        Integrator { slope, step: 0.1 }.run(&mut state);
        state[0] * calls as f64
    }

    fn literal<T: Float>(value: f64) -> T {
        T::from(value).unwrap()
    }

    fn softplus<T: Float>(v: T) -> T {
        let half = T::from(0.5).unwrap();
        (T::one() + v.exp()).ln() * half + v * literal(0.25) + literal::<T>(2.0)
    }

    fn mean<T: Float + std::iter::Sum>(values: &[T]) -> T {
        values.iter().copied().map(softplus).sum::<T>() / T::from(values.len()).unwrap()
    }

    fn inner<T: Copy + Default + Add<Output = T> + Mul<Output = T>>(a: &[T], b: &[T]) -> T {
        a.iter().zip(b).fold(T::default(), |total, (&a, &b)| total + a * b)
    }

    fn norm<const N: usize>(v: [f64; N]) -> f64 {
        v.iter().map(|c| c * c).sum::<f64>().sqrt() / N as f64
    }

    fn total(values: impl IntoIterator<Item = f64>) -> f64 {
        values.into_iter().sum()
    }

    fn first(values: impl AsRef<[f64]>, scale: impl Into<f64>) -> f64 {
        values.as_ref()[0] * scale.into()
    }

    pub fn generic(x: &[f64]) -> f64 {
        mean(x) * softplus(1.0)
            + inner(x, &[1.0, 2.0]) * inner(&[1, 2], &[3, 4]) as f64
            + norm([x[0], 1.0]) * norm::<1>([x[1]])
            + total(x.iter().map(|v| v * v))
            + total([x[0], 2.0])
            + first(x, 2)
            + first(vec![1.0], x[1])
    }
}

agree_with_differences! { passed returned pointers stored generic }
