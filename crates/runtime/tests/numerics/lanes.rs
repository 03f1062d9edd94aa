//! Moving scalars in and out of lanes, in each mode, width and instruction set.

use adjoin_runtime::{Dual, InstructionSet, Isa, Job, Lanes, Mask, Real, Scalar, Tape, dispatch, dispatch_on};

struct Moves<Mode>(Vec<Mode>);

impl<Mode: Scalar> Moves<Mode> {
    fn check<Vector: Lanes<Scalar = Mode>>(&self) {
        let same = |found: Mode, expected: Mode| assert!((found - expected).vanishes(), "{found:?} != {expected:?}");
        for length in 0..=Vector::WIDTH + 1 {
            let scalars = &self.0[..length];
            let vector = Vector::load(scalars);
            let expected = |lane: usize| scalars.get(lane).copied().unwrap_or(Mode::constant(1.0));
            (0..Vector::WIDTH).for_each(|lane| same(vector.lane(lane), expected(lane)));
            assert!((vector - Vector::from_fn(expected)).vanishes());
            same(vector.sum(), (0..Vector::WIDTH).map(expected).reduce(|sum, x| sum + x).unwrap());

            let mut stored = vec![Mode::constant(-1.0); Vector::WIDTH + 2];
            vector.store(&mut stored[..length]);
            for (lane, &found) in stored.iter().enumerate() {
                same(found, if lane < length.min(Vector::WIDTH) { scalars[lane] } else { Mode::constant(-1.0) });
            }

            let mask = Vector::mask_of_first(length);
            assert_eq!(Vector::mask_bits(mask), (1 << length.min(Vector::WIDTH)) - 1);
            assert_eq!(Vector::mask_bits(Vector::constant(1.0).less(vector)), Vector::mask_bits(mask));
            assert_eq!((mask.any(), (!mask).any()), (length > 0, length < Vector::WIDTH));
        }
        let mut vector = Vector::splat(self.0[0]);
        vector.set_lane(Vector::WIDTH - 1, self.0[1]);
        same(vector.sum(), self.0[0] * Mode::constant(Vector::WIDTH as f64 - 1.0) + self.0[1]);
        same(Vector::load_constants(&[7.0]).lane(0), Mode::constant(7.0));
    }
}

impl<Mode: Scalar> Job for Moves<Mode> {
    type Output = ();
    fn run<Target: Isa>(self) {
        self.check::<Target::Narrow<Mode>>();
        self.check::<Target::Wide<Mode>>();
    }
}

#[test]
fn slices_of_any_length_load_and_store() {
    let floats = || (2..70).map(f64::from);
    let dual = |x: f64| Dual::new(x, [3.0 * x]);
    for set in InstructionSet::available() {
        dispatch_on(set, Moves(floats().collect()));
        dispatch_on(set, Moves(floats().map(dual).collect()));
        dispatch_on(set, Moves(floats().map(|x| Dual::new(x, [-x, 2.0 * x])).collect()));
        dispatch_on(set, Moves(floats().map(|x| Dual::new(dual(x), [dual(-x)])).collect()));
    }
}

/// The sum of `x sin x`.
struct Waves<'a, Mode>(&'a [Mode]);

impl<Mode: Scalar> Job for Waves<'_, Mode> {
    type Output = Mode;
    fn run<Target: Isa>(self) -> Mode {
        let mut total = Target::Wide::<Mode>::constant(0.0);
        for chunk in self.0.chunks(Target::Wide::<Mode>::WIDTH) {
            let x = Target::Wide::<Mode>::load(chunk);
            total = Real::select(Target::Wide::<Mode>::mask_of_first(chunk.len()), total + x * x.sin(), total);
        }
        total.sum()
    }
}

#[test]
fn one_job_runs_in_every_mode() {
    let points: Vec<f64> = (0..45).map(|k| 0.1 * f64::from(k)).collect();
    let slope: f64 = points.iter().map(|x| x.sin() + x * x.cos()).sum();

    let duals: Vec<Dual<f64>> = points.iter().map(|&x| Dual::new(x, [1.0])).collect();
    assert!((dispatch::<Dual<f64>, _>(Waves(&duals)).tangents[0] - slope).abs() < 1e-12);

    let mut tape = Tape::<f64>::new();
    let inputs: Vec<_> = tape.inputs(points.iter().copied()).collect();
    let total = tape.record(|| dispatch::<adjoin_runtime::Reverse<f64>, _>(Waves(&inputs)));
    assert!((tape.sweep(|seeds| seeds.add(total, 1.0)).iter().sum::<f64>() - slope).abs() < 1e-12);
}
