//! Patterns, control flow, casts and macros.

#[adjoin::differentiable]
mod marked {
    use std::fmt::Write;

    macro_rules! square {
        ($value:expr) => {
            $value * $value
        };
    }

    macro_rules! blend {
        ($a:expr, $b:expr) => {
            0.25 * $a + (1.0 - 0.25) * $b
        };
    }

    pub fn float_patterns(x: &[f64]) -> f64 {
        let piece = |v: f64| match v {
            0.0 => 1.0,
            ..0.0 => -v,
            small @ 0.0..=1.0 if small > 0.5 => small * small,
            _ => v.ln(),
        };
        let paired = match (x[0].floor(), x[1].ceil()) {
            (1.0, _) | (_, -1.0) => x[2],
            _ => x[3],
        };
        let extra = if let 0.0..1.0 = x[0] { x[0] } else { 0.0 };
        x.iter().map(|&v| piece(v)).sum::<f64>() * paired + extra + f64::from(u8::from(matches!(x[3], 0.0..=0.5)))
    }

    pub fn slice_patterns(x: &[f64]) -> f64 {
        fn chain(values: &[f64]) -> f64 {
            match values {
                [] => 1.0,
                [only] => *only,
                [first, middle @ .., last] => first * last + chain(middle),
            }
        }
        let [a, b, ..] = x else { return 0.0 };
        let &[mut c, .., d] = x else { unreachable!() };
        c *= d;
        chain(x) + a * b * c + chain(&[1.0, 2.0])
    }

    pub fn late_bindings(x: &[f64]) -> f64 {
        let scale;
        let (mut low, mut high): (f64, f64);
        if x[0] > 0.0 {
            scale = 2.0;
            (low, high) = (0.0, x[2]);
        } else {
            scale = x[1];
            (low, high) = (x[1], 1.0);
        }
        [low, high] = [high, low + x[0]];
        low *= scale;
        low * high
    }

    pub fn labels(x: &[f64]) -> f64 {
        let mut guess = 1.0;
        let root = loop {
            let next = 0.5 * (guess + x[2] / guess);
            if (next - guess).abs() < 1e-14 {
                break next;
            }
            guess = next;
        };
        let found = 'search: {
            for (i, a) in x.iter().enumerate() {
                for b in &x[..i] {
                    if a * b > 1.0 {
                        break 'search a * b;
                    }
                }
            }
            0.0
        };
        root * found
    }

    pub fn chains(x: &[f64]) -> f64 {
        if let Some(&a) = x.first()
            && a > 0.0
            && let Some(mut b) = [2.0, 3.0].into_iter().find(|b| *b > a)
        {
            b *= a;
            return b * x[1];
        }
        0.0
    }

    pub fn casts(x: &[f64]) -> f64 {
        let cell = (x[2] / 0.5).floor() as usize;
        let sign = (x[1] > 0.0) as i32 as f64 - 0.5;
        let steps: i32 = x[4].ceil() as i32;
        let widened: f64 = 3u8.into();
        let count = x.len() as f64;
        x[cell] * sign
            + x[0].powi(steps) * widened / count
            + 2f64.powf(x[3])
            + f64::powi(x[1], 2)
            + (2.0_f64).sqrt() * x[5]
    }

    pub fn macro_arguments(x: &[f64]) -> f64 {
        macro_rules! at {
            ($i:expr) => {
                x[$i]
            };
        }
        let (a, limit) = (x[0], 10.0);
        assert!(a.abs() < limit, "{a} is past {limit:.1}");
        debug_assert_eq!(a, x[0]);
        assert_ne!(x[1], 0.0, "zero");
        let mut log = String::new();
        write!(log, "{a:.3} {:?} {b:e}", x, b = x[1]).unwrap();
        let v = vec![a.sin(), 1.0, square!(x[1].cos())];
        v[0] * v[2] + blend!(a, x[2]) + at!(3) * at!(4) + log.is_empty() as u8 as f64
    }

    pub fn references(x: &[f64]) -> f64 {
        let (mut a, mut b) = (1.0, 2.0);
        let target = if x[0] > 0.0 { &mut a } else { &mut b };
        *target *= x[1];
        let ref first = x[0];
        let chosen = if x[1] > 0.0 { &x[..2] } else { &[1.0, 2.0][..] };
        let mut pair = (0.0, [1.0; 2]);
        let (ref mut total, ref mut parts) = pair;
        *total += first * &x[2];
        parts[1] -= -&x[3];
        a * b + chosen[1] * pair.0 * pair.1[1]
    }
}

agree_with_differences! {
    float_patterns slice_patterns late_bindings labels chains casts macro_arguments references
}
