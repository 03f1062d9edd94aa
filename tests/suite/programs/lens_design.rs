//! Spot size of a cemented doublet over three wavelengths, by exact ray tracing through conic surfaces.

pub use optics::objective;

pub const POINT: &[f64] = &[0.016, -0.022, -0.007, 4.0, 2.5, 96.0, -0.3];

pub struct Glass {
    pub name: &'static str,
    terms: [(f64, f64); 2],
}

impl Glass {
    pub fn index(&self, microns: f64) -> f64 {
        let square = microns * microns;
        (1.0 + self.terms.iter().map(|(b, c)| b * square / (square - c)).sum::<f64>()).sqrt()
    }
}

static CATALOGUE: [Glass; 3] = [
    Glass { name: "air", terms: [(0.0, 0.0); 2] },
    Glass { name: "crown", terms: [(1.0396, 0.0060), (0.2318, 0.0200)] },
    Glass { name: "flint", terms: [(1.4034, 0.0105), (0.2318, 0.0493)] },
];

fn glass(name: &str) -> &'static Glass {
    CATALOGUE.iter().find(|glass| glass.name == name).expect("a known glass")
}

#[adjoin::differentiable]
mod optics {
    use super::{Glass, glass};

    const LINES: [(f64, f64); 3] = [(0.4861, 0.25), (0.5876, 0.5), (0.6563, 0.25)];

    #[derive(Debug, PartialEq)]
    pub enum Lost {
        Missed { surface: usize },
        Reflected,
    }

    #[derive(Clone, Copy, Debug, adjoin::Differentiable)]
    struct Ray {
        height: f64,
        depth: f64,
        angle: f64,
    }

    #[derive(adjoin::Differentiable)]
    struct Surface {
        curvature: f64,
        conic: Option<f64>,
        gap: f64,
        behind: &'static Glass,
    }

    impl Surface {
        fn sphere(curvature: f64, gap: f64, behind: &str) -> Self {
            Self { curvature, conic: None, gap, behind: glass(behind) }
        }

        fn with_conic(self, conic: impl Into<Option<f64>>) -> Self {
            Self { conic: conic.into(), ..self }
        }

        fn profile(&self, height: f64) -> Option<(f64, f64)> {
            let c = self.curvature;
            let radicand = 1.0 - (1.0 + self.conic.unwrap_or_default()) * (c * height).powi(2);
            let root = Some(radicand).filter(|r| r.is_sign_positive())?.sqrt();
            Some((c * height * height / (1.0 + root), c * height / root))
        }

        fn intersect(&self, mut ray: Ray) -> Option<(Ray, f64)> {
            let mut slope;
            let mut rounds = 0..20;
            loop {
                let sag;
                (sag, slope) = self.profile(ray.height)?;
                let advance = (sag - ray.depth) / (1.0 - slope * ray.angle.tan());
                ray.height += advance * ray.angle.tan();
                ray.depth += advance;
                if advance.abs() < 1e-14 || rounds.next().is_none() {
                    break Some((ray, -slope.atan()));
                }
            }
        }
    }

    fn trace(surfaces: &[Surface], start: Ray, microns: f64) -> Result<f64, Lost> {
        let (ray, _) = surfaces.iter().enumerate().try_fold((start, 1.0), |(ray, before), (k, surface)| {
            let (mut ray, normal) = surface.intersect(ray).ok_or(Lost::Missed { surface: k })?;
            let after = surface.behind.index(microns);
            let sine = before / after * (ray.angle - normal).sin();
            if !(-1.0..=1.0).contains(&sine) {
                return Err(Lost::Reflected);
            }
            ray.angle = normal + sine.asin();
            ray.depth -= surface.gap;
            Ok((ray, after))
        })?;
        Ok(ray.height - ray.depth * ray.angle.tan())
    }

    #[derive(Default, adjoin::Differentiable)]
    struct Moments {
        weight: f64,
        first: f64,
        second: f64,
    }

    impl Extend<(f64, f64)> for Moments {
        fn extend<I: IntoIterator<Item = (f64, f64)>>(&mut self, samples: I) {
            for (value, weight) in samples {
                self.weight += weight;
                self.first += weight * value;
                self.second += weight * value * value;
            }
        }
    }

    impl Moments {
        fn deviation(&self) -> f64 {
            (self.second / self.weight - (self.first / self.weight).powi(2)).sqrt()
        }
    }

    pub fn objective(x: &[f64]) -> f64 {
        let lens = [
            Surface::sphere(x[0], x[3], "crown").with_conic(x[6]),
            Surface::sphere(x[1], x[4], "flint"),
            Surface::sphere(x[2], x[5], "air"),
        ];
        let mut merit = 0.0;
        for field in [0.0_f64, 1.5] {
            let mut spot = Moments::default();
            for (microns, weight) in LINES {
                let fan = (-3..=3).map(|k| Ray { height: 3.0 * f64::from(k), depth: -5.0, angle: field.to_radians() });
                let (landed, lost): (Vec<_>, Vec<_>) =
                    fan.map(|ray| trace(&lens, ray, microns)).partition(Result::is_ok);
                merit += 10.0 * lost.len() as f64;
                spot.extend(landed.into_iter().flatten().map(|height| (height, weight)));
            }
            merit += spot.deviation();
        }
        merit
    }
}
