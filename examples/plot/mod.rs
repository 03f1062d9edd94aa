//! The line charts of the examples.

use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;
use std::error::Error;

const COLORS: [RGBColor; 3] = [RGBColor(0x2a, 0x6f, 0xb0), RGBColor(0xd9, 0x73, 0x0d), RGBColor(0x2f, 0x8f, 0x5b)];

/// A line, and any measurements that go with it.
pub struct Series {
    pub name: &'static str,
    pub line: Vec<(f64, f64)>,
    pub dots: Vec<(f64, f64)>,
}

/// An axis: its title, its range and how its ticks read.
pub struct Axis<Range>(pub &'static str, pub Range, pub fn(&f64) -> String);

/// The chart as SVG.
pub fn chart<Range>(x: Axis<Range>, y: Axis<Range>, series: &[Series]) -> Result<String, Box<dyn Error>>
where
    Range: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let mut svg: String = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, (680, 400)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let mut builder = ChartBuilder::on(&canvas);
        let mut chart = builder.margin(20).x_label_area_size(45).y_label_area_size(65).build_cartesian_2d(x.1, y.1)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_mesh().label_style(("sans-serif", 15)).x_desc(x.0).y_desc(y.0);
        mesh.x_label_formatter(&x.2).y_label_formatter(&y.2).draw()?;
        for (Series { name, line, dots }, color) in series.iter().zip(COLORS) {
            let style: ShapeStyle = color.stroke_width(2);
            let drawn = chart.draw_series(LineSeries::new(line.iter().copied(), style))?;
            drawn.label(*name).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
            chart.draw_series(dots.iter().map(|&dot| Circle::new(dot, 3, color.filled())))?;
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperMiddle)
            .label_font(("sans-serif", 15))
            .draw()?;
        canvas.present()?;
    }
    Ok(svg)
}
