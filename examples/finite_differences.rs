//! Plots the error of finite differences against their step, and their cost against the dimension, beside adjoin's.
//!
//! Run it with `--release`.

mod plot;

use adjoin::{differentiable, grad, time_grad};
use plot::{Axis, Series};
use plotters::prelude::IntoLogRange;
use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

/// The energy of a chain of pendulums that springs connect.
#[differentiable]
fn energy(angles: &[f64]) -> f64 {
    let springs: f64 = angles.windows(2).map(|pair| 0.5 * (pair[1] - pair[0]).powi(2)).sum();
    springs + angles.iter().map(|angle| 1.0 - angle.cos()).sum::<f64>()
}

fn closed_form(angles: &[f64]) -> Vec<f64> {
    let pull = |own: usize, other: usize| -> f64 { angles.get(other).map_or(0.0, |other| angles[own] - other) };
    (0..angles.len()).map(|own| angles[own].sin() + pull(own, own.wrapping_sub(1)) + pull(own, own + 1)).collect()
}

fn chain(count: usize) -> Vec<f64> {
    (1..=count).map(|index| (index as f64).sin()).collect()
}

/// Differences between the points at these offsets.
fn differences(angles: &[f64], left: f64, right: f64) -> Vec<f64> {
    let mut moved: Vec<f64> = angles.to_vec();
    let slope = |index: usize| -> f64 {
        let [below, above]: [f64; 2] = [left, right].map(|offset| {
            moved[index] = angles[index] + offset;
            energy(&moved)
        });
        moved[index] = angles[index];
        (above - below) / (right - left)
    };
    (0..angles.len()).map(slope).collect()
}

fn line(name: &'static str, xs: impl Iterator<Item = f64>, y: impl Fn(f64) -> f64) -> Series {
    Series { name, line: xs.map(|x| (x, y(x))).collect(), dots: Vec::new() }
}

fn scientific(tick: &f64) -> String {
    format!("{tick:.0e}")
}

fn error_chart() -> Result<String, Box<dyn Error>> {
    let angles: Vec<f64> = chain(100);
    let error = |gradient: Vec<f64>| -> f64 {
        gradient.iter().zip(closed_form(&angles)).map(|(found, exact)| (found - exact).abs()).fold(1e-17, f64::max)
    };
    let steps = || (4..=56).map(|quarter| 10_f64.powf(-0.25 * f64::from(quarter)));
    let series: [Series; 3] = [
        line("adjoin", steps(), |_| error(grad!(energy)(&angles))),
        line("central differences", steps(), |step| error(differences(&angles, -step, step))),
        line("forward differences", steps(), |step| error(differences(&angles, 0.0, step))),
    ];
    let [own, central, forward]: [f64; 3] =
        series.each_ref().map(|series| series.line.iter().map(|point| point.1).fold(f64::INFINITY, f64::min));
    println!("least error: adjoin {own:.1e}, central differences {central:.1e}, forward differences {forward:.1e}");
    assert!(own < 1e-14 && 1e3 * own < central && central < forward);
    let step = Axis("step", (1e-14..1e-1).log_scale(), scientific);
    plot::chart(step, Axis("largest error in the gradient", (1e-17..1e1).log_scale(), scientific), &series)
}

fn cost_chart() -> Result<String, Box<dyn Error>> {
    let [mut own, mut central]: [Vec<(f64, f64)>; 2] = Default::default();
    for count in (1..=12).map(|power| 1 << power) {
        let angles: Vec<f64> = chain(count);
        let timing: adjoin::Timing = time_grad!(energy)(&angles);
        let seconds = |_| -> f64 {
            let start: Instant = Instant::now();
            black_box(differences(black_box(&angles), -1e-5, 1e-5));
            start.elapsed().as_secs_f64()
        };
        let best: f64 = (0..3 + 4096 / count).map(seconds).fold(f64::INFINITY, f64::min);
        println!(
            "{count:5} parameters: adjoin {:5.2}, differences {:5.0}",
            timing.gradient / timing.function,
            best / timing.function
        );
        own.push((count as f64, timing.gradient / timing.function));
        central.push((count as f64, best / timing.function));
    }
    let measured = |name: &'static str, points: Vec<(f64, f64)>| Series { name, line: points.clone(), dots: points };
    let plain: fn(&f64) -> String = |tick| format!("{tick}");
    let parameters = Axis("parameters", (2.0..4096.0).log_scale(), plain);
    let cost = Axis("time of the gradient ÷ time of the function", (0.1..2e4).log_scale(), plain);
    plot::chart(parameters, cost, &[measured("adjoin", own), measured("central differences", central)])
}

fn main() -> Result<(), Box<dyn Error>> {
    std::fs::write("differences_error.svg", error_chart()?)?;
    std::fs::write("differences_cost.svg", cost_chart()?)?;
    println!("wrote differences_error.svg and differences_cost.svg");
    Ok(())
}

#[test]
fn no_step_comes_near_the_gradient() {
    assert!(error_chart().unwrap().contains("central differences"));
}
