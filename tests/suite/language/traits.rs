//! Traits: default methods, associated items, generic code and objects.

mod potentials {
    #[adjoin::differentiable]
    pub trait Potential: std::fmt::Debug {
        fn energy(&self, r: f64) -> f64;

        fn force(&self, r: f64) -> f64 {
            (self.energy(r - 0.01) - self.energy(r + 0.01)) / 0.02
        }

        fn name(&self) -> &str {
            "potential"
        }
    }

    #[derive(Debug, adjoin::Differentiable)]
    pub struct Spring {
        pub stiffness: f64,
    }

    #[derive(Debug)]
    pub struct Coulomb;

    #[adjoin::differentiable]
    impl Potential for Spring {
        fn energy(&self, r: f64) -> f64 {
            0.5 * self.stiffness * r * r
        }
    }

    #[adjoin::differentiable]
    impl Potential for Coulomb {
        fn energy(&self, r: f64) -> f64 {
            r.recip()
        }
    }

    pub fn library() -> Vec<Box<dyn Potential>> {
        vec![Box::new(Coulomb), Box::new(Spring { stiffness: 3.0 })]
    }
}

#[adjoin::differentiable]
mod marked {
    use super::potentials::{Coulomb, Potential, Spring, library};

    #[derive(Debug, adjoin::Differentiable)]
    struct Field {
        terms: Vec<Box<dyn Potential>>,
        scale: f64,
    }

    impl Potential for Field {
        fn energy(&self, r: f64) -> f64 {
            self.scale * self.terms.iter().map(|term| term.energy(r)).sum::<f64>()
        }
    }

    #[derive(Debug, adjoin::Differentiable)]
    struct Shifted<P: Potential> {
        inner: P,
        shift: f64,
    }

    impl<P: Potential> Potential for Shifted<P> {
        fn energy(&self, r: f64) -> f64 {
            self.inner.energy(r + self.shift)
        }
    }

    fn work<P: Potential + ?Sized>(potential: &P, r: f64) -> f64 {
        potential.force(r) * r
    }

    fn through_object(potential: &dyn Potential, r: f64) -> f64 {
        potential.energy(r) * potential.name().len() as f64
    }

    pub fn static_dispatch(x: &[f64]) -> f64 {
        let (spring, fixed) = (Spring { stiffness: x[0] }, Spring { stiffness: 2.0 });
        let shifted = Shifted { inner: Coulomb, shift: x[2] };
        spring.force(x[1])
            + work(&fixed, x[3])
            + Coulomb.energy(x[4])
            + work(&shifted, 1.0)
            + Potential::energy(&spring, 2.0)
            + <Spring as Potential>::force(&fixed, x[5])
    }

    pub fn objects(x: &[f64]) -> f64 {
        let mut terms: Vec<Box<dyn Potential>> = vec![Box::new(Coulomb)];
        terms.push(Box::new(Spring { stiffness: x[0] }));
        let field = Field { terms, scale: 2.0 };
        let chosen: &dyn Potential = if x[0] > 0.0 { &field } else { &Coulomb };
        through_object(chosen, x[2])
            + through_object(&Spring { stiffness: 1.0 }, x[3])
            + work(field.terms[1].as_ref(), x[4])
    }

    pub fn objects_from_plain_code(x: &[f64]) -> f64 {
        let terms = library();
        let direct: f64 = terms.iter().map(|term| term.energy(x[0])).sum();
        direct + through_object(terms[1].as_ref(), x[1]) + Field { terms: library(), scale: x[2] }.energy(x[3])
    }

    trait System {
        const ORDER: usize;
        const DAMPING: f64 = 0.1;
        type State: Copy + AsRef<[f64]>;

        fn start() -> Self::State;
        fn advance(&self, state: Self::State) -> Self::State;

        fn settle(&self) -> f64 {
            let end = (0..Self::ORDER).fold(Self::start(), |state, _| self.advance(state));
            end.as_ref().iter().sum::<f64>() * Self::DAMPING
        }
    }

    #[derive(adjoin::Differentiable)]
    struct Rotation(f64);

    impl System for Rotation {
        const ORDER: usize = 3;
        type State = [f64; 2];

        fn start() -> [f64; 2] {
            [1.0, 0.0]
        }
        fn advance(&self, [a, b]: Self::State) -> Self::State {
            [a - self.0 * b, b + self.0 * a * Self::DAMPING]
        }
    }

    fn first_step<S: System>(system: &S) -> f64 {
        system.advance(S::start()).as_ref()[1] * S::DAMPING
    }

    pub fn associated_items(x: &[f64]) -> f64 {
        Rotation(x[0]).settle() + first_step(&Rotation(x[1]))
    }

    trait Statistics {
        fn mean(&self) -> f64;
    }

    impl Statistics for [f64] {
        fn mean(&self) -> f64 {
            self.iter().sum::<f64>() / self.len() as f64
        }
    }

    trait Blend: Sized {
        fn squared(self) -> Self;
        fn blend(self, other: Self, share: f64) -> Self;
    }

    impl Blend for f64 {
        fn squared(self) -> f64 {
            self * self
        }
        fn blend(self, other: f64, share: f64) -> f64 {
            self + (other - self) * share
        }
    }

    pub fn extension_traits(x: &[f64]) -> f64 {
        let fixed = vec![1.0, 2.0];
        x.mean().squared() * fixed.mean() + x[0].squared() + 2.0.blend(x[1], 0.5) + x[2].blend(1.0, x[3])
    }
}

agree_with_differences! { static_dispatch objects objects_from_plain_code associated_items extension_traits }
